"""Balancing on both feet, with the center of pressure kept under the soles."""

import math

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.foot import Foothold, Pressure, center_of, on_both_feet
from eisa.hardware.sim.legs.biped.pendulum import Pendulum

RATE_PER_S = 6.5  # at which the trunk closes on its goal
DCM_GAIN = 3.0
GROWTH = 0.5  # by which a load that is new may yet grow
SAFE = 0.82  # the share of the usable sole over which it may rest
ESCAPED_M = 0.004
STILL_M_S = 0.015
HANDOVER_S = 0.08
HELD_S = 0.5  # after which it counts as still short of its goal
THERE_M = 0.002


class Balance:
    """Takes the trunk to where it is wanted, or as near to that as leaves the center of mass safely over the feet."""

    def __init__(self, half_sole: complex, period_s: float) -> None:
        self._period_s = period_s
        self._slow_s = 0.0
        self._handover_s = 0.0
        self._zmp = 0j
        self._half_sole = half_sole
        self.still = True
        self.gives_way = False  # whether the trunk is kept from where it is wanted

    def take_over(self, zmp: complex) -> None:
        """Begins at the end of a step, from whose ZMP it moves on without a jolt."""
        self._zmp = zmp
        self._handover_s = HANDOVER_S

    def pressures(self, pendulum: Pendulum, feet: list[Foothold], trunk_error_m: Array) -> list[Pressure]:
        """The feet's pressures for one period."""
        x, y, _ = trunk_error_m.tolist()
        center = pendulum.center + pendulum.shove
        aim = center + RATE_PER_S / pendulum.omega * complex(x, y)
        growth = GROWTH * pendulum.shove
        aim = center_of(on_both_feet(feet, aim + growth, SAFE * self._half_sole)) - growth
        gap = (aim - center) * pendulum.omega / RATE_PER_S
        self._slow_s = self._slow_s + self._period_s if abs(pendulum.velocity) < STILL_M_S else 0.0
        self.still = self._slow_s > (0 if abs(gap) < THERE_M else HELD_S)
        self.gives_way = math.hypot(x, y) > 1.5 * THERE_M
        dcm = center + pendulum.velocity / pendulum.omega
        zmp = dcm + DCM_GAIN * (dcm - aim)
        if self._handover_s > 0:
            self._zmp += (zmp - self._zmp) * min(self._period_s / self._handover_s, 1)
            self._handover_s -= self._period_s
            zmp = self._zmp
        return on_both_feet(feet, zmp, self._half_sole)

    def is_lost(self, pendulum: Pendulum, feet: list[Foothold]) -> bool:
        """Whether the capture point has left the feet, so that only a step can stop the robot."""
        dcm = pendulum.dcm
        return abs(center_of(on_both_feet(feet, dcm, self._half_sole)) - dcm) > ESCAPED_M
