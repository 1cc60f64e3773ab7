"""Work with a held tool: wiping a surface, and driving a screw."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, product

import numpy as np

from eisa.executor.opcodes.base import frames_of
from eisa.executor.opcodes.exert.grounding import direction_of
from eisa.executor.opcodes.exert.handwork import Work
from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Exert
from eisa.planning.collision import HAND_RADIUS_M, CollisionChecker
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.push_pose import surface_point
from eisa.planning.stages.articulation import Stroke
from eisa.planning.stages.pick import HOVER_M, STANDOFFS_M
from eisa.planning.state import AttachedObject

OVERLAP = 0.25  # of one pass on the next
MOST_PASSES = 200
LINED_UP_RAD = 0.2
SAME_POSTURE_RAD = 1.0
ENGAGED_M = 0.002  # the least by which a tip must sink further at one turn than at another
TURN_STEP_RAD = 0.07
LONGEST_TURN_RAD = 2 * math.pi
SHORTEST_TURN_RAD = 0.3
PINNED_RAD = 0.05  # from the limit of a joint
# A tool shifts in the jaws as it works, so the plan made from afar must leave room for that.
AT_WORK_M = 0.02
SPARE_TURN_RAD = 0.4
LEAST_STANDOFF_M = 0.012


def work_frame(direction: Array) -> Array:
    """The least rotation that takes straight down to this direction."""
    axis = cross(-UP, direction)
    return rotation_about(
        axis if norm(axis) > 1e-9 else np.array([1.0, 0, 0]), math.acos(min(1, max(-1, -direction[2])))
    )


def wipe(group: GroupState, load: AttachedObject, exert: Exert) -> Work:
    """Passes to and fro along the region's longer side, with the tool square to it."""
    assert exert.contact_region
    direction = direction_of(group, exert)
    zone = frames_of(group).zone(exert.contact_region)
    target = exert.target.id
    sides = sorted(range(3), key=lambda k: abs(zone.pose.rotation[:, k] @ direction))[:2]
    sides.sort(key=lambda k: -zone.half_size_m[k])
    along = zone.pose.rotation[:, sides[0]] - direction * (zone.pose.rotation[:, sides[0]] @ direction)
    axes = np.column_stack([along / norm(along), cross(-direction, along / norm(along)), -direction])
    vertices = group.scene.solid(load.entity).vertices
    failures = []
    level = load.rest_rotation[:, np.abs(load.rest_rotation[2]).round(2).argmin()]
    squared = [
        rotation_about(UP, k * math.pi / 2 - math.atan2(level[1], level[0])) @ load.rest_rotation for k in range(4)
    ]
    now = Transform(UP, group.state.poses[load.entity].rotation)
    checker = _tool_space(group, target)
    for turn in sorted(squared, key=lambda each: now.angle_to(Transform(UP, axes @ each))):
        standing = vertices @ turn.T
        face = standing[standing[:, 2] < standing[:, 2].min() + 0.002]
        middle = (face.min(axis=0) + face.max(axis=0)) / 2
        half = np.ptp(face, axis=0)[:2] / 2
        if half.min() < 0.004:
            raise Failure(Code.PARAMETER, f"{load.entity!r} has no flat underside to wipe with", entity=load.entity)
        reach = np.maximum(zone.half_size_m[sides] + zone.radius_m - half * (1 - OVERLAP), 0)
        passes = math.ceil(reach[1] / (half[1] * (1 - OVERLAP))) + 1
        if passes > MOST_PASSES:
            raise Failure(Code.TOO_LARGE, f"the region takes {passes} passes; the most is {MOST_PASSES}")
        rows = enumerate(np.linspace(-reach[1], reach[1], passes))
        corners = [
            zone.pose.position + axes @ (end * (-1) ** row * reach[0], across, 0)
            for row, across in rows
            for end in (-1, 1)
        ]
        points = [surface_point(group, target, corner, direction) - direction * HOVER_M for corner in corners]
        tools = [
            Transform(point - axes @ (*middle[:2], standing[:, 2].min()), axes @ turn) @ load.grip.inverse()
            for point in points
        ]
        try:
            approach = group.approach(tools[0], -direction, STANDOFFS_M[1:], checker)
            segments = [PathSegment("approach", approach), PathSegment("bear", approach[-1:], along=direction)]
            here = group.at(approach[-1])
            for tool in (b for a, b in pairwise(tools) if a.distance_to(b) > 1e-4):
                segments.append(PathSegment("bear", here.cartesian_path(tool, checker), along=direction))
                here = here.at(segments[-1].path[-1])
            return [*group.connect(approach[0]), *segments], here
        except Failure as failure:
            failures.append(failure)
    raise failures[0]


