"""The pose at which a known shape explains the points measured on it, by robust Gauss-Newton steps.

Each point lies on a face that is turned to the camera. A point on the outline also lies on one that is turned away,
which is what places a box of which only the top is seen.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, rotation_about
from eisa.perception.shape import KnownShape

STEPS = 25
DONE_M = 5e-5
DAMPING = 5e-4
OUTLYING = 3.0  # standard deviations: of a point from its face, and of a pose in its uncertainty
LEAST_M = 0.0002  # of error in a shape's facets, and of uncertainty
RIVAL_COST = 12.0  # a pose that costs less than this more is not ruled out
OUTLINE_MET = 0.6  # is enough: beside a face that is seen at a glance, the outline lies far from its edge
PROBES_M = (0.0015, 0.003)


class Cloud(NamedTuple):
    """What a camera at `eye` measured of one thing, in the world. `outline` is where it ends before a background."""

    eye: Array
    points: Array
    outline: Array
    noise_m: float
    spacing_m: float

    def thinned(self, most: int) -> "Cloud":
        """A copy with at most this many points, and as many of the outline."""
        points, outline = (each[:: 1 + len(each) // most] for each in (self.points, self.outline))
        return self._replace(points=points, outline=outline)


class Fit(NamedTuple):
    """A registration's result. `explained` is the share of points on the shape, and `cost` is low for a good fit."""

    pose: Transform
    explained: float
    cost: float
    uncertainty_m: Callable[[], float]  # dear, and wanted only of the best


def fit(shape: KnownShape, cloud: Cloud, pose: Transform, twists: Array) -> Fit:
    """The best pose near this one, among those that the `twists` lead to."""
    points = np.vstack([cloud.points, cloud.outline])
    inner = len(cloud.points)
    noise_m = np.full(len(points), math.hypot(cloud.noise_m, LEAST_M))
    noise_m[inner:] = np.hypot(noise_m[inner:], cloud.spacing_m)

    def misfit(at: Transform) -> tuple[Array, Array]:
        """Each point's error in standard deviations, and the rate at which each twist lessens it."""
        to_shape = at.inverse()
        local = to_shape.apply(points)
        distances_m, normals = _faces(shape, local, to_shape.apply(cloud.eye), inner)
        return distances_m / noise_m, np.hstack([normals, np.cross(local, normals)]) @ twists.T / noise_m[:, None]

    for _ in range(STEPS):
        errors, slopes = misfit(pose)
        spread = max(OUTLYING, 2 * float(np.abs(errors).mean()))  # wide while it is far off
        weighted = slopes / (1 + (errors[:, None] / spread) ** 2)
        information = slopes.T @ weighted + np.eye(len(twists)) / shape.radius_m**2
        step = np.linalg.solve(information + np.eye(len(twists)) * DAMPING * information.trace(), weighted.T @ errors)
        if norm(step) < max(DONE_M, cloud.noise_m / 10):
            break
        pose = pose @ screw(step @ twists)
    cost = _cost(errors)

    def slack_m(twist: Array, bound_m: float) -> float:
        """Points that fill a face from edge to edge hold it in place, though no slope says so."""
        for shift_m in (each for each in PROBES_M if each < bound_m):
            if all(_cost(misfit(pose @ screw(twist * way))[0]) > cost + RIVAL_COST for way in (-shift_m, shift_m)):
                return shift_m
        return bound_m

    def uncertainty_m() -> float:
        strengths, ways = np.linalg.eigh(information)
        return LEAST_M + max(map(slack_m, ways.T @ twists, (OUTLYING / np.sqrt(strengths)).tolist()))

    met = np.abs(errors) < OUTLYING
    outlined = met[inner:].mean() / OUTLINE_MET if len(cloud.outline) else 1
    return Fit(pose, float(min(met[:inner].mean(), outlined)), cost, uncertainty_m)


def _cost(errors: Array) -> float:
    return float(np.minimum(errors**2, OUTLYING**2).sum())


def screw(twist: Array) -> Transform:
    """The SE(3) exponential: where a linear and an angular velocity lead in unit time."""
    velocity = twist[:3]
    angle_rad = norm(twist[3:])
    if angle_rad < 1e-9:
        return Transform.of(velocity)
    axis = twist[3:] / angle_rad
    rotation = rotation_about(axis, angle_rad)
    pivot = np.cross(axis, velocity) / angle_rad
    return Transform(pivot - rotation @ pivot + axis * (axis @ velocity), rotation)


def _faces(shape: KnownShape, points: Array, eye: Array, inner: int) -> tuple[Array, Array]:
    """How far each point is outside the face that it should lie on, and that face's normal."""
    rows = np.arange(len(points))
    facing = shape.normals @ eye > shape.offsets
    heights = (points @ shape.normals.reshape(-1, 3).T).reshape(-1, *facing.shape) - shape.offsets
    seen = np.where(facing | (heights > 0), heights, -1e3)
    parts = np.abs(seen.max(axis=2)).argmin(axis=1)
    heights = heights[rows, parts]
    seen = seen[rows, parts]
    seen[inner:] = np.where(facing[parts[inner:]], -1e3, heights[inner:])
    faces = seen.argmax(axis=1)
    return heights[rows, faces], shape.normals[parts, faces]
