"""Whether a thing stands or lies, from its shape in the world and never from the axes of its frame."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from eisa.geometry.convex import ConvexSet, Polytope
from eisa.geometry.support import Body, support_margin_m
from eisa.geometry.transform import UP, Array, Transform, cross, rotation_about, rotation_between

POSTURES = ("standing", "lying")
ALIKE = 1.15  # two lengths in no greater ratio count as equal
FLAT = 0.5  # a dish or a disc is lower than this share of its width
DEEP = 0.3  # of its height: a container is at least this deep over its center of mass
DISTINCT = 1.5  # a rod's or a slab's odd extent differs from the middle one by this ratio
LEVEL_RAD = math.radians(20)  # an axis this near to the vertical or the horizontal does not lean
FEET_M = 0.0003  # corners this near to the lowest one bear too
FACET = 0.3  # of its least width: feet that are narrower than this are on a round side
SAME_SIZE_M = 0.002
ROLLS_M = 0.0001  # what would come this much lower by rolling does roll
ON_ITS_SIDE = math.sin(math.radians(45))  # the most that the mouth of a lying container points up or down
HEADINGS = np.array([[math.cos(angle), math.sin(angle), 0] for angle in np.linspace(0, math.pi, 36, endpoint=False)])


def postures(thing: Body) -> tuple[str, ...]:
    """The postures that it has: both for a cube, a ball or an upright dish, and neither if it leans."""
    if not thing.shape.parts or _leans(thing.corners):
        return ()
    if _opens_upward(thing):
        return POSTURES if _is_flat(thing) else ("standing",)
    return ("lying",) if _is_tipped_container(thing) else _posture_of_solid(thing)


def _is_flat(thing: Body) -> bool:
    return bool(_height_m(thing) < FLAT * _widths_m(thing.corners, HEADINGS).min())


def _posture_of_solid(thing: Body) -> tuple[str, ...]:
    widths_m = _widths_m(thing.corners, HEADINGS)
    if not _is_flat(thing) and (rolling := _posture_of_cylinder(thing.corners, widths_m)):
        return (rolling,)
    narrow = HEADINGS[widths_m.argmin()]
    sides_m = _widths_m(thing.corners, np.array([narrow, cross(UP, narrow), UP]))
    if _aspect(sides_m) < ALIKE:
        return POSTURES
    return ("standing",) if _height_m(thing) > math.sqrt(sides_m.min() * sides_m.max()) else ("lying",)


@lru_cache(maxsize=256)
def standing_axes(shape: ConvexSet, center: tuple[float, float, float]) -> Array:
    """The directions in a shape's own frame that point up when it stands, a row each. `center` is that of its mass.

    A container stands with its mouth up. Anything else stands on the widest of the faces that make it tallest, so a
    bottle has one such direction and a can two. A ball or a capsule has none.
    """
    rests = list(_resting_poses(shape, center))
    chosen = (
        [rest for rest in rests if _opens_upward(rest)]
        or [rest for rest in rests if _posture_of_solid(rest) != ("lying",)]
        or [rest for rest in rests if _aspect(_widths_m(rest.corners, HEADINGS)) < ALIKE]  # a disc
    )
    for size_m in (_height_m, _base_m) if chosen else ():
        most_m = max(map(size_m, chosen))
        chosen = [rest for rest in chosen if size_m(rest) > most_m - SAME_SIZE_M]
    return np.reshape([rest.pose.rotation[2] for rest in chosen], (-1, 3))


@lru_cache(maxsize=256)
def resting_axes(shape: ConvexSet, center: tuple[float, float, float]) -> Array:
    """The directions in a shape's own frame that point up when it rests on a level surface, the steadiest first.

    Its center of mass is then over a face of its hull, and no slight roll would bring that lower. So a can has one
    direction for each facet of its side, and a mug only those in which its handle props it.
    """
    if not shape.parts:
        return np.empty((0, 3))
    _, normals, heights_m = Polytope.around(shape.vertices - center)
    alike = normals @ normals.T
    over_face = (alike * heights_m[:, None] <= heights_m + 1e-7).all(axis=1)
    rolls_on = ((alike > math.cos(LEVEL_RAD)) & (heights_m < heights_m[:, None] - ROLLS_M)).any(axis=1)
    stable = np.flatnonzero(over_face & ~rolls_on)
    return np.asarray(-normals[stable[np.argsort(heights_m[stable].round(5), kind="stable")]])


@lru_cache(maxsize=256)
def lying_axes(shape: ConvexSet, center: tuple[float, float, float]) -> Array:
    """Those of the `resting_axes` with which it lies. A container lies on its side, unless it is flat as a dish is."""
    ups = resting_axes(shape, center)
    standing = standing_axes(shape, center)
    if len(standing) and _opens_upward(upright := _with_up(shape, center, standing[0])):
        return standing if _is_flat(upright) else np.asarray(ups[np.abs(ups @ standing[0]) < ON_ITS_SIDE])
    # The facets of a round side are many, and those of one height lie or stand alike.
    heights_mm = (-1000 * ((shape.vertices - center) @ ups.T).min(axis=0)).round()
    _, firsts, kinds = np.unique(heights_mm, return_index=True, return_inverse=True)
    lies = np.array(["lying" in _posture_of_solid(_with_up(shape, center, ups[first])) for first in firsts], bool)
    return np.asarray(ups[lies[kinds]])


def _with_up(shape: ConvexSet, center: tuple[float, float, float], up: Array) -> Body:
    return Body(shape, Transform(np.zeros(3), rotation_between(up, UP)), center)


def _resting_poses(shape: ConvexSet, center: tuple[float, float, float]) -> Iterator[Body]:
    """The shape on each face of its hull that it would stay on. A facet of a round side is no face."""
    for normal in Polytope.around(shape.vertices).normals if shape.parts else ():
        body = _with_up(shape, center, -normal)
        feet = feet_of(body.corners)
        is_face = (_widths_m(feet, HEADINGS) > FACET * _widths_m(body.corners, HEADINGS).min()).all()
        if is_face and support_margin_m(feet, body.center_of_mass) > 0:
            yield body


def feet_of(corners: Array) -> Array:
    """Those of a solid's corners that it stands on."""
    return np.asarray(corners[corners[:, 2] < corners[:, 2].min() + FEET_M])


