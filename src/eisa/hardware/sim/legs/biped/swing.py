"""The path of a foot through the air, whose foothold and landing time may change on the way."""

import math
from typing import NamedTuple

from eisa.hardware.sim.legs.biped.foot import Foothold, clip

CLIMB_SHARE = 0.45  # of a swing, in which the foot rises to a higher level or drops to a lower one
WAIT_SHARE = 0.15  # of a swing, for which it meanwhile keeps from the edge
STEP_M = 0.02  # the least change of level that counts
PRESS_M = 0.001  # it aims below the ground, so as to be on it in time


class Motion(NamedTuple):
    """A position with its velocity and acceleration, in the plane or along a line."""

    position: complex
    velocity: complex = 0j
    acceleration: complex = 0j

    def toward(self, goal: complex, left_s: float, period_s: float) -> "Motion":
        """The motion after one period on the minimum-jerk path that rests at a goal after `left_s`."""
        if left_s < 1.5 * period_s:
            return Motion(goal)
        gap = goal - self.position
        v = self.velocity * left_s
        a = self.acceleration * left_s**2 / 2
        c3 = 10 * gap - 6 * v - 3 * a
        c4 = -15 * gap + 8 * v + 3 * a
        c5 = 6 * gap - 3 * v - a
        s = period_s / left_s
        return Motion(
            self.position + s * (v + s * (a + s * (c3 + s * (c4 + s * c5)))),
            (v + s * (2 * a + s * (3 * c3 + s * (4 * c4 + s * 5 * c5)))) / left_s,
            (2 * a + s * (6 * c3 + s * (12 * c4 + s * 20 * c5))) / left_s**2,
        )


class Swing:
    """One foot's flight to `aim`, of which `left_s` remains. `top_m` is the highest ground on its way."""

    def __init__(self, start: Foothold, aim: Foothold, duration_s: float, lift_m: float, period_s: float) -> None:
        self.start = start
        self.aim = aim
        self.left_s = duration_s
        self.elapsed_s = 0.0
        self.top_m = max(start.height_m, aim.height_m)
        self._lift_m = lift_m
        self._period_s = period_s
        self._progress = 0.0
        self._across = Motion(start.position)
        self._turn = Motion(0j)

    def coasting(self, left_s: float) -> complex:
        """Where the foot would come to rest after this time with the least effort."""
        position, velocity, acceleration = self._across
        return position + velocity * left_s / 2 + acceleration * left_s**2 / 12

    def advance(self) -> tuple[list[float], list[float], list[float]]:
        """Moves on by a period. Gives x, y, z and heading at its start, their rates, and their accelerations in it."""
        period_s = self._period_s
        across = self._across
        turn = self._turn
        rate = (1 - self._progress) / self.left_s
        early_s = WAIT_SHARE * (self.elapsed_s + self.left_s) * (self.top_m - self.aim.height_m > STEP_M)
        if self._progress >= WAIT_SHARE or self.top_m - self.start.height_m < STEP_M:
            turn_rad = math.remainder(self.aim.heading_rad - self.start.heading_rad, math.tau)
            if self.left_s - early_s > period_s / 2:
                self._across = across.toward(self.aim.position, self.left_s - early_s, period_s)
                self._turn = turn.toward(turn_rad, self.left_s - early_s, period_s)
        height_m, slope = self._height(self._progress)
        self._progress += rate * period_s
        climb = (self._height(self._progress)[1] - slope) * rate / period_s
        self.left_s -= period_s
        self.elapsed_s += period_s
        surge = (self._across.velocity - across.velocity) / period_s
        return (
            [across.position.real, across.position.imag, height_m, self.start.heading_rad + turn.position.real],
            [across.velocity.real, across.velocity.imag, slope * rate, turn.velocity.real],
            [surge.real, surge.imag, climb, (self._turn.velocity - turn.velocity).real / period_s],
        )

    def _height(self, s: float) -> tuple[float, float]:
        """The sole's height at a share of the swing, and its slope by that share."""
        height_m = self.start.height_m + 16 * self._lift_m * (s * (1 - s)) ** 2 - PRESS_M * s
        slope = 32 * self._lift_m * s * (1 - s) * (1 - 2 * s) - PRESS_M
        for change_m, begins in (
            (self.top_m - self.start.height_m, 0),
            (self.aim.height_m - self.top_m, 1 - CLIMB_SHARE),
        ):
            u = clip((s - begins) / CLIMB_SHARE, 0, 1)
            height_m += change_m * u * u * (3 - 2 * u)
            slope += change_m * 6 * u * (1 - u) / CLIMB_SHARE
        return height_m, slope
