"""Times a planned motion in the scene's style, and blends its segments into each other where no rest is needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from eisa.executor.blending import EASE, blended, is_free
from eisa.executor.control.base_arm import BaseArmTrajectory
from eisa.executor.control.joint_trajectory import group_limits
from eisa.executor.motion_plan import MotionPlan, TimedSegment, actions_of
from eisa.geometry.transform import Transform
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import PARAMETERS
from eisa.planning.group import GroupState, PathSegment
from eisa.retarget import CanonicalAction, time_scale
from eisa.retarget.blending import BlendedTrajectory
from eisa.retarget.time_parameterization import FULL_PACE, Trajectory

SHORT_OVERLAP = 0.25  # of the shorter trajectory


class Joins(NamedTuple):
    """How a motion meets its neighbors: the trajectory `before` it, if that still plays, with the rows `played` of it.

    It is `late` if that plays on while it is planned, and `flies_by` its goal if the next motion may take over.
    """

    before: Trajectory | None = None
    played: int = 0
    late: bool = False
    flies_by: bool = False


def timed_segments(
    instruction: Instruction, group: GroupState, motion_plan: MotionPlan, period_s: float, joins: Joins
) -> list[TimedSegment]:
    """Each segment's canonical action, and its time-parameterized trajectory."""
    segments = motion_plan.segments
    actions = list(actions_of(instruction, group, motion_plan))
    if motion_plan.after.anchor:
        return [(a, _assisted(motion_plan, each, a, period_s)) for each, a in zip(segments, actions, strict=True)]
    if not segments:
        return []
    joined = _joined(instruction, segments, joins)
    here = replace(group, constraints=motion_plan.after.constraints)
    trajectories = list[Trajectory]()
    for index, (segment, action) in enumerate(zip(segments, actions, strict=True)):
        timed = partial(_timed, group, segment, motion_plan.tools(segment.path), action, period_s)
        if joined[index]:
            trajectories.append(_blended_in(here, Joins(trajectories[-1]) if index else joins, timed))
        else:
            trajectories.append(timed(EASE if joined[index + 1] else 1.0))
        if segment.gap_m is not None:
            here = here.shaped(segment.synergy).opened(segment.gap_m)
    runs_on = [*(isinstance(each, BlendedTrajectory) for each in trajectories[1:]), joined[-1]]
    return list(zip(map(_ending, actions, runs_on), trajectories, strict=True))


def _joined(instruction: Instruction, segments: list[PathSegment], joins: Joins) -> list[bool]:
    """Whether the arm may keep moving at the start of each segment, and at the end of the last.

    It may slow down into feeling for a support, unless the contract has something to check before contact. An extension
    rests at each end of a segment, since to get there may be its purpose.
    """
    if instruction.opcode not in PARAMETERS:
        return [False] * (len(segments) + 1)
    feels = not instruction.contract.policy.revalidate
    within = (is_free(a) and (is_free(b) or (feels and b.phase == "touch")) for a, b in pairwise(segments))
    return [bool(joins.before) and is_free(segments[0]), *within, joins.flies_by and is_free(segments[-1])]


def _timed(
    group: GroupState,
    segment: PathSegment,
    tools: list[Transform],
    action: CanonicalAction,
    period_s: float,
    ease: float,
) -> Trajectory:
    """From rest to rest. Free motion has the style's speed, and at most the share `ease` of acceleration and jerk."""
    speed = group.scene.style.pace
    pace = (speed, min(ease, speed**2), min(ease, speed**3)) if is_free(segment) else FULL_PACE
    bounds = action.safety_envelope.motion_bounds
    return time_scale(segment.path, tools, group_limits(group.scene.assembly, group.resource), bounds, period_s, pace)


def _blended_in(group: GroupState, joins: Joins, timed: Callable[[float], Trajectory]) -> Trajectory:
    """Blended into the one before. Where a joint turns back, a gentler start fits better and so may end sooner."""
    assert joins.before
    blend = partial(blended, group, joins.before, played=joins.played, late=joins.late)
    brisk = blend(timed(EASE))
    if _overlap(brisk) >= SHORT_OVERLAP * min(len(joins.before.positions), len(brisk.positions)):
        return brisk
    return min(brisk, blend(timed(1 - EASE)), key=lambda each: len(each.positions) - _overlap(each))


def _overlap(trajectory: Trajectory) -> int:
    return trajectory.overlap if isinstance(trajectory, BlendedTrajectory) else 0


def _ending(action: CanonicalAction, runs_on: bool) -> CanonicalAction:
    return action.model_copy(update={"timing": action.timing.model_copy(update={"stop_at_goal": not runs_on})})


def _assisted(motion_plan: MotionPlan, segment: PathSegment, action: CanonicalAction, period_s: float) -> Trajectory:
    """With a base that rolls along, which does so from rest to rest."""
    bounds = action.safety_envelope.motion_bounds
    return BaseArmTrajectory.timed(motion_plan.after, segment.path, motion_plan.tools(segment.path), bounds, period_s)
