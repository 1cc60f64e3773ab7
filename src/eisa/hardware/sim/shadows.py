"""Shadows that software can afford: of one light, from a small shadow map that covers only the robot's work."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, norm
from eisa.model import Assembly

TEXELS_PER_ROW = 3  # of the picture, along each side of the shadow map
MOST_TEXELS = 4096
MARGIN_M = 0.4  # round the robot's base and the middle of its work
LIGHT_HEIGHT_M = 4.0
DIRECTIONAL = int(mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
LEAST_AMBIENT = 0.46
BOUNCED = 0.3  # of the lights' brightness
DIRECT = 0.65


def soften(model: mujoco.MjModel) -> None:
    """Spreads some of the lights' brightness evenly, as walls do, so that what is in shadow can still be seen."""
    brightest = model.light_diffuse[model.light_active.astype(bool)].max(axis=0)
    ambient = model.vis.headlight.ambient + BOUNCED * brightest
    model.vis.headlight.ambient[:] = ambient * max(1, LEAST_AMBIENT / ambient.min())
    model.light_diffuse[:] *= DIRECT
    model.light_specular[:] *= BOUNCED
    model.vis.headlight.specular[:] *= BOUNCED


class Shadows:
    """Makes a model's brightest light the one that casts shadows, as parallel rays. Make it before the GL context."""

    def __init__(self, assembly: Assembly, data: mujoco.MjData, rows: int) -> None:
        model = self._model = assembly.model
        work_m = np.array(assembly.robot.body.workspace_center_m)
        self._center_m = work_m * (0.75, 0.75, 1)
        self._radius_m = 0.75 * math.hypot(*work_m[:2]) + MARGIN_M
        self._light = light = int(np.argmax(model.light_diffuse.sum(axis=1) * model.light_active))
        rays = data.light_xdir[light]
        if model.light_type[light] != DIRECTIONAL:
            rays = assembly.mount.apply(work_m) - data.light_xpos[light]
        self._direction: Array = rays / max(norm(rays), 1e-9)
        model.light_type[light] = DIRECTIONAL
        model.light_castshadow[:] = np.arange(model.nlight) == light
        model.vis.quality.shadowsize = min(TEXELS_PER_ROW * rows, MOST_TEXELS)
        model.vis.map.shadowclip = self._radius_m / model.stat.extent

    def follow(self, base: Transform, data: mujoco.MjData) -> None:
        """Centers the shadow map on the work of a robot whose base is here."""
        data.light_xdir[self._light] = self._direction
        data.light_xpos[self._light] = base.apply(self._center_m) - LIGHT_HEIGHT_M * self._direction

    def outside(self, data: mujoco.MjData, geoms: list[int]) -> list[int]:
        """The indices of those of these geoms that are wide, or not wholly within the map, and so must cast no shadow.

        Mesa gives no depth bias to a triangle that the map's edge cuts, which would then be speckled by its own shadow.
        """
        offsets_m = data.geom_xpos[geoms] - data.light_xpos[self._light]
        aside_m = np.linalg.norm(offsets_m - np.outer(offsets_m @ self._direction, self._direction), axis=1)
        radii_m = self._model.geom_rbound[geoms]
        wide = (radii_m == 0) | (radii_m > self._radius_m / 2)  # a plane has no radius
        return list(np.flatnonzero(wide | (aside_m + radii_m > self._radius_m)).tolist())
