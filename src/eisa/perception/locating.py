"""Follows one thing from frame to frame, and searches for its pose when it is new or lost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, turn_between
from eisa.isa.joints import Joint
from eisa.perception.registration import RIVAL_COST, Cloud, Fit, fit, screw
from eisa.perception.shape import KnownShape

FEWEST_POINTS = 12
SEARCH_POINTS = 80
FOLLOWED = 0.85  # the confidence of a pose that the next fit starts from
EXPLAINED = 0.975  # of the points; a pose that explains fewer may be the wrong one
SEARCH_EVERY_S = 0.35
FOLLOWED_S = 0.25
JOINT_STARTS = 9
FINALISTS = 5


@dataclass(frozen=True)
class JointConstraint:
    """The one joint along which a thing moves. `closed` is its pose at zero, and `anchor` is in its own frame."""

    joint: Joint
    closed: Transform
    anchor: Array

    @property
    def twist(self) -> Array:
        """The spatial velocity of the joint at unit speed, in the part's own frame."""
        axis = np.array(self.joint.axis)
        return np.hstack([axis, 0 * axis] if self.joint.kind == "slide" else [np.cross(self.anchor, axis), axis])

    def starts(self) -> list[Transform]:
        """Poses spread over the joint's range, from which fits start."""
        positions = np.linspace(*(self.joint.limits or (-math.pi, math.pi)), JOINT_STARTS)
        return [self.closed @ screw(self.twist * position) for position in positions]

    def position(self, pose: Transform) -> float:
        """The joint position at which the part has this pose."""
        moved = self.closed.inverse() @ pose
        motion = moved.position if self.joint.kind == "slide" else np.array(turn_between(np.eye(3), moved.rotation))
        return float(np.array(self.joint.axis) @ motion)


class Located(NamedTuple):
    """One frame's estimate of a pose, with the joint's position if the entity has one."""

    pose: Transform
    confidence: float
    uncertainty_m: float
    joints: Mapping[str, float]


class Locator:
    """Estimates one entity's pose from its points. It starts from no pose at all, not even the declared one."""

    def __init__(self, shape: KnownShape, guide: JointConstraint | None = None) -> None:
        self._shape = shape
        self._guide = guide
        self._last = Transform.of()
        self._followed_s = self._searched_s = -math.inf

    def locate(self, cloud: Cloud, time_s: float) -> Located | None:
        """The estimate, if any. Confidence is the share of points explained, less the relative uncertainty."""
        if len(cloud.points) < FEWEST_POINTS:
            return None
        shape = self._shape
        guide = self._guide
        found = self._follow(cloud) if time_s - self._followed_s < FOLLOWED_S else None
        if found is None:
            if 0 < time_s - self._searched_s < SEARCH_EVERY_S:
                return None
            found = self._search(cloud)
            self._searched_s = time_s
        uncertainty_m = found.uncertainty_m() if found.explained > EXPLAINED else shape.radius_m
        confidence = found.explained * max(0, 1 - uncertainty_m / (2 * shape.radius_m))
        pose = found.pose if guide else shape.nearest(shape.leveled(found.pose, uncertainty_m), self._last)
        if confidence > FOLLOWED:
            self._last = pose
            self._followed_s = time_s
        return Located(pose, confidence, uncertainty_m, {guide.joint.name: guide.position(pose)} if guide else {})

    def _fit(self, cloud: Cloud, start: Transform) -> Fit:
        shape = self._shape
        if (guide := self._guide) is None:
            return fit(shape, cloud, start, shape.twists)
        lever_m = shape.solid.radius_about(guide.anchor) if guide.joint.kind == "hinge" else 1
        return fit(shape, cloud, start, guide.twist[None] / lever_m)

    def _follow(self, cloud: Cloud) -> Fit | None:
        shape = self._shape
        starts = [self._last]
        if not self._guide:
            moved = self._behind(cloud, self._last.rotation)
            starts = [moved] if shape.apart_m(moved, self._last) > shape.radius_m else [self._last, moved]
        fits = (self._fit(cloud, start) for start in starts)
        return next((candidate for candidate in fits if candidate.explained > EXPLAINED), None)

    def _search(self, cloud: Cloud) -> Fit:
        """Fits from every attitude. Where another pose explains the points as well, the uncertainty covers it."""
        shape = self._shape
        few = cloud.thinned(SEARCH_POINTS)
        starts = self._guide.starts() if self._guide else [self._behind(few, attitude) for attitude in shape.attitudes]
        distinct: list[Transform] = []
        for rough in sorted((self._fit(few, start) for start in starts), key=lambda each: each.cost):
            if all(shape.apart_m(shape.nearest(rough.pose, at), at) > shape.radius_m / 4 for at in distinct):
                distinct.append(rough.pose)
            if len(distinct) == FINALISTS:
                break
        fits = [self._fit(cloud, pose) for pose in distinct]
        best = min(fits, key=lambda each: each.cost)
        rivals = (shape.nearest(each.pose, best.pose) for each in fits if each.cost < best.cost + RIVAL_COST)
        doubt_m = max(shape.apart_m(best.pose, pose) for pose in rivals)
        return best._replace(uncertainty_m=lambda: max(best.uncertainty_m(), doubt_m))

    def _behind(self, cloud: Cloud, rotation: Array) -> Transform:
        """A first guess: the points are on its near side."""
        middle = cloud.points.mean(axis=0)
        sight = (middle - cloud.eye) / norm(middle - cloud.eye)
        depth_m = float((-(self._shape.solid.vertices - self._shape.center) @ rotation.T @ sight).max())
        return self._shape.placed(middle + sight * depth_m * 0.6, rotation)
