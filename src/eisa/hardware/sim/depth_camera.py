"""A simulated depth and segmentation camera: one ray a pixel, and no GL."""

import copy
import math
from collections.abc import Iterator, Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.perception.registration import OUTLYING, Cloud
from eisa.robots.description import Camera

BORDER = 1.1  # so that the outline has a background
MOST_ACROSS = 32  # pixels read across one thing; a larger image of it is read at a stride
SOLID_GROUP = np.array([1, 0, 0, 0, 0, 0], np.uint8)


class RayScene:
    """The solid geoms of a simulation, the robot's too, as they stand. `things` gives each label's geoms."""

    def __init__(self, model: mujoco.MjModel, things: Mapping[str, list[int]]) -> None:
        self._model = model = copy.copy(model)
        model.geom_group[:] = (model.geom_contype | model.geom_conaffinity) == 0
        model.geom_rgba[:, 3] = 1
        model.geom_matid[:] = -1  # rays pass through what is drawn clear
        self._data = mujoco.MjData(model)
        self._things = things

    def arrange(self, qpos: Array, mocap: Array) -> None:
        """Sets the state that the rays see."""
        data = self._data
        data.qpos[:] = qpos
        data.mocap_pos[:] = mocap[:, :3]
        data.mocap_quat[:] = mocap[:, 3:]
        mujoco.mj_kinematics(self._model, data)

    @property
    def data(self) -> mujoco.MjData:
        """The state that the rays see."""
        return self._data

    def site(self, site: int) -> Transform:
        """A site's pose in the world."""
        return Transform(self._data.site_xpos[site].copy(), self._data.site_xmat[site].reshape(3, 3).copy())

    @property
    def geom_positions(self) -> Array:
        """Every geom's position in the world."""
        return np.asarray(self._data.geom_xpos)

    def geom_pose(self, geom: int) -> Transform:
        """A geom's pose in the world."""
        return Transform(self._data.geom_xpos[geom].copy(), self._data.geom_xmat[geom].reshape(3, 3).copy())

    def capture(self, camera: Camera, pose: Transform, random: np.random.Generator) -> Iterator[tuple[str, Cloud]]:
        """The points of each thing in one frame. Pixels that could show none of them are not computed."""
        for label, geoms in self._things.items():
            if (window := self._window(camera, pose, geoms)) is None:
                continue
            rays, pitch_rad = window
            depths, hit = self.cast(pose.position, rays)
            own = np.isin(hit, geoms) & (camera.range_m[0] < depths) & (depths < camera.range_m[1])
            if own.any():
                depths = depths * (1 + camera.depth_noise * random.standard_normal(depths.shape))
                depth_m = float(depths[own].mean())
                points = rays[own] * depths[own, None]
                outline = _outline(rays, depths, own, OUTLYING * camera.depth_noise * depth_m)
                eye = pose.position
                yield label, Cloud(eye, eye + points, eye + outline, camera.depth_noise * depth_m, pitch_rad * depth_m)

    def _window(self, camera: Camera, pose: Transform, geoms: list[int]) -> tuple[Array, float] | None:
        """The grid of rays about these geoms, and the angle between two of them."""
        boxes = self._model.geom_aabb[geoms, None]
        data = self._data
        corners = (boxes[..., :3] + CUBE * boxes[..., 3:] * BORDER) @ data.geom_xmat[geoms].reshape(-1, 3, 3).mT
        corners = pose.inverse().apply((corners + data.geom_xpos[geoms, None]).reshape(-1, 3))
        if corners[:, 2].max() <= 0:
            return None
        pixels = np.array(camera.pixels)
        image = corners[:, :2] / np.maximum(corners[:, 2:], 1e-4)
        focal = pixels / 2 / np.tan(np.array(camera.fov_rad) / 2)
        first = np.maximum(np.floor(image.min(axis=0) * focal) - 2, -pixels / 2)
        last = np.minimum(np.ceil(image.max(axis=0) * focal) + 2, pixels / 2)
        if (first >= last).any():
            return None
        stride = math.ceil((last - first).max() / MOST_ACROSS)
        x, y = np.meshgrid(*((np.arange(first[k], last[k], stride) + 0.5) / focal[k] for k in range(2)))
        rays = np.stack([x, y, np.ones_like(x)], axis=2) @ pose.rotation.T
        return rays / np.linalg.norm(rays, axis=2, keepdims=True), stride / float(focal.min())

    def cast(self, eye: Array, rays: Array) -> tuple[Array, NDArray[np.int32]]:
        """The depth along each ray, and the geom that it meets."""
        count = rays.size // 3
        hit = np.empty(count, np.int32)
        depths = np.empty(count)
        mujoco.mj_multiRay(
            self._model, self._data, eye, rays.ravel(), SOLID_GROUP, True, -1, hit, depths, None, count, mujoco.mjMAXVAL
        )
        return np.where(hit < 0, np.inf, depths).reshape(rays.shape[:-1]), hit.reshape(rays.shape[:-1])


def _outline(rays: Array, depths: Array, own: NDArray[np.bool_], step_m: float) -> Array:
    """Midway between each pixel of the thing and a neighbor that sees past it. A nearer one might hide more of it."""
    points = []
    ahead = slice(1, None)
    behind = slice(None, -1)
    whole = slice(None)
    for one, other in ((ahead, behind), (behind, ahead)):
        for here, there in (((one, whole), (other, whole)), ((whole, one), (whole, other))):
            edge = own[here] & ~own[there] & (depths[there] > depths[here] + step_m)
            points.append((rays[here][edge] + rays[there][edge]) / 2 * depths[here][edge, None])
    return np.vstack(points)
