"""A triangle mesh, and what its shape says about how it can collide."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from eisa.geometry.transform import Array

Faces = NDArray[np.int64]
FLATNESS = 1e-5  # the thickness of a flat mesh, as a share of its length
SLAB_THICKNESS_M = 0.001  # what a flat mesh is given
CONVEX_FILL = 0.98  # the share of its hull's volume that a convex mesh fills


def dimensions(points: Array) -> int:
    """3 for points that enclose a volume, 2 for those in a plane, and fewer for those on a line."""
    if len(points) < 2:
        return 0
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return int((spreads > FLATNESS * spreads[0]).sum())


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles that share their vertices. `name` is for messages."""

    vertices: Array
    faces: Faces
    name: str = "mesh"

    @property
    def is_flat(self) -> bool:
        """Whether its vertices enclose no volume."""
        return dimensions(self.vertices) < 3

    @cached_property
    def digest(self) -> str:
        """A hash of its vertices and faces."""
        return hashlib.sha256(self.vertices.tobytes() + self.faces.tobytes()).hexdigest()

    @cached_property
    def is_closed(self) -> bool:
        """Whether each edge is shared by two faces."""
        return bool((self._edge_uses() == 2).all())

    @cached_property
    def is_convex(self) -> bool:
        """Whether it is closed and all but fills its hull."""
        first, second, third = self.vertices[self.faces].transpose(1, 0, 2) - self.vertices.mean(axis=0)
        volume = abs(np.einsum("ij,ij", first, np.cross(second, third))) / 6
        return self.is_closed and bool(CONVEX_FILL < volume / ConvexHull(self.vertices).volume < 2 - CONVEX_FILL)

    def scaled(self, scale: Array) -> "Surface":
        """A copy that is scaled along each axis."""
        faces = self.faces if np.prod(scale) > 0 else self.faces[:, ::-1]  # a mirror turns faces inside out
        return Surface(self.vertices * scale, faces, self.name)

    def welded(self) -> "Surface":
        """A copy with one vertex at each position, and none that no face uses."""
        vertices, index = np.unique(self.vertices[self.faces.ravel()], axis=0, return_inverse=True)
        return Surface(vertices, index.reshape(-1, 3).astype(np.int64), self.name)

    def components(self) -> list["Surface"]:
        """The pieces that share no vertex."""
        starts, ends = self._edges().T
        links = coo_array((np.ones(len(starts)), (starts, ends)), shape=(len(self.vertices),) * 2)
        labels = connected_components(links, directed=False)[1][self.faces[:, 0]]
        order = np.argsort(labels, kind="stable")
        groups = np.split(self.faces[order], np.flatnonzero(np.diff(labels[order])) + 1)
        return [Surface(self.vertices, faces, self.name).welded() for faces in groups]

    def thickened(self) -> "Surface":
        """A flat surface as a slab about its plane. Raises `ValueError` for one that has no area."""
        if dimensions(self.vertices) < 2:
            raise ValueError("has no area; export it again")
        normal = np.linalg.svd(self.vertices - self.vertices.mean(axis=0), full_matrices=False)[2][2]
        first, second, third = self.vertices[self.faces].transpose(1, 0, 2)
        along = np.cross(second - first, third - first) @ normal > 0
        faces = np.where(along[:, None], self.faces, self.faces[:, ::-1])
        _, once = np.unique(np.sort(faces), axis=0, return_index=True)  # a two-sided sheet has each face twice
        top = Surface(self.vertices, faces[np.sort(once)])
        count = len(self.vertices)
        starts, ends = top._edges()[top._edge_uses() == 1].T
        rim = (np.column_stack([ends, starts, starts + count]), np.column_stack([ends, starts + count, ends + count]))
        offset = normal * SLAB_THICKNESS_M / 2
        vertices = np.vstack([self.vertices + offset, self.vertices - offset])
        return Surface(vertices, np.vstack([top.faces, top.faces[:, ::-1] + count, *rim]), self.name)

    def _edges(self) -> Faces:
        return np.column_stack([self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel()])

    def _edge_uses(self) -> Faces:
        """For each of `_edges`, how many faces have it."""
        low, high = np.sort(self._edges()).T
        _, index, counts = np.unique(low * len(self.vertices) + high, return_inverse=True, return_counts=True)
        return counts[index]
