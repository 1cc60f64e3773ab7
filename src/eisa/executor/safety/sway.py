"""What a gait's sway leaves of the limits on a tool, for the travel of the base."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.safety import HumanSafety, KinematicLimits
from eisa.retarget.action import MotionBounds
from eisa.robots.descriptor import BRAKING_SHARE
from eisa.robots.mobile_base import MobileBase
from eisa.robots.walking import Sway

MOST_SHARE = 0.95  # of a limit. A sway that takes more leaves too little to walk with.


def _swayed(sway: Sway) -> dict[str, float]:
    """The sway by the names of the kinematic limits."""
    return {
        "max_speed": math.hypot(*sway.speed_m_s),
        "max_angular_speed": sway.angular_speed_rad_s,
        "max_acceleration": sway.acceleration_m_s2,
        "max_angular_acceleration": sway.angular_acceleration_rad_s2,
        "max_jerk": sway.jerk_m_s3,
    }


def refusal_to_walk(limits: KinematicLimits, sway: Sway, where: str) -> Failure | None:
    """The failure for a limit that the sway alone would break, if there is one."""
    for key, amount in _swayed(sway).items():
        if (bound := getattr(limits, key)) and amount > MOST_SHARE * bound:
            unit = bound.unit()
            cause = f"{key} of {bound:g} {unit} cannot be kept {where}, where sway alone gives a tool {amount:.2f}"
            remedy = f"allow at least {math.ceil(100 * amount / MOST_SHARE) / 100:g} {unit} for NAVIGATE"
            details = {"constraint": key, "value": amount, "bound": float(bound), "unit": unit}
            return Failure(Code.CONSTRAINT_UNENFORCEABLE, f"{cause}; {remedy}", **details)
    return None


def spare_bounds(bounds: MotionBounds, limits: KinematicLimits, sway: Sway) -> MotionBounds:
    """The bounds within what the sway leaves of each limit. For the speed that depends on the direction of travel."""
    left = {key: (getattr(limits, key) or math.inf) - amount for key, amount in _swayed(sway).items()}
    return MotionBounds(
        v_max=bounds.v_max,
        w_max=min(bounds.w_max, left["max_angular_speed"]),
        a_max=min(bounds.a_max, left["max_acceleration"]),
        alpha_max=min(bounds.alpha_max, left["max_angular_acceleration"]),
        j_max=min(bounds.j_max, left["max_jerk"]),
    )


def spare_speeds(directions: Array, most_m_s: float, sway: Sway) -> Array:
    """For rows of forward and left: the speed v at which |v direction + sway| is the most, with the worst signs."""
    units = np.abs(directions) / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
    along_m_s = units @ sway.speed_m_s[:2]
    return np.asarray(np.sqrt(along_m_s**2 + most_m_s**2 - math.hypot(*sway.speed_m_s) ** 2) - along_m_s)


def spare_speed(most_m_s: float, sway: Sway) -> float:
    """The speed of travel, in any direction, that keeps a tool within this. Zero if the sway leaves too little."""
    swayed_m_s = math.hypot(*sway.speed_m_s)
    return most_m_s - swayed_m_s if swayed_m_s <= MOST_SHARE * most_m_s else 0.0


class Berth(NamedTuple):
    """The distances from a person at which a motion begins to stop and to slow, and the speed that it slows to."""

    stop_m: float
    slow_m: float
    speed_m_s: float


def walking_berth(human: HumanSafety, chassis: MobileBase, sway: Sway) -> Berth:
    """That of a walk. One whose sway alone is too fast near a person stops where another would slow."""
    stop_m = (human.min_distance or 0) + chassis.sway_m
    braking_m = chassis.max_speed_m_s**2 / (2 * BRAKING_SHARE * chassis.max_acceleration_m_s2)
    slow_m = max(stop_m, (human.min_slow_distance or 0) + chassis.sway_m) + braking_m
    speed_m_s = spare_speed(human.max_approach_speed or math.inf, sway)
    return Berth(stop_m, slow_m, speed_m_s) if speed_m_s else Berth(slow_m, slow_m, math.inf)
