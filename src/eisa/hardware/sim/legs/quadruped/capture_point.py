"""Balance on two point feet, by the capture point. Points and vectors in the plane are complex numbers, x + iy."""

import math
from typing import NamedTuple

GAIN_PER_S = 11.0  # the rate at which the capture point's error is taken out
MOST_M_S2 = 3.5
MOST_TRADED_M = 0.06


class Pendulum(NamedTuple):
    """A robot as a linear inverted pendulum, whose center of mass is to be at `aim` and to move at `aim_velocity`."""

    omega: float
    com: complex
    velocity: complex
    aim: complex
    aim_velocity: complex

    @property
    def error(self) -> complex:
        """That of its capture point."""
        return self.com - self.aim + (self.velocity - self.aim_velocity) / self.omega

    def acceleration(self, error: complex = 0j) -> complex:
        """The one that brings the capture point to this error, if the feet can push any way."""
        wanted = -self.omega * (self.velocity - self.aim_velocity + GAIN_PER_S * (self.error - error))
        return wanted * MOST_M_S2 / max(abs(wanted), MOST_M_S2)

    def on_line(self, foot: complex, along: complex, next_along: complex, time_s: float) -> tuple[complex, complex]:
        """Its acceleration on two feet, and the error that it will have after this time.

        Their line runs through `foot`, in the unit direction `along`. It falls freely across that line. Along it, it
        steers so that the error comes to lie along the next pair's line, where that pair can take it out.
        """
        across = 1j * along
        capture = self.com + self.velocity / self.omega
        grown = (capture - foot) * math.expm1(self.omega * time_s) - self.aim_velocity * time_s
        fallen_m = _component(self.error + grown, across)
        crossing = next_along / along
        traded_m = min(max(fallen_m * crossing.real / crossing.imag, -MOST_TRADED_M), MOST_TRADED_M)
        error = fallen_m * across + traded_m * along
        steered = _component(self.acceleration(error), along)
        falling = self.omega**2 * _component(self.com - foot, across)
        shortfall_m = _component(self.error - error, along) * math.exp(-GAIN_PER_S * time_s)
        return steered * along + falling * across, error + shortfall_m * along


def _component(vector: complex, direction: complex) -> float:
    return (vector / direction).real
