"""The forces and speeds with which a held object is pushed into its mate, or drawn out of it."""

from typing import NamedTuple

from eisa.isa.instruction import Instruction
from eisa.retarget.exertion import DEFAULT_FORCE_N, REACTION_FACTOR
from eisa.retarget.grip_force import Hold
from eisa.robots import Manipulator

MATING_PHASES = ("search", "insert", "seat", "extract")
FEELING_PHASES = ("search", "seat")
SEARCH_SPEED_PER_N = 0.00015  # of the budget: slow enough to stop on the rim or the seat with a small part of that


class MatingForces(NamedTuple):
    """The budget of an insertion or an extraction, and the force at each pad that bears it."""

    budget_n: float
    grip_n: float


def firmest_grip_n(ceiling_n: float, manipulator: Manipulator) -> float:
    """The force at each pad during an insertion. The friction at the load's tip has a long lever to turn it by."""
    return min(ceiling_n, manipulator.gripper.force_n[1])


def mating_forces(instruction: Instruction, manipulator: Manipulator, hold: Hold) -> MatingForces:
    """The goal's `max_force`, as far as the arm, the limits and the firmest grip allow."""
    asked_n = getattr(getattr(instruction.parameters, "goal", None), "max_force", None) or DEFAULT_FORCE_N
    limits = (each for each in instruction.safety.wrench_limits if each.object is None or each.object.id == hold.entity)
    grip_n = max(hold.force_n or 0, firmest_grip_n(hold.ceiling_n, manipulator))
    borne_n = 2 * hold.friction * grip_n / REACTION_FACTOR
    bounds_n = [asked_n, borne_n, manipulator.arm.rated_force_n, *(each.max_force for each in limits if each.max_force)]
    return MatingForces(float(min(bounds_n)), float(grip_n))
