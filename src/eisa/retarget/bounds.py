"""An instruction's bounds on one robot. Each is the tightest of all that apply."""

import math

from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Handling
from eisa.isa.quantities import Acceleration
from eisa.isa.safety import CollisionPolicy, KinematicLimits
from eisa.retarget.action import Clearance, MotionBounds
from eisa.retarget.exertion import exertion
from eisa.retarget.grip_force import LOOSE_ACCELERATION, GripBounds, Hold, grip_force_n
from eisa.robots import Descriptor

NO_HANDLING = Handling()


def handling_of(instruction: Instruction) -> Handling:
    """How an instruction asks for its object to be handled."""
    return getattr(instruction.parameters, "handling", None) or NO_HANDLING


def motion_bounds(instruction: Instruction | None, robot: Descriptor) -> MotionBounds:
    """The tool's bounds under an instruction, if any. A preference beyond the robot's is clamped, a limit refused."""
    limits = [robot.limits]
    if instruction:
        handling = handling_of(instruction)
        acceleration = handling.max_acceleration
        if handling.prevent_spill:
            acceleration = Acceleration(min(acceleration or math.inf, LOOSE_ACCELERATION))
        limits = [
            instruction.safety.kinematic_limits.within(robot.limits, whose=f"the {robot.embodiment_id}'s own"),
            KinematicLimits(max_speed=instruction.preferences.speed, max_acceleration=acceleration),
        ]

    def least(key: str) -> float:
        return float(min(getattr(each, key) or math.inf for each in limits))

    return MotionBounds(
        v_max=least("max_speed"),
        a_max=least("max_acceleration"),
        j_max=least("max_jerk"),
        w_max=least("max_angular_speed"),
        alpha_max=least("max_angular_acceleration"),
    )


def clearance(instruction: Instruction, planned_m: float) -> Clearance:
    """The clearance of a path that was planned with this much room."""
    policy = instruction.safety.collision_policy or CollisionPolicy()
    shunned = tuple(each.id for each in policy.prohibited)
    return Clearance(planned_m=planned_m, required_m=policy.min_clearance or 0.0, required_from=shunned)


def grip_bounds(instruction: Instruction, entity: str) -> GripBounds:
    """What an instruction asks of a grip on this entity."""
    return GripBounds.of(handling_of(instruction), instruction.safety, entity)


def grip_ceiling_n(instruction: Instruction, robot: Descriptor, resource: str, hold: Hold) -> float:
    """The most grip to command. It allows for the robot's own acceleration, which a later move may use."""
    gripper = robot.manipulators[resource].shaped(hold.synergy).gripper
    fastest = robot.limits.max_acceleration
    return grip_bounds(instruction, hold.entity).ceiling_n(hold, gripper, fastest or math.inf)


def grip_for(instruction: Instruction, robot: Descriptor, resource: str, hold: Hold) -> float:
    """The force at each pad: that with which it is already held, or else that with which to take it."""
    manipulator = robot.manipulators[resource].shaped(hold.synergy)
    bounds = grip_bounds(instruction, hold.entity)
    most_n = grip_ceiling_n(instruction, robot, resource, hold)
    if hold.force_n:
        if bounds.bearable_n < math.inf and hold.force_n > most_n * 1.01:  # the load lies a little off its plan
            cause = f"{hold.entity!r} bears {bounds.bearable_n:g} N, and is already gripped with {hold.force_n:.1f} N"
            raise Failure(Code.PARAMETER, f"{cause}; give its GRASP the same max_contact_force", entity=hold.entity)
        return hold.force_n
    if hold.jointed:  # it bears its own weight, so only the work to come loads the grasp
        work = instruction.preferences.next_exert
        wanted_n = work and exertion(work, instruction.safety, manipulator, hold).grip_n
        return float(min(most_n, max(wanted_n or sum(manipulator.gripper.force_n) / 2, bounds.least_n)))
    return grip_force_n(hold, manipulator, bounds, most_n, motion_bounds(instruction, robot).a_max)
