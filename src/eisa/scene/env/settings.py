"""What the parts of `env.yaml` share: poses, and settings that were written for another simulator."""

import difflib
import math
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from eisa._util.documents import Location
from eisa.geometry.transform import Array, Transform, rotation_about
from eisa.isa.base import Model, Number

FOREIGN = object()
Foreign = Annotated[Any, FOREIGN]  # accepted, and listed as unused
Coordinate = Annotated[Number, Field(ge=-1000, le=1000)]
Vector = tuple[Coordinate, Coordinate, Coordinate]
Extent = Annotated[Number, Field(gt=0, le=1000)]
Extents = tuple[Extent, Extent, Extent]
Mass = Annotated[Number, Field(gt=0, le=100_000)]
Row = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
TYPO_LIKENESS = 0.85


def only(allowed: object, cause: str) -> AfterValidator:
    """A validator that admits one value, where any other would change the outcome in a way that a run cannot honor."""

    def check(value: Any) -> Any:
        if value != allowed:
            raise ValueError(cause)
        return value

    return AfterValidator(check)


class OpenModel(Model):
    """A model that accepts another simulator's keys, though not misspellings of its own."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="after")
    def _no_typos(self) -> Self:
        for key in self.model_extra or ():
            if near := difflib.get_close_matches(key[:100], type(self).model_fields, 1, TYPO_LIKENESS):
                raise ValueError(f"unknown key {key!r}; did you mean {near[0]!r}?")
        return self


def foreign_keys(value: object, location: Location = ()) -> Iterator[Location]:
    """Where the settings are that were given and have no effect."""
    if isinstance(value, tuple | dict):
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from foreign_keys(each, (*location, step))
    elif isinstance(value, Model):
        for key, field in type(value).model_fields.items():
            if FOREIGN not in field.metadata:
                yield from foreign_keys(getattr(value, key), (*location, key))
            elif getattr(value, key) not in (None, {}, []):
                yield (*location, key)
        yield from ((*location, key) for key in value.model_extra or ())


def rotation_xyz(degrees: Any) -> Array:
    """The rotation Rx Ry Rz of three angles in degrees."""
    rotation = np.eye(3)
    for axis, angle in zip(np.eye(3), degrees, strict=True):
        if angle:
            rotation = rotation @ rotation_about(axis, math.radians(angle))
    return rotation


def _rigid(rows: tuple[Row, Row, Row, Row]) -> tuple[Row, Row, Row, Row]:
    rotation = np.array(rows)[:3, :3]
    if rows[3] != (0, 0, 0, 1) or not np.allclose(rotation @ rotation.T, np.eye(3), atol=2e-3):
        raise ValueError("expected a rotation and a translation, with the last row 0, 0, 0, 1")
    if np.linalg.det(rotation) < 0:
        raise ValueError("the matrix mirrors the object; negate one of its first three columns")
    return rows


class Placed(Model):
    """The keys that give a pose."""

    init_pos: Vector = (0, 0, 0)
    init_rot: Vector = (0, 0, 0)  # degrees
    init_local_pose: Annotated[tuple[Row, Row, Row, Row], AfterValidator(_rigid)] | None = None  # replaces both

    def pose(self) -> Transform:
        """The pose in the world."""
        if self.init_local_pose is None:
            return Transform(np.array(self.init_pos, float), rotation_xyz(self.init_rot))
        matrix = np.array(self.init_local_pose, float)
        return Transform.of(matrix[:3, 3], Transform(matrix[:3, 3], matrix[:3, :3]).quaternion_xyzw)
