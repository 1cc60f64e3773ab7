"""The holes, slots and shafts of a solid, found in its cross-sections."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, pairwise, takewhile
from typing import Literal, NamedTuple

import numpy as np
import shapely

from eisa.geometry.convex import ConvexSet, Polytope
from eisa.geometry.sections import HAIRLINE_M, THINNEST_M, Silhouette, corners_of, grown, silhouettes
from eisa.geometry.transform import Array, Transform, norm

NARROWEST_M = 0.001
SHORTEST_WALL_M = 0.004  # of a slot
OPPOSED = 0.98  # the cosine between a slot's two walls
ALIKE = 0.05  # the share of their area in which two outlines may differ and still be one
WIDENING = 2.0  # of its area, beyond which a hole has opened out into another
HALF_TURN = np.diag([1.0, -1, -1])
KEPT_SOLIDS = 64

Kind = Literal["hole", "slot", "shaft"]


@dataclass(frozen=True, eq=False)
class Feature:
    """A hole, a slot or a shaft of a solid: a prism of some `outline`, seen from one of its ends.

    The `frame` is in the solid's, with its origin at the middle of that end and the outline in its xy plane. A hole
    runs down z from its mouth and a shaft up z from its tip, so two that are mated have the same z. A slot's walls
    run along x, and if it is `floored` a third closes it toward -x.
    """

    kind: Kind
    solid: ConvexSet
    frame: Transform
    outline: shapely.Polygon
    length_m: float
    floored: bool = False

    @property
    def axis(self) -> Array:
        """Its frame's z, in the solid's frame."""
        return self.frame.rotation[:, 2]

    @cached_property
    def width_m(self) -> float:
        """The distance between a slot's walls, or else the least width of the outline."""
        corners = corners_of(self.outline.convex_hull)
        normals = np.array([[0, 1.0]]) if self.kind == "slot" else np.diff(corners, axis=0)[:, ::-1] * (1, -1)
        return float((np.ptp(corners @ normals.T, axis=0) / np.linalg.norm(normals, axis=1)).min())

    @cached_property
    def silhouette(self) -> Silhouette:
        """The whole solid, as seen from its frame."""
        return Silhouette.of(self.solid, self.frame)

    def prism(self, margin_m: float) -> Polytope:
        """Its convex hull in its own frame, with each side moved out by the margin."""
        ends_m = (0, self.length_m if self.kind == "shaft" else -self.length_m)
        corners = corners_of(grown(self.outline, margin_m))
        return Polytope.around(np.array([(x, y, z) for x, y in corners for z in ends_m]))

    def from_other_end(self) -> "Feature":
        """The same prism, with its frame at the other end."""
        along_m = self.length_m if self.kind == "shaft" else -self.length_m
        frame = self.frame @ Transform(np.array([0, 0, along_m]), HALF_TURN)
        return replace(self, frame=frame, outline=shapely.transform(self.outline, lambda points: points * (1, -1)))


class Passage(NamedTuple):
    """A hole right through a solid, in the solid's frame. `radius_m` is that of the widest rod that passes."""

    center: Array
    axis: Array
    radius_m: float
    depth_m: float


class _Patch(NamedTuple):
    """An outline in one layer. `along` is the direction of a slot's walls."""

    kind: Kind
    outline: shapely.Polygon
    along: tuple[float, float] = (1, 0)
    floored: bool = False


@lru_cache(KEPT_SOLIDS)
def holes(solid: ConvexSet) -> tuple[Feature, ...]:
    """The solid's holes and slots, each from one end, which may be closed."""
    return tuple(hole for silhouette in silhouettes(solid) for hole in _holes_along(solid, silhouette))


@lru_cache(KEPT_SOLIDS)
def shafts(solid: ConvexSet) -> tuple[Feature, ...]:
    """Each separate piece of a cross-section, for as far as the solid goes on along it. Each is from one end."""
    return tuple(shaft for silhouette in silhouettes(solid) for shaft in _shafts_along(solid, silhouette))


@lru_cache(KEPT_SOLIDS)
def through_holes(solid: ConvexSet) -> tuple[Passage, ...]:
    """The holes that a straight rod can pass right through, such as an eye or a mug's handle."""
    passages = []
    for hole in (hole for hole in holes(solid) if hole.kind == "hole"):
        clear = hole.outline.difference(shapely.union_all(hole.silhouette.shadows))
        if clear.area > NARROWEST_M**2:
            radius = shapely.maximum_inscribed_circle(clear, HAIRLINE_M)
            is_centered = clear.contains(clear.centroid.buffer(radius.length - HAIRLINE_M))
            middle = (clear.centroid if is_centered else radius).coords[0]
            center = hole.frame.apply(np.array([*middle, -hole.length_m / 2]))
            passages.append(Passage(center, hole.axis, radius.length, hole.length_m))
    return tuple(passages)


