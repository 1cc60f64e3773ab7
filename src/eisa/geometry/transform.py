"""Rigid transforms. Written out because scipy's `Rotation` costs tens of microseconds a call, too much for a tick."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eisa.isa.world import Pose

Array = NDArray[np.float64]
UP = np.array([0.0, 0.0, 1.0])


def norm(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def cross(a: Array, b: Array) -> Array:
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def matrix_from_xyzw(quaternion_xyzw: Any) -> Array:
    x, y, z, w = map(float, quaternion_xyzw)
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array([
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ])  # fmt: skip


def xyzw_from_matrix(rotation: Array) -> Array:
    """The quaternion with w >= 0, taken from its largest component so that no turn loses precision."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    rows = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    row = rows[max(range(4), key=lambda k: rows[k][k])]
    length = math.copysign(math.hypot(*row), row[3])
    return np.array([part / length for part in row])


def rotation_about(axis: Array, angle_rad: float) -> Array:
    return matrix_from_xyzw((*(axis * (math.sin(angle_rad / 2) / norm(axis))), math.cos(angle_rad / 2)))


def rotation_vector(rotation: Array) -> Array:
    """Axis times angle, with the angle in [0, pi]."""
    quaternion = xyzw_from_matrix(rotation)
    sine = norm(quaternion[:3])
    return quaternion[:3] * (2 * math.atan2(sine, quaternion[3]) / sine if sine else 0.0)


@dataclass(frozen=True, slots=True, eq=False)
class Transform:
    """The pose of one frame in another. `a @ b` chains them."""

    position: Array
    rotation: Array

    @classmethod
    def of(cls, position: Any = (0, 0, 0), quaternion_xyzw: Any = (0, 0, 0, 1)) -> Self:
        return cls(np.array(position, float), matrix_from_xyzw(quaternion_xyzw))

    @classmethod
    def from_wxyz(cls, position: Any, quaternion_wxyz: Any) -> Self:
        """From MuJoCo's order."""
        w, x, y, z = quaternion_wxyz
        return cls.of(position, (x, y, z, w))

    @classmethod
    def from_pose(cls, pose: Pose) -> Self:
        return cls.of(pose.position_m, pose.quaternion_xyzw)

    @property
    def quaternion_xyzw(self) -> Array:
        return xyzw_from_matrix(self.rotation)

    @property
    def quaternion_wxyz(self) -> Array:
        return self.quaternion_xyzw[[3, 0, 1, 2]]

    def to_pose(self) -> Pose:
        return Pose(position_m=self.position.tolist(), quaternion_xyzw=self.quaternion_xyzw.tolist())

    def __matmul__(self, other: "Transform") -> "Transform":
        return Transform(self.position + self.rotation @ other.position, self.rotation @ other.rotation)

    def inverse(self) -> "Transform":
        return Transform(-self.position @ self.rotation, self.rotation.T)

    def apply(self, points: Array) -> Array:
        """One point, or one a row, from this frame to its parent."""
        return points @ self.rotation.T + self.position

    def shifted(self, offset: Array) -> "Transform":
        """Moved along the parent's axes."""
        return Transform(self.position + offset, self.rotation)

    def distance_to(self, other: "Transform") -> float:
        return norm(self.position - other.position)

    def angle_to(self, other: "Transform") -> float:
        """The geodesic angle between the two orientations, in [0, pi]."""
        return math.acos(max(-1.0, min(1.0, (float(np.vdot(self.rotation, other.rotation)) - 1) / 2)))
