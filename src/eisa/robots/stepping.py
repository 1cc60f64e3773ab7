"""How a biped steps, as its robot's file may set it."""

from typing import Self

from pydantic import model_validator

from eisa.isa.base import Model, Positive


class Stepping(Model):
    """The rhythm and the bounds of a biped's steps. Lengths are between the middles of the soles.

    A step takes `swing_s` on one foot and `double_support_s` on both, and is up to `longest_m` long. One that saves the
    robot from a fall may be half as long again, and accelerates the foot by up to `foot_acceleration_m_s2`.
    """

    swing_s: Positive = 0.3
    double_support_s: Positive = 0.08
    lift_m: Positive = 0.035
    longest_m: Positive = 0.3
    narrowest_m: Positive = 0.11
    widest_m: Positive = 0.5
    foot_acceleration_m_s2: Positive = 35

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.narrowest_m >= self.widest_m:
            raise ValueError(f"narrowest_m is {self.narrowest_m:g}, and must be under widest_m, {self.widest_m:g}")
        return self
