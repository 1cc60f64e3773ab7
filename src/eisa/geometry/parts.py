"""The parts of an object by which it can be grasped: those that its scene names, and those that its shape shows."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from eisa.geometry.anatomy import Anatomy, Cut, HalfSpace
from eisa.geometry.convex import CUBE, ConvexSet, Polytope
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.world import EntityInfo

INFERRED = {"handle": "handles", "rim": "rims", "neck": "necks", "body": "bodies"}
SYNONYMS = {"knob": "handle", "grip": "handle", "lip": "rim", "brim": "rim", "stem": "neck"}
HALVES = {"top": 1, "bottom": -1}
SLIVER_M = 0.0005  # a cut that leaves no more of a shape than this leaves none
MOST_LISTED = 8


def part_zones(info: EntityInfo, part: str, up: Array = UP) -> list[Zone]:
    """Boxes round a part, in the object's frame. `up` is in that frame too, and tells its `top` from its `bottom`.

    A name in the scene comes first, as a whole or by its words. Raises `Failure` if the object has no such part.
    """
    if zones := _zones(info, part, up):
        return zones
    names = [name for name in (*INFERRED, *HALVES) if _zones(info, name, up)]
    names += [each.name for each in info.parts if each.name not in names]
    listed = ", ".join(names[:MOST_LISTED]) + (", ..." if len(names) > MOST_LISTED else "")
    cause = f"{info.id!r} has no {part}, by name or by shape; it has: {listed}. To give it one, name a geom so"
    raise Failure(Code.PARAMETER, cause, entity=info.id, part=part)


def part_bounds(info: EntityInfo, part: str) -> tuple[Array, Array]:
    """The lowest and the highest corner of the box round all of a part, in the object's frame."""
    corners = np.vstack([zone.pose.apply(CUBE * zone.half_size_m) for zone in part_zones(info, part)])
    return corners.min(axis=0), corners.max(axis=0)


def has_part(info: EntityInfo, part: str) -> bool:
    """Whether an object has a part of this name."""
    return bool(_zones(info, part, UP))


def outside_m(zones: Iterable[Zone], points: Array) -> Array:
    """The signed distance of each point from the nearest of the zones."""
    return np.asarray(np.min([zone.outside_m(points) for zone in zones], axis=0))


def _zones(info: EntityInfo, part: str, up: Array) -> list[Zone]:
    if not info.shapes:
        return []
    solid = _solid(info)
    shapes = range(len(info.shapes))
    if exact := [each for each in info.parts if each.name.rpartition("/")[2] == part or each.name == part]:
        return list(_boxes(info, exact[0].shapes, ()))
    if side := HALVES.get(part):
        heights_m = solid.vertices @ (side * up)
        return list(_boxes(info, shapes, (HalfSpace(side * up, (heights_m.min() + heights_m.max()) / 2),)))
    for word in (part, SYNONYMS.get(part, part)):
        named = {index for each in info.parts if _words(word) <= _words(each.name) for index in each.shapes}
        if _words(word) and 0 < len(named) < len(shapes):
            return list(_boxes(info, sorted(named), ()))
    kind = INFERRED.get(SYNONYMS.get(part, part))
    if kind == "handles" and info.handle:
        return list(_boxes(info, (index for index in shapes if info.shapes[index] in info.handle), ()))
    cuts = getattr(_anatomy(info), kind) if kind else ()
    return [zone for cut in cuts for zone in _boxes(info, shapes, cut)]


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)}


@lru_cache(maxsize=64)
def _solid(info: EntityInfo) -> ConvexSet:
    return ConvexSet.of(info.shapes)


@lru_cache(maxsize=64)
def _anatomy(info: EntityInfo) -> Anatomy:
    """Along the axes, of the object or of one of its largest shapes, in which its bounding box is smallest."""
    solid = _solid(info)
    largest = sorted(info.shapes, key=lambda shape: -np.prod(shape.half_size_m))[:MOST_LISTED]
    frames = [np.eye(3), *(Transform.from_pose(shape.pose).rotation for shape in largest)]
    volumes = np.array([np.ptp(solid.vertices @ frame, axis=0).prod() for frame in frames])
    volumes[0] *= 0.8  # its author's axes, unless others fit much better
    return Anatomy(solid, frames[int(volumes.argmin())])


def _boxes(info: EntityInfo, shapes: Iterable[int], cut: Cut) -> Iterator[Zone]:
    """The bounding box, along its own axes, of what the cut leaves of each shape."""
    for index in shapes:
        points = _solid(info).parts[index].vertices
        for side in cut:
            points = _clipped(points, side)
        if len(points):
            rotation = Transform.from_pose(info.shapes[index].pose).rotation
            low = (points @ rotation).min(axis=0)
            high = (points @ rotation).max(axis=0)
            yield Zone(Transform(rotation @ (low + high) / 2, rotation), (high - low) / 2, 0.0)


def _clipped(points: Array, side: HalfSpace) -> Array:
    """The corners of that portion of the points' convex hull which is in the half-space."""
    depths_m = points @ side.normal - side.offset_m
    if depths_m.max(initial=0) < SLIVER_M:
        return points[:0]
    within = depths_m >= 0
    if within.all():
        return points
    shares = depths_m[within, None] / (depths_m[within, None] - depths_m[~within])
    crossings = points[within, None] + shares[..., None] * (points[~within] - points[within, None])
    return Polytope.around(np.vstack([points[within], crossings.reshape(-1, 3)])).vertices
