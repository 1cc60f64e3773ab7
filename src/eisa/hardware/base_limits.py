"""A mobile base's limits, as the supervisor watches them."""

import math
from collections.abc import Mapping

from eisa.hardware.arm_limits import MEASURED_SPEED_SLACK
from eisa.hardware.protocol import Twist
from eisa.robots.mobile_base import MobileBase

TURN_M = 0.3  # from its middle, where the acceleration of a turn is counted


def check_twist(values: Mapping[str, float], chassis: MobileBase) -> str | None:
    """The complaint about a twist, or None. Steering back onto its path may take a base a little over its limits."""
    if not values.keys() <= set(Twist._fields):
        return f"a base takes {', '.join(Twist._fields)}, not {', '.join(values)}"
    twist = Twist(**values)
    for rate, most, unit in (
        (math.hypot(twist.forward_m_s, twist.left_m_s), chassis.max_speed_m_s, "m/s"),
        (abs(twist.turn_rad_s), chassis.max_turn_rad_s, "rad/s"),
    ):
        if rate > most * MEASURED_SPEED_SLACK:
            return f"the base was told to move at {rate:.3g} {unit}, over its {most:g} {unit}"
    return "the base was told to move sideways, which it cannot" if twist.left_m_s and not chassis.holonomic else None
