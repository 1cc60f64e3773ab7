"""From an instruction to canonical actions for one robot."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Exert, Handling
from eisa.isa.quantities import Acceleration
from eisa.isa.safety import KinematicLimits
from eisa.isa.world import Pose
from eisa.retarget.action import (
    CanonicalAction,
    Envelope,
    ForceProfile,
    Monitor,
    MotionBounds,
    Phase,
    TactileTarget,
    Timing,
)
from eisa.retarget.exertion import exertion
from eisa.retarget.grip import GRAVITY, LOOSE_ACCELERATION, GripBounds, Hold, carry_acceleration, grip_force_n
from eisa.robots import Robot

TOUCH_SPEED = 0.015  # while feeling for a surface
TOUCH_SPEED_PER_N = 0.0002  # of a force limit, so that a stiff arm stops within it
DRIVING_SPEED_PER_N = 0.0012  # of a force budget, likewise
WIPING_SPEED, TURNING_RAD_S, TIPPING_RAD_S = 0.08, 1.5, 1.0
LOAD_CONTACT_N = 40.0  # beyond twice its weight


class Waypoint(NamedTuple):
    phase: Phase
    pose: Pose
    gap_m: float | None = None
    along: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class Grounding:
    """What an instruction's symbols came to in one situation.

    `hold` is the load that is in the hand, or will be after a `close`. `handled` is what the hand may touch.
    """

    resource: str
    waypoints: tuple[Waypoint, ...]
    hold: Hold | None = None
    handled: tuple[str, ...] = ()
    rubbing: float = 0.0  # the friction of a surface that the load is drawn over


def retarget(instruction: Instruction, robot: Robot, grounding: Grounding) -> tuple[CanonicalAction, ...]:
    """One action a waypoint, each with its bounds clamped to the robot's, the grasp's and the instruction's."""
    hold, bounds = grounding.hold, motion_bounds(instruction, robot)
    held = hold is not None and hold.force_n is not None
    force_n = hold and (hold.force_n or grip_for(instruction, robot, grounding.resource, hold))
    if hold and hold.force_n and not hold.jointed:
        bearable = carry_acceleration(hold, hold.force_n, grip_bounds(instruction, hold.entity).margin)
        bounds = bounds.model_copy(update={"a_max": min(bounds.a_max, bearable)})
    forces_n = (limit.max_force for limit in instruction.safety.wrench_limits if limit.max_force)
    touch_speed = min([TOUCH_SPEED, bounds.v_max, *(force_n * TOUCH_SPEED_PER_N for force_n in forces_n)])
    delicate = hold and (_handling(instruction).fragile or grip_bounds(instruction, hold.entity).most_n < math.inf)
    gentle = TOUCH_SPEED if delicate else None
    exert, work = instruction.parameters, None
    if isinstance(exert, Exert):
        work = exertion(exert, instruction.safety, robot.manipulators[grounding.resource], hold, grounding.rubbing)
        force_n = work.grip_n
    lowering = any(waypoint.phase == "touch" for waypoint in grounding.waypoints)

    def action(
        phase: Phase, pose: Pose, gap_m: float | None, along: tuple[float, float, float] | None
    ) -> CanonicalAction:
        closing = phase == "close"
        pressing = closing or (held and phase != "open")
        monitors: list[Monitor] = ["collision"]
        if held and pressing and not instruction.projected:
            monitors.append("slip")
        if lowering and phase in ("approach", "touch"):
            monitors.append("support")
        paces = {"touch": {"v_max": touch_speed}, "tip": {"w_max": min(bounds.w_max, TIPPING_RAD_S)}}
        pace, profile = paces.get(phase, {}), None
        if work and along and isinstance(exert, Exert):
            speed = WIPING_SPEED if phase == "bear" else work.force_n * DRIVING_SPEED_PER_N
            pace = {
                "v_max": min(bounds.v_max, speed),
                "a_max": min(bounds.a_max, 4 * speed),
                "w_max": min(bounds.w_max, TURNING_RAD_S),
            }
            profile = ForceProfile(
                direction=along,
                target_n=work.bearing_n if phase in ("bear", "screw") else None,
                max_torque_nm=work.torque_nm if phase in ("turn", "screw") else None,
                pliant=held and phase != "bear",
                advance_per_turn_m=exert.thread_pitch if phase == "screw" else None,
            )
        return CanonicalAction(
            target_frame=f"{grounding.resource}/tcp",
            target_pose=pose,
            force_budget=work.force_n if work and profile else None,
            timing=Timing(phase=phase),
            tactile_target=None
            if gap_m is None
            else TactileTarget(gap_m=gap_m, contact=closing, speed=gentle if closing else None),
            monitors=tuple(monitors),
            safety_envelope=Envelope(
                motion_bounds=bounds.model_copy(update=pace),
                grip_n=force_n if pressing else None,
                force_profile=profile,
                exempt=grounding.handled,
                load_contact_n=LOAD_CONTACT_N + 2 * GRAVITY * hold.mass_kg if hold and phase != "transit" else 0,
            ),
        )

    return tuple(action(*waypoint) for waypoint in grounding.waypoints)


def grip_for(instruction: Instruction, robot: Robot, resource: str, hold: Hold) -> float:
    manipulator, acceleration = robot.manipulators[resource], motion_bounds(instruction, robot).a_max
    if hold.jointed:  # it bears its own weight, so only the work to come loads the grasp
        bounds, work = grip_bounds(instruction, hold.entity), instruction.preferences.next_exert
        wanted_n = work and exertion(work, instruction.safety, manipulator, hold).grip_n
        return float(min(bounds.most_n, max(wanted_n or sum(manipulator.gripper.force_n) / 2, bounds.least_n)))
    return grip_force_n(hold, manipulator, grip_bounds(instruction, hold.entity), acceleration)


def grip_bounds(instruction: Instruction, entity: str) -> GripBounds:
    return GripBounds.of(_handling(instruction), instruction.safety, entity)


def motion_bounds(instruction: Instruction | None, robot: Robot) -> MotionBounds:
    """With no instruction, the robot's own."""
    limits = [robot.embodiment.limits]
    if instruction:
        speed, acceleration = instruction.preferences.speed, _handling(instruction).max_acceleration
        if _handling(instruction).prevent_spill:
            acceleration = Acceleration(min(acceleration or math.inf, LOOSE_ACCELERATION))
        wished = KinematicLimits(max_speed=speed, max_acceleration=acceleration)
        limits += [instruction.safety.kinematic_limits, wished]

    def least(key: str) -> float:
        return float(min(getattr(each, key) or math.inf for each in limits))

    return MotionBounds(
        v_max=least("max_speed"),
        a_max=least("max_acceleration"),
        j_max=least("max_jerk"),
        w_max=least("max_angular_speed"),
        alpha_max=least("max_angular_acceleration"),
    )


def _handling(instruction: Instruction) -> Handling:
    return getattr(instruction.parameters, "handling", None) or Handling()
