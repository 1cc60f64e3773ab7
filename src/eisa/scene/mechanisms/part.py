"""The geometry of a body that moves on one joint."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import mujoco
import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, Transform, cross, norm, rotation_about
from eisa.isa.joints import Joint
from eisa.isa.world import Shape
from eisa.scene.shapes import body_pose

T = TypeVar("T")
RAYS_A_SIDE = 12


@dataclass(frozen=True)
class Inference(Generic[T]):
    """A value, and why it is believed."""

    value: T
    reason: str


class Extent(NamedTuple):
    """The lowest and highest corner of a box."""

    low: Array
    high: Array

    @classmethod
    def of(cls, points: Array) -> "Extent":
        """The axis-aligned bounding box of these points."""
        return cls(points.min(axis=0), points.max(axis=0))

    @property
    def size(self) -> Array:
        """Its edges."""
        return np.asarray(self.high - self.low)

    @property
    def middle(self) -> Array:
        """Its center."""
        return np.asarray((self.low + self.high) / 2)


@dataclass(frozen=True, eq=False)
class MovingPart:
    """A jointed body, `members[0]`, with those welded to it. `shapes` are its solid geoms, in the body's frame.

    Its *joint frame* has its origin at the joint's anchor, z along the axis, and y across the part's thinnest side.
    """

    model: mujoco.MjModel
    data: mujoco.MjData
    members: list[int]
    shapes: dict[int, Shape]
    joint: Joint

    @cached_property
    def pose(self) -> Transform:
        """The body's pose in the world."""
        return body_pose(self.data, self.members[0])

    @cached_property
    def joint_frame(self) -> Transform:
        """The joint frame's pose in the body's frame."""
        axis = np.array(self.joint.axis)
        poses = [Transform.from_pose(shape.pose) for shape in self.shapes.values()]
        sides = [cross(axis, edge) for pose in (Transform.of(), *poses) for edge in pose.rotation.T]
        normals = np.array([side / norm(side) for side in sides if norm(side) > 0.5])
        thinnest = normals[np.ptp(self._body_solid.vertices @ normals.T, axis=0).round(4).argmin()]
        return Transform(np.array(self.joint.anchor_m), np.column_stack([cross(thinnest, axis), thinnest, axis]))

    @cached_property
    def _body_solid(self) -> ConvexSet:
        return ConvexSet.of(self.shapes.values())

    @cached_property
    def solid(self) -> ConvexSet:
        """Its shape in the joint frame."""
        return self._body_solid.moved(self.joint_frame.inverse())

    @cached_property
    def extent(self) -> Extent:
        """Its bounding box in the joint frame."""
        return Extent.of(self.solid.vertices)

    @cached_property
    def extents(self) -> dict[int, Extent]:
        """Each solid geom's bounding box in the joint frame."""
        return {geom: Extent.of(piece.vertices) for geom, piece in zip(self.shapes, self.solid.parts, strict=True)}

    def placed(self, joint_position: float) -> Transform:
        """The joint frame in the world, with the joint at this position."""
        change = joint_position - float(self.data.joint(self.joint.name).qpos[0])
        z = np.array([0.0, 0.0, 1.0])
        is_slide = self.joint.kind == "slide"
        motion = Transform.of(z * change) if is_slide else Transform(np.zeros(3), rotation_about(z, change))
        return self.pose @ self.joint_frame @ motion

    def relief(self, axis: int, side: int) -> Array:
        """How far the part reaches toward one `side` (+1 or -1) of an axis of the joint frame, over a grid of rays.

        A ray that misses the part gives minus infinity.
        """
        shares = (np.arange(RAYS_A_SIDE) + 0.5) / RAYS_A_SIDE
        grid = np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2)
        origins = self.extent.low + np.insert(grid, axis, float(side > 0), axis=1) * self.extent.size
        outward = side * np.eye(3)[axis]
        return np.asarray(origins @ outward - self.solid.cast(origins, -outward))
