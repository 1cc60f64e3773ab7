"""A solid as seen along an axis: the shadow of each convex part, and the cross-sections that those add up to."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from eisa.geometry.convex import ConvexSet, Polytope
from eisa.geometry.transform import UP, Array, Transform, rotation_between

HAIRLINE_M = 1e-4  # parts that are less than twice this apart are joined
THINNEST_M = 5e-4  # of a layer
MOST_LAYERS = 16
MOST_AXES = 4  # besides those of the solid's own frame
FEW_FACES = 12
SAME_AXIS = 0.999


class Layer(NamedTuple):
    """A stretch of the axis, and the solid's cross-section there."""

    low_m: float
    high_m: float
    section: shapely.Geometry


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A solid in a `frame` whose z is the axis. Each part is taken as the prism of its shadow, from `lows_m` up.

    That is exact for parts that run along the axis, and gives the narrowest passage between those that lean.
    """

    frame: Transform
    shadows: NDArray[Any]
    lows_m: Array
    highs_m: Array

    @classmethod
    def of(cls, solid: ConvexSet, frame: Transform) -> Self:
        """As seen from a frame, which is given in the solid's own."""
        to_frame = frame.inverse()
        parts = [to_frame.apply(part.vertices) for part in solid.parts]
        shadows = shapely.convex_hull([shapely.linestrings(vertices[:, :2]) for vertices in parts])
        heights_m = np.array([(vertices[:, 2].min(), vertices[:, 2].max()) for vertices in parts])
        return cls(frame, shadows, *heights_m.T)

    @cached_property
    def layers(self) -> list[Layer]:
        """The thickest of the stretches in which no part begins or ends, from the lowest up."""
        marks_m = np.unique(np.concatenate([self.lows_m, self.highs_m]))
        thickest = np.argsort(-np.diff(marks_m), kind="stable")[:MOST_LAYERS]
        stretches = (marks_m[index : index + 2].tolist() for index in np.sort(thickest))
        return [Layer(low, high, self._section((low + high) / 2)) for low, high in stretches if high - low > THINNEST_M]

    def _section(self, height_m: float) -> shapely.Geometry:
        shadows = self.shadows[(self.lows_m < height_m) & (height_m < self.highs_m)]
        return grown(shapely.union_all(grown(shadows, HAIRLINE_M)), -HAIRLINE_M)


def silhouettes(solid: ConvexSet) -> list[Silhouette]:
    """The solid along the axes that most of its parts share, and along those of its own frame."""
    voted = [axis for part in solid.parts for axis in _axes_of(part)]
    votes = Counter(_key(axis) for axis in voted)
    axes: list[Array] = []
    for axis in sorted(voted, key=lambda axis: -votes[_key(axis)]):
        if len(axes) < MOST_AXES and _is_new(axis, axes):
            axes.append(axis)
    axes += [axis for axis in np.eye(3) if solid.parts and _is_new(axis, axes)]
    return [Silhouette.of(solid, Transform(np.zeros(3), rotation_between(UP, axis))) for axis in axes]


def grown(shapes: Any, by_m: float) -> Any:
    """Shapes of the plane with each side moved outward, and their corners kept sharp."""
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS finds out that two sides are parallel by dividing
        return shapely.buffer(shapes, by_m, join_style="mitre")


def corners_of(outline: shapely.Polygon) -> Array:
    """The corners of a polygon's outside, counterclockwise, and then the first again."""
    return np.asarray(shapely.orient_polygons(outline.simplify(HAIRLINE_M / 10)).exterior.coords)


def _axes_of(part: Polytope) -> Array:
    """The normals of a part with few faces, or else the axis about which it is most nearly round."""
    if len(part.normals) <= FEW_FACES:
        return part.normals
    _, spreads, axes = np.linalg.svd(part.vertices - part.vertices.mean(axis=0), full_matrices=False)
    return np.asarray(axes[[0, 0] if spreads[0] - spreads[1] > spreads[1] - spreads[2] else [2, 2]])


def _key(axis: Array) -> bytes:
    """The same for both ways along an axis."""
    return (np.outer(axis, axis).round(2) + 0).tobytes()


def _is_new(axis: Array, axes: list[Array]) -> bool:
    return all(abs(axis @ other) < SAME_AXIS for other in axes)
