"""Which geoms collide, and which of those are drawn."""

import mujoco
import numpy as np

from eisa.meshes import COLLISION_GROUP


def is_solid(geom: mujoco.MjsGeom) -> bool:
    return bool(geom.contype or geom.conaffinity)


def solid_geoms(model: mujoco.MjModel) -> list[int]:
    return [int(geom) for geom in np.flatnonzero(model.geom_contype | model.geom_conaffinity)]


def hide_solids_behind_visuals(spec: mujoco.MjSpec) -> None:
    for body in spec.bodies:
        if not all(map(is_solid, body.geoms)):
            for geom in filter(is_solid, body.geoms):
                geom.group = COLLISION_GROUP
