"""Spatial types (A.4.2). Each names its frame; quaternions are xyzw."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from eisa.isa.base import Id, Model, Number, Triple
from eisa.isa.quantities import ABOVE_ZERO, Angle, AngularSpeed, Force, Length, Quantity, Speed, Timestamp, Torque

WORLD = "world/map"
ENTITY = "entity/"  # then an id: the entity's own frame
ENTITY_ORIGIN = "entity_origin/"  # then an id: the entity's position with the world's axes
NORM_SLACK = 1e-3  # admits four typed digits, as in 0.7071
ROUNDING = 1e-6  # of a covariance's largest entry


def _normalized(xyzw: tuple[float, ...]) -> tuple[float, ...]:
    norm = math.hypot(*xyzw)
    if abs(norm - 1) > NORM_SLACK:
        raise ValueError(f"the quaternion has norm {norm:.4g}; it must be normalized")
    return xyzw if abs(norm - 1) < 1e-12 else tuple(part / norm for part in xyzw)


def _positive_semidefinite(entries: tuple[float, ...]) -> tuple[float, ...]:
    if len(entries) not in (9, 36):
        raise ValueError(f"a covariance has 9 numbers, or 36 with the orientation's, not {len(entries)}")
    import numpy as np  # here, so that reading a graph with no covariance does not load it

    matrix = np.reshape(entries, (math.isqrt(len(entries)), -1)) / (max(map(abs, entries)) or 1)
    if np.abs(matrix - matrix.T).max() > ROUNDING or np.linalg.eigvalsh(matrix).min() < -ROUNDING:
        raise ValueError("a covariance must be symmetric, and have no negative variance in any direction")
    return entries


Quaternion = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_normalized)]
# In SI, row by row.
Covariance = Annotated[tuple[Number, ...], Field(min_length=9, max_length=36), AfterValidator(_positive_semidefinite)]
IDENTITY = (0.0, 0.0, 0.0, 1.0)


class Components(Model):
    """Three numbers that share a unit, which is canonical once loaded."""

    dimension: ClassVar[type[Quantity]] = Quantity
    value: Triple
    unit: str

    @model_validator(mode="before")
    @classmethod
    def _canonical(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("value"), list | tuple) or not data["value"]:
            return data
        parts = [cls.dimension.parse({"value": part, "unit": data.get("unit")}) for part in data["value"]]
        return {**data, "value": tuple(map(float, parts)), "unit": parts[0].unit()}

    @classmethod
    def of(cls, values: Any) -> Self:
        """The vector with these three values, which are in the canonical unit."""
        return cls.model_validate({"value": [float(part) for part in values], "unit": cls.dimension.unit()})


class Position(Components):
    """A position or a size, in meters."""

    dimension = Length


class Velocity(Components):
    """A linear velocity, in m/s."""

    dimension = Speed


class Spin(Components):
    """An angular velocity, in rad/s."""

    dimension = AngularSpeed


class ForceVector(Components):
    """A force vector, in newtons."""

    dimension = Force


class TorqueVector(Components):
    """A torque vector, in newton meters."""

    dimension = Torque


class Tolerance(Model):
    """The position and orientation error that a goal allows. With no `orientation`, any orientation does."""

    position: Annotated[Length, ABOVE_ZERO] = Length(0.005)
    orientation: Annotated[Angle, ABOVE_ZERO] | None = None


class Spatial(Model):
    """A value in a named frame. `stamp` is when it was observed; one that its author chose has none."""

    frame: Id
    stamp: Timestamp | None = None
    tolerance: Tolerance = Tolerance(orientation=Angle(0.05))
    covariance: Covariance | None = None


class Vector3(Spatial):
    """A vector of any dimension, in a frame."""

    value: Components


class Placement(Model):
    """A position and, unless it is left free, an orientation."""

    position: Position
    quaternion_xyzw: Quaternion | None = None


class PoseSE3(Spatial):
    """A pose in a frame."""

    value: Placement


class PoseDistribution(PoseSE3):
    """A Gaussian about a pose: position first, then rotation vector."""

    covariance: Annotated[
        tuple[Number, ...], Field(min_length=36, max_length=36), AfterValidator(_positive_semidefinite)
    ]


class TwistValue(Model):
    """A linear and an angular velocity."""

    linear: Velocity
    angular: Spin


class Twist6(Spatial):
    """A twist in a frame."""

    value: TwistValue


class WrenchValue(Model):
    """A force and a torque."""

    force: ForceVector
    torque: TorqueVector


class Wrench6(Spatial):
    """A wrench in a frame."""

    value: WrenchValue


class Box(Model):
    """An oriented box."""

    type: Literal["box"] = "box"
    center: Position
    size: Position  # full edge lengths
    quaternion_xyzw: Quaternion = IDENTITY

    @model_validator(mode="after")
    def _has_volume(self) -> Self:
        if min(self.size.value) <= 0:
            raise ValueError(f"each edge of a box must be above zero, not {self.size.value} m")
        return self


class Sphere(Model):
    """A solid sphere."""

    type: Literal["sphere"] = "sphere"
    center: Position
    radius: Annotated[Length, ABOVE_ZERO]


class Region3D(Spatial):
    """A box or a sphere in a frame."""

    value: Annotated[Box | Sphere, Field(discriminator="type")]
    tolerance: Tolerance = Tolerance(position=Length(1e-6))
