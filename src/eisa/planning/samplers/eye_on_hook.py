"""The ways in which a load's eye passes over the end of a peg, or round the upturned tip of a hook."""

import math
from collections.abc import Callable, Iterator
from itertools import product, takewhile
from typing import NamedTuple

import numpy as np

from eisa.geometry.holes import Passage, through_holes
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_between, tilt_between
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import GroupState
from eisa.planning.samplers.mating import STANDOFF_M

LEVEL = math.sin(math.radians(25))
SHORTEST_M = 0.015
DEEPEST_M = 0.04  # from the end of a straight peg
CLEARANCE_M = 0.0005
STEP_M = 0.004
SWINGS_RAD = np.radians(np.arange(0, 91, 15)).tolist()
SPOTS = 3  # within the eye's play, to either side of its middle


class Threading(NamedTuple):
    """One way onto a hook. From `hung`, the load's pose there, the way off is a `swing` and then `out_m` straight on.

    The load then goes down by `drop_m` until the hook bears it. `play_m` is the room round the hook in the eye.
    """

    hung: Transform
    swing: ConstrainedMotion
    swing_rad: float
    outward: Array
    out_m: float
    drop_m: float
    play_m: float

    @property
    def entry(self) -> Transform:
        """The load's pose just off the tip."""
        return (self.swing.shift(self.swing_rad) @ self.hung).shifted(self.outward * self.out_m)


class _Bar(NamedTuple):
    """A level part of a support, from the middle of one `end`. The columns of `axes` are outward, across and up."""

    end: Array
    axes: Array
    length_m: float
    thickness_m: float


class _Eye(NamedTuple):
    """A passage, in the load's frame. The columns of `axes` are along it, across, and away from the center of mass.

    `bearing_m` is from its center to the middle of the wall from which the load will hang.
    """

    passage: Passage
    axes: Array
    bearing_m: float


def sample_threadings(group: GroupState, support: str) -> list[Threading]:
    """Those of the widest eye that has any. The one that tilts the load least on its way there comes first."""
    load = group.load
    assert load
    checker = group.checker(CLEARANCE_M, "load")
    to_tool = load.grip.inverse()
    solid = group.scene.solid(support).moved(group.state.poses[support])
    bars = [bar for part in solid.parts for bar in _bars(part.vertices)]

    def is_free(pose: Transform) -> bool:
        return not checker.collision_at(pose @ to_tool)

    for passage in sorted(through_holes(group.scene.solid(load.entity)), key=lambda passage: -passage.radius_m):
        thin = [bar for bar in bars if bar.thickness_m < 2 * (passage.radius_m - CLEARANCE_M)]
        tried = (_best(eye, bar, solid.vertices, is_free) for eye, bar in product(_eyes(group, passage), thin))
        if found := [threading for threading in tried if threading]:
            return sorted(found, key=lambda way: round(tilt_between(load.rest_rotation, way.entry.rotation), 1))
    return []


def _bars(vertices: Array) -> Iterator[_Bar]:
    """A convex part from each of its ends, if it is long and level."""
    middle = vertices.mean(axis=0)
    axes = np.linalg.svd(vertices - middle, full_matrices=False)[2]
    length_m, *widths_m = np.ptp(vertices @ axes.T, axis=0).tolist()
    if abs(axes[0, 2]) < LEVEL and length_m > max(SHORTEST_M, 1.5 * max(widths_m)):
        for outward in (axes[0], -axes[0]):
            frame = _frame(outward, UP)
            yield _Bar(middle + outward * length_m / 2, frame, length_m, float(np.ptp(vertices @ frame[:, 2])))


