"""Poses of a held tool from which it can push or pull an entity: with a face, or with its tip through a loop."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, angle_between, cross, norm
from eisa.geometry.working_faces import Loop, WorkingFace, lying_axes, working_faces
from eisa.isa.errors import Code, Failure
from eisa.isa.frames import frame_entity
from eisa.isa.parameters import Exert
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.stage import Rejection

MOST_POSES = 12
MOST_TILT_RAD = 1.7  # of the tool, from how it lay
BACK_M = (0, 0.005, 0.01, 0.02)
THREADED_M = (0.06, 0.045, 0.035, 0.025)  # past a loop's near rim, the deepest first
SPARE_M = 0.001
# Costs, against 1 for a radian of tilt.
LEVER_PER_M = 10.0  # of the push about the grasp, which would twist the tool in the jaws
BREADTH_PER_M = 8.0  # a gain, up to `BROAD_M`: a broad face keeps what it pushes from turning away
BROAD_M = 0.06
WRONG_WAY = 1.0  # a push with the hand ahead, or a pull with it behind
TURN_PER_RAD = 0.15


class ToolPose(NamedTuple):
    """A pose of the tool point with a face of the load at a point, and how bad it is."""

    tool: Transform
    cost: float


def sample_tool_approaches(
    group: GroupState,
    exert: Exert,
    point: Array,
    direction: Array,
    *,
    floor_m: float = -np.inf,
    check: Callable[[Transform], None] | None = None,
) -> Iterator[Array | Rejection]:
    """Straight approaches that end with a face of the load just short of the point, or why each was turned down.

    The load is raised as it must be to clear the height `floor_m`. A `check` turns a pose down by raising `Failure`.
    """
    gap_m = group.tolerances.approach_clearance_m + SPARE_M
    poses = sorted(_poses(group, exert, point - direction * gap_m, direction), key=lambda pose: pose.cost)
    for tool, _ in poses[:MOST_POSES]:
        raised = tool.shifted(UP * max(0, floor_m + gap_m - _lowest_m(group, tool)))
        try:
            clear = _first_clear(group, exert.target.id, [raised.shifted(-direction * back_m) for back_m in BACK_M])
            if check:
                check(clear)
            yield _approach(group, clear, (UP, -direction) if abs(direction[2]) < 0.5 else (-direction,))
        except Failure as failure:
            yield Rejection(failure, rank=failure.error.code == Code.OUT_OF_REACH)


def sample_threading_approaches(
    group: GroupState, exert: Exert, loop: Loop, direction: Array
) -> Iterator[Array | Rejection]:
    """Straight approaches that end with an end of the load through the loop, or why each was turned down.

    It goes in near the side that it is to draw along `direction`, so that little slack is left to take up.
    """
    assert group.load
    rest = group.load.rest_rotation
    solid = _lying(group.scene.solid(group.load.entity), rest.tobytes())
    length = lying_axes(solid)[:, 0]
    ends = (face for face in _usable_faces(group, exert) if abs(face.normal @ length) > 0.5)
    tips = [face for face in ends if face.size_m.max() < loop.width_m]
    side = cross(UP, loop.inward)
    tools = []
    for tip in tips:
        slack_m = (loop.width_m - tip.size_m[0]) / 2 - group.tolerances.approach_clearance_m - 3 * SPARE_M
        mouth = loop.mouth + side * max(slack_m, 0) * np.sign(side @ direction)
        tools.append(_tool_at(group, tip, _frame(loop.inward, UP) @ _frame(tip.normal, UP).T, mouth))
    for tool in sorted(tools, key=group.tool.angle_to):
        try:
            threaded = _first_clear(
                group, exert.target.id, [tool.shifted(loop.inward * depth_m) for depth_m in THREADED_M]
            )
            yield group.approach(threaded, -loop.inward, [max(THREADED_M) + STANDOFFS_M[-1]], group.checker())
        except Failure as failure:
            yield Rejection(failure, rank=failure.error.code == Code.OUT_OF_REACH)


def _usable_faces(group: GroupState, exert: Exert) -> list[WorkingFace]:
    """The load's faces as it lay: all, or those in the work's `contact_region` if that is in the load's frame."""
    load = group.load
    assert load
    faces = _faces(_lying(group.scene.solid(load.entity), load.rest_rotation.tobytes()))
    if not exert.contact_region or frame_entity(exert.contact_region.frame) not in group.carried:
        return faces
    zone = group.frames.zone(exert.contact_region)
    pose = group.state.poses[load.entity]
    if within := [face for face in faces if zone.outside_m(pose.apply(face.point @ load.rest_rotation)) < SPARE_M]:
        return within
    raise Failure(Code.PARAMETER, f"{load.entity!r} has no face to work with in that part of it", entity=load.entity)