def _base_m(body: Body) -> float:
    return float(_widths_m(feet_of(body.corners), HEADINGS).min())


def _height_m(body: Body) -> float:
    return float(body.high[2] - body.low[2])


def _widths_m(points: Array, directions: Array) -> Array:
    return np.asarray(np.ptp(points @ directions.T, axis=0))


def _leans(points: Array) -> bool:
    """Whether it is a rod or a slab whose odd axis is neither vertical nor horizontal."""
    axes = np.linalg.eigh(np.cov(points.T)).eigenvectors.T
    least_m, middle_m, most_m = _widths_m(points, axes) + 1e-9
    ratio, axis = max((most_m / middle_m, 2), (middle_m / least_m, 0))
    tilt_rad = math.acos(min(abs(axes[axis] @ UP), 1))
    return bool(ratio > DISTINCT and LEVEL_RAD < tilt_rad < math.pi / 2 - LEVEL_RAD)


def _opens_upward(thing: Body) -> bool:
    """Whether it is a container with its mouth up. One that is on its side has a floor and walls too."""
    if not thing.hollow:
        return False
    above = np.array([*thing.center_of_mass[:2], thing.high[2] + 1e-3])
    return bool(DEEP * (thing.high[2] - thing.low[2]) < thing.solid.cast(above, -UP)[0] < np.inf)


def _is_tipped_container(thing: Body) -> bool:
    """Whether it would hold something if it were turned upside down, or onto one of its sides."""
    turns = [rotation_about(HEADINGS[0], math.pi)]
    turns += [rotation_about(axis, sense * math.pi / 2) for axis in HEADINGS[::9] for sense in (1, -1)]
    return any(_opens_upward(replace(thing, pose=Transform(np.zeros(3), turn) @ thing.pose)) for turn in turns)


def _posture_of_cylinder(points: Array, widths_m: Array) -> str:
    """The posture by the axis along which its outline is a circle. Empty for a ball, a disc, or no such axis."""
    from_above = _aspect(widths_m) < ALIKE
    across = [np.outer(HEADINGS[:, 0], cross(UP, axis)) + np.outer(HEADINGS[:, 1], UP) for axis in HEADINGS]
    outlines_m = [_widths_m(points, directions) for directions in across]
    roundest = int(np.argmin([_aspect(outline) for outline in outlines_m]))
    if _aspect(outlines_m[roundest]) >= ALIKE:
        return "standing" if from_above else ""
    return "" if from_above or widths_m.min() < FLAT * outlines_m[roundest].min() else "lying"


def _aspect(lengths_m: Array) -> float:
    return float(lengths_m.max() / max(lengths_m.min(), 1e-9))
