"""Poses of the fingertips from which they can press or push an entity."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.group import STANDOFFS_M, GroupState, position_text
from eisa.planning.ik import EXACT
from eisa.planning.stage import Rejection
from eisa.planning.stroke import Stroke, grip_point

SHORT_M = 0.002  # the most by which the hand stops short of clear
ASLANT_RAD = 0.7
OUTWARD_RAD = (0.2, 0.1, 0.35, 0.5)  # far out, a short arm points straight down only at the limit of its wrist
# Shares of a face's extent, at which it may be pushed.
ACROSS_THE_FACE = (0.5, 0.15, 0.85)
ALONG_A_LEVER = (0.7, 0.5, 0.9)
UP_THE_FACE = (0.5, 0.85)
SAME_POINT_M = 0.02
BACK_M = np.arange(0, 0.1, SHORT_M / 2)


def surface_point(group: GroupState, entity: str, through: Array, direction: Array) -> Array:
    """Where a push along this line first meets the entity."""
    solid = group.scene.solid(entity).moved(group.state.poses[entity])
    origin = through - direction * (solid.radius_about(through) + 0.01)
    if not np.isfinite(distance_m := solid.cast(origin, direction)[0]):
        cause = f"a push through {position_text(Transform.of(through))} in that direction misses {entity!r}"
        raise Failure(Code.PARAMETER, cause, entity=entity)
    return np.asarray(origin + direction * distance_m)


def push_points(group: GroupState, stroke: Stroke, direction: Array) -> list[tuple[Array, Array]]:
    """Points on the face that meets a push along about this direction, each with the way that the stroke moves it.

    The best are first: on a slide those in the middle, on a hinge those with a long lever, and on a handle last, since
    fingertips slip off a bar. If no probe meets the face, it is the point in line with the part's grip point.
    """
    info = group.scene.entities[stroke.entity]
    pose = group.state.poses[stroke.entity]
    solid = group.scene.solid(stroke.entity).moved(pose)
    on_hinge = stroke.joint.kind == "hinge" and norm(cross(pose.rotation @ stroke.joint.axis, direction)) > 0.5
    frame = _face_frame(group, stroke, direction, on_hinge)
    local = solid.vertices @ frame
    origins = np.empty((0, 3))
    if len(local):
        shares = [(x, y, 0) for y, x in product(UP_THE_FACE, ALONG_A_LEVER if on_hinge else ACROSS_THE_FACE)]
        origins = (local.min(axis=0) + np.array(shares) * np.ptp(local, axis=0)) @ frame.T - frame[:, 2] * SHORT_M
    distances_m = solid.cast(origins, frame[:, 2])
    on_handle = ConvexSet.of(info.handle).moved(pose).cast(origins, frame[:, 2]) <= distances_m + 1e-6
    pushes: list[tuple[Array, Array]] = []
    for index in np.argsort(on_handle, kind="stable"):
        if not np.isfinite(distances_m[index]):
            continue
        point = origins[index] + frame[:, 2] * distances_m[index]
        if all(norm(point - other) > SAME_POINT_M for other, _ in pushes):
            velocity = stroke.velocity(group, point) if on_hinge else direction
            pushes.append((point, velocity / norm(velocity)))
    if not pushes:
        through = grip_point(group, stroke.entity)
        return [(surface_point(group, stroke.entity, through, direction), direction)]
    return pushes


def _face_frame(group: GroupState, stroke: Stroke, direction: Array, on_hinge: bool) -> Array:
    """Columns: across the face (away from a hinge), up it, and into it."""
    pose = group.state.poses[stroke.entity]
    if not on_hinge:
        level = pose.rotation[:, np.abs(pose.rotation[2]).argmin()]
        across = cross(UP if abs(direction[2]) < 0.95 else level, direction)
        across /= norm(across)
        return np.column_stack([across, cross(direction, across), direction])
    axis = pose.rotation @ stroke.joint.axis
    outward = cross(direction, axis * np.sign(stroke.travel(group)))
    return np.column_stack([outward / norm(outward), axis if axis[2] >= 0 else -axis, direction])


def sample_push_approaches(
    group: GroupState,
    entity: str,
    point: Array,
    direction: Array,
    gap_m: float,
    tilts_rad: tuple[float, ...],
    *,
    lean_to: Array | None = None,
    check: Callable[[Transform], None] | None = None,
) -> Iterator[Array | Rejection]:
    """Straight approaches that end with the hand just short of the point, or why each was turned down.

    Each tilt leans the tool from pointing along the push toward pointing down, or else along `lean_to`. A `check`
    turns a pose of the tool down, before its IK, by raising `Failure`.
    """
    try:
        group.check_reach(point, repr(entity), 0.02)
    except Failure as failure:
        yield Rejection(failure)
        return
    opened = group.opened(gap_m)
    jaws = group.limb.jaws
    probe = opened.checker(parts="hand")
    checker = opened.checker()
    tip_m = jaws.at(jaws.tip_depths_m, gap_m)
    middle_m = jaws.at(jaws.middles_m, gap_m)
    side = cross(UP, direction) if abs(direction[2]) < 0.95 else cross(group.tool.rotation[:, 0], -direction)
    side = side if lean_to is None else cross(direction, lean_to)
    side = side / norm(side) if norm(side) > 0.1 else np.array([0.0, 1.0, 0.0])
    down = cross(direction, side) * -1
    parts = group.scene.subtree(entity)
    across = cross(point - group.arm.shoulder, UP)
    leans_rad = (0, *OUTWARD_RAD) if group.arm.under_six_dof and not group.scene.assembly.base else (0,)
    attitudes = list(product(leans_rad, tilts_rad, (False, True) if gap_m < 0.01 else (False,)))
    if len(jaws.joint_names) > 2:  # a linked finger folds under a push that is aslant along its travel
        attitudes.sort(key=lambda attitude: bool(attitude[1] and attitude[2]))
    for lean_rad, tilt_rad, rolled in attitudes:
        approach = np.cos(tilt_rad) * direction + np.sin(tilt_rad) * down
        closings = sorted((side, -side), key=lambda each: -(each @ group.tool.rotation[:, 1]))
        for closing in [cross(approach, across_push) for across_push in closings] if rolled else closings:
            square = np.column_stack([cross(closing, approach), closing, approach])
            rotation = _within_range(group, point, rotation_about(across, lean_rad) @ square if lean_rad else square)
            try:
                for back_m in BACK_M:
                    tool = Transform(point - rotation @ (0, middle_m, tip_m) - direction * back_m, rotation)
                    if (hit := probe.collision_at(tool)) is None:
                        break
                    if hit.obstacle not in parts and back_m > 0.02:
                        raise hit.failure(Code.GOAL_IN_COLLISION, f"with the hand at {entity!r}")
                if check:
                    check(tool)
                yield opened.approach(tool, -rotation[:, 2], STANDOFFS_M[1:], checker)
            except Failure as failure:
                yield Rejection(failure, rank=failure.error.code == Code.OUT_OF_REACH)


def _within_range(group: GroupState, point: Array, rotation: Array) -> Array:
    """Fingertips press as well aslant, so an arm of few joints may lean them as it must."""
    found = (
        group.arm.solutions(Transform(point, rotation), group.joints, slack_rad=ASLANT_RAD)
        if group.arm.under_six_dof
        else ()
    )
    return next((group.arm.tool(joints).rotation for joints, miss in found if miss < EXACT), rotation)
