"""The support and tipping margins of a mobile base: the limits that they set for a plan, and their monitoring."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from scipy.optimize import brentq

from eisa.executor.context import ExecutionContext
from eisa.executor.safety.constraints import Reading
from eisa.geometry.transform import Array, cross
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.safety import Stability
from eisa.planning.base.tipping import Balance, Margins
from eisa.planning.group import GroupState
from eisa.planning.scene import PlanningScene

WINDOW_S = 0.1  # over which acceleration and the hand's wrench are averaged; nothing tips in less
SLOWEST_M_S2 = 0.02  # a base that may accelerate no harder than this cannot usefully drive


def bounds_of(instruction: Instruction, scene: PlanningScene) -> Margins | None:
    """The least margins that an instruction asks for. None if it states neither, or the robot is bolted down."""
    stability = instruction.safety.stability or Stability()
    stated = stability.min_support_margin, stability.min_tipping_margin
    return Margins(stated[0] or 0, stated[1] or 0) if scene.assembly.base and stated != (None, None) else None


def check_upright(instruction: Instruction, group: GroupState) -> None:
    """Raises `Failure` if the robot lacks a margin even at rest."""
    if (least := bounds_of(instruction, group.scene)) is None:
        return
    for reading in _readings(Balance(group.scene).at_rest(group.state, SLOWEST_M_S2), least):
        if reading.past(reading.bound):
            has = f"{reading.value:.3g} {reading.unit}"
            asked = f"{reading.bound:.3g} {reading.unit}"
            cause = f"the {reading.name} is {has}, and at least {asked} is asked for; ask for less, or retract the arm"
            raise Failure(
                Code.STABILITY, cause, constraint=reading.name, value=reading.value, bound=float(reading.bound)
            )


def base_acceleration(instruction: Instruction, group: GroupState, most_m_s2: float) -> float:
    """The highest acceleration that keeps both margins, for a robot that has passed `check_upright`."""
    if (least := bounds_of(instruction, group.scene)) is None:
        return most_m_s2
    balance = Balance(group.scene)

    def spare(acceleration_m_s2: float) -> float:
        return float(np.subtract(balance.at_rest(group.state, acceleration_m_s2), least).min())

    return most_m_s2 if spare(most_m_s2) >= 0 else float(brentq(spare, 0, most_m_s2))


class BaseStabilityReader:
    """Reads both margins from the center of mass, its measured acceleration and the hand's wrench, load included."""

    def __init__(self, context: ExecutionContext, least: Margins) -> None:
        self._context = context
        self._least = least
        self._balance: Balance | None = None  # made at the first reading, where a refusal ends the instruction
        self._stride = round(WINDOW_S / context.world.info.period_s) or 1
        self._centers = deque[Array](maxlen=2 * self._stride + 1)
        self._wrenches = deque[Array](maxlen=2 * self._stride + 1)

    def __call__(self) -> Iterator[Reading]:
        world = self._context.world
        centers = self._centers
        balance = self._balance = self._balance or Balance(world.scene)
        (arm,) = world.assembly.limbs
        centers.append(center := balance.center(world.state()))
        force, torque = world.hand_wrench(arm)
        self._wrenches.append(np.array([force, torque + cross(world.tool(arm).position - center, force)]))
        acceleration = np.zeros(3)
        if len(centers) == centers.maxlen:
            acceleration = (center - 2 * centers[self._stride] + centers[0]) / (self._stride * world.info.period_s) ** 2
        force, torque = np.mean(self._wrenches, axis=0)
        force = force + balance.mass_kg * (balance.gravity - acceleration)
        return _readings(balance.margins(world.base, center, force, torque), self._least)


def _readings(margins: Margins, least: Margins) -> Iterator[Reading]:
    yield Reading("support margin of the base", margins.support_m, least.support_m, "m", Code.STABILITY, least=True)
    yield Reading(
        "tipping margin of the base", margins.tipping_rad, least.tipping_rad, "rad", Code.STABILITY, least=True
    )
