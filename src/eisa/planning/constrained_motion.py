"""Motion along a screw axis: of a drawer, a door, a knob, a screw or an insertion."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform, cross, norm, rotation_about
from eisa.planning.ik import LINE_STEP_M, TURN_M, Kinematics

ORIGIN = np.zeros(3)


class ConstrainedMotion(NamedTuple):
    """A rigid motion with one degree of freedom, in the world.

    A unit of it turns by `turn_rad` about the unit `axis` through `anchor`, and advances by `advance_m` along that.
    """

    axis: Array
    advance_m: float = 1.0
    turn_rad: float = 0.0
    anchor: Array = ORIGIN

    def shift(self, amount: float) -> Transform:
        """What this much of the motion does to a pose in the world."""
        advance = self.axis * (self.advance_m * amount)
        if not self.turn_rad:
            return Transform.of(advance)
        turn = rotation_about(self.axis, self.turn_rad * amount)
        return Transform(self.anchor - turn @ self.anchor + advance, turn)

    def velocity(self, point: Array) -> Array:
        """The velocity of a point that goes along, for a unit of the motion."""
        return self.axis * self.advance_m + self.turn_rad * cross(self.axis, point - self.anchor)

    def steps(self, point: Array, amount: float) -> int:
        """The number of equal steps in which IK can follow a tool that starts at this point."""
        length_m = abs(amount) * max(norm(self.velocity(point)), TURN_M * abs(self.turn_rad))
        return max(3, math.ceil(length_m / LINE_STEP_M))

    def poses(self, tool: Transform, amount: float, steps: int | None = None) -> list[Transform]:
        """The tool's pose after each step of the motion."""
        amounts = np.linspace(0, amount, (steps or self.steps(tool.position, amount)) + 1)[1:]
        return [self.shift(each) @ tool for each in amounts]

    def follow(self, arm: Kinematics, start: Array, amount: float, steps: int) -> Array:
        """The joint path from `start`, for as far as the arm can follow. It has `steps + 1` rows if that is all."""
        return arm.follow(start, self.poses(arm.tool(start), amount, steps))
