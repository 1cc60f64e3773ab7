"""The floor under a mobile robot, in a scene that has it as a box or a mesh, or lays something on it."""

from itertools import product

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.scene.shapes import PLANE
from eisa.scene.solidity import solid_geoms

THICKEST_M = 0.3  # a top that is higher above the scene's base is furniture
HALF_WIDTH_M = 0.3  # of the square that a robot needs to stand on
UNEVEN_M = 0.012


def floor_height_m(model: mujoco.MjModel, data: mujoco.MjData, point: Array, lowest_m: float) -> float | None:
    """The top of the fixed things that lie level round a point, a little above `lowest_m`. None if there are none."""
    fixed = (model.body_weldid == 0) & (model.body_mocapid[model.body_rootid] < 0)
    geoms = [geom for geom in solid_geoms(model) if fixed[model.geom_bodyid[geom]] and model.geom_type[geom] != PLANE]
    floors_m = []
    for x, y in product((-HALF_WIDTH_M, 0, HALF_WIDTH_M), repeat=2):
        tops_m = (_top_m(model, data, geom, point[0] + x, point[1] + y) for geom in geoms)
        floors_m.append(max((top_m for top_m in tops_m if lowest_m < top_m <= lowest_m + THICKEST_M), default=-np.inf))
    under_m = floors_m[len(floors_m) // 2]
    is_level = all(abs(max(floor_m, lowest_m) - under_m) <= UNEVEN_M for floor_m in floors_m)
    return under_m if is_level else None


def _top_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int, x: float, y: float) -> float:
    above_m = float(data.geom_xpos[geom, 2] + model.geom_rbound[geom]) + UNEVEN_M
    down_m = ray_m(model, data, geom, np.array([x, y, above_m]), -UP)
    return above_m - down_m if down_m >= 0 else -np.inf


def ray_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int, start: Array, direction: Array) -> float:
    """The distance along a ray to a geom, or -1."""
    kind = int(model.geom_type[geom])
    if kind == int(mujoco.mjtGeom.mjGEOM_MESH):
        return float(mujoco.mj_rayMesh(model, data, geom, start, direction))
    if kind == int(mujoco.mjtGeom.mjGEOM_HFIELD):
        return float(mujoco.mj_rayHfield(model, data, geom, start, direction))
    pose = data.geom_xpos[geom], data.geom_xmat[geom]
    return float(mujoco.mju_rayGeom(*pose, model.geom_size[geom], start, direction, kind))
