"""Meshes with no more triangles than a picture can show. In software, triangles are most of a picture's cost."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.meshes import COLLISION_GROUP
from eisa.meshes.compiled import compiled_visual, texture_of
from eisa.meshes.decimation import decimated
from eisa.model.assembly import Rig, rig_of
from eisa.robots import Robot
from eisa.scene.shapes import MESH

ERROR_M_ROWS = 0.4  # a mesh's tolerance times the picture's rows: about half a pixel, from 0.8 m away
MOST_ROWS = 600  # a taller picture gets the meshes as they are
CLOSE_UP = 0.35  # of that, for hands and objects, which a wrist camera sees from near


def shown_geoms(model: mujoco.MjModel) -> list[int]:
    """The ids of the geoms in the groups that are rendered."""
    return [int(geom) for geom in np.flatnonzero(model.geom_group < COLLISION_GROUP)]


@lru_cache(maxsize=8)
def coarse_rig(robot: Robot, rows: int) -> Rig:
    """A robot with its visuals, for pictures of this height."""
    rig = rig_of(robot, True)
    hands = {rig.model.body(name).id for limb in rig.limbs.values() for name in limb.hand}
    _decimate(spec := rig.spec.copy(), rig.model, rows, hands)
    return replace(rig, spec=spec)


def coarse_scene(spec: mujoco.MjSpec, rows: int) -> mujoco.MjSpec:
    """A copy of a scene's spec, for pictures of this height."""
    spec = spec.copy()
    if spec.meshes:
        model = spec.compile()
        _decimate(spec, model, rows, range(model.nbody))
    return spec


def _decimate(spec: mujoco.MjSpec, model: mujoco.MjModel, rows: int, close_bodies: Collection[int]) -> None:
    users: dict[int, list[int]] = {}
    for geom in shown_geoms(model) if rows <= MOST_ROWS else ():
        if model.geom_type[geom] == MESH:
            users.setdefault(int(model.geom_dataid[geom]), []).append(geom)
    tolerance_m = ERROR_M_ROWS / 2 ** (round(2 * math.log2(rows)) / 2)  # in steps, so that the cache serves more
    for index, geoms in users.items():
        close = any(int(model.geom_bodyid[geom]) in close_bodies for geom in geoms)
        whole = compiled_visual(model, index, textured=any(texture_of(model, geom) >= 0 for geom in geoms))
        coarse = decimated(whole, tolerance_m * (CLOSE_UP if close else 1))
        if len(coarse.faces) < len(whole.faces) and len(coarse.vertices) >= 4:
            mesh = spec.mesh(model.mesh(index).name)
            pose = Transform.from_wxyz(model.mesh_pos[index], model.mesh_quat[index])
            mesh.file = mesh.content_type = ""
            mesh.usernormal = mesh.userfacenormal = mesh.userfacetexcoord = []
            mesh.uservert = pose.apply(coarse.vertices).ravel()
            mesh.userface = coarse.faces.ravel()
            mesh.usertexcoord = [] if coarse.uv is None else (coarse.uv * (1, -1) + (0, 1)).ravel()
            mesh.scale = (1, 1, 1)
            mesh.refpos = (0, 0, 0)
            mesh.refquat = (1, 0, 0, 0)
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # so that it need enclose no volume
