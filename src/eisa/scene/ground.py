"""The plane that stops whatever falls."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from eisa.scene.entities import GROUND, fresh_name
from eisa.scene.shapes import PLANE
from eisa.scene.solidity import solid_geoms

GROUND_RGBA = (0.82, 0.83, 0.85, 1)


def ground_height_m(model: mujoco.MjModel, data: mujoco.MjData) -> float | None:
    """The height of the highest solid plane that faces up. One that serves as a wall stops no fall."""
    planes = (geom for geom in solid_geoms(model) if model.geom_type[geom] == PLANE and data.geom_xmat[geom, 8] > 0.5)
    return max((float(data.geom_xpos[geom, 2]) for geom in planes), default=None)


def add_ground(spec: mujoco.MjSpec, height_m: float) -> mujoco.MjsGeom:
    """Adds a level plane at this height."""
    name = fresh_name(GROUND, {each.name for each in (*spec.bodies, *spec.geoms)})
    plane = mujoco.mjtGeom.mjGEOM_PLANE
    return add_plain_geom(spec.worldbody, GROUND_RGBA, name=name, type=plane, pos=(0, 0, height_m), size=(3, 3, 0.1))


def add_plain_geom(body: mujoco.MjsBody, rgba: Sequence[float], **attributes: Any) -> mujoco.MjsGeom:
    """Adds a solid geom that does not inherit the file's defaults, which were not written for it."""
    geom = body.add_geom(**{"pos": (0, 0, 0), **attributes})
    geom.quat = (1, 0, 0, 0)
    geom.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    geom.fromto = [np.nan] * 6
    geom.contype = geom.conaffinity = 1
    geom.rgba = rgba
    geom.group = 0
    geom.material = ""
    geom.meshname = ""
    return geom
