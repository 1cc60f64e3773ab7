"""A compiled model's geoms as the manifest's shapes."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.isa.world import Shape

PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
KINDS = {
    int(mujoco.mjtGeom.mjGEOM_BOX): "box",
    int(mujoco.mjtGeom.mjGEOM_CYLINDER): "cylinder",
    int(mujoco.mjtGeom.mjGEOM_SPHERE): "sphere",
    int(mujoco.mjtGeom.mjGEOM_CAPSULE): "capsule",
    int(mujoco.mjtGeom.mjGEOM_ELLIPSOID): "ellipsoid",
    int(mujoco.mjtGeom.mjGEOM_MESH): "hull",
    PLANE: "plane",
}


def body_pose(data: mujoco.MjData, body: int) -> Transform:
    return Transform(data.xpos[body], data.xmat[body].reshape(3, 3))


def geom_pose(data: mujoco.MjData, geom: int) -> Transform:
    return Transform(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3))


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
    kind = KINDS[int(model.geom_type[geom])]
    vertices = hull_vertices(model, model.geom_dataid[geom]).tolist() if kind == "hull" else []
    half = [0.0] * 3 if kind == "plane" else model.geom_aabb[geom, 3:].tolist()
    return Shape(kind=kind, pose=pose.to_pose(), half_size_m=half, vertices_m=vertices)
