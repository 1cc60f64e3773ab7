"""Which geoms collide, and which of those are rendered."""

import mujoco
import numpy as np

from eisa.meshes import COLLISION_GROUP


def is_solid(geom: mujoco.MjsGeom) -> bool:
    """Whether a geom's masks let it collide with anything."""
    return bool(geom.contype or geom.conaffinity)


def solid_geoms(model: mujoco.MjModel) -> list[int]:
    """The ids of the geoms whose masks let them collide."""
    return [int(geom) for geom in np.flatnonzero(model.geom_contype | model.geom_conaffinity)]


def hide_solids_behind_visuals(spec: mujoco.MjSpec) -> None:
    """Moves the solid geoms of each body that also has visual ones to the hidden group."""
    for body in spec.bodies:
        if not all(map(is_solid, body.geoms)):
            for geom in filter(is_solid, body.geoms):
                geom.group = COLLISION_GROUP
