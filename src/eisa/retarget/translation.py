"""From an instruction to canonical actions for one robot."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Handling
from eisa.isa.world import Pose
from eisa.retarget.action import CanonicalAction, Envelope, Monitor, MotionBounds, Phase, TactileTarget, Timing
from eisa.retarget.grip import GRAVITY, Hold, carry_acceleration, grip_force_n
from eisa.robots import Robot

TOUCH_SPEED = 0.015  # while feeling for a surface
LOAD_CONTACT_N = 40.0  # beyond twice its weight


class Waypoint(NamedTuple):
    phase: Phase
    pose: Pose
    gap_m: float | None = None


@dataclass(frozen=True)
class Grounding:
    """What an instruction's symbols came to in one situation.

    `hold` is the load that is in the hand, or will be after a `close`. `handled` is what the hand may touch.
    """

    resource: str
    waypoints: tuple[Waypoint, ...]
    hold: Hold | None = None
    handled: tuple[str, ...] = ()


def retarget(instruction: Instruction, robot: Robot, grounding: Grounding) -> tuple[CanonicalAction, ...]:
    """One action a waypoint, each with its bounds clamped to the robot's, the grasp's and the instruction's."""
    hold, bounds = grounding.hold, motion_bounds(instruction, robot)
    held = hold is not None and hold.force_n is not None
    force_n = hold and (hold.force_n or grip_for(instruction, robot, grounding.resource, hold))
    if hold and hold.force_n:
        bounds = bounds.model_copy(update={"a_max": min(bounds.a_max, carry_acceleration(hold, hold.force_n))})
    lowering = any(waypoint.phase == "touch" for waypoint in grounding.waypoints)

    def action(phase: Phase, pose: Pose, gap_m: float | None) -> CanonicalAction:
        pressing = phase == "close" or (held and phase != "open")
        monitors: list[Monitor] = ["collision"]
        if held and pressing and not instruction.projected:
            monitors.append("slip")
        if lowering and phase in ("approach", "touch"):
            monitors.append("support")
        speed = min(bounds.v_max, TOUCH_SPEED) if phase == "touch" else bounds.v_max
        return CanonicalAction(
            target_frame=f"{grounding.resource}/tcp",
            target_pose=pose,
            force_budget=force_n if pressing else None,
            timing=Timing(phase=phase),
            tactile_target=None if gap_m is None else TactileTarget(gap_m=gap_m, contact=phase == "close"),
            monitors=tuple(monitors),
            safety_envelope=Envelope(
                motion_bounds=bounds.model_copy(update={"v_max": speed}),
                exempt=grounding.handled,
                load_contact_n=LOAD_CONTACT_N + 2 * GRAVITY * hold.mass_kg if hold and phase != "transit" else 0,
            ),
        )

    return tuple(action(*waypoint) for waypoint in grounding.waypoints)


def grip_for(instruction: Instruction, robot: Robot, resource: str, hold: Hold) -> float:
    acceleration = motion_bounds(instruction, robot).a_max
    return grip_force_n(hold, robot.manipulators[resource], _handling(instruction), acceleration)


def motion_bounds(instruction: Instruction, robot: Robot) -> MotionBounds:
    def least(key: str, *more: float | None) -> float:
        bounds = (getattr(robot.embodiment.limits, key), getattr(instruction.safety.kinematic_limits, key), *more)
        return float(min(bound or math.inf for bound in bounds))

    return MotionBounds(
        v_max=least("max_speed", instruction.preferences.speed),
        a_max=least("max_acceleration", _handling(instruction).max_acceleration),
        j_max=least("max_jerk"),
        w_max=least("max_angular_speed"),
        alpha_max=least("max_angular_acceleration"),
    )


def _handling(instruction: Instruction) -> Handling:
    return getattr(instruction.parameters, "handling", None) or Handling()
