"""The robot as a linear inverted pendulum, and the reference for its divergent component of motion (DCM).

With the natural frequency w, the DCM is x = c + c' / w, and it runs away from the ZMP p as x' = w (x - p).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.foot import Foothold
from eisa.hardware.sim.legs.load import LoadSensor

SHOVE_LASTS = 0.3  # for how long a push that has just begun is expected to go on, in time constants


class Step(NamedTuple):
    """A foothold, and the time for which the foot swings to it. `wish` is where it would be on level, open ground."""

    foothold: Foothold
    swing_s: float
    wish: complex


class Pendulum(NamedTuple):
    """The measured pendulum. `center` is the ZMP at which it would rest: its center of mass, shifted by its load.

    `velocity` comes from the angular momentum about the ground, so a swinging leg hardly changes it. `shove` is the
    further shift by a load that has not lasted.
    """

    center: complex
    velocity: complex
    shove: complex
    omega: float

    @classmethod
    def of(cls, center: Array, velocity: complex, ground_m: float, load: LoadSensor) -> Self:
        """From the center of mass, and what pushes on the robot."""
        x, y, z = center.tolist()
        height_m = max(z - ground_m, 0.1)

        def shift(wrench: Array) -> complex:
            fx, fy, fz, tx, ty, _ = wrench.tolist()
            return complex(fx * height_m + ty, fy * height_m - tx) / float(load.weight_n - fz)

        lasting = shift(load.lasting)
        return cls(
            complex(x, y) + lasting, velocity, shift(load.quick) - lasting, math.sqrt(load.gravity_m_s2 / height_m)
        )

    @property
    def dcm(self) -> complex:
        """The capture point: where the ZMP would have to be to bring it to rest."""
        return self.center + self.velocity / self.omega + SHOVE_LASTS * self.shove

    def correction(self, planned_dcm: complex, time_s: float) -> complex:
        """The shift of the ZMP from its plan that brings the DCM back to its own in this time."""
        return (self.dcm - planned_dcm) / (1 - math.exp(-self.omega * time_s))

    def dcm_after(self, time_s: float, zmp: complex) -> complex:
        """Its DCM after a time over one ZMP."""
        return zmp + (self.dcm - zmp) * math.exp(self.omega * time_s)

    def dcm_before(self, end: complex, time_s: float, first_zmp: complex, last_zmp: complex) -> complex:
        """The DCM that comes to `end` in this time, while the ZMP moves evenly from one point to another."""
        if time_s <= 0:
            return end
        lead = (last_zmp - first_zmp) / (self.omega * time_s)
        return first_zmp + lead + (end - last_zmp - lead) * math.exp(-self.omega * time_s)

    def touchdown_dcm(self, stance: Foothold, steps: Sequence[Step], double_support_s: float) -> complex:
        """The DCM with which the first step must end for the others to follow, by a backward pass."""
        places = [stance.position, *(step.foothold.position for step in steps)]
        dcm = (places[-2] + 2 * places[-1]) / 3
        for index in range(len(steps) - 1, 0, -1):
            dcm = self.dcm_before(dcm, steps[index].swing_s, places[index], places[index])
            dcm = self.dcm_before(dcm, double_support_s, places[index - 1], places[index])
        return dcm