def _holes_along(solid: ConvexSet, silhouette: Silhouette) -> Iterator[Feature]:
    layers = silhouette.layers
    patches = [[*_enclosed(layer.section), *_slots(layer.section)] for layer in layers]
    found: list[tuple[_Patch, range]] = []
    for index, patch in ((index, patch) for index, level in enumerate(patches) for patch in level):
        if any(index in run and _are_alike(patch, other) for other, run in found):
            continue
        goes_on = [any(_continues(patch, other) for other in level) for level in patches]
        below = len(list(takewhile(bool, goes_on[:index][::-1])))
        above = len(list(takewhile(bool, goes_on[index + 1 :])))
        found.append((patch, range(index - below, index + above + 1)))
        mouth_m = layers[index + above].high_m
        yield _feature(solid, silhouette, patch, mouth_m, mouth_m - layers[index - below].low_m)


def _shafts_along(solid: ConvexSet, silhouette: Silhouette) -> Iterator[Feature]:
    found: list[tuple[_Patch, float, float]] = []
    for layer in silhouette.layers:
        for piece in _pieces(layer.section):
            patch = _Patch("shaft", shapely.Polygon(piece.exterior))
            if any(low_m <= layer.low_m < high_m and _are_alike(patch, other) for other, low_m, high_m in found):
                continue
            in_line = shapely.intersects(silhouette.shadows, grown(piece, -HAIRLINE_M))
            low_m = -_reach_m(-silhouette.highs_m[in_line], -silhouette.lows_m[in_line], -layer.low_m)
            high_m = _reach_m(silhouette.lows_m[in_line], silhouette.highs_m[in_line], layer.high_m)
            found.append((patch, low_m, high_m))
            yield _feature(solid, silhouette, patch, low_m, high_m - low_m)


def _reach_m(starts_m: Array, ends_m: Array, from_m: float) -> float:
    """How far up an unbroken run of these intervals goes."""
    for start_m, end_m in sorted(zip(starts_m.tolist(), ends_m.tolist(), strict=True)):
        if start_m < from_m + THINNEST_M:
            from_m = max(from_m, end_m)
    return from_m


def _feature(solid: ConvexSet, silhouette: Silhouette, patch: _Patch, end_m: float, length_m: float) -> Feature:
    (x, y) = patch.along
    local = Transform(
        np.array([*patch.outline.centroid.coords[0], end_m]), np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]])
    )
    outline = shapely.transform(patch.outline, lambda points: (points - local.position[:2]) @ local.rotation[:2, :2])
    return Feature(patch.kind, solid, silhouette.frame @ local, outline, length_m, patch.floored)


def _pieces(shape: shapely.Geometry) -> list[shapely.Polygon]:
    """Its separate polygons, but for slivers."""
    return [piece for piece in shapely.get_parts(shape) if not grown(piece, -NARROWEST_M / 2).is_empty]


def _enclosed(section: shapely.Geometry) -> Iterator[_Patch]:
    for ring in (ring for piece in _pieces(section) for ring in piece.interiors):
        yield from (_Patch("hole", outline) for outline in _pieces(shapely.Polygon(ring)))


def _slots(section: shapely.Geometry) -> Iterator[_Patch]:
    """The empty rectangles between two walls that face each other, outside any hole."""
    rims = [corners_of(piece) for piece in _pieces(section)]
    walls = [(start, end) for rim in rims for start, end in pairwise(rim) if norm(end - start) > SHORTEST_WALL_M]
    directions = [(end - start) / norm(end - start) for start, end in walls]
    for first, second in combinations(range(len(walls)), 2):
        along = directions[first]
        if along @ directions[second] > -OPPOSED:
            continue
        axes = np.array([along, (along[1], -along[0])])  # the second points out of the first wall
        near, far = (np.array(walls[index]) @ axes.T for index in (first, second))
        start_m = max(near[0, 0], far[1, 0])
        end_m = min(near[1, 0], far[0, 0])
        if end_m - start_m < SHORTEST_WALL_M or far[:, 1].min() - near[0, 1] < NARROWEST_M:
            continue
        box = shapely.box(start_m, near[0, 1], end_m, far[:, 1].min())
        outline = shapely.Polygon(np.array(box.exterior.coords) @ axes)
        if outline.intersection(section).area < ALIKE * outline.area:
            beyond = np.array([(start_m - THINNEST_M, box.centroid.y), (end_m + THINNEST_M, box.centroid.y)]) @ axes
            behind, ahead = shapely.contains_xy(section, beyond).tolist()
            yield _Patch("slot", outline, tuple(-along if ahead else along), behind != ahead)


def _are_alike(first: _Patch, second: _Patch) -> bool:
    apart = first.outline.symmetric_difference(second.outline).area
    return first.kind == second.kind and bool(apart < ALIKE * first.outline.area)


def _continues(patch: _Patch, other: _Patch) -> bool:
    """Whether the other, in another layer, is still the same hole."""
    is_near_in_size = 1 / WIDENING < other.outline.area / patch.outline.area < WIDENING
    return patch.kind == other.kind and is_near_in_size and bool(other.outline.contains(patch.outline.centroid))
