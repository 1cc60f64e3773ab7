"""Times a planned motion in the scene's style, and blends its segments into each other where no rest is needed."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from eisa.executor.blending import EASE, blended, is_free
from eisa.executor.control.base_arm import BaseArmTrajectory
from eisa.executor.motion_plan import MotionPlan, TimedSegment, actions_of
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import PARAMETERS
from eisa.planning.group import GroupState, PathSegment
from eisa.retarget import CanonicalAction, time_scale
from eisa.retarget.blending import BlendedTrajectory
from eisa.retarget.time_parameterization import FULL_PACE, Trajectory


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
        pace = _pace(group.scene.style.pace, eased=any(joined[index : index + 2])) if is_free(segment) else FULL_PACE
        bounds = action.safety_envelope.motion_bounds
        tools = motion_plan.tools(segment.path)
        trajectory = time_scale(segment.path, tools, group.limb.manipulator.arm, bounds, period_s, pace)
        if joined[index] and index:
            trajectory = blended(here, trajectories[-1], trajectory)
        elif joined[index] and joins.before:
            trajectory = blended(here, joins.before, trajectory, joins.played, late=joins.late)
        trajectories.append(trajectory)
        if segment.gap_m is not None:
            here = here.opened(segment.gap_m)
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


def _pace(speed: float, *, eased: bool) -> tuple[float, float, float]:
    """The shares of speed, acceleration and jerk, for the same motion played at this share of its speed."""
    most = EASE if eased else 1.0
    return speed, min(most, speed**2), min(most, speed**3)


def _ending(action: CanonicalAction, runs_on: bool) -> CanonicalAction:
    return action.model_copy(update={"timing": action.timing.model_copy(update={"stop_at_goal": not runs_on})})


def _assisted(motion_plan: MotionPlan, segment: PathSegment, action: CanonicalAction, period_s: float) -> Trajectory:
    """With a base that rolls along, which does so from rest to rest."""
    bounds = action.safety_envelope.motion_bounds
    return BaseArmTrajectory.timed(motion_plan.after, segment.path, motion_plan.tools(segment.path), bounds, period_s)
