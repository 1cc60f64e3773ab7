"""Where a base is to stop, and its way there."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from eisa.executor.control.mobile_base import AS_JOINTS, base_limits
from eisa.executor.monitors.floor_obstacles import blind_base
from eisa.executor.motion_plan import TimedSegment, hold_of
from eisa.executor.opcodes.base import Motion, frames_of
from eisa.executor.pose_tracker import SearchHistory
from eisa.executor.safety.base_stability import base_acceleration
from eisa.executor.search_poses import search_base_poses
from eisa.geometry.frames import BASE
from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, PoseGoal, RegionGoal, RelationGoal
from eisa.isa.instruction import Instruction
from eisa.model.mobile_base import planar, standing
from eisa.planning.base.blockers import blockage
from eisa.planning.base.footprint import BASE_CLEARANCE_M, FootprintChecker, turn_rad
from eisa.planning.base.path import THERE_M, THERE_RAD, plan_base_path
from eisa.planning.group import GroupState
from eisa.planning.samplers.base_pose import sample_base_poses
from eisa.planning.stages.articulation import grip_point
from eisa.retarget import Grounding, Waypoint, retarget, time_scale
from eisa.robots.mobile_base import MobileBase

MOST_BERTHS = 12
MOST_WAYS = 3  # tried for the work that follows, and for a way there
WHEREVER = (Code.TOO_WIDE, Code.TOO_HEAVY, Code.TOO_WEAK, Code.NO_FREE_SPOT, "UNSUPPORTED", "PRECONDITION")
STATIONS = 12
PULLED_M = 0.005  # by which a handle may draw the hand that grips it off its mark, for which a berth leaves room


class Journey(NamedTuple):
    """`way` has the spots at which it stops, and `after` is the arm at the last."""

    way: list[Array]
    after: GroupState


def plan_journey(
    floor: FootprintChecker,
    chassis: MobileBase,
    goal: Goal,
    work: Sequence[Motion[Any]],
    trail: SearchHistory | None = None,
) -> Journey:
    """Where the goal leaves a choice, it stops where the `work` that follows can be done.

    With a `trail` it goes on with that search for the goal's entity.
    """
    group = floor.group
    failures = list[Failure]()
    unreached = list[Array]()
    spots = _spots(group, floor, chassis, goal)
    if trail and isinstance(goal, RelationGoal):
        spots = search_base_poses(group, floor, chassis, goal.entity.id, trail)
    for spot in islice(spots, MOST_BERTHS):
        stays = spot is floor.start
        after = group if stays else group.with_base_at(standing(spot, floor.height_m))
        try:
            if not isinstance(goal, PoseGoal):
                try_work(after, work)
        except Failure as failure:
            if failure.error.matches(*WHEREVER) and not stays:
                raise
            failures += [] if stays else [failure]
            continue
        if stays or _there(floor, spot):
            return Journey([floor.start], after)
        if not any(floor.view.watched):
            raise blind_base()
        try:
            return Journey(plan_base_path(floor, chassis, spot), after)
        except Failure as failure:
            failures.insert(len(unreached), failure)
            unreached.append(spot)
            if len(unreached) == MOST_WAYS:
                break
    if unreached and (blocked := blockage(floor, chassis, unreached)):
        raise blocked
    raise failures[0] if failures else Failure(Code.GOAL_IN_COLLISION, "the robot has no room to stand at its goal")


def _there(floor: FootprintChecker, spot: Array) -> bool:
    return norm((spot - floor.start)[:2]) < THERE_M and abs(turn_rad(floor.start[2], spot[2])) < THERE_RAD


def moves_on(
    instruction: Instruction, group: GroupState, chassis: MobileBase, way: list[Array], period_s: float
) -> list[TimedSegment]:
    """The tool point keeps to its limits meanwhile, a load to what its grip bears, and the base to its margins."""
    height_m = float(group.base.position[2])
    hold = hold_of(group, group.load) if group.load else None
    ends = tuple(
        Waypoint("transit", standing(spot, height_m).to_pose(), clearance_m=BASE_CLEARANCE_M) for spot in way[1:]
    )
    actions = retarget(instruction, group.scene.assembly.robot, Grounding(group.resource, ends, hold)) if ends else ()
    most_m_s2 = base_acceleration(instruction, group, chassis.max_acceleration_m_s2)
    chassis = chassis.model_copy(update={"max_acceleration_m_s2": most_m_s2})
    tool = group.base.inverse() @ group.tool
    moves = []
    for (start, end), action in zip(pairwise(way), actions, strict=True):
        path = np.linspace(start, end, STATIONS)
        context = np.abs(end - start)[:2]
        limits = base_limits(chassis, context.max() / norm(context) if context.any() else 1)
        tools = [standing(spot, height_m) @ tool for spot in path]
        trajectory = time_scale(path * AS_JOINTS, tools, limits, action.safety_envelope.motion_bounds, period_s)
        moves.append((action.model_copy(update={"target_frame": BASE}), trajectory))
    return moves


def try_work(group: GroupState, work: Sequence[Motion[Any]]) -> None:
    state = group.state
    for motion in work:
        if any(target not in state.poses for target in motion.targets):
            return
        if any(load.jointed for load in state.loads.values()):
            state = replace(state, sag_m=max(state.sag_m, PULLED_M))
        try:
            state = motion.foresee(GroupState(group.scene, state, group.resource))[1]
        except Failure as failure:
            details = {**failure.error.details, "node_id": motion.instruction.name}
            raise Failure(failure.error.code, f"wherever the robot stands: {failure}", **details) from None


def _spots(group: GroupState, floor: FootprintChecker, chassis: MobileBase, goal: Goal) -> Iterator[Array]:
    frames = frames_of(group)
    start = floor.start
    if isinstance(goal, PoseGoal | RegionGoal):
        rotation = None
        if isinstance(goal, PoseGoal):
            position, rotation = frames.pose(goal.pose)
            points = [position]
        else:
            zone = frames.zone(goal.region)
            points = zone.samples(group.base.position)
            yield from [start] * bool(zone.outside_m(np.array([*start[:2], zone.pose.position[2]])) < 0)
        hit = None
        for point in points:
            ahead = math.atan2(*(point[:2] - start[:2])[::-1])
            free = (ahead, start[2], *(ahead + np.arange(1, 8) * math.pi / 4))
            for heading in free if rotation is None else planar(Transform(point, rotation))[2:]:
                if not (hit := floor.collision(spot := np.array([*point[:2], heading]))):
                    yield spot
        if hit and isinstance(goal, PoseGoal):
            raise hit.failure(Code.GOAL_IN_COLLISION, "with the base at its goal")
        return
    entity = None if goal.pose else goal.entity.id
    point = frames.pose(goal.pose)[0] if goal.pose else grip_point(group, goal.entity.id)
    handy = norm(point[:2] - start[:2]) < max(map(norm, np.array(chassis.work_spots_m)))
    for spot in (*[start] * handy, *islice(sample_base_poses(group, floor, chassis, point, entity), 3 * MOST_BERTHS)):
        there = replace(group.state, base=standing(spot, floor.height_m))
        bodies = group.scene.assembly.robot_bodies
        family = group.scene.subtree(goal.entity.id)
        if (
            goal.distance is None
            or group.scene.distance_m(there, bodies, family, 1e3) < goal.distance - BASE_CLEARANCE_M / 2
        ):
            yield spot
