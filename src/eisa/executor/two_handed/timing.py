"""The canonical actions of both hands for a two-handed plan, and one time scaling for both arms."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eisa.executor.control.pair import pair_limits
from eisa.executor.motion_plan import MotionPlan, hold_of
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.planning.group import PathSegment
from eisa.planning.pair.group import PairState
from eisa.retarget import CanonicalAction, Grounding, Waypoint, retarget, time_scale
from eisa.retarget.action import MotionBounds
from eisa.retarget.squeeze import CARRY_ACCELERATION
from eisa.retarget.time_parameterization import MOST_EXCESS, SHARES, Trajectory, channels_of, excess_of, rates_of

PHASES = ("depart", "transit", "approach", "touch", "close", "open")
# With the chain closed. In an emergency stop each joint brakes by itself, which from these speeds keeps it closed.
CLOSED_CHAIN = {"v_max": 0.25, "w_max": 0.8, "a_max": CARRY_ACCELERATION}
PARTING_M_S = 0.05


class PairMove(NamedTuple):
    """One segment: the action of each hand, and the trajectory of both arms."""

    actions: tuple[CanonicalAction, ...]
    trajectory: Trajectory


def pair_actions(instruction: Instruction, pair: PairState, plan: MotionPlan) -> list[tuple[CanonicalAction, ...]]:
    """For each segment, the action of each hand. Raises if the hands are too weak for one, or cannot do it together."""
    if phase := next((each.phase for each in plan.segments if each.phase not in PHASES), None):
        cause = f"the load would have to be moved under force control ({phase}), which two hands do not do together"
        raise Failure(Code.OPERATION, cause)
    return list(zip(*(_hand_actions(instruction, pair, plan, side) for side in (0, 1)), strict=True))


def _hand_actions(instruction: Instruction, pair: PairState, plan: MotionPlan, side: int) -> list[CanonicalAction]:
    hand = pair.hands[side]
    waypoints = tuple(_waypoint(pair, plan, segment, side) for segment in plan.segments)
    taken = None if hand.load else plan.after.state.loads.get(hand.resource)
    load = hand.load or (taken if taken and not taken.grasp.presses else None)
    hold = replace(hold_of(hand, load), force_n=None if taken else load.force_n) if load else None
    grounding = Grounding(hand.resource, waypoints, hold, tuple(sorted(plan.handled)))
    actions = retarget(instruction, pair.scene.assembly.robot, grounding)
    if taken and taken.grasp.presses:
        return [_squeezing(action, taken.force_n) if action.timing.phase == "close" else action for action in actions]
    return [_slowed(action) if hand.load else action for action in actions]


def _waypoint(pair: PairState, plan: MotionPlan, segment: PathSegment, side: int) -> Waypoint:
    hand = pair.hands[side]
    tolerances = hand.tolerances
    clearance_m = tolerances.transit_clearance_m if segment.phase == "transit" else tolerances.approach_clearance_m
    waypoint = Waypoint(segment.phase, pair.arm.tools(segment.path[-1])[side].to_pose(), clearance_m=clearance_m)
    if segment.gap_m is None or segment.hand not in (None, hand.resource):
        return waypoint
    gap_m = segment.gap_m if segment.hand else plan.after.state.gaps_m[hand.resource]
    return waypoint._replace(gap_m=gap_m, synergy=segment.synergy)


def _squeezing(action: CanonicalAction, force_n: float) -> CanonicalAction:
    """The close of a hand that presses: its jaws stay, and `grip_n` is the squeeze."""
    envelope = action.safety_envelope.model_copy(update={"grip_n": force_n})
    return action.model_copy(update={"tactile_target": None, "safety_envelope": envelope})


def _slowed(action: CanonicalAction) -> CanonicalAction:
    envelope = action.safety_envelope
    limits = CLOSED_CHAIN | ({"v_max": PARTING_M_S} if action.timing.phase == "open" else {})
    update = {key: min(most, getattr(envelope.motion_bounds, key)) for key, most in limits.items()}
    envelope = envelope.model_copy(update={"motion_bounds": envelope.motion_bounds.model_copy(update=update)})
    return action.model_copy(update={"safety_envelope": envelope})


def timed_moves(instruction: Instruction, pair: PairState, plan: MotionPlan, period_s: float) -> list[PairMove]:
    """Each segment from rest to rest, within the tighter of the two hands' bounds."""
    moves = []
    for segment, actions in zip(plan.segments, pair_actions(instruction, pair, plan), strict=True):
        one, other = (dict(action.safety_envelope.motion_bounds) for action in actions)
        bounds = MotionBounds(**{key: min(one[key], other[key]) for key in one})
        moves.append(PairMove(actions, _timed(pair, segment.path, bounds, period_s)))
    return moves


def _timed(pair: PairState, path: Array, bounds: MotionBounds, period_s: float) -> Trajectory:
    """Timed by the tool that goes further, and slowed until the other keeps to the bounds too."""
    tools = list(zip(*map(pair.arm.tools, path), strict=True))
    further = int(tools[1][0].distance_to(tools[1][-1]) > tools[0][0].distance_to(tools[0][-1]))
    pace = 1.0
    while True:
        timed = time_scale(
            path, tools[further], pair_limits(pair.scene.assembly), bounds, period_s, (pace, pace**2, pace**3)
        )
        rows = np.pad(timed.positions, ((2, 2), (0, 0)), "edge")
        rates = rates_of(channels_of(rows[:, :0], [pair.arm.tools(row)[1 - further] for row in rows]), period_s)
        if (excess := excess_of(rates, timed.limits[:, -2:] * SHARES)) <= MOST_EXCESS:
            break
        pace /= excess
    speeds = np.hstack([timed.speeds[:, :-2], np.maximum(timed.speeds[:, -2:], rates[0][2:-1])])
    surges = np.hstack([timed.accelerations[:, :-2], np.maximum(timed.accelerations[:, -2:], rates[1][1:-1])])
    return replace(timed, speeds=speeds, accelerations=surges)
