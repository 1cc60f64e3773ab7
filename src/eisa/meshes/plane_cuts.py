"""Convex decomposition by cutting a mesh with planes until no piece's hull hides air.

It cuts along the mesh's own faces where it can, so the walls of a drawer or a cabinet come out exact. It takes open and
self-intersecting meshes as they are, and never swells one.
"""

import heapq
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree, QhullError

from eisa.geometry.transform import Array
from eisa.meshes.surface import Surface
from eisa.meshes.visuals import Visual, add_visual

COARSE = 4
OVERDRAFT = 4
MIN_SAMPLES = 3000
MAX_SAMPLES = 30_000  # of the whole surface
SAMPLE_SPACING = 6  # in tolerances
TRIAL_SAMPLES = 120  # by which cuts are compared
TRIAL_FACES = 6
FACE_SHARE = 0.04  # of a piece's deep samples
CHORDS = 200
STRAY_SAMPLES = 2  # so few may lie too deep, as in a scratch
FACE_CUT_BIAS = 2.0  # a cut along a face leaves fewer pieces in the end than its gain suggests
SKIN = 0.02  # a share of the tolerance, by which samples and cuts lie off the surface
Plane = tuple[Array, float]  # a unit normal, and the offset along it
AXES = np.vstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True, eq=False)
class Samples:
    """Points on the side of the surface that is open to the air, and how far it is open along each normal."""

    points: Array
    normals: Array
    clearances: Array

    def __getitem__(self, which: NDArray[np.bool_]) -> "Samples":
        return Samples(self.points[which], self.normals[which], self.clearances[which])

    @cached_property
    def tree(self) -> KDTree:
        """A nearest-neighbor index of the points."""
        return KDTree(self.points)

    def air_depths(self, corners: Array) -> Array:
        """For some chords between these corners, how much further out in the air its middle is than its ends."""
        ends = corners[np.random.default_rng(0).integers(len(corners), size=(2, CHORDS))]
        points = np.vstack([ends, ends.mean(axis=0, keepdims=True)])
        nearest = self.tree.query(points, 3)[1]
        heights = ((points[:, :, None] - self.points[nearest]) * self.normals[nearest]).sum(axis=3).min(axis=2)
        half_lengths = np.linalg.norm(ends[0] - ends[1], axis=1) / 2
        return np.asarray(np.minimum(heights[2] - heights[:2].mean(axis=0).clip(min=0), half_lengths))

    def depths(self, corners: Array) -> Array:
        """How much air above each sample the hull of `corners` would hide."""
        with suppress(QhullError, ValueError):  # what is flat or empty hides none
            planes = ConvexHull(corners).equations
            rates = self.normals @ planes[:, :3].T
            inside = -(self.points @ planes[:, :3].T + planes[:, 3])
            exits = np.divide(inside, rates, out=np.full_like(inside, np.inf), where=rates > 1e-6).min(axis=1)
            return np.asarray(exits.clip(0, self.clearances))
        return np.zeros(len(self.points))


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of the mesh, with the samples that lie on it."""

    triangles: Array
    samples: Samples

    @cached_property
    def corners(self) -> Array:
        """The vertices of its hull, or all of them if it is flat."""
        points = self.triangles.reshape(-1, 3)
        with suppress(QhullError):
            return np.asarray(points[ConvexHull(points).vertices])
        return points

    @cached_property
    def depths(self) -> Array:
        """How much air its hull hides above each sample."""
        return self.samples.depths(self.corners[:: 1 + len(self.corners) // 600])

    def cut(self, normal: Array, offset: float) -> "tuple[Piece, Piece]":
        """The halves below and above a plane."""
        above = self.samples.points @ normal > offset
        return (
            Piece(_clip(self.triangles, normal, offset), self.samples[~above]),
            Piece(_clip(self.triangles, -normal, -offset), self.samples[above]),
        )


def cut_into_convex(surface: Surface, tolerance: float, max_parts: int) -> list[Array]:
    """Point clouds whose hulls lie within about `tolerance` of the surface, as far as `max_parts` allow.

    While a hull is still `COARSE` times as far from the surface, it goes on to `OVERDRAFT` times as many.
    """
    whole = Piece(surface.vertices[surface.faces], _sample(surface, tolerance))
    order = count()
    pending = [(0.0, next(order), whole)]
    done: list[Piece] = []
    spacing = float(np.median(whole.samples.tree.query(whole.samples.points, 4)[0][:, -1]))
    while pending:
        coarse = -pending[0][0] > COARSE * tolerance
        if len(pending) + len(done) >= max_parts * (OVERDRAFT if coarse else 1):
            break
        piece = heapq.heappop(pending)[2]
        hides_surface = (piece.depths > tolerance).sum() > STRAY_SAMPLES
        spans_air = whole.samples.air_depths(piece.corners).max() > tolerance + spacing
        plane = _best_plane(piece, tolerance) if hides_surface else None
        if plane is None and not spans_air:
            done.append(piece)
            continue
        for half in piece.cut(*(plane or _halving_plane(piece))):  # the piece that spans the most air is cut first
            heapq.heappush(pending, (-whole.samples.air_depths(half.corners).max(), next(order), half))
    return [_with_volume(piece.corners, tolerance / 2) for piece in (*done, *(entry[2] for entry in pending))]


def _sample(surface: Surface, tolerance: float) -> Samples:
    """Samples the open side, which rays find, since files often have faces that are inside out or buried."""
    triangles = surface.vertices[surface.faces]
    random = np.random.default_rng(0)
    crosses = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(crosses, axis=1)
    size = int(np.clip(areas.sum() / 2 / (SAMPLE_SPACING * tolerance) ** 2, MIN_SAMPLES, MAX_SAMPLES))
    faces = np.searchsorted(np.cumsum(areas), (np.arange(size) + 0.5) / size * areas.sum())
    points = np.einsum("pc,pcx->px", random.dirichlet(np.ones(3), size), triangles[faces])
    normals = crosses[faces] / areas[faces, None]

    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(**add_visual(spec, "mesh", Visual(surface.vertices, surface.faces)))
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    found = []
    for point, normal in zip(np.vstack([points, points]), np.vstack([normals, -normals]), strict=True):
        start = point + SKIN * tolerance * normal
        hit = mujoco.mj_rayMesh(model, data, 0, start, normal)
        if hit < 0 or any(mujoco.mj_rayMesh(model, data, 0, start, way) < 0 for way in AXES[AXES @ normal > -0.2]):
            found.append([*point, *normal, np.inf if hit < 0 else hit])
    if len(found) < 4:
        raise ValueError("has no outside; repair it")
    table = random.permutation(np.array(found))
    return Samples(table[:, :3], table[:, 3:6], table[:, 6])


def _best_plane(piece: Piece, tolerance: float) -> Plane | None:
    """The plane that best separates the samples which face each other: a face's own, or one across the hollow."""
    deep = piece.samples[piece.depths > tolerance]
    offsets = (deep.points * deep.normals).sum(axis=1)
    keys = np.column_stack([deep.normals.round(3), (offsets / tolerance).round(1)]) + 0.0
    _, firsts, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
    # Only a wide face: a cut along a facet of a curved surface would leave a shard across the hollow.
    wide = [firsts[face] for face in np.argsort(-counts, kind="stable") if counts[face] >= FACE_SHARE * len(offsets)]
    planes = [(FACE_CUT_BIAS, deep.normals[index], offsets[index] + SKIN * tolerance) for index in wide[:TRIAL_FACES]]
    middle = deep.points.mean(axis=0)
    spread = np.linalg.eigh(np.cov(deep.points.T))[1].T
    bend = np.linalg.eigh(np.cov(deep.normals.T))[1][:, 2]  # the direction in which the surface turns most
    planes += [(1.0, normal, middle @ normal) for normal in (*np.eye(3), *spread[1:], bend)]

    points = np.vstack([deep.points[:TRIAL_SAMPLES], piece.samples.points[:TRIAL_SAMPLES]])
    normals = np.vstack([deep.normals[:TRIAL_SAMPLES], piece.samples.normals[:TRIAL_SAMPLES]])
    rises = normals @ points.T - (normals * points).sum(axis=1, keepdims=True)  # of each over each one's tangent plane
    facing = np.minimum(rises, rises.T).clip(min=0)

    def gain(bias: float, normal: Array, offset: float) -> float:
        heights = piece.corners @ normal - offset
        if min(heights.max(), -heights.min()) < tolerance / 4:  # it would cut nothing off
            return -1
        above = points @ normal > offset
        return bias * float(above @ facing @ ~above)

    gains = [gain(*plane) for plane in planes]
    return planes[np.argmax(gains)][1:] if max(gains) >= 0 else None


