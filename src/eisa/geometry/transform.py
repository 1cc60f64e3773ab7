"""Rigid transforms. Written out because scipy's `Rotation` costs tens of microseconds a call, too much for a tick.

At this size plain floats beat numpy, and `dot` takes half the time of `@`.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eisa.isa.world import Pose

Array = NDArray[np.float64]
UP = np.array([0.0, 0.0, 1.0])


def norm(vector: Array) -> float:
    """The Euclidean length of one vector."""
    return math.hypot(*vector.tolist())


def cross(a: Array, b: Array) -> Array:
    """The cross product of two 3-vectors."""
    (ax, ay, az) = a.tolist()
    (bx, by, bz) = b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def matrix_from_xyzw(quaternion_xyzw: Any) -> Array:
    """The rotation matrix of a quaternion, which need not be of unit length."""
    x, y, z, w = map(float, quaternion_xyzw)
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array([
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ])  # fmt: skip


def xyzw_from_matrix(rotation: Array) -> tuple[float, float, float, float]:
    """The quaternion with w >= 0, taken from its largest component so that no turn loses precision."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    if a + e + i >= max(a, e, i):
        scaled = (h - f, c - g, d - b, 1 + a + e + i)
    elif a >= max(e, i):
        scaled = (1 + a - e - i, b + d, c + g, h - f)
    elif e >= i:
        scaled = (b + d, 1 - a + e - i, f + h, c - g)
    else:
        scaled = (c + g, f + h, 1 - a - e + i, d - b)
    x, y, z, w = scaled
    length = math.copysign(math.hypot(x, y, z, w), w)
    return x / length, y / length, z / length, w / length


def rotation_about(axis: Array, angle_rad: float) -> Array:
    """The rotation matrix of an angle about an axis of any length."""
    x, y, z = axis.tolist()
    scale = math.sin(angle_rad / 2) / math.hypot(x, y, z)
    return matrix_from_xyzw((x * scale, y * scale, z * scale, math.cos(angle_rad / 2)))


def turn_between(start: Array, end: Array) -> tuple[float, float, float]:
    """The rotation vector, in their parent's frame and at most pi long, that takes one rotation to another."""
    x, y, z, w = xyzw_from_matrix(end.dot(start.T))
    scale = 2 * math.atan2(sine, w) / sine if (sine := math.hypot(x, y, z)) else 0.0
    return x * scale, y * scale, z * scale


def angle_between(start: Array, end: Array) -> float:
    """The geodesic angle between two rotations, in [0, pi]."""
    return math.acos(max(-1.0, min(1.0, (float(start.ravel().dot(end.ravel())) - 1) / 2)))


def tilt_between(start: Array, end: Array) -> float:
    """The angle by which the direction that is up in one rotation points away from up in another."""
    return math.acos(max(-1.0, min(1.0, float(start[2] @ end[2]))))


def box_center(points: Array) -> Array:
    """The center of the points' axis-aligned bounding box."""
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)


@dataclass(slots=True, eq=False)
class Transform:
    """The pose of one frame in another. `a @ b` chains them. It is never changed, but not frozen, which is slow."""

    position: Array
    rotation: Array

    @classmethod
    def of(cls, position: Any = (0, 0, 0), quaternion_xyzw: Any = (0, 0, 0, 1)) -> Self:
        """From a position and a quaternion. With neither, the identity."""
        return cls(np.array(position, float), matrix_from_xyzw(quaternion_xyzw))

    @classmethod
    def from_wxyz(cls, position: Any, quaternion_wxyz: Any) -> Self:
        """From a position and a quaternion in MuJoCo's order."""
        w, x, y, z = quaternion_wxyz
        return cls.of(position, (x, y, z, w))

    @classmethod
    def from_pose(cls, pose: Pose) -> Self:
        """From the wire format's pose."""
        return cls.of(pose.position_m, pose.quaternion_xyzw)

    @property
    def quaternion_xyzw(self) -> Array:
        """Its rotation, with w >= 0."""
        return np.array(xyzw_from_matrix(self.rotation))

    @property
    def quaternion_wxyz(self) -> Array:
        """Its rotation in MuJoCo's order."""
        x, y, z, w = xyzw_from_matrix(self.rotation)
        return np.array((w, x, y, z))

    def to_pose(self) -> Pose:
        """As the wire format's pose."""
        return Pose(position_m=self.position.tolist(), quaternion_xyzw=xyzw_from_matrix(self.rotation))

    def __matmul__(self, other: "Transform") -> "Transform":
        return Transform(self.position + self.rotation.dot(other.position), self.rotation.dot(other.rotation))

    def inverse(self) -> "Transform":
        """The pose of the parent in this frame."""
        return Transform(-self.position.dot(self.rotation), self.rotation.T)

    def apply(self, points: Array) -> Array:
        """Maps one point, or one a row, from this frame to its parent."""
        moved: Array = points.dot(self.rotation.T) + self.position
        return moved

    def shifted(self, offset: Array) -> "Transform":
        """A copy that is translated along the parent's axes."""
        return Transform(self.position + offset, self.rotation)

    def distance_to(self, other: "Transform") -> float:
        """The distance between the two origins."""
        return math.dist(self.position.tolist(), other.position.tolist())

    def angle_to(self, other: "Transform") -> float:
        """The geodesic angle between the two orientations, in [0, pi]."""
        return angle_between(self.rotation, other.rotation)


def rotation_between(start: Array, end: Array) -> Array:
    """The least rotation that takes one unit vector to another. For opposite ones it is about some normal."""
    axis = cross(start, end)
    if norm(axis) < 1e-9:
        axis = cross(start, np.array([0, 1.0, 0]) if abs(start[1]) < 0.9 else UP)
    return rotation_about(axis, math.acos(max(-1.0, min(1.0, float(start @ end)))))
