"""A known shape as registration needs it: its faces and its rotational symmetries."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, box_center, cross, norm, rotation_about
from eisa.isa.world import Shape

QUARTER_TURNS = np.asarray(Rotation.create_group("O").as_matrix()).round()  # the 24 of a cube
ALIKE_M = 0.0002
FACETS = 0.02  # how far a turned shape may be from itself: a length, and a share of its radius
ODD_TURNS_RAD = (0.4, 1.1)


class KnownShape:
    """An entity's shape. `normals` and `offsets` have a row for each convex part, padded with copies of its faces."""

    def __init__(self, shapes: Iterable[Shape]) -> None:
        self.solid = solid = ConvexSet.of(shapes)
        most = max(len(part.offsets) for part in solid.parts)
        self.normals = np.array([np.resize(part.normals, (most, 3)) for part in solid.parts])
        self.offsets = np.array([np.resize(part.offsets, most) for part in solid.parts])
        self.center = box_center(solid.vertices)
        self.radius_m = solid.radius_about(self.center)

    @cached_property
    def round_axes(self) -> list[Array]:
        """Its axes of continuous symmetry, about which no turn can be seen."""
        return [axis for axis in np.eye(3) if all(self._keeps(rotation_about(axis, each)) for each in ODD_TURNS_RAD)]

    @cached_property
    def twists(self) -> Array:
        """The motions that can be seen, a row each: velocity and spin in its own frame, scaled to move it alike."""
        turns = [axis / self.radius_m for axis in np.eye(3) if not any(axis @ each for each in self.round_axes)]
        return np.vstack([np.eye(3, 6), *(np.r_[np.cross(self.center, turn), turn] for turn in turns)])

    @cached_property
    def attitudes(self) -> list[Array]:
        """The ways in which it might lie that look different, upright first."""
        found: list[Transform] = []
        for lying in sorted(QUARTER_TURNS, key=lambda each: -each[2, 2]):
            for heading_rad in (0, math.pi / 6, math.pi / 3):
                pose = self.placed(np.zeros(3), rotation_about(UP, heading_rad) @ lying)
                if all(self.nearest(pose, other).angle_to(other) > 0.1 for other in found):
                    found.append(pose)
        return [pose.rotation for pose in found]

    def placed(self, center: Array, rotation: Array) -> Transform:
        """The pose with this rotation that puts its center there."""
        return Transform(center - rotation @ self.center, rotation)

    def nearest(self, pose: Transform, to: Transform) -> Transform:
        """Of the poses that look like this one, that which is turned least from the other."""
        if len(self.round_axes) > 1:
            return self.placed(pose.apply(self.center), to.rotation)
        options = pose.rotation @ self._symmetries
        for axis in self.round_axes:
            options = np.array([each @ rotation_about(axis, _turn_rad(each.T @ to.rotation, axis)) for each in options])
        return self.placed(pose.apply(self.center), options[np.einsum("kij,ij->k", options, to.rotation).argmax()])

    def leveled(self, pose: Transform, slack_m: float) -> Transform:
        """The pose with one axis snapped upright, as objects mostly stand, if no point moves by over `slack_m`."""
        axis = pose.rotation[:, np.abs(pose.rotation[2]).argmax()]
        hinge = cross(axis * np.sign(axis[2]), UP)
        if not 0 < norm(hinge) * self.radius_m < slack_m:
            return pose
        return self.placed(pose.apply(self.center), rotation_about(hinge, math.asin(norm(hinge))) @ pose.rotation)

    def apart_m(self, one: Transform, other: Transform) -> float:
        """The most by which any of its points can differ between two poses."""
        return norm(one.apply(self.center) - other.apply(self.center)) + one.angle_to(other) * self.radius_m

    @cached_property
    def _symmetries(self) -> Array:
        return np.array([turn for turn in QUARTER_TURNS if self._keeps(turn)])

    def _keeps(self, turn: Array) -> bool:
        turned = (self.solid.vertices - self.center) @ turn.T + self.center
        outside_m = np.min([(turned @ part.normals.T - part.offsets).max(axis=1) for part in self.solid.parts], axis=0)
        return bool(outside_m.max() < ALIKE_M + FACETS * self.radius_m)


def _turn_rad(rotation: Array, axis: Array) -> float:
    """The turn about the axis that comes nearest to this rotation."""
    skew = rotation - rotation.T
    return math.atan2(axis @ [skew[2, 1], skew[0, 2], skew[1, 0]], np.trace(rotation) - axis @ rotation @ axis)
