"""A region of space."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from eisa.geometry.transform import Array, Transform


@dataclass(frozen=True)
class Zone:
    """A box with rounded edges, which covers spheres too."""

    pose: Transform
    half_size_m: Array
    radius_m: float

    def outside_m(self, points: Array) -> Array:
        """The signed distance of each point: negative within."""
        beyond = np.abs((points - self.pose.position) @ self.pose.rotation) - self.half_size_m
        to_box_m = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0)
        return np.asarray(to_box_m - self.radius_m)

    def samples(self, near: Array) -> list[Array]:
        """Points well within: the middle, and then others, the nearest first. A ball's outer ones come last."""
        grid = np.array([point for point in product((-0.7, 0, 0.7), repeat=3) if any(point)])
        shells = [grid * (self.half_size_m + self.radius_m / 2)]
        if not self.half_size_m.any():
            shells.append(0.7 * self.radius_m * grid / np.linalg.norm(grid, axis=1, keepdims=True))
        samples = [self.pose.position]
        for points in map(self.pose.apply, shells):
            samples += list(points[np.argsort(np.linalg.norm(points - near, axis=1), kind="stable")])
        return samples
