"""What a sweep looks at, and with what. All in SI, in the region's own frame, whose +z is the outward normal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eisa.isa.errors import InputError

DOWN = (1.0, 0.0, 0.0, 0.0)


class SensorPose(NamedTuple):
    """The pose of a sensor, which looks along its own +z, with its +x across the image."""

    position: tuple[float, ...]
    quaternion_xyzw: tuple[float, ...] = DOWN


@dataclass(frozen=True)
class Fov:
    """A field of view, as full angles."""

    h_angle: float
    v_angle: float

    def __post_init__(self) -> None:
        require_between(0, math.pi, h_angle=self.h_angle, v_angle=self.v_angle)


@dataclass(frozen=True)
class SurfaceRegion:
    """The rectangle from the origin to (size_u, size_v, 0)."""

    size_u: float
    size_v: float

    def __post_init__(self) -> None:
        require_between(0, math.inf, size_u=self.size_u, size_v=self.size_v)


@dataclass(frozen=True)
class VolumeRegion:
    """The box from the origin to (size_u, size_v, size_w)."""

    size_u: float
    size_v: float
    size_w: float

    def __post_init__(self) -> None:
        require_between(0, math.inf, size_u=self.size_u, size_v=self.size_v, size_w=self.size_w)


@dataclass(frozen=True)
class PathRegion:
    """A polyline."""

    points: Sequence[Sequence[float]]

    def __post_init__(self) -> None:
        if len(self.points) == 0:
            raise InputError("a path needs at least one point", path="points")
        object.__setattr__(self, "points", tuple(vector("points", point, 3) for point in self.points))


@dataclass(frozen=True)
class ArcRegion:
    """An arc about the vertical through `pivot`, from +x towards +y; a negative extent goes the other way."""

    pivot: Sequence[float]
    arc_start: float
    arc_extent: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "pivot", vector("pivot", self.pivot, 3))
        require_between(-math.inf, math.inf, arc_start=self.arc_start, arc_extent=self.arc_extent)


def require_between(low: float, high: float, **values: float) -> None:
    """Raises `InputError`, by its name, for a value that is not strictly between the bounds."""
    for name, value in values.items():
        if not low < value < high:
            raise InputError(f"must be above {low:g} and below {high:g}, not {value:g}", path=name)


def vector(name: str, values: Sequence[float], size: int) -> tuple[float, ...]:
    """The values as floats. Raises `InputError` unless there are `size` of them, all finite."""
    if len(values) != size or not all(map(math.isfinite, values)):
        raise InputError(f"expected {size} finite numbers, not {list(values)}", path=name)
    return tuple(map(float, values))