def _poses(group: GroupState, exert: Exert, point: Array, direction: Array) -> Iterator[ToolPose]:
    """Each face of the load at the point and square to the direction, with each of its four sides uppermost."""
    load = group.load
    assert load
    solid = _lying(group.scene.solid(load.entity), load.rest_rotation.tobytes())
    axes = lying_axes(solid).T
    grasp = load.rest_rotation @ load.grasp.contact
    onto = _frame(direction, UP if abs(direction[2]) < 0.95 else group.state.poses[load.entity].rotation[:, 0] + 1e-3)
    pulls = exert.interaction == "pull"
    for face in _usable_faces(group, exert):
        lever = face.point - grasp
        ahead_m = lever @ face.normal
        cost = LEVER_PER_M * norm(lever - ahead_m * face.normal) + WRONG_WAY * (pulls == (ahead_m > 0))
        cost -= BREADTH_PER_M * min(BROAD_M, face.size_m.max())
        for side in (side for side in (*axes, *-axes) if abs(side @ face.normal) < 0.5):
            turn = onto @ _frame(face.normal, side).T
            if (tilt_rad := np.arccos(turn[2, 2].clip(-1, 1))) < MOST_TILT_RAD:
                tool = _tool_at(group, face, turn, point)
                yield ToolPose(tool, cost + tilt_rad + TURN_PER_RAD * angle_between(tool.rotation, group.tool.rotation))


def _tool_at(group: GroupState, face: WorkingFace, turn: Array, point: Array) -> Transform:
    """The tool's pose with the load turned so from how it lay, and the face at the point."""
    assert group.load
    return Transform(point - turn @ face.point, turn @ group.load.rest_rotation) @ group.load.grip.inverse()


def _frame(forward: Array, toward: Array) -> Array:
    """A rotation whose x is `forward`, and whose z is as near to `toward` as it can be."""
    side = cross(toward, forward) / norm(cross(toward, forward))
    return np.column_stack([forward, side, cross(forward, side)])


def _lowest_m(group: GroupState, tool: Transform) -> float:
    """The height of the lowest point of the load, or of the fingertips."""
    load = group.load
    assert load
    jaws = group.limb.jaws
    fingertips = tool.apply(UP * jaws.at(jaws.tip_depths_m, load.grasp.width_m))
    return float(min(fingertips[2], (tool @ load.grip).apply(group.scene.solid(load.entity).vertices)[:, 2].min()))


def _first_clear(group: GroupState, entity: str, tools: list[Transform]) -> Transform:
    """The first of these poses in which the load and the hand are clear. Raises if none is."""
    hits = []
    for tool in tools:
        checkers = (group.checker(parts="load"), group.checker(parts="hand"))
        if (hit := next(filter(None, (checker.collision_at(tool) for checker in checkers)), None)) is None:
            return tool
        hits.append(hit)
    raise hits[-1].failure(Code.GOAL_IN_COLLISION, f"with the tool at {entity!r}")


def _approach(group: GroupState, tool: Transform, backs: tuple[Array, ...]) -> Array:
    """The approach from the first of these directions that is clear."""
    try:
        return group.approach(tool, backs[0], STANDOFFS_M[1:], group.checker())
    except Failure as failure:
        if not backs[1:] or failure.error.code == Code.OUT_OF_REACH:
            raise
    return _approach(group, tool, backs[1:])


@lru_cache(maxsize=16)
def _lying(solid: ConvexSet, rest_rotation: bytes) -> ConvexSet:
    """The solid about its own origin, turned as it lay."""
    return solid.moved(Transform(np.zeros(3), np.frombuffer(rest_rotation).reshape(3, 3)))


_faces = lru_cache(maxsize=16)(working_faces)
