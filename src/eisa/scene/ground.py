"""The plane that stops whatever falls."""

import mujoco
import numpy as np

from eisa.scene.entities import GROUND, fresh_name
from eisa.scene.shapes import PLANE, solid_geoms

GROUND_RGBA = (0.82, 0.83, 0.85, 1)


def has_ground(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """Whether a solid plane faces up: one that serves as a wall stops no fall."""
    return any(model.geom_type[geom] == PLANE and data.geom_xmat[geom, 8] > 0.5 for geom in solid_geoms(model))


def add_ground(spec: mujoco.MjSpec, height_m: float) -> mujoco.MjsGeom:
    name = fresh_name(GROUND, {each.name for each in (*spec.bodies, *spec.geoms)})
    geom = spec.worldbody.add_geom(name=name, type=mujoco.mjtGeom.mjGEOM_PLANE, pos=(0, 0, height_m), size=(3, 3, 0.1))
    # A new geom inherits the file's defaults, which were not written for it.
    geom.quat, geom.alt.type, geom.fromto = (1, 0, 0, 0), mujoco.mjtOrientation.mjORIENTATION_QUAT, [np.nan] * 6
    geom.contype = geom.conaffinity = 1
    geom.rgba, geom.group, geom.material, geom.meshname = GROUND_RGBA, 0, "", ""
    return geom
