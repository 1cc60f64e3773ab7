"""The height and attitude at which a walking biped carries its trunk."""

import math

import numpy as np

from eisa.geometry.transform import UP, rotation_about, turn_between
from eisa.hardware.sim.legs.biped.body import Body
from eisa.hardware.sim.legs.biped.foot import Foothold, clip
from eisa.hardware.sim.legs.biped.leg_shape import LegShape
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.posture import LEFT, Posture

STIFFNESS_PER_S2 = 400.0
DAMPING_PER_S = 36.0
STRAIGHTEST = 0.975  # of a leg's full length
FORESIGHT_S = 0.24  # by which the trunk is lowered before a leg would be too short
LAG_S = 0.06  # of its height
MOST_M_S2 = (-6.0, 10.0)  # down and up: the feet must keep their grip


class Follower:
    """A value that goes to its goal smoothly: critically damped, with a bounded rate and acceleration."""

    def __init__(self, per_s: float, most_rate: float, most_acceleration: float) -> None:
        self._per_s = per_s
        self._most_rate = most_rate
        self._most_acceleration = most_acceleration
        self.reset(0.0)

    def reset(self, value: float, rate: float = 0.0) -> None:
        """Puts it at a value."""
        self.value = value
        self.rate = rate

    def advance(self, gap: float, period_s: float, goal_rate: float = 0.0) -> float:
        """Moves on by a period toward a goal that is `gap` away. Gives its acceleration."""
        rate = goal_rate + clip(self._per_s / 2 * gap, -self._most_rate, self._most_rate)
        acceleration = clip(2 * self._per_s * (rate - self.rate), -self._most_acceleration, self._most_acceleration)
        self.value += (self.rate + acceleration * period_s / 2) * period_s
        self.rate += acceleration * period_s
        return acceleration


class Carriage:
    """Leads the trunk to a posture over the ground, and lower where a leg would otherwise not reach its foothold."""

    def __init__(self, walker: Walker, body: Body, legs: list[LegShape]) -> None:
        self._body = body
        self._period_s = walker.period_s
        self._standing_m = float(walker.base.trunk.position[2])
        self._height = Follower(per_s=12, most_rate=0.6, most_acceleration=3.5)
        self._pitch = Follower(per_s=10, most_rate=1.0, most_acceleration=4)
        self._heading = Follower(per_s=12, most_rate=1.0, most_acceleration=6)
        self._legs = legs

    def start(self) -> None:
        """Takes the trunk over as it is."""
        rotation = self._body.trunk_rotation
        self._height.reset(self._body.trunk_position.item(2), self._body.velocity.item(2))
        self._pitch.reset(math.atan2(-rotation[2, 0], rotation[2, 2]))
        self._heading.reset(math.atan2(-rotation[0, 1], rotation[1, 1]))

    def is_near(self, posture: Posture, ground_m: float, within_m: float) -> bool:
        """Whether it has come to a posture's height and pitch, of which a radian counts as half a meter."""
        lower_m = ground_m + self._standing_m + posture.up_m - self._height.value
        return max(abs(lower_m), abs(posture.pitch_rad - self._pitch.value) / 2) < within_m

    def highest_m(self, side: int, foot: Foothold, after_s: float) -> float:
        """The trunk's greatest height at which a leg reaches a foothold after a time."""
        hip, ankle, *_ = leg = self._legs[side]
        length_m = STRAIGHTEST * leg.length_m
        x, y, z = self._body.trunk_rotation.dot(hip).tolist()
        ahead_s = min(after_s, FORESIGHT_S) + LAG_S
        trunk = self._body.trunk_position + self._body.center_velocity * ahead_s
        span_m = abs(foot.position + complex(*ankle[:2]) * foot.facing - complex(trunk[0] + x, trunk[1] + y))
        return foot.height_m + ankle[2] - float(z) + math.sqrt(max(length_m**2 - span_m**2, length_m**2 / 2))

    def accelerations(
        self, posture: Posture, ground_m: float, highest_m: float, heading_rad: float, turn_rad_s: float
    ) -> list[float]:
        """Moves on by a period. Gives the trunk's upward acceleration, and its angular one in the world's axes."""
        body = self._body
        height = self._height
        pitch = self._pitch
        heading = self._heading
        climb = STIFFNESS_PER_S2 * (height.value - body.trunk_position.item(2))
        climb += DAMPING_PER_S * (height.rate - body.velocity.item(2))
        goal_m = min(ground_m + self._standing_m + posture.up_m, highest_m)
        climb += height.advance(goal_m - height.value, self._period_s)
        facing = rotation_about(UP, heading.value)
        left = facing[:, 1]
        error = np.array(turn_between(body.trunk_rotation, facing.dot(rotation_about(LEFT, pitch.value))))
        spin = STIFFNESS_PER_S2 * error + DAMPING_PER_S * (pitch.rate * left + heading.rate * UP - body.trunk_spin)
        spin += left * pitch.advance(posture.pitch_rad - pitch.value, self._period_s)
        spin[2] += heading.advance(math.remainder(heading_rad - heading.value, math.tau), self._period_s, turn_rad_s)
        return [clip(climb, *MOST_M_S2), *spin.tolist()]
