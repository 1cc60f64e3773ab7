"""The support and tipping margins of a mobile base: the limits that they set for a plan, and their monitoring."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import brentq

from eisa.executor.context import ExecutionContext
from eisa.executor.safety.constraints import Reading
from eisa.isa.errors import Code, Failure
from eisa.isa.instruction import Instruction
from eisa.isa.safety import Stability
from eisa.planning.base.tipping import STILL, Balance, Margins
from eisa.planning.group import GroupState
from eisa.planning.scene import PlanningScene

SLOWEST_M_S2 = 0.02  # a base that may accelerate no harder than this cannot usefully drive


def bounds_of(instruction: Instruction, scene: PlanningScene) -> Margins | None:
    """The least margins that an instruction asks for. None if it states neither, or the robot is bolted down."""
    stability = instruction.safety.stability or Stability()
    stated = stability.min_support_margin, stability.min_tipping_margin
    return Margins(stated[0] or 0, stated[1] or 0) if scene.assembly.base and stated != (None, None) else None


def check_upright(instruction: Instruction, group: GroupState) -> None:
    """Raises `Failure` if the robot lacks a margin even at rest."""
    if failure := _lack(instruction, group, STILL, "is", "retract the arm"):
        raise failure


def refusal_to_sway(instruction: Instruction, group: GroupState) -> Failure | None:
    """The failure for a margin that the sway of a walk would take from a robot on legs."""
    return _lack(instruction, group, _sway_m_s(group), "would in a walk be", "ask for it only where the robot stands")


def _lack(
    instruction: Instruction, group: GroupState, sway_m_s: Sequence[float], verb: str, remedy: str
) -> Failure | None:
    if (least := bounds_of(instruction, group.scene)) is None:
        return None
    for reading in _readings(Balance(group.scene).at_rest(group.state, SLOWEST_M_S2, sway_m_s), least):
        if reading.past(reading.bound):
            has = f"{reading.value:.3g} {reading.unit}"
            asked = f"{reading.bound:.3g} {reading.unit}"
            cause = f"the {reading.name} {verb} {has}, and at least {asked} is asked for; ask for less, or {remedy}"
            details = {"constraint": reading.name, "value": reading.value, "bound": float(reading.bound)}
            return Failure(Code.STABILITY, cause, **details)
    return None


def _sway_m_s(group: GroupState) -> Sequence[float]:
    chassis = group.scene.assembly.robot.body.base
    return chassis.walking.sway.speed_m_s if chassis and chassis.legs else STILL


def base_acceleration(instruction: Instruction, group: GroupState, most_m_s2: float) -> float:
    """The highest acceleration that keeps both margins, for a robot that has them with its sway."""
    if (least := bounds_of(instruction, group.scene)) is None:
        return most_m_s2
    balance = Balance(group.scene)

    def spare(acceleration_m_s2: float) -> float:
        return float(np.subtract(balance.at_rest(group.state, acceleration_m_s2, _sway_m_s(group)), least).min())

    return most_m_s2 if spare(most_m_s2) >= 0 else float(brentq(spare, 0, most_m_s2))


class BaseStabilityReader:
    """Reads both margins."""

    def __init__(self, context: ExecutionContext, least: Margins) -> None:
        self._context = context
        self._least = least

    def __call__(self) -> Iterator[Reading]:
        return _readings(self._context.evaluator.balance.margins(), self._least)


def _readings(margins: Margins, least: Margins) -> Iterator[Reading]:
    yield Reading("support margin of the base", margins.support_m, least.support_m, "m", Code.STABILITY, least=True)
    yield Reading(
        "tipping margin of the base", margins.tipping_rad, least.tipping_rad, "rad", Code.STABILITY, least=True
    )
