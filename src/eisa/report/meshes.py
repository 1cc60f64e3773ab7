"""Triangles for MuJoCo's geoms, within a budget."""

from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.meshes.compiled import compiled_visual, texture_of

Geom = mujoco.mjtGeom
SIDES = 40
PLANE_HALF_SIZE_M = 20.0
FINEST_GRID_M = 2e-4


class Mesh(NamedTuple):
    """A triangle mesh. `uv` is by vertex, with v up."""

    vertices: Array
    faces: NDArray[np.intp]  # counterclockwise, seen from outside
    uv: Array | None = None


def has_uv(model: mujoco.MjModel, geom: int) -> bool:
    """Whether a geom has a texture, and a mesh that says where that goes."""
    is_mesh = model.geom_type[geom] == Geom.mjGEOM_MESH
    return bool(is_mesh and model.mesh_texcoordadr[model.geom_dataid[geom]] >= 0 and texture_of(model, geom) >= 0)


def geom_mesh(model: mujoco.MjModel, geom: int) -> Mesh:
    """A geom's mesh in its own frame. A kind with no surface of its own here gets its bounding box."""
    kind = Geom(model.geom_type[geom])
    size = model.geom_size[geom]
    radius, half_length = size[:2]
    arc = np.linspace(0, np.pi / 2, SIDES // 4)
    dome = np.column_stack([np.cos(arc), np.sin(arc)])
    if kind in (Geom.mjGEOM_MESH, Geom.mjGEOM_SDF):
        visual = compiled_visual(model, model.geom_dataid[geom], textured=has_uv(model, geom))
        return Mesh(visual.vertices, visual.faces, visual.uv)
    if kind == Geom.mjGEOM_PLANE:
        corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
        return Mesh(corners * np.where(size > 0, size, PLANE_HALF_SIZE_M), np.array([[0, 1, 2], [0, 2, 3]]))
    if kind == Geom.mjGEOM_CYLINDER:
        return _revolved(np.array([[radius, half_length], [0, half_length]]))
    if kind == Geom.mjGEOM_CAPSULE:
        return _revolved(dome * radius + [0, half_length])
    if kind in (Geom.mjGEOM_SPHERE, Geom.mjGEOM_ELLIPSOID):
        ball = _revolved(dome)
        return ball._replace(vertices=ball.vertices * (radius if kind == Geom.mjGEOM_SPHERE else size))
    center, half_size = model.geom_aabb[geom].reshape(2, 3)
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return Mesh(center + half_size * np.array(list(product((-1, 1), repeat=3))), _triangles(quads))


def simplified(meshes: list[Mesh], most_faces: int) -> list[Mesh]:
    """Merges the vertices that share a cell of a grid, which is made coarser until the faces fit."""
    grid_m = FINEST_GRID_M
    while True:
        merged = [_merged(mesh, grid_m) for mesh in meshes]
        if sum(len(mesh.faces) for mesh in merged) <= most_faces:
            return merged
        grid_m *= 1.6


def _merged(mesh: Mesh, grid_m: float) -> Mesh:
    cells = np.round((mesh.vertices - mesh.vertices.min(axis=0)) / grid_m)
    keys = cells[:, 0] + (cells[:, 1] + cells[:, 2] * (cells[:, 1].max() + 1)) * (cells[:, 0].max() + 1)
    _, cell, counts = np.unique(keys, return_inverse=True, return_counts=True)
    vertices = np.column_stack([np.bincount(cell, axis) for axis in mesh.vertices.T]) / counts[:, None]
    faces = cell[mesh.faces]
    kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    if mesh.uv is None:
        return Mesh(vertices, faces[kept])
    used, corners = np.unique(mesh.faces[kept], return_inverse=True)  # each keeps its own place in the texture
    return Mesh(vertices[cell[used]], corners.reshape(-1, 3), mesh.uv[used])


def _revolved(upper: Array) -> Mesh:
    """A solid of revolution about z, from the (radius, height) outline of its upper half."""
    outline = np.concatenate([upper[::-1] * [1, -1], upper])
    angles = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    vertices = np.array([(r * np.cos(angle), r * np.sin(angle), z) for r, z in outline for angle in angles])
    rings = np.arange(len(vertices)).reshape(-1, SIDES)
    onward = np.roll(rings, -1, axis=1)
    return Mesh(vertices, _triangles(np.stack([rings[:-1], onward[:-1], onward[1:], rings[1:]], -1).reshape(-1, 4)))


def _triangles(quads: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
