"""The frame that a gait steps after. Points in the plane are complex numbers, x + iy, so a product turns them."""

import cmath
import math

import numpy as np

from eisa.geometry.transform import Transform
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.protocol import Twist
from eisa.hardware.sim.base_drive import HARDEST
from eisa.model.mobile_base import planar, standing
from eisa.robots.mobile_base import MobileBase

LEASH_M = 0.16  # further than a robot sways, or strays to keep its feet off an edge
LEASH_RAD = 0.4
WORTH_A_STEP_M = 0.002
FORESIGHT_S = 0.5
BACKS_OFF_M = 0.03  # from what it has met, so as not to sway into it again
GIVES_WAY_M_S = 0.6
SMOOTHING = 0.4  # the share of a new reading in the rate at which it slows
EASING_PER_S = 10.0
EASING_M_S = (0.01, 0.25)  # the least and the most
CLIMB_PER_S = 5.0  # the rate at which its height follows the ground's


class Reference:
    """The integral of the commanded twist: a level frame on the ground, which never leaves the robot behind.

    `velocity` is in its own frame, forward + i left. The twist is ramped as a wheeled base's is.
    """

    def __init__(self, chassis: MobileBase, frame: Transform, period_s: float) -> None:
        self._period_s = period_s
        self._most_change = HARDEST * chassis.max_acceleration_m_s2 * period_s
        self.velocity = 0j
        self.turn_rad_s = 0.0
        self._slowing_m_s2 = 0.0
        self.place(frame)

    @property
    def moving(self) -> bool:
        """Whether it has any velocity."""
        return bool(self.velocity or self.turn_rad_s)

    @property
    def _speed_m_s(self) -> float:
        return math.hypot(abs(self.velocity), self.turn_rad_s * TURN_M)

    @property
    def frame(self) -> Transform:
        """Its pose in the world."""
        return standing(np.array([self.position.real, self.position.imag, self.heading_rad]), self.height_m)

    def place(self, frame: Transform) -> None:
        """Moves it to a pose."""
        x, y, heading_rad = planar(frame).tolist()
        self.position = complex(x, y)
        self.heading_rad: float = heading_rad
        self.height_m = float(frame.position[2])

    def advance(self, twist: Twist) -> None:
        """Moves on by one period."""
        change = complex(twist.forward_m_s, twist.left_m_s) - self.velocity
        turn_change = twist.turn_rad_s - self.turn_rad_s
        share = self._most_change / max(self._most_change, abs(change), abs(turn_change) * TURN_M)
        speed_m_s = self._speed_m_s
        self.velocity += share * change
        self.turn_rad_s += share * turn_change
        self._slowing_m_s2 += SMOOTHING * ((speed_m_s - self._speed_m_s) / self._period_s - self._slowing_m_s2)
        self.position, self.heading_rad = self.ahead(self._period_s)

    def ahead(self, time_s: float) -> tuple[complex, float]:
        """Its position and heading after this time at its present twist."""
        turn_rad = self.turn_rad_s * time_s
        chord = self.velocity * time_s * cmath.rect(1 - turn_rad**2 / 24, self.heading_rad + turn_rad / 2)
        return self.position + chord, self.heading_rad + turn_rad

    def foresee(self, time_s: float) -> tuple[complex, float]:
        """As `ahead`, but if it is slowing down, it goes on doing so until it rests."""
        if self._slowing_m_s2 > 0 and time_s > 0 and (stop_s := self._speed_m_s / self._slowing_m_s2):
            time_s = min(time_s, stop_s)
            time_s -= time_s**2 / (2 * stop_s)
        return self.ahead(time_s)

    def ease_to(self, frame: Transform) -> bool:
        """Moves it gently toward the frame of the feet, once those have stopped. Tells whether it is there."""
        x, y, heading_rad = planar(frame).tolist()
        gap = complex(x, y) - self.position
        turn_rad = math.remainder(heading_rad - self.heading_rad, math.tau)
        rise_m = frame.position.item(2) - self.height_m
        gap_m = max(abs(gap), abs(turn_rad) * TURN_M, abs(rise_m))
        stride_m = min(max(EASING_PER_S * gap_m, EASING_M_S[0]), EASING_M_S[1]) * self._period_s
        share = stride_m / max(gap_m, stride_m)
        self.position += share * gap
        self.heading_rad += share * turn_rad
        self.height_m += share * rise_m
        return share == 1

    def leaves(self, frame: Transform) -> bool:
        """Whether it is moving away from a frame by enough to be worth a step."""
        if not self.moving:
            return False
        x, y, heading_rad = planar(frame).tolist()
        position, ahead_rad = self.foresee(FORESIGHT_S)
        turn_rad = abs(math.remainder(ahead_rad - heading_rad, math.tau))
        return max(abs(position - complex(x, y)), turn_rad * TURN_M) > WORTH_A_STEP_M

    def give_way(self, position: complex, push: complex) -> None:
        """Drops its lead on the robot and its velocity, as far as they are against a push. What it meets stops it."""
        along = push / abs(push)
        behind_m = BACKS_OFF_M - ((self.position - position) / along).real
        self.position += along * min(max(behind_m, 0), GIVES_WAY_M_S * self._period_s)
        own = along / cmath.rect(1, self.heading_rad)
        self.velocity -= own * min((self.velocity / own).real, 0)

    def leash(self, position: complex, heading_rad: float, ground_m: float, slack_m: float = 0.0) -> None:
        """Drags it along with a robot that is shoved or held back, and eases it to the height of the ground."""
        lead = self.position - position
        if abs(lead) > (leash_m := LEASH_M + slack_m):
            self.position = position + lead * leash_m / abs(lead)
        lead_rad = math.remainder(self.heading_rad - heading_rad, math.tau)
        self.heading_rad += min(max(lead_rad, -LEASH_RAD), LEASH_RAD) - lead_rad
        self.height_m += (ground_m - self.height_m) * CLIMB_PER_S * self._period_s