def _halving_plane(piece: Piece) -> Plane:
    """The plane across its longest extent, for a shard that has too few samples to tell."""
    normal = np.linalg.eigh(np.cov(piece.corners.T))[1][:, 2]
    heights = piece.corners @ normal
    return normal, (heights.min() + heights.max()) / 2


def _clip(triangles: Array, normal: Array, offset: float) -> Array:
    """What lies below a plane."""
    heights = triangles @ normal - offset
    below = (heights <= 0).sum(axis=1)
    kept = [triangles[below == 3]]
    for corners_below in (1, 2):
        crossing = triangles[below == corners_below]
        own = heights[below == corners_below]
        order = np.argsort(own if corners_below == 1 else -own, axis=1)  # the corner that is alone comes first
        lone, second, third = np.take_along_axis(crossing, order[..., None], axis=1).transpose(1, 0, 2)
        lone_height, second_height, third_height = np.take_along_axis(own, order, axis=1).T[..., None]
        on_second = lone + (second - lone) * lone_height / (lone_height - second_height)
        on_third = lone + (third - lone) * lone_height / (lone_height - third_height)
        if corners_below == 1:
            kept.append(np.stack([lone, on_second, on_third], axis=1))
        else:
            kept += [np.stack([second, third, on_third], axis=1), np.stack([second, on_third, on_second], axis=1)]
    return np.vstack(kept)


def _with_volume(points: Array, thickness: float) -> Array:
    """Widens a piece of a sheet along each direction in which it is thinner than this."""
    centered = points - points.mean(axis=0)
    for direction in np.linalg.eigh(centered.T @ centered)[1].T:
        if (lacking := thickness - np.ptp(centered @ direction)) > 0:
            points = np.vstack([points + direction * lacking / 2, points - direction * lacking / 2])
    return points
