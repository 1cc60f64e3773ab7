"""What a camera has in its picture."""

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform
from eisa.robots.description import Camera


def in_frustum(camera: Camera, pose: Transform, points: Array, radii_m: Array | float = 0.0) -> NDArray[np.bool_]:
    """Whether each point is in the range and the picture of the camera at this pose, or within its radius of that."""
    local = pose.inverse().apply(points)
    half_rad = np.array(camera.fov_rad) / 2
    depths_m = np.linalg.norm(local, axis=1)
    beside_m = (np.abs(local[:, :2]) * np.cos(half_rad) - local[:, 2:] * np.sin(half_rad)).max(axis=1)
    outside_m = np.max([beside_m, camera.range_m[0] - depths_m, depths_m - camera.range_m[1]], axis=0)
    return np.asarray(outside_m < radii_m)
