"""Work with the hand itself: on a handle that it holds, or with its fingertips."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from eisa.executor.opcodes.base import frames_of
from eisa.executor.opcodes.exert.grounding import aim_point, direction_of
from eisa.geometry.transform import UP, Array, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Exert
from eisa.isa.predicates import PoseIn
from eisa.planning.checks.scene_constraints import check_free
from eisa.planning.checks.supported_objects import check_riders
from eisa.planning.collision import FENCE_ROOM_M
from eisa.planning.group import CLOSE_M, GroupState, PathSegment
from eisa.planning.samplers.push_pose import ASLANT_RAD, SHORT_M, pokes, push_points, surface_point
from eisa.planning.stages.articulation import ON_AXIS_M, STRAINED_RAD, Stroke, follow_stroke, is_easy, strain_rad

T = TypeVar("T")
Work = tuple[list[PathSegment], GroupState]
TIPS_TOGETHER_M = 0.002
USUAL_GAP_M = CLOSE_M + SHORT_M / 4  # at the end of a way in
SEAT_M = 0.0004
HEAD_ON = tuple(np.radians([0, 35, 60, 90]))
FROM_ABOVE = tuple(np.radians([90, 65, 45]))
LONGEST_PUSH_M = 0.15  # before it looks again at where the object has got to
PUSH_HEIGHT_M = 0.008  # of the fingertips above what the object stands on: low, so that it slides and does not tip


class Push(NamedTuple):
    """The straight line in, the legs that bear on the target, what they leave behind, and the strain on a servo."""

    approach: Array
    segments: list[PathSegment]
    after: GroupState
    strain_rad: float


def work_handle(group: GroupState, stroke: Stroke) -> Work:
    path, after, _ = follow_stroke(group, stroke)
    axis = group.state.poses[stroke.entity].rotation @ stroke.joint.axis
    velocity = stroke.velocity(group, group.tool.position)
    turning = norm(velocity) < ON_AXIS_M
    return [
        PathSegment("turn" if turning else "drive", path, along=axis if turning else velocity / norm(velocity))
    ], after


def poke(group: GroupState, exert: Exert, stroke: Stroke | None) -> Work:
    """Moves a joint with the fingertips or, with no stroke, just bears on the target."""
    if stroke and not stroke.travel(group):
        return [], group
    entity = stroke.entity if stroke else exert.target.id
    through = aim_point(group, exert, entity)
    direction = direction_of(group, exert)
    if stroke and norm(velocity := stroke.velocity(group, through)) > 0.01:
        direction = velocity / norm(velocity)
    if stroke is None or exert.contact_region:
        pushes = [(surface_point(group, entity, through, direction), direction)]
    else:
        pushes = push_points(group, stroke, direction)
    failures = []
    strained = []
    for point, way in pushes:
        try:
            approaches = pokes(group, entity, point, way, TIPS_TOGETHER_M, HEAD_ON)
            push = _first(approaches, partial(_try_push, group, stroke, way))
            if push.strain_rad <= STRAINED_RAD:
                return _with_way_in(group, push)
            strained.append(push)
        except Failure as failure:
            failures.append(failure)
    if not strained:
        raise failures[0]
    return _with_way_in(group, min(strained, key=lambda push: push.strain_rad))


def _try_push(group: GroupState, stroke: Stroke | None, direction: Array, approach: Array) -> Push:
    there = group.opened(TIPS_TOGETHER_M).at(approach[-1])
    if stroke is None:
        return Push(approach, [PathSegment("bear", approach[-1:], along=direction)], there, 0)
    further_m = 0.0
    if stroke.seats:  # the stroke must end pressing on the stop, or a part that coasts ahead would bounce back open
        gap_m = there.scene.distance_m(there.state, there.limb.hand, there.scene.subtree(stroke.entity), 0.01)
        further_m = gap_m + SEAT_M - USUAL_GAP_M
    contact = _up_to(there, stroke.entity, direction, further_m)
    touching = there.at(contact[-1])
    followed = follow_stroke(touching, stroke)
    if stroke.seats and not is_easy(followed):
        cause = f"the arm would push {stroke.entity!r} shut near a singularity, or could not back away from it"
        raise Failure(Code.OUT_OF_REACH, cause, entity=stroke.entity)
    drives = [PathSegment("drive", path, along=direction) for path in (contact, followed.path)]
    return Push(approach, drives, followed.after, strain_rad(touching, followed))


def _with_way_in(group: GroupState, push: Push) -> Work:
    return [*_way_in(group, push.approach, TIPS_TOGETHER_M), *push.segments], push.after


def _first(approaches: Iterator[Array], work: Callable[[Array], T]) -> T:
    """The work from the first approach that allows it."""
    blocked = None
    while True:
        try:
            approach = next(approaches)
        except Failure as failure:
            raise blocked or failure from None
        try:
            return work(approach)
        except Failure as failure:
            blocked = blocked or failure


def push(group: GroupState, exert: Exert) -> Work:
    """One stroke toward the goal, with the jaws spread so that the object keeps between two fingertips."""
    entity = exert.target.id
    scene = group.scene
    pose = group.state.poses[entity]
    way = (_goal_of(group, exert) - pose.position) * [1, 1, 0]
    direction = way / max(norm(way), 1e-9)
    vertices = pose.apply(scene.solid(entity).vertices)
    if norm(way) < 1e-4:
        return [], group
    check_free(scene, entity)
    check_riders(group, entity)
    width_m = float(np.ptp(vertices @ cross(UP, direction)))
    gap_m = float(np.clip(0.6 * width_m - 0.015, TIPS_TOGETHER_M, group.limb.manipulator.gripper.opening_m))
    height_m = vertices[:, 2].min() + min(PUSH_HEIGHT_M, np.ptp(vertices[:, 2]) / 2)
    center = scene.center(entity, group.state.poses)
    point = np.array([*center[:2], height_m]) + direction * ((vertices - center) @ direction).min() / 2
    swept = group.moving({entity: pose.shifted(way)})
    others = set(scene.entities) - scene.subtrees([entity, *scene.supported_objects(entity, group.state.poses)])
    for share in np.linspace(0, 1, math.ceil(norm(way) / 0.02) + 1)[1:]:
        moved = group.moving({entity: pose.shifted(way * share + UP * FENCE_ROOM_M)}).state
        if bumped := next(
            (name for name in sorted(others) if scene.distance_m(moved, scene.subtree(entity), [name], 1) < 0), None
        ):
            raise Failure(
                Code.GOAL_IN_COLLISION, f"pushed to its goal, {entity!r} would hit {bumped!r}", pair=[entity, bumped]
            )
    below = (scene.solid(name).moved(at) for name, at in group.state.poses.items() if name not in scene.subtree(entity))
    if min(solid.cast(center + way, -UP)[0] for solid in below) > center[2] - vertices[:, 2].min() + FENCE_ROOM_M:
        raise Failure(Code.NO_FREE_SPOT, f"nothing would bear {entity!r} at its goal", entity=entity)
    group.check_reach(point + way, f"the goal of {entity!r}")

    def slide(approach: Array) -> Work:
        there = group.opened(gap_m).at(approach[-1])
        if scene.assembly.base and norm(way) > LONGEST_PUSH_M:  # it must stand where it can make the later strokes too
            _up_to(there, entity, direction, norm(way))
        path = _up_to(there, entity, direction, min(norm(way), LONGEST_PUSH_M))
        after = swept.opened(gap_m).at(group.arm.solve(group.arm.tool(approach[-1]).shifted(way), path[-1])[0])
        return [*_way_in(group, approach, gap_m), PathSegment("slide", path, along=direction)], after

    return _first(pokes(group, entity, point, direction, gap_m, FROM_ABOVE), slide)


def _goal_of(group: GroupState, exert: Exert) -> Array:
    goal = next(each for each in exert.effect_goal.find(PoseIn))
    frames = frames_of(group)
    return frames.pose(goal.pose)[0] if goal.pose else frames.zone(goal.region).pose.position  # type: ignore[arg-type]


def _way_in(group: GroupState, approach: Array, gap_m: float) -> list[PathSegment]:
    segments = group.connect(approach[0], gap_m)
    is_closing = group.state.gaps_m[group.resource] > gap_m + TIPS_TOGETHER_M
    if is_closing and group.opened(gap_m).checker().allow_contacts_at(approach[0]).first_collision(segments[-1].path):
        # The open jaws straddle something, such as a door's edge. So they close in the open, at the home posture.
        home = group.joints.copy()
        own = group.limb.manipulator.arm.home
        home[-len(own) :] = own  # a base that assists comes first, and stays
        segments = [*group.connect(home), *group.at(home).connect(approach[0], gap_m)]
    return [*segments, PathSegment("approach", approach)]


def _up_to(there: GroupState, entity: str, direction: Array, further_m: float) -> Array:
    """Across the last gap to the entity, and on."""
    checker = (
        there.checker().allow_contacts_at(there.joints).allow(there.limb.hand, there.scene.subtree(entity), -math.inf)
    )
    return there.cartesian_path(there.tool.shifted(direction * (USUAL_GAP_M + further_m)), checker, ASLANT_RAD)
