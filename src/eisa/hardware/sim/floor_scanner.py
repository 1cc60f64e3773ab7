"""Simulated floor cameras: points on whatever is not where the scene fixes it, with no pose fitted."""

from collections.abc import Mapping

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.depth_camera import RayScene
from eisa.model.frustum import in_frustum
from eisa.robots.description import Camera

SPACING_M = 0.03
MOST_ALONG = 8  # between the rays aimed at a geom, and their number to each side of its middle
MOST_RAYS = 800  # at one thing in one frame
INSET = 0.97  # so that a ray at an edge still meets the geom
CELL_M = 0.02  # one point is kept for each square of the floor


class FloorScanner:
    """Scans for `things`, given as each label's geoms. Rays go only where one could be, to save time."""

    def __init__(self, model: mujoco.MjModel, scene: RayScene, things: Mapping[str, list[int]]) -> None:
        self._scene = scene
        self._things = things
        self._labels = np.array([label for label, geoms in things.items() for _ in geoms])
        self._geoms = np.array([geom for geoms in things.values() for geom in geoms], int)
        self._radii_m = model.geom_rbound[self._geoms]
        self._aims = {geom: _box_surface(model.geom_aabb[geom]) for geom in self._geoms.tolist()}

    def scan(self, camera: Camera, pose: Transform, random: np.random.Generator) -> dict[str, Array]:
        """The points seen of each thing, in the world's frame and to the millimeter."""
        near = in_frustum(camera, pose, self._scene.geom_positions[self._geoms], self._radii_m)
        found = {}
        for label in dict.fromkeys(self._labels[near].tolist()):
            geoms = self._things[label]
            aims = np.vstack([self._scene.geom_pose(geom).apply(self._aims[geom]) for geom in geoms])
            aims = aims[in_frustum(camera, pose, aims)]
            if len(aims) > MOST_RAYS:
                aims = random.choice(aims, MOST_RAYS, replace=False)
            if len(points := self._seen(camera, pose.position, aims, geoms, random)):
                _, kept = np.unique(np.floor(points[:, :2] / CELL_M), axis=0, return_index=True)
                found[label] = points[kept].round(3)
        return found

    def _seen(self, camera: Camera, eye: Array, aims: Array, geoms: list[int], random: np.random.Generator) -> Array:
        if not len(aims):
            return aims
        rays = (aims - eye) / np.linalg.norm(aims - eye, axis=1, keepdims=True)
        depths, hit = self._scene.cast(eye, rays)
        own = np.isin(hit, geoms) & (camera.range_m[0] < depths) & (depths < camera.range_m[1])
        noisy = depths[own] * (1 + camera.depth_noise * random.standard_normal(own.sum()))
        return np.asarray(eye + rays[own] * noisy[:, None])


def _box_surface(box: Array) -> Array:
    """A grid on the faces of a box that is given as its middle and its half sizes."""
    middle = box[:3]
    half = box[3:]
    counts = np.clip(np.ceil(half / SPACING_M), 1, MOST_ALONG).astype(int)
    shares = np.indices(2 * counts + 1).reshape(3, -1).T / counts - 1
    return np.asarray(middle + shares[np.abs(shares).max(axis=1) == 1] * half * INSET)
