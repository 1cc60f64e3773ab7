"""The level surfaces of a scene that a robot on legs can walk on: its floor, and what steps lead to from there."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from eisa.geometry.convex import GROUND_HALF_SIZE_M, ConvexSet, Polytope, unit_circle
from eisa.geometry.transform import UP, Array

FLOOR_M = 0.01  # what reaches no higher is driven over
FLAT_M = 0.002
NARROWEST_M = 0.25
LEAST_M2 = 0.15  # with nothing overhead. Less is the foot of a stand, or the bottom of a cupboard.
HEADROOM_M = 1.5
BESIDE_M = 0.02  # from an outline, where the next surface is looked for
APART_M = 0.04  # between the points of an outline


class Outline(NamedTuple):
    """A convex part as seen from above. `corners` go counterclockwise, and `sides` has their normals and offsets."""

    entity: str
    part: Polytope
    top_m: float
    corners: Array
    sides: Array

    @classmethod
    def of(cls, entity: str, part: Polytope, *, top_face: bool) -> Self | None:
        """Of the whole part, or of its top face. None if that has no area."""
        top_m = float(part.vertices[:, 2].max())
        points = part.vertices[part.vertices[:, 2] > top_m - FLAT_M] if top_face else part.vertices
        try:
            hull = ConvexHull(points[:, :2])
        except QhullError:
            return None
        return cls(entity, part, top_m, hull.points[hull.vertices], hull.equations)

    def contains(self, points: Array) -> NDArray[np.bool_]:
        """Whether each point of the plane is within it."""
        return np.asarray((points @ self.sides[:, :2].T + self.sides[:, 2]).max(axis=1) <= 1e-6)

    def rim(self) -> tuple[Array, Array]:
        """Points along its sides, and the outward normal at each. A plane has none."""
        points = [np.empty((0, 2))]
        normals = [np.empty((0, 2))]
        for start, end in zip(self.corners, np.roll(self.corners, -1, axis=0), strict=True):
            if (length_m := float(np.linalg.norm(end - start))) < GROUND_HALF_SIZE_M:
                count = int(length_m / APART_M) + 1
                points.append(start + np.outer((np.arange(count) + 0.5) / count, end - start))
                normals.append(np.tile((end - start)[::-1] * (1, -1) / length_m, (count, 1)))
        return np.vstack(points), np.vstack(normals)


def heights_m(treads: Sequence[Outline], points: Array) -> Array:
    """The top of the highest tread at each point of the plane, or minus infinity."""
    tops_m = [np.where(tread.contains(points), tread.top_m, -np.inf) for tread in treads]
    return np.asarray(np.max([np.full(len(points), -np.inf), *tops_m], axis=0))


def find_treads(
    fixed: Mapping[str, ConvexSet], overhead: ConvexSet, start_m: float, max_step_m: float
) -> list[Outline]:
    """Each level top up to the height of the start, and each higher one that is a step up from another."""
    surfaces = list(_surfaces(fixed))
    treads = [tread for surface in surfaces if surface[0].top_m < start_m + FLOOR_M for tread in surface]
    highest_m = start_m
    for surface in sorted(surfaces, key=lambda each: each[0].top_m):
        top_m = surface[0].top_m
        if start_m + FLOOR_M <= top_m <= highest_m + max_step_m + FLAT_M and is_roomy(surface, overhead):
            beside = np.vstack([points + BESIDE_M * normals for points, normals in map(Outline.rim, surface)])
            if (heights_m(treads, beside) >= top_m - max_step_m - FLAT_M).any():
                treads += surface
                highest_m = top_m
    return treads


def _surfaces(fixed: Mapping[str, ConvexSet]) -> Iterator[list[Outline]]:
    """The top faces of each entity, by level, since a floor may be of many boards."""
    for name, solid in fixed.items():
        levels: dict[int, list[Outline]] = {}
        for face in filter(None, (Outline.of(name, part, top_face=True) for part in solid.parts)):
            levels.setdefault(round(face.top_m / FLAT_M), []).append(face)
        yield from levels.values()


def is_broad(points: Array) -> bool:
    """Whether these points, as seen from above, span enough for a foot in every direction."""
    return bool(np.ptp(points[:, :2] @ unit_circle(72)[:, :2].T, axis=0).min() >= NARROWEST_M)


def is_roomy(surface: list[Outline], overhead: ConvexSet) -> bool:
    """Whether it is broad enough for a foot, and has enough area with nothing above it."""
    corners = np.vstack([face.corners for face in surface])
    if not is_broad(corners):
        return False
    size_m = np.ptp(corners, axis=0)
    cells = 24
    points = corners.min(axis=0) + (np.indices((cells, cells)).reshape(2, -1).T + 0.5) * size_m / cells
    points = points[np.isfinite(heights_m(surface, points))]
    above = np.column_stack([points, np.full(len(points), surface[0].top_m + FLOOR_M)])
    return bool((overhead.cast(above, UP) > HEADROOM_M).sum() * size_m.prod() / cells**2 >= LEAST_M2)
