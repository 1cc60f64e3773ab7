"""The height of the ground about the feet, by ray casts on what is fixed in the scene."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.model.assembly import moving_bodies
from eisa.scene.floor import ray_m
from eisa.scene.shapes import PLANE
from eisa.scene.solidity import solid_geoms

CELL_M = 0.01
HEADROOM_M = 0.3  # what begins further above the ground than this, such as a table's top, is no ground
LEVEL_M = 0.004  # ground that differs by less is one surface
MOST_CELLS = 200_000


class Terrain:
    """A height map that is filled in as it is asked. Points are x + iy, and `ground_m` is where the robot stands."""

    def __init__(self, model: mujoco.MjModel, qpos: Array) -> None:
        self._model = model
        self._data = data = mujoco.MjData(model)
        data.qpos[:] = qpos
        mujoco.mj_kinematics(model, data)
        solid = np.array(solid_geoms(model))
        fixed = solid[~np.isin(model.geom_bodyid[solid], moving_bodies(model))]
        is_plane = model.geom_type[fixed] == PLANE
        turns = data.geom_xmat.reshape(-1, 3, 3)
        self._planes = [(data.geom_xpos[g].tolist(), turns[g, :, 2].tolist()) for g in fixed[is_plane]]
        self._geoms = geoms = fixed[~is_plane]
        centers = data.geom_xpos[geoms] + np.einsum("gij,gj->gi", turns[geoms], model.geom_aabb[geoms, :3])
        halves = np.einsum("gij,gj->gi", np.abs(turns[geoms]), model.geom_aabb[geoms, 3:])
        self._low = centers - halves
        self._high = centers + halves
        self._columns: dict[tuple[int, int], list[tuple[float, float]]] = {}

    def height_m(self, point: complex, ground_m: float) -> float:
        """The top of what is at a point: a floor, a step or a wall. Minus infinity over a void."""
        cell = round(point.real / CELL_M), round(point.imag / CELL_M)
        if (column := self._columns.get(cell)) is None:
            if len(self._columns) > MOST_CELLS:
                self._columns.clear()
            column = self._columns[cell] = self._cast(cell[0] * CELL_M, cell[1] * CELL_M)
        return next((top for top, bottom in column if bottom < ground_m + HEADROOM_M), -math.inf)

    def is_level(self, point: complex, radius_m: float, ground_m: float) -> bool:
        """Whether all within this radius is surely at the ground's height. It is a quick test, by bounding boxes."""
        if abs(self.height_m(point, ground_m) - ground_m) > LEVEL_M:
            return False
        low = np.array([point.real - radius_m, point.imag - radius_m, ground_m - LEVEL_M])
        high = np.array([point.real + radius_m, point.imag + radius_m, ground_m + HEADROOM_M])
        near = ((self._low < high) & (self._high > low)).all(axis=1)
        if not near.any():
            return True
        corners = (point + radius_m * corner for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j))
        if near.sum() > 1 or self._high[near, 2].max() > ground_m + LEVEL_M:
            return False
        return all(abs(self.height_m(corner, ground_m) - ground_m) < LEVEL_M for corner in corners)

    def _cast(self, x: float, y: float) -> list[tuple[float, float]]:
        """The top and the bottom of each thing on the vertical through a point, highest first."""
        column = [
            (pz - (nx * (x - px) + ny * (y - py)) / nz, -math.inf)
            for (px, py, pz), (nx, ny, nz) in self._planes
            if nz > 0.5
        ]
        crossed = ((self._low[:, :2] <= (x, y)) & (self._high[:, :2] >= (x, y))).all(axis=1)
        for index in np.flatnonzero(crossed).tolist():
            geom = self._geoms[index]
            above_m = self._high.item(index, 2) + CELL_M
            below_m = self._low.item(index, 2) - CELL_M
            if (down_m := ray_m(self._model, self._data, geom, np.array([x, y, above_m]), -UP)) >= 0:
                up_m = ray_m(self._model, self._data, geom, np.array([x, y, below_m]), UP)
                column.append((above_m - down_m, below_m + max(up_m, 0)))
        return sorted(column, reverse=True)
