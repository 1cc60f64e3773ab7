"""Ours: which way up an object is to be, and which way it is to face. Goals and predicates say it alike."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from eisa.isa.base import Flag, Id, Model, Point, Triple
from eisa.isa.quantities import Angle
from eisa.isa.references import Entity
from eisa.isa.spatial import WORLD, Quaternion

Attitude = Literal["standing", "lying", "upside_down", "turned_over"]

TOLERANCE_RAD = math.radians(5)
LEAST_TOLERANCE_RAD = 0.01


def turn_tolerance_rad(turn_rad: float) -> float:
    """The tolerance of a turn. That of a slight one is tighter, so that an unturned object does not meet it."""
    return min(TOLERANCE_RAD, max(abs(math.remainder(turn_rad, math.tau)) / 2, LEAST_TOLERANCE_RAD))


def _has_length(vector: Triple) -> Triple:
    if math.hypot(*vector) < 1e-9:
        raise ValueError("a direction cannot be zero")
    return vector


Direction = Annotated[Point, AfterValidator(_has_length)]


class Facing(Model):
    """A side of the object, and where that points: `away` from it, or else `toward` an entity or in a `direction`.

    The side is an `axis` of the object's own frame, or the way from its center of mass to a `part`. The direction is
    in `frame`, and must be level or vertical.
    """

    axis: Direction | None = None
    part: Id | None = None
    direction: Direction | None = None
    frame: Id = WORLD
    toward: Entity | None = None
    away: Flag = False

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        if (self.axis is None) == (self.part is None):
            raise ValueError("give exactly one of axis and part")
        if (self.direction is None) == (self.toward is None):
            raise ValueError("give exactly one of direction and toward")
        return self


class Orientation(Model):
    """An `attitude`, a `facing` or both; or else a `turn` about the vertical, counterclockwise from above.

    A `turn` and the attitude `turned_over` are relative. They count from how the object stood when the plan's node
    `since` began, or else from its rotation `start_xyzw` in the world.
    """

    attitude: Attitude | None = None
    facing: Facing | None = None
    turn: Angle | None = None
    since: Id | None = None
    start_xyzw: Quaternion | None = None

    @property
    def is_oriented(self) -> bool:
        """Whether it asks for anything."""
        return bool(self.attitude or self.facing) or self.turn is not None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.turn is not None and (self.attitude or self.facing):
            raise ValueError("a turn keeps the object the same way up; give it no attitude and no facing")
        starts = (self.since is not None) + (self.start_xyzw is not None)
        if self.turn is None and self.attitude != "turned_over":
            if starts:
                raise ValueError("since and start_xyzw go only with a turn, or the attitude turned_over")
        elif starts != 1:
            raise ValueError("a turn and turned_over count from a start; give exactly one of since and start_xyzw")
        return self