def screw(group: GroupState, load: AttachedObject, exert: Exert, stroke: Stroke) -> Work:
    """One stroke of a ratchet: the tip sinks into the head, at the turn from which the wrist can go furthest."""
    direction = direction_of(group, exert)
    pose = group.state.poses[stroke.entity]
    hinge = next((each for each in group.scene.entities[stroke.entity].joints if each.kind == "hinge"), None)
    if hinge is None or (stroke.joint.kind == "slide" and not exert.thread_pitch):
        raise Failure(Code.PARAMETER, f"to twist {stroke.entity!r} it needs a hinge, and to advance it a thread_pitch")
    pitch_m = exert.thread_pitch or 0
    travel = stroke.travel(group) * float(np.sign((pose.rotation @ stroke.joint.axis) @ direction))
    wanted_rad = travel if stroke.joint.kind == "hinge" else travel / pitch_m * 2 * math.pi
    axis = pose.apply(np.array(hinge.anchor_m))
    checker = _tool_space(group, stroke.entity)
    options: list[tuple[int, float, int, Array, Array]] = []
    failures = []
    seats = _seats(group, load, stroke.entity, axis, direction)
    at_work = norm(cross(group.state.poses[load.entity].position - seats[0].position, direction)) < AT_WORK_M
    standoffs_m = (STANDOFFS_M[-1], LEAST_STANDOFF_M)[: 1 + at_work]

    def turning(tool: Transform, by_rad: float) -> list[Transform]:
        angles = np.linspace(0, by_rad, max(3, math.ceil(abs(by_rad) / TURN_STEP_RAD)) + 1)[1:]
        turns = ((rotation_about(direction, angle), direction * pitch_m * angle / (2 * math.pi)) for angle in angles)
        return [Transform(axis - turn @ axis + sink, turn) @ tool for turn, sink in turns]

    def ratchets(approach: Array, turned_rad: float) -> bool:
        """Whether the arm can turn back far enough, over the head, to seat the tip again after this stroke."""
        back_rad = max(0, 2 * math.pi / len(seats) - turned_rad + SPARE_TURN_RAD)
        tools = turning(group.arm.tool(approach[0]), -math.copysign(back_rad, wanted_rad))
        return len(_as_far_as_is_free(group, group.arm.follow(approach[0], tools))) > len(tools)

    for seat in seats:
        tool = seat @ load.grip.inverse()
        try:
            approaches = _windings(group, tool, -direction, standoffs_m, checker)
        except Failure as failure:
            failures.append(failure)
            continue
        tools = turning(tool, math.copysign(min(abs(wanted_rad), LONGEST_TURN_RAD), wanted_rad))
        for approach in approaches:
            path = _as_far_as_is_free(group, group.arm.follow(approach[-1], tools))
            turned_rad = (len(path) - 1) * TURN_STEP_RAD
            if len(path) > len(tools) or (
                turned_rad > SHORTEST_TURN_RAD and (at_work or ratchets(approach, turned_rad))
            ):
                away_rad = np.abs(approach[0] - group.joints).max()
                options.append((len(path) // 6, -away_rad, len(options), approach, path))
    if not options:
        cause = f"the wrist cannot turn {stroke.entity!r} far enough"
        raise failures[0] if failures else Failure(Code.OUT_OF_REACH, cause)
    *_, approach, path = max(options)
    if np.abs(approach[0] - group.joints).max() > LINED_UP_RAD:  # the tool may shift on the way, so look again there
        return group.connect(approach[0]), group.at(approach[0])
    segments = [
        PathSegment("approach", approach),
        PathSegment("bear", approach[-1:], along=direction),
        PathSegment("screw", path, along=direction),
    ]
    return [*group.connect(approach[0]), *segments], group.at(approach[-1])


def _windings(
    group: GroupState, tool: Transform, back: Array, standoffs_m: Sequence[float], checker: CollisionChecker
) -> list[Array]:
    """The nearest way in to this pose, and the same with each joint that spins the tool wound toward either end."""
    nearest = group.approach(tool, back, standoffs_m, checker)
    if np.abs(nearest[-1] - group.joints)[:-1].max() > SAME_POSTURE_RAD:  # it may have flipped the wrist over
        with suppress(Failure):
            nearest = group.at(group.arm.home).approach(tool, back, standoffs_m, checker)
    whole_turns = (nearest + np.eye(len(group.joints))[-1] * turn_rad for turn_rad in (-2 * math.pi, 2 * math.pi))
    found = [nearest, *(each for each in whole_turns if ((group.arm.lower < each) & (each < group.arm.upper)).all())]
    rates = group.arm.jacobian(nearest[-1])
    axis = back @ group.base.rotation
    spins = (np.abs(axis @ rates[3:]) > 0.95) & (np.linalg.norm(rates[:3], axis=0) < HAND_RADIUS_M / 2)
    spins[-1] = True
    for joint, ends in product(np.eye(len(spins), dtype=bool)[spins], (group.arm.lower, group.arm.upper)):
        with suppress(Failure):
            wound = group.at(np.where(joint, ends, nearest[-1])).approach(tool, back, standoffs_m, checker)
            found += [wound] if np.abs(wound[-1] - nearest[-1])[~spins].max() < SAME_POSTURE_RAD else []
    return found


def _as_far_as_is_free(group: GroupState, path: Array) -> Array:
    """It ends short of a joint's limit too, where the other joints would take over with a jolt."""
    free = group.checker().allow_contacts_at(path[0]).allow(group.carried, group.scene.entities, -math.inf)
    spare = np.minimum(path - group.arm.lower, group.arm.upper - path)
    pinned = ((spare < PINNED_RAD) & (np.diff(spare, axis=0, prepend=0) < -TURN_STEP_RAD / 4)).any(axis=1)
    return path[
        : next((index for index, joints in enumerate(path) if pinned[index] or free.collision(joints)), len(path))
    ]


def _seats(group: GroupState, load: AttachedObject, entity: str, axis: Array, direction: Array) -> list[Transform]:
    """The load's poses, tip just over the axis, at the middle of each range of turns in which it would sink in."""
    frame = Transform(axis, work_frame(direction))
    head = group.scene.solid(entity).moved(frame.inverse() @ group.state.poses[entity])
    standing = group.scene.solid(load.entity).vertices @ load.rest_rotation.T
    tip = standing[standing[:, 2] < standing[:, 2].min() + 0.0005]
    middle = (tip.min(axis=0) + tip.max(axis=0)) / 2
    top_m = head.vertices[:, 2].max()
    headings = unit_circle(180)
    turns = [rotation_about(UP, math.atan2(y, x)) for x, y, _ in headings]
    outline = np.vstack([(tip - middle) * share for share in (1, 0.5)])
    points = np.vstack([outline @ turn.T for turn in turns]) + UP * (top_m + 0.001)
    depths = head.cast(points, -UP).reshape(len(turns), -1).min(axis=1) - 0.001
    deep = np.isfinite(depths) & (depths > ENGAGED_M) & (depths > depths[np.isfinite(depths)].max(initial=0) - 0.001)
    if deep.all() or not deep.any():
        raise Failure(
            Code.NO_GRASP, f"the tip of {load.entity!r} catches nowhere in the head of {entity!r}", entity=entity
        )
    seats = []
    for first in np.flatnonzero(deep & ~np.roll(deep, 1)):
        width = int(np.argmin(np.roll(deep, -first)))
        turn = rotation_about(UP, (first + (width - 1) / 2) * 2 * math.pi / len(turns))
        seats.append(frame @ Transform(UP * (top_m + HOVER_M) - turn @ middle, turn @ load.rest_rotation))
    return seats


def _tool_space(group: GroupState, target: str) -> CollisionChecker:
    return group.checker().allow(group.carried, group.scene.subtree(target), -0.0005)
