"""The path of a foot through the air, whose foothold and landing time may change on the way."""

import math
from typing import NamedTuple

from eisa.geometry.transform import UP, rotation_about, turn_between
from eisa.hardware.sim.legs.biped.body import Body
from eisa.hardware.sim.legs.biped.foot import Foothold, clip

STIFFNESS_PER_S2 = 700.0
DAMPING_PER_S = 48.0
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
        self._planned_s = duration_s
        self._lift_m = lift_m
        self._period_s = period_s
        self._progress = 0.0
        self._across = Motion(start.position)
        self._turn = Motion(0j)

    def retarget(self, aim: Foothold, left_s: float) -> None:
        """Changes its landing. A foot that is coming down and gets more time rises again, so that it does not drag."""
        if left_s > self.left_s:
            self._progress = min(self._progress, max(0.5, 1 - left_s / self._planned_s))
        self.aim = aim
        self.left_s = left_s

    def coasting(self, left_s: float) -> complex:
        """Where the foot would come to rest after this time with the least effort."""
        position, velocity, acceleration = self._across
        return position + velocity * left_s / 2 + acceleration * left_s**2 / 12

    def accelerations(self, body: Body, side: int) -> list[float]:
        """Moves on by a period. Gives the sole's linear and angular accelerations in it, with feedback."""
        across = self._across
        turn = self._turn
        rate = (1 - self._progress) / self.left_s
        height_m, slope = self._height(self._progress)
        self._advance(rate)
        surge = (self._across.velocity - across.velocity) / self._period_s
        climb = (self._height(self._progress)[1] - slope) * rate / self._period_s
        planned = surge.real, surge.imag, climb, 0, 0, (self._turn.velocity - turn.velocity).real / self._period_s
        twist = across.velocity.real, across.velocity.imag, slope * rate, 0, 0, turn.velocity.real
        x, y, z = body.sole_positions[side].tolist()
        level = rotation_about(UP, self.start.heading_rad + turn.position.real)
        tilt = turn_between(body.sole_rotations[side], level)
        errors = across.position.real - x, across.position.imag - y, height_m - z, *tilt
        measured = body.sole_twists[6 * side : 6 * side + 6].tolist()
        return [
            acceleration + STIFFNESS_PER_S2 * error + DAMPING_PER_S * (wanted - actual)
            for acceleration, error, wanted, actual in zip(planned, errors, twist, measured, strict=True)
        ]

    def _advance(self, rate: float) -> None:
        """A foot that rises to a level sets off late, and one that drops to a level arrives over it early."""
        period_s = self._period_s
        waits = self._progress < WAIT_SHARE and self.top_m - self.start.height_m > STEP_M
        early_s = WAIT_SHARE * (self.elapsed_s + self.left_s) if self.top_m - self.aim.height_m > STEP_M else 0
        if not waits and (left_s := self.left_s - early_s) > period_s / 2:
            turn_rad = math.remainder(self.aim.heading_rad - self.start.heading_rad, math.tau)
            self._across = self._across.toward(self.aim.position, left_s, period_s)
            self._turn = self._turn.toward(turn_rad, left_s, period_s)
        self._progress += rate * period_s
        self.left_s -= period_s
        self.elapsed_s += period_s

    def _height(self, s: float) -> tuple[float, float]:
        """The sole's height at a share of the swing, and its slope by that share."""
        height_m = self.start.height_m + 16 * self._lift_m * (s * (1 - s)) ** 2 - PRESS_M * s
        slope = 32 * self._lift_m * s * (1 - s) * (1 - 2 * s) - PRESS_M
        rise = self.top_m - self.start.height_m, 0.0
        drop = self.aim.height_m - self.top_m, 1 - CLIMB_SHARE
        for change_m, begins in rise, drop:
            u = clip((s - begins) / CLIMB_SHARE, 0, 1)
            height_m += change_m * u * u * (3 - 2 * u)
            slope += change_m * 6 * u * (1 - u) / CLIMB_SHARE
        return height_m, slope
