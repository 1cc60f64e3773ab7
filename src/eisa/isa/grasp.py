"""Constraints on where and how a hand holds an object."""

import math
from typing import Self

from pydantic import field_validator, model_validator

from eisa.isa.base import Id, Model, Triple
from eisa.isa.quantities import Angle
from eisa.isa.spatial import PoseSE3


class Approach(Model):
    """The direction in which the hand points, in the world, as it takes the object. It may be off by `max_angle`.

    With a `lean` the hand is that much nearer to pointing down the object's own axis `upright` than `direction` is,
    so that it comes from above once the object has been stood up. Then only its angle to that axis is bound.
    """

    direction: Triple = (0, 0, -1)
    max_angle: Angle = Angle(0.1)
    lean: Angle | None = None
    upright: Triple = (0, 0, 1)

    @field_validator("direction", "upright")
    @classmethod
    def _is_a_direction(cls, vector: Triple) -> Triple:
        if not any(vector):
            raise ValueError("a direction cannot be zero")
        return vector

    @field_validator("max_angle")
    @classmethod
    def _is_in_range(cls, angle: Angle) -> Angle:
        if not 0 <= angle <= math.pi:
            raise ValueError(f"max_angle is {float(angle):g} rad; it must be from 0 to pi")
        return angle


class GraspConstraints(Model):
    """Ours: what a grasp must meet. Each field that is given binds.

    Both pads touch the `part`, which is one that the scene names, or one that the object's shape shows.
    `pose` is that of the tool point, which points along its z and closes along its y, either way round.
    """

    part: Id | None = None
    pose: PoseSE3 | None = None
    approach: Approach | None = None

    @model_validator(mode="after")
    def _binds_something(self) -> Self:
        if not (self.part or self.pose or self.approach):
            raise ValueError("give part, pose or approach")
        return self
