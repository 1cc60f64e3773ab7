"""An entity's shape as a union of convex polytopes, with ray casts against it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.world import Shape

GROUND_HALF_SIZE_M = 100.0
FEW_PARTS = 6
PARALLEL = 1e-12  # the rate given to a face along a line, which then bounds the line only from outside
SUNK_M = 0.006  # an object is inside when it reaches this far below the rim
WALLED = 0.6  # and has walls on this share of its sides
CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))


@cache
def unit_circle(points: int) -> Array:
    """Level unit vectors, evenly spaced from +x."""
    angles = np.arange(points) * 2 * np.pi / points
    directions = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(points)])
    directions.flags.writeable = False
    return directions


class Polytope(NamedTuple):
    """A convex polytope: the points x with `normals @ x <= offsets`."""

    vertices: Array
    normals: Array
    offsets: Array

    @classmethod
    def around(cls, points: Array) -> "Polytope":
        """The convex hull of these points."""
        hull = ConvexHull(points, qhull_options="QJ" if len(points) < 5 else None)
        _, distinct = np.unique(hull.equations.round(7), axis=0, return_index=True)
        return cls(points[hull.vertices], hull.equations[distinct, :3], -hull.equations[distinct, 3])

    def scaled(self, factors: Array) -> "Polytope":
        """A copy that is scaled along each axis."""
        normals = self.normals / factors
        lengths = np.linalg.norm(normals, axis=1)
        return Polytope(self.vertices * factors, normals / lengths[:, None], self.offsets / lengths)

    def cast(self, origins: Array, directions: Array) -> Array:
        """Like `ConvexSet.cast`. A face is a row and a ray a column, since numpy is slow to reduce short rows."""
        rates = self.normals.dot(directions.T)
        distances = self.normals.dot(origins.T)
        rates[np.abs(rates) < PARALLEL] = PARALLEL
        distances -= self.offsets[:, None]
        distances /= -(rates[:, None] if rates.ndim == 1 else rates)
        if rates.ndim == 1:  # parallel rays all enter by the same faces
            entering = distances[rates < 0]
            leaving = distances[rates > 0]
        else:
            entering = np.where(rates < 0, distances, 0)
            leaving = np.where(rates > 0, distances, np.inf)
        enter = entering.max(axis=0, initial=0)
        return np.where(enter <= leaving.min(axis=0, initial=np.inf), enter, np.inf)

    def moved(self, pose: Transform) -> "Polytope":
        """A copy that is transformed by a pose."""
        normals = self.normals.dot(pose.rotation.T)
        return Polytope(pose.apply(self.vertices), normals, self.offsets + normals.dot(pose.position))


@cache
def _unit(kind: str) -> Polytope:
    if kind == "box":
        return Polytope.around(CUBE)
    if kind == "cylinder":
        return Polytope.around(np.vstack([unit_circle(48) + UP, unit_circle(48) - UP]))
    rings = [unit_circle(24) * np.cos(latitude) + UP * np.sin(latitude) for latitude in np.radians(range(-75, 90, 15))]
    return Polytope.around(np.vstack([*rings, UP, -UP]))


def _polytope(shape: Shape) -> Polytope:
    half = np.array(shape.half_size_m)
    if shape.kind == "hull":
        return Polytope.around(np.array(shape.vertices_m))
    if shape.kind == "plane":
        return _unit("box").scaled(np.full(3, GROUND_HALF_SIZE_M)).moved(Transform.of(-UP * GROUND_HALF_SIZE_M))
    if shape.kind == "capsule":
        ball = _unit("sphere").vertices * half[0]
        shift = UP * (half[2] - half[0])
        return Polytope.around(np.vstack([ball + shift, ball - shift]))
    return _unit("sphere" if shape.kind == "ellipsoid" else shape.kind).scaled(half)


class Spans(NamedTuple):
    """How far along each line (a row) it enters and leaves each part (a column), and the normals there.

    A line that misses a part enters at infinity and leaves at minus infinity.
    """

    enter: Array
    leave: Array
    enter_normal: Array
    leave_normal: Array


@dataclass(frozen=True, eq=False)
class ConvexSet:
    """A solid as the union of convex parts."""

    parts: tuple[Polytope, ...]

    @classmethod
    def of(cls, shapes: Iterable[Shape]) -> Self:
        """From the manifest's shapes, with round ones as fine polytopes."""
        return cls(tuple(_polytope(shape).moved(Transform.from_pose(shape.pose)) for shape in shapes))

    def moved(self, pose: Transform) -> "ConvexSet":
        """A copy that is transformed by a pose."""
        return ConvexSet(tuple(part.moved(pose) for part in self.parts))

    @cached_property
    def vertices(self) -> Array:
        """The vertices of all parts, one a row."""
        return np.concatenate([np.empty((0, 3)), *(part.vertices for part in self.parts)])

    @cached_property
    def box_corners(self) -> Array:
        """The eight corners of its bounding box, along its frame's axes."""
        return np.array(list(product(*zip(self.vertices.min(axis=0), self.vertices.max(axis=0), strict=True))))

    @cached_property
    def radius_m(self) -> float:
        """Its bounding radius about its frame's origin."""
        return self.radius_about(np.zeros(3))

    def radius_about(self, point: Array) -> float:
        """Its bounding radius about a point."""
        return float(np.linalg.norm(self.vertices - point, axis=1).max(initial=0))

    def shift_m(self, start: Transform, end: Transform) -> float:
        """The most by which a corner of its bounding box, or else its origin, moves between two poses."""
        points = self.box_corners if self.parts else np.zeros((1, 3))
        return float(np.linalg.norm(end.apply(points) - start.apply(points), axis=1).max())

    def spans(self, origins: Array, directions: Array) -> Spans:
        """Where each line enters and leaves each part."""
        origins, directions = np.broadcast_arrays(np.atleast_2d(origins), directions)
        shape = len(origins), len(self.parts)
        spans = Spans(np.full(shape, np.inf), np.full(shape, -np.inf), np.zeros((*shape, 3)), np.zeros((*shape, 3)))
        near = self._near(origins, directions) if len(self.parts) > FEW_PARTS else np.ones(shape, bool)
        for column in np.flatnonzero(near.any(axis=0)):
            (_, normals, offsets) = self.parts[column]
            lines = np.flatnonzero(near[:, column])
            rates = directions[lines] @ normals.T
            rows = np.arange(len(lines))
            rates[np.abs(rates) < PARALLEL] = PARALLEL
            distances = (offsets - origins[lines] @ normals.T) / rates
            entering = np.where(rates < 0, distances, -np.inf)
            leaving = np.where(rates > 0, distances, np.inf)
            first = entering.argmax(axis=1)
            last = leaving.argmin(axis=1)
            enter = entering[rows, first]
            leave = leaving[rows, last]
            spans.enter[lines, column] = np.where(enter <= leave, enter, np.inf)
            spans.leave[lines, column] = np.where(enter <= leave, leave, -np.inf)
            spans.enter_normal[lines, column] = normals[first]
            spans.leave_normal[lines, column] = normals[last]
        return spans

    @cached_property
    def _boxes(self) -> Array:
        return np.array([[part.vertices.min(axis=0) - 1e-6, part.vertices.max(axis=0) + 1e-6] for part in self.parts])

    def _near(self, origins: Array, directions: Array) -> NDArray[np.bool_]:
        """Whether each line meets the box round each part. In a split mesh, most lines miss most parts."""
        rates = np.where(np.abs(directions) < PARALLEL, PARALLEL, directions)
        low, high = ((corners - origins[:, None]) / rates[:, None] for corners in self._boxes.swapaxes(0, 1))
        return np.asarray(np.minimum(low, high).max(axis=2) <= np.maximum(low, high).min(axis=2))

    def cast(self, origins: Array, directions: Array) -> Array:
        """The distance along each ray to the solid: zero from within it, and infinity for a miss."""
        origins = np.atleast_2d(origins)
        if directions.ndim > 1:
            origins, directions = np.broadcast_arrays(origins, directions)
        nearest = np.full(len(origins), np.inf)
        if len(self.parts) <= FEW_PARTS:
            return reduce(np.minimum, (part.cast(origins, directions) for part in self.parts), nearest)
        for part, near in zip(self.parts, self._near(origins, np.atleast_2d(directions)).T, strict=True):
            if near.any():
                hits = part.cast(origins[near], directions[near] if directions.ndim > 1 else directions)
                nearest[near] = np.minimum(nearest[near], hits)
        return nearest

    def encloses(self, points: Array, rotation: Array | None = None) -> Array:
        """For each point, the share of level directions that it blocks. Its frame may have a `rotation` from level."""
        directions = unit_circle(8) if rotation is None else unit_circle(8).dot(rotation)
        hits = self.cast(np.repeat(points, len(directions), axis=0), np.tile(directions, (len(points), 1)))
        return np.asarray(np.isfinite(hits).reshape(len(points), len(directions)).mean(axis=1))
