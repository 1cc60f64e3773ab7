"""Named frames, and poses and regions given in them, as places in the world."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.spatial import ENTITY, ENTITY_ORIGIN, WORLD, Box, PoseSE3, Region3D

BASE = "robot/base"


def frame_entity(frame: str) -> str | None:
    return next((frame.removeprefix(prefix) for prefix in (ENTITY, ENTITY_ORIGIN) if frame.startswith(prefix)), None)


@dataclass(frozen=True)
class Zone:
    """A box with rounded edges, which covers spheres too."""

    pose: Transform
    half_size_m: Array
    radius_m: float

    def outside_m(self, points: Array) -> Array:
        """The signed distance of each point: negative within."""
        beyond = np.abs((points - self.pose.position) @ self.pose.rotation) - self.half_size_m
        return np.asarray(
            np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0) - self.radius_m
        )

    def samples(self, near: Array) -> list[Array]:
        """Points well within: the middle, and then others, the nearest first."""
        grid = np.array(list(product((-0.7, 0, 0.7), repeat=3))) * (self.half_size_m + self.radius_m / 2)
        points = self.pose.apply(grid[np.any(grid != 0, axis=1)])
        return [self.pose.position, *points[np.argsort(np.linalg.norm(points - near, axis=1), kind="stable")]]


@dataclass(frozen=True)
class Frames:
    poses: Mapping[str, Transform]
    mount: Transform

    def frame(self, name: str) -> Transform:
        if name in (WORLD, BASE):
            return self.mount if name == BASE else Transform.of()
        entity = frame_entity(name)
        if entity is None or entity not in self.poses:
            raise Failure(Code.FRAME_UNAVAILABLE, f"there is no transform to the frame {name!r}", frame=name)
        pose = self.poses[entity]
        return pose if name.startswith(ENTITY) else Transform.of(pose.position)

    def pose(self, pose: PoseSE3) -> tuple[Array, Array | None]:
        """Its position, and its rotation unless that is left free."""
        quaternion = pose.value.quaternion_xyzw
        placed = self.frame(pose.frame) @ Transform.of(pose.value.position.value, quaternion or (0, 0, 0, 1))
        return placed.position, placed.rotation if quaternion else None

    def zone(self, region: Region3D) -> Zone:
        shape, frame = region.value, self.frame(region.frame)
        if isinstance(shape, Box):
            return Zone(
                frame @ Transform.of(shape.center.value, shape.quaternion_xyzw), np.array(shape.size.value) / 2, 0
            )
        return Zone(frame @ Transform.of(shape.center.value), np.zeros(3), shape.radius)
