"""The ordered sensor poses whose footprints cover a region, as Appendix A of the translation layer constructs them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count, pairwise
from typing import Any, Literal, TypeVar, get_args, overload

import numpy as np

from eisa.isa.errors import Code, InputError
from eisa.retarget.regions import (
    ArcRegion,
    Fov,
    PathRegion,
    SensorPose,
    SurfaceRegion,
    VolumeRegion,
    require_between,
    vector,
)

Pattern = Literal["raster", "spiral", "arc", "waypoints"]
Region = SurfaceRegion | VolumeRegion | PathRegion | ArcRegion | Sequence[SensorPose]
Pair = tuple[float, float]
T = TypeVar("T")

MOST_STATIONS = 100_000  # over a day, at a second each
COVERAGE_ROWS = 1000


@dataclass(frozen=True)
class Sweep(Sequence[SensorPose]):
    """Sensor poses in order. `coverage` is the share of the region that they see, or None for the caller's own."""

    poses: tuple[SensorPose, ...]
    coverage: float | None = 1.0

    def __len__(self) -> int:
        return len(self.poses)

    @overload
    def __getitem__(self, index: int) -> SensorPose: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[SensorPose]: ...
    def __getitem__(self, index: Any) -> Any:
        return self.poses[index]


def sweep(region: Region, *, pattern: Pattern, standoff: float, coverage_overlap: float, fov: Fov) -> Sweep:
    """The sensor poses that cover a region.

    A surface or a volume takes `raster` or `spiral`, a path `raster`, and an arc `arc`.
    `waypoints` gives back a sequence of poses as it is, or a path's own points, looking down.

    Raises:
        InputError: for a bad number, a pattern that does not suit the region, or more than `MOST_STATIONS` poses.
    """
    if pattern not in get_args(Pattern):
        raise InputError(f"{pattern!r} is not one of {', '.join(get_args(Pattern))}", path="pattern")
    if pattern == "waypoints" and isinstance(region, PathRegion | Sequence):
        return _verbatim(region)
    require_between(0, math.inf, standoff=standoff)
    if not 0 <= coverage_overlap < 1:
        raise InputError(f"must be at least 0 and below 1, not {coverage_overlap:g}", path="coverage_overlap")
    footprint = 2 * standoff * math.tan(fov.h_angle / 2), 2 * standoff * math.tan(fov.v_angle / 2)
    s_u, s_v = (side * (1 - coverage_overlap) for side in footprint)
    match region, pattern:
        case SurfaceRegion(u, v) | VolumeRegion(u, v), "raster" | "spiral":
            depths = _centers(region.size_w, s_v) if isinstance(region, VolumeRegion) else [0.0]
            if pattern == "raster":
                layer = _raster((u, v), (s_u, s_v), len(depths))
                coverage = 1.0
            else:
                layer = list(_spiral((u, v), min(s_u, s_v), len(depths)))
                coverage = _coverage(layer, (u, v), footprint)
            stations = ((*at, standoff + w) for i, w in enumerate(depths) for at in _serpentine(layer, i))
            return Sweep(tuple(map(SensorPose, stations)), coverage)
        case PathRegion(points), "raster":
            return Sweep(tuple(SensorPose((x, y, z + standoff)) for x, y, z in _along(points, s_u)))
        case ArcRegion(pivot, start, extent), "arc":
            return Sweep(tuple(_facing(pivot, standoff, start + turn) for turn in _centers(extent, s_u / standoff)))
    raise InputError(f"{pattern!r} does not suit a {type(region).__name__}", path="pattern")


def _verbatim(region: PathRegion | Sequence[SensorPose]) -> Sweep:
    given = [SensorPose(tuple(point)) for point in region.points] if isinstance(region, PathRegion) else region
    _afford(len(given))
    poses = (SensorPose(vector("position", p.position, 3), vector("quaternion", p.quaternion_xyzw, 4)) for p in given)
    return Sweep(tuple(poses), None)


def _afford(stations: float) -> None:
    if not stations <= MOST_STATIONS:
        cause = f"the sweep needs {stations:.3g} poses or more, and {MOST_STATIONS} are allowed"
        raise InputError(f"{cause}; stand further off, overlap less or split the region", code=Code.TOO_LARGE)


def _spacings(length: float, spacing: float) -> float:
    return abs(length) / spacing if spacing else math.inf


def _centers(length: float, spacing: float) -> list[float]:
    _afford(share := _spacings(length, spacing))
    n = max(math.ceil(share), 1)
    return [(j + 0.5) * length / n for j in range(n)]


def _serpentine(row: list[T], index: int) -> list[T]:
    return row[::-1] if index % 2 else row


def _raster(size: Pair, spacing: Pair, layers: int) -> list[Pair]:
    us, vs = map(_centers, size, spacing)
    _afford(len(us) * len(vs) * layers)
    return [(u, v) for k, v in enumerate(vs) for u in _serpentine(us, k)]


def _spiral(size: Pair, s: float, layers: int) -> Iterator[Pair]:
    """r = a θ, with a station at each `s` of its exact arc length. Those beyond the rectangle's sides are kept."""
    a = s / math.tau
    radius = math.hypot(*size) / 2

    def steps_to(theta: float) -> float:
        return (theta * math.hypot(1, theta) + math.asinh(theta)) / (2 * math.tau)

    _afford((steps_to(_spacings(radius, a)) + 1) * layers)
    for i in count():
        theta = math.sqrt(2 * math.tau * i)  # beyond the root of a convex function, so Newton's method only descends
        while (closer := theta - (steps_to(theta) - i) * math.tau / math.hypot(1, theta)) < theta:
            theta = closer
        if (r := a * theta) > radius:
            return
        yield size[0] / 2 + r * math.cos(theta), size[1] / 2 + r * math.sin(theta)


def _coverage(stations: list[Pair], size: Pair, footprint: Pair) -> float:
    """The share of the rectangle that is seen, found exactly along each of many rows."""
    us, vs = np.array(sorted(stations)).T
    starts, ends = (np.clip(us + side * footprint[0] / 2, 0, size[0]) for side in (-1, 1))
    unseen = 0.0
    for v in _centers(size[1], size[1] / COVERAGE_ROWS * (1 + 1e-9)):
        near = np.abs(vs - v) <= footprint[1] / 2
        unseen += float(np.maximum(np.append(starts[near], size[0]) - np.append(0, ends[near]), 0).sum())
    return 1 - unseen / (size[0] * COVERAGE_ROWS)


def _along(points: Sequence[Sequence[float]], spacing: float) -> Iterator[tuple[float, ...]]:
    reached = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(points))]
    stations = _centers(reached[-1], spacing)
    return zip(*(np.interp(stations, reached, axis).tolist() for axis in zip(*points, strict=True)), strict=True)


def _facing(pivot: Sequence[float], radius: float, theta: float) -> SensorPose:
    cos = math.cos(theta)
    sin = math.sin(theta)
    root = math.sqrt(2)
    position = pivot[0] + radius * cos, pivot[1] + radius * sin, pivot[2]
    return SensorPose(position, (sin / root, -cos / root, 0.0, 1 / root))