def _eyes(group: GroupState, passage: Passage) -> Iterator[_Eye]:
    """A passage from each of its sides. One round the center of mass may hang any way up."""
    assert group.load
    entity = group.load.entity
    poses = group.state.poses
    away = passage.center - poses[entity].inverse().apply(group.scene.center_of([entity], poses))
    if norm(cross(away, passage.axis)) < passage.radius_m / 2:
        away = rotation_between(UP, passage.axis)[:, 0]
    for along in (passage.axis, -passage.axis):
        axes = _frame(along, away)
        spans = group.scene.solid(entity).spans(passage.center, axes[:, 2])
        wall = np.where(spans.enter > 0, spans.enter, np.inf).argmin()
        yield _Eye(passage, axes, float(spans.enter.flat[wall] + spans.leave.flat[wall]) / 2)


def _frame(first: Array, toward: Array) -> Array:
    """The rotation with this x, and with its z as near as can be to a direction."""
    across = cross(toward, first)
    across = across / norm(across)
    return np.column_stack([first, across, cross(first, across)])


def _best(eye: _Eye, bar: _Bar, support: Array, is_free: Callable[[Transform], bool]) -> Threading | None:
    """Straight on if that is clear. Else with the swing that is clear from most spots, from the middle one of those."""
    play_m = eye.passage.radius_m - bar.thickness_m / 2
    straight = _hung(eye, bar, min(bar.length_m / 2, DEEPEST_M), 0)
    if found := _ways_off(straight, eye, support, is_free, SWINGS_RAD[:1]):
        return found[0]
    step_m = play_m / (SPOTS + 1)
    insets_m = np.arange(step_m, min(bar.length_m, 2 * (bar.thickness_m + eye.bearing_m)), step_m)
    spots = product(insets_m.tolist(), (step_m * np.arange(-SPOTS, SPOTS + 1)).tolist())
    found = [way for spot in spots for way in _ways_off(_hung(eye, bar, *spot), eye, support, is_free, SWINGS_RAD)]
    if not found:
        return None
    roomiest = max(([way for way in found if way.swing_rad == each] for each in SWINGS_RAD), key=len)
    middle = np.mean([way.hung.position for way in roomiest], axis=0)
    return min(roomiest, key=lambda way: norm(way.hung.position - middle))


def _hung(eye: _Eye, bar: _Bar, inset_m: float, rise_m: float) -> Threading:
    """With the eye's center this far from the bar's end and above its middle, and with no way off yet."""
    outward, across, up = bar.axes.T
    center = bar.end - outward * inset_m + up * rise_m
    rotation = np.column_stack([cross(across, UP), across, UP]) @ eye.axes.T  # plumb, or it would swing when let go
    hung = Transform(center - rotation @ eye.passage.center, rotation)
    swing = ConstrainedMotion(-across, 0, 1, center + up * eye.bearing_m)
    play_m = eye.passage.radius_m - bar.thickness_m / 2
    return Threading(hung, swing, 0, outward, 0, play_m + rise_m, play_m)


def _ways_off(
    way: Threading, eye: _Eye, support: Array, is_free: Callable[[Transform], bool], swings_rad: list[float]
) -> list[Threading]:
    """After each of these swings that is clear, straight on until no vertex of the support is ahead of the eye."""
    passage = eye.passage
    found = []
    for swing_rad in takewhile(lambda each: is_free(way.swing.shift(each) @ way.hung), swings_rad):
        pose = way.swing.shift(swing_rad) @ way.hung
        outward = way.swing.shift(swing_rad).rotation @ way.outward
        offsets = support - pose.apply(passage.center)
        ahead_m = offsets @ outward
        in_line = np.linalg.norm(offsets - ahead_m[:, None] * outward, axis=1) < passage.radius_m
        out_m = float(ahead_m[in_line].max(initial=0)) + passage.depth_m / 2 + STANDOFF_M
        distances_m = np.linspace(0, out_m, math.ceil(out_m / STEP_M) + 1)[1:]
        if all(is_free(pose.shifted(outward * each)) for each in distances_m):
            found.append(way._replace(swing_rad=swing_rad, outward=outward, out_m=out_m))
    return found
