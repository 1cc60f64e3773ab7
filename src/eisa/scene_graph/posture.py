"""Whether a thing stands or lies, from its shape in the world and never from the axes of its frame."""

import math
from dataclasses import replace

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.scene_object import SceneObject

POSTURES = ("standing", "lying")
ALIKE = 1.15  # two lengths in no greater ratio count as equal
FLAT = 0.5  # a dish or a disc is lower than this share of its width
DEEP = 0.3  # of its height: a container is at least this deep over its center of mass
DISTINCT = 1.5  # a rod's or a slab's odd extent differs from the middle one by this ratio
LEVEL_RAD = math.radians(20)  # an axis this near to the vertical or the horizontal does not lean
HEADINGS = np.array([[math.cos(angle), math.sin(angle), 0] for angle in np.linspace(0, math.pi, 36, endpoint=False)])


def postures_of(thing: SceneObject) -> tuple[str, ...]:
    """The postures that it has: both for a cube, a ball or an upright dish, and neither if it leans or is unseen."""
    if not thing.seen or not thing.shape.parts or _leans(thing.corners):
        return ()
    widths_m = _widths_m(thing.corners, HEADINGS)
    height_m = float(thing.high[2] - thing.low[2])
    flat = height_m < FLAT * widths_m.min()
    if _opens_upward(thing):
        return POSTURES if flat else ("standing",)
    if _is_tipped_container(thing):
        return ("lying",)
    if not flat and (rolling := _posture_of_cylinder(thing.corners, widths_m)):
        return (rolling,)
    narrow = HEADINGS[widths_m.argmin()]
    sides_m = _widths_m(thing.corners, np.array([narrow, cross(UP, narrow), UP]))
    if _aspect(sides_m) < ALIKE:
        return POSTURES
    return ("standing",) if height_m > math.sqrt(sides_m.min() * sides_m.max()) else ("lying",)


def require_posture(thing: SceneObject, posture: str, word: str) -> None:
    """Raises `Failure` unless it has that posture already, since no skill turns a thing over. `word` asked for it."""
    if posture in postures_of(thing):
        return
    why = f"is not {posture} now" if thing.seen else "has not been seen, so it may not be " + posture
    cause = f"cannot honor {word!r}: {thing.id!r} {why}, and no skill turns a thing over"
    raise Failure(Code.PHRASE, f"{cause}; say 'put' to move it as it is", word=word, entity=thing.id)


def _widths_m(points: Array, directions: Array) -> Array:
    return np.asarray(np.ptp(points @ directions.T, axis=0))


def _leans(points: Array) -> bool:
    """Whether it is a rod or a slab whose odd axis is neither vertical nor horizontal."""
    axes = np.linalg.eigh(np.cov(points.T)).eigenvectors.T
    least_m, middle_m, most_m = _widths_m(points, axes) + 1e-9
    ratio, axis = max((most_m / middle_m, 2), (middle_m / least_m, 0))
    tilt_rad = math.acos(min(abs(axes[axis] @ UP), 1))
    return bool(ratio > DISTINCT and LEVEL_RAD < tilt_rad < math.pi / 2 - LEVEL_RAD)


def _opens_upward(thing: SceneObject) -> bool:
    """Whether it is a container with its mouth up. One that is on its side has a floor and walls too."""
    if not thing.hollow:
        return False
    above = np.array([*thing.center_of_mass[:2], thing.high[2] + 1e-3])
    return bool(DEEP * (thing.high[2] - thing.low[2]) < thing.solid.cast(above, -UP)[0] < np.inf)


def _is_tipped_container(thing: SceneObject) -> bool:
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
