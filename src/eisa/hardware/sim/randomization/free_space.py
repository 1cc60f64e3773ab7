"""Where a distractor can stand: on the surface that bears the work, near it, and out of the robot's way."""

import math
from random import Random

import mujoco
import numpy as np
import shapely

from eisa.geometry.transform import UP, Array
from eisa.hardware.sim.work_extent import Work, entity_corners, is_wide, start_data
from eisa.model import Assembly
from eisa.scene.shapes import PLANE

CLEARANCE_M = 0.07  # between the work and a distractor of no height
CLEARANCE_PER_HEIGHT = 0.6  # a hand is wider above its fingers
BAND_M = 0.08  # beyond that, within which it stands, and so is likely to be in the picture
BASE_RADIUS_M = 0.08
APART_M = 0.02
LEVEL_M = 0.001
BELOW_WORK_M = 0.3  # the lowest that the surface may be
MOST_TRIES = 40
DOWN = -UP
SOLIDS = np.array([1, 0, 0, 0, 0, 0], np.uint8)  # the geom group that rays meet


class FreeSpace:
    """The free spots of one layout. It changes the geoms' groups in the assembly's model.

    The way of the work is the convex hull, seen from above, of the task's objects and targets, all else that can move,
    the sweep of each door and drawer, and the arms' bases.
    """

    def __init__(self, assembly: Assembly, work: Work) -> None:
        self._assembly = assembly
        self._data = data = start_data(assembly)
        model = assembly.model
        model.geom_group[:] = (model.geom_contype | model.geom_conaffinity) == 0
        model.geom_rgba[:, 3] = 1  # rays pass through what is invisible
        model.geom_matid[:] = -1
        self._named = work.parts(assembly.manifest)
        corners = work.corners(assembly, data)
        if not len(corners):
            corners = assembly.mount.apply(np.array([assembly.robot.body.workspace_center_m]))
        self._lowest_m = corners[:, 2].min() - BELOW_WORK_M
        self._work = shapely.MultiPoint(corners[:, :2]).convex_hull
        areas = [self._work]
        for limb in assembly.limbs.values() if not assembly.base else ():
            areas.append(shapely.Point(data.xanchor[limb.joints[0], :2]).buffer(BASE_RADIUS_M))
        for entity in (entity for entity in assembly.manifest.entities if entity.mobility != "fixed"):
            if len(points := entity_corners(assembly, data, entity.id)):
                areas.append(shapely.MultiPoint(self._swept(entity.id, points)[:, :2]))
        self._way = shapely.GeometryCollection(areas).convex_hull
        self._taken: list[tuple[Array, float]] = []

    def take(self, random: Random, radius_m: float, height_m: float) -> Array | None:
        """A spot for the foot of an upright cylinder of this size, which is then taken. None if there is none."""
        least_m = radius_m + CLEARANCE_M + CLEARANCE_PER_HEIGHT * height_m
        for _ in range(MOST_TRIES):
            ring = self._work.buffer(least_m + random.uniform(0, BAND_M)).exterior
            point = ring.interpolate(random.random(), normalized=True)
            spot = np.array([point.x, point.y])
            crowded = any(math.dist(spot, other) < radius_m + size_m + APART_M for other, size_m in self._taken)
            if not crowded and self._way.distance(point) >= least_m and (top_m := self._top_m(spot, radius_m)):
                self._taken.append((spot, radius_m))
                return np.append(spot, top_m)
        return None

    def _top_m(self, spot: Array, radius_m: float) -> list[float]:
        """The height of a level surface that is bare under and round a disc and open above, or else nothing."""
        assembly = self._assembly
        angles = np.linspace(0, math.tau, 8, endpoint=False)
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * (radius_m + APART_M)
        from_m = self._lowest_m + BELOW_WORK_M + 1
        hit = np.zeros(1, np.int32)
        heights_m = []
        for point in (spot, *(spot + rim)):
            drop_m = mujoco.mj_ray(assembly.model, self._data, np.append(point, from_m), DOWN, SOLIDS, 1, -1, hit)
            heights_m.append(from_m - drop_m)
            if drop_m < 0 or heights_m[-1] < self._lowest_m or np.ptp(heights_m) > LEVEL_M or not self._bears(hit[0]):
                return []
        return [max(heights_m)]

    def _bears(self, geom: int) -> bool:
        """Whether it is of a wide, fixed surface that the task does not name. A mobile robot needs its floor."""
        assembly = self._assembly
        model = assembly.model
        owner = assembly.owners[geom]
        if owner not in assembly.manifest.by_id or owner in self._named or model.body_weldid[model.geom_bodyid[geom]]:
            return False
        if model.geom_type[geom] == PLANE:
            return not assembly.base
        return is_wide(entity_corners(assembly, self._data, owner))

    def _swept(self, name: str, points: Array) -> Array:
        """An entity's points, at each of several positions along the ranges of its joints."""
        model = self._assembly.model
        data = self._data
        swept = [points]
        for joint in (model.joint(each.name).id for each in self._assembly.manifest.by_id[name].joints):
            low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-math.pi, math.pi)
            address = model.jnt_qposadr[joint]
            start = data.qpos[address]
            for data.qpos[address] in (*np.linspace(low, high, 7), start):
                mujoco.mj_kinematics(model, data)
                swept.append(entity_corners(self._assembly, data, name))
        return np.vstack(swept)
