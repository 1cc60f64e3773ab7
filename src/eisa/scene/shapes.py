"""The geometry of a compiled model's geoms: their poses, their extents, and their shapes for the manifest."""

import math
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.convex import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.isa.world import Shape

PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
KINDS = {
    int(mujoco.mjtGeom.mjGEOM_BOX): "box",
    int(mujoco.mjtGeom.mjGEOM_CYLINDER): "cylinder",
    int(mujoco.mjtGeom.mjGEOM_SPHERE): "sphere",
    int(mujoco.mjtGeom.mjGEOM_CAPSULE): "capsule",
    int(mujoco.mjtGeom.mjGEOM_ELLIPSOID): "ellipsoid",
    MESH: "hull",
    PLANE: "plane",
}


def body_pose(data: mujoco.MjData, body: int) -> Transform:
    """A body's pose in the world, as a view of `data`."""
    return Transform(data.xpos[body], data.xmat[body].reshape(3, 3))


def geom_pose(data: mujoco.MjData, geom: int) -> Transform:
    """A geom's pose in the world, as a view of `data`."""
    return Transform(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3))


def box_corners(model: mujoco.MjModel, data: mujoco.MjData, geoms: Any) -> Array:
    """The eight corners in the world of each geom's bounding box, for a list or an array of geoms."""
    boxes = model.geom_aabb[geoms, None]
    own = boxes[..., :3] + CUBE * boxes[..., 3:]
    rotations = data.geom_xmat[geoms].reshape(-1, 3, 3)
    return np.asarray(np.einsum("gij,gcj->gci", rotations, own) + data.geom_xpos[geoms, None])


def hull_vertices(model: mujoco.MjModel, mesh: int) -> Array:
    """The corners of the hull with which MuJoCo collides, in its geom's frame."""
    first = model.mesh_vertadr[mesh]
    graph = model.mesh_graphadr[mesh]
    vertices = model.mesh_vert[first : first + model.mesh_vertnum[mesh]]
    if graph >= 0:
        count = model.mesh_graph[graph]
        vertices = vertices[model.mesh_graph[graph + 2 + count : graph + 2 + 2 * count]]
    return np.array(vertices, float)


def shape_of(model: mujoco.MjModel, geom: int, pose: Transform) -> Shape:
    """A geom as a shape of the manifest, at this pose."""
    kind = KINDS[int(model.geom_type[geom])]
    vertices = hull_vertices(model, model.geom_dataid[geom]).tolist() if kind == "hull" else []
    half = [0.0] * 3 if kind == "plane" else model.geom_aabb[geom, 3:].tolist()
    return Shape(kind=kind, pose=pose.to_pose(), half_size_m=half, vertices_m=vertices)


def height_ranges(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Array, Array]:
    """The lowest and highest z of each geom, exact for convex shapes. A plane counts as the point at its origin."""
    lows = data.geom_xpos[:, 2].tolist()
    highs = data.geom_xpos[:, 2].tolist()
    rows = zip(model.geom_type.tolist(), data.geom_xmat[:, 6:].tolist(), model.geom_size.tolist(), strict=True)
    for geom, (kind, up, size) in enumerate(rows):
        if KINDS.get(kind) == "hull":
            heights = hull_vertices(model, model.geom_dataid[geom]) @ up
            below = -heights.min()
            above = heights.max()
        else:
            below = above = _reach(KINDS.get(kind), up, size)
        lows[geom] -= below
        highs[geom] += above
    return np.array(lows), np.array(highs)


def _reach(kind: str | None, direction: list[float], size: list[float]) -> float:
    (x, y, z) = direction
    (a, b, c) = size
    match kind:
        case "box":
            return abs(x) * a + abs(y) * b + abs(z) * c
        case "cylinder":
            return math.hypot(x, y) * a + abs(z) * b
        case "capsule":
            return a + abs(z) * b
        case "sphere":
            return a
        case "ellipsoid":
            return math.hypot(x * a, y * b, z * c)
    return 0.0
