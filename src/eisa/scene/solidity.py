"""Which geoms collide."""

import mujoco
import numpy as np


def is_solid(geom: mujoco.MjsGeom) -> bool:
    return bool(geom.contype or geom.conaffinity)


def solid_geoms(model: mujoco.MjModel) -> list[int]:
    return [int(geom) for geom in np.flatnonzero(model.geom_contype | model.geom_conaffinity)]
