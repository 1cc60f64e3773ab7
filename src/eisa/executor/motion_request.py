"""Plans an arm's motion under an instruction's path constraints, and reserves its swept volume."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.monitors.scene_change import BlockageMonitor, TargetMonitor
from eisa.executor.motion_plan import MotionPlan, TimedSegment
from eisa.executor.reservations import Reservation
from eisa.executor.safety.base_stability import check_upright
from eisa.executor.safety.path_constraints import check_protected, path_constraints_of
from eisa.executor.timing import Joins, timed_segments
from eisa.executor.torso_sharing import must_hold_still
from eisa.executor.trajectory_execution import execute_segments
from eisa.geometry.transform import Array
from eisa.isa.goals import RelationGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Exert
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.search import search
from eisa.planning.stage import Stage
from eisa.retarget.blending import BlendedTrajectory

Planner = Callable[[GroupState], MotionPlan]


def constrained(instruction: Instruction, group: GroupState) -> GroupState:
    """The group under the instruction's path constraints. Raises if it does not start within them."""
    group = replace(group, constraints=path_constraints_of(instruction, group.scene, group.state, group.resource))
    check_protected(instruction, group.scene, group.state, group.resource)
    check_upright(instruction, group)
    group.check_clear()
    if must_hold_still(instruction, group):
        group = group.with_torso_still()
    return group.with_base_joint() if _by_contact(instruction, group) else group


def _by_contact(instruction: Instruction, group: GroupState) -> bool:
    """Whether a base may assist: in an EXERT, a move that lines up for one, or the way back out from a mechanism."""
    goal = getattr(instruction.parameters, "goal", None)
    if isinstance(goal, RelationGoal) and goal.relation == "clear_of":
        return group.scene.entities[goal.entity.id].mobility == "mechanism"
    lines_up = instruction.preferences.next_exert is not None and isinstance(goal, RelationGoal | None)
    return lines_up or isinstance(instruction.parameters, Exert)


def plan_stage(stage: Stage, group: GroupState) -> MotionPlan:
    """The plan of one stage, with nothing after it in view."""
    return MotionPlan.of(search([stage], group)[0])


def plan_motion(
    context: ExecutionContext, planner: Planner, *, flies_by: bool = False
) -> Behavior[tuple[GroupState, MotionPlan, list[TimedSegment]]]:
    """Plans when it is this arm's turn, and gives the start state, the plan and its timed segments.

    An arm that is still on a tail is planned for from the end of that. The motion may be one that `flies_by` its goal.
    """
    manager = context.station
    reservations = context.station.reservations
    reservations.leave(context.resource)
    while not reservations.may_plan(context.resource, manager.controllers):
        context.watch_tail()
        yield
    reservations.planner = context.resource
    tail = context.controller.trajectory if context.on_tail else None
    joins = Joins(tail, context.controller.row, manager.worker is not None, flies_by)
    earlier = list(reservations.by_resource.values())
    shares_torso = bool(manager.assembly.torso) and reservations.others_work(context.instruction.instruction_id)

    def planned(group: GroupState) -> tuple[GroupState, MotionPlan, list[TimedSegment], Reservation | None]:
        group = group.at(tail.positions[-1]) if tail else group
        group = group.with_torso_still() if shares_torso else group
        motion_plan = planner(group)
        moves = timed_segments(context.instruction, group, motion_plan, context.world.info.period_s, joins)
        paths = list(map(_swept_path, motion_plan.segments, moves))
        return group, motion_plan, moves, Reservation.of(group, paths, earlier) if len(group.scene.arms) > 1 else None

    try:
        group, motion_plan, moves, reservation = yield from context.plan_async(planned)
    finally:
        reservations.planner = None if reservations.planner == context.resource else reservations.planner
    if reservation:
        reservations.by_resource[context.resource] = reservation
    context.constraints = motion_plan.after.constraints
    return group, motion_plan, moves


def _swept_path(segment: PathSegment, move: TimedSegment) -> Array:
    """All the postures that a segment may take: those of a blend into it, and those of its own path."""
    _, trajectory = move
    if not isinstance(trajectory, BlendedTrajectory):
        return segment.path
    return np.vstack([trajectory.positions[: trajectory.overlap + 1], segment.path])


def plan_and_execute(context: ExecutionContext, planner: Planner) -> Behavior[MotionPlan]:
    """Plans and makes a move that depends on no entity."""
    planned_s = context.world.time_s
    _, motion_plan, moves = yield from plan_motion(context, planner)
    context.world.grasp_targets.pop(context.resource, None)
    monitors = TargetMonitor(context, {}, planned_s), BlockageMonitor(context, moves, frozenset(), planned_s)
    yield from execute_segments(context, moves, motion_plan.goal, *monitors, None)
    return motion_plan
