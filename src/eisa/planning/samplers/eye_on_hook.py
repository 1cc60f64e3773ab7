"""The ways in which a load's eye passes over the end of a peg, or round the upturned tip of a hook."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, product, takewhile
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from eisa.geometry.convex import ConvexSet
from eisa.geometry.holes import Passage, through_holes
from eisa.geometry.sections import HAIRLINE_M, Silhouette, corners_of
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_between, tilt_between
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import GroupState
from eisa.planning.samplers.mating import STANDOFF_M
from eisa.planning.samplers.settled_placement import SLIPPERY
from eisa.planning.settling import Settling

SLOPES_RAD = np.radians([(-6, 25), (-25, 50)]).tolist()  # upward to a bar's end; the second only if the first has none
SHORTEST_M = 0.015
INSETS_M = (0.025, 0.015)  # from the end of a straight peg
CLEARANCE_M = 0.0005
HOVER_M = 0.004
STEP_M = 0.004
STEPS_TO_HUNG = 8
SWINGS_RAD = np.radians(np.arange(0, 91, 15)).tolist()
SPOTS = (1, 3)  # within the eye's play, to either side of its middle; the second only if the first has no way
CORNERS = 2  # of an eye
RESTS_TRIED = 4  # for each corner and bar
STILL_M_S = 0.0003  # nothing damps a swing, so the rest must be exact


class Threading(NamedTuple):
    """One way onto a hook. From `threaded`, the load's pose there, the way off is a `swing` and then `out_m` straight.

    The load goes on from there to `hung`, and then down by `drop_m`, where it hangs at rest. `play_m` is the room round
    the hook in the eye.
    """

    threaded: Transform
    swing: ConstrainedMotion
    swing_rad: float
    outward: Array
    out_m: float
    play_m: float
    hung: Transform
    drop_m: float = 0.0

    @property
    def entry(self) -> Transform:
        """The load's pose just off the tip."""
        return (self.swing.shift(self.swing_rad) @ self.threaded).shifted(self.outward * self.out_m)

    def to_hung(self, start: Transform) -> list[Transform]:
        """The load's poses on its way to `hung`, from about where it is threaded. Its eye goes straight."""
        eye = self.threaded.inverse().apply(self.swing.anchor)
        shares = np.linspace(0, 1, STEPS_TO_HUNG + 1)[1:, None]
        turns = Rotation.from_rotvec(shares * Rotation.from_matrix(self.hung.rotation @ start.rotation.T).as_rotvec())
        points = start.apply(eye) + shares * (self.hung.apply(eye) - start.apply(eye))
        rotations = turns.as_matrix() @ start.rotation
        return [Transform(point - rotation @ eye, rotation) for point, rotation in zip(points, rotations, strict=True)]


class _Bar(NamedTuple):
    """A long part of a support, from the middle of one `end`. The columns of `axes` are outward, across and up."""

    end: Array
    axes: Array
    length_m: float
    thickness_m: float


class _Eye(NamedTuple):
    """A passage, in the load's frame, with a `corner` in which the axis of a bar can lie.

    The columns of `axes` are along it, across, and from the center of mass toward that corner. `bearing_m` is from its
    center to the middle of the wall from which the load will hang.
    """

    passage: Passage
    corner: Array
    axes: Array
    bearing_m: float


def sample_threadings(group: GroupState, support: str) -> list[Threading]:
    """Those of the widest eye that has any. The one that tilts the load least on its way there comes first."""
    load = group.load
    assert load
    hook = _Hook(group, support)
    passages = sorted(through_holes(group.scene.solid(load.entity)), key=lambda passage: -passage.radius_m)
    for passage, (least_rad, most_rad) in product(passages, SLOPES_RAD):
        thin = (bar for bar in hook.bars if bar.thickness_m < 2 * (passage.radius_m - CLEARANCE_M))
        bars = (bar for bar in thin if least_rad < math.asin(bar.axes[2, 0]) < most_rad)
        tried = (hook.best(eye, bar) for bar in bars for eye in _eyes(group, passage, bar.thickness_m))
        if found := [threading for threading in tried if threading]:
            return sorted(found, key=lambda way: round(tilt_between(load.rest_rotation, way.entry.rotation), 1))
    return []


class _Hook:
    """Tries the load on the bars of a support."""

    def __init__(self, group: GroupState, support: str) -> None:
        assert group.load
        self._group = group
        self._entity = group.load.entity
        self._to_tool = group.load.grip.inverse()
        self._checker = group.checker(CLEARANCE_M, "load")
        self._body = group.scene.body(support, group.state.poses[support])
        self._friction = max(group.scene.entities[name].friction for name in (self._entity, support))
        members = sorted(group.scene.subtree(support))
        parts = [part for name in members for part in group.scene.solid(name).moved(group.state.poses[name]).parts]
        self._vertices = np.vstack([np.empty((0, 3)), *(part.vertices for part in parts)])
        self.bars = [bar for part in parts for bar in _bars(part.vertices)]

    @cached_property
    def _settling(self) -> Settling:
        return Settling(self._group.scene, self._group.state.poses, self._entity, self._body, noslip=True)

    def best(self, eye: _Eye, bar: _Bar) -> Threading | None:
        """The first way on from which the load comes to hang at rest: held by shape, or failing that by friction."""
        ways = islice(_ways_on(eye, bar, self._vertices, self._is_free), RESTS_TRIED)
        rests = (self._with_rest(way, eye, bar, each) for way in ways for each in (SLIPPERY, self._friction))
        return next(filter(None, rests), None)

    def _with_rest(self, way: Threading, eye: _Eye, bar: _Bar, friction: float) -> Threading | None:
        """With the pose in which the load settles from its corner. None if it slides off, or leans on a thing."""
        to_bar = bar.end - way.threaded.apply(eye.corner)
        in_corner = way.threaded.shifted(to_bar - bar.axes[:, 0] * (to_bar @ bar.axes[:, 0]))
        if (rest := self._settling.settled(in_corner, friction)) is None:
            return None
        rest = self._settling.settled(rest, friction, STILL_M_S) or rest
        drop_m = min(HOVER_M, way.play_m)
        way = way._replace(hung=rest.shifted(UP * drop_m), drop_m=drop_m)
        return way if all(map(self._is_free, way.to_hung(way.threaded))) else None

    def _is_free(self, pose: Transform) -> bool:
        return not self._checker.collision_at(pose @ self._to_tool)


def _bars(vertices: Array) -> Iterator[_Bar]:
    """A convex part from each of its ends, if it is long and not too steep."""
    middle = vertices.mean(axis=0)
    axes = np.linalg.svd(vertices - middle, full_matrices=False)[2]
    along_m = (vertices - middle) @ axes[0]
    length_m, *widths_m = np.ptp(vertices @ axes.T, axis=0).tolist()
    if abs(axes[0, 2]) < math.sin(np.max(SLOPES_RAD)) and length_m > max(SHORTEST_M, 1.5 * max(widths_m)):
        for outward, end_m in ((axes[0], along_m.max()), (-axes[0], -along_m.min())):
            frame = _frame(outward, UP)
            yield _Bar(middle + outward * end_m, frame, length_m, float(np.ptp(vertices @ frame[:, 2])))


def _eyes(group: GroupState, passage: Passage, thickness_m: float) -> Iterator[_Eye]:
    """A passage from each of its sides, for each corner in which a bar of this thickness would stay."""
    assert group.load
    entity = group.load.entity
    poses = group.state.poses
    solid = group.scene.solid(entity)
    center = poses[entity].inverse().apply(group.scene.center_of([entity], poses))
    for corner, along in product(_corners(solid, passage, center, thickness_m), (passage.axis, -passage.axis)):
        axes = _frame(along, corner - center)
        spans = solid.spans(passage.center, axes[:, 2])
        wall = np.where(spans.enter > 0, spans.enter, np.inf).argmin()
        if np.isfinite(spans.enter.flat[wall]):
            yield _Eye(passage, corner, axes, float(spans.enter.flat[wall] + spans.leave.flat[wall]) / 2)


def _corners(solid: ConvexSet, passage: Passage, center_of_mass: Array, thickness_m: float) -> list[Array]:
    """The spots of a bar's axis in a passage that are locally farthest from the center of mass, the farthest first."""
    frame = Transform(passage.center, rotation_between(UP, passage.axis))
    walls = shapely.union_all(shapely.buffer(Silhouette.of(solid, frame).shadows, HAIRLINE_M, quad_segs=1))
    rooms = shapely.get_parts(walls.convex_hull.difference(walls).buffer(-thickness_m / 2, quad_segs=2))
    room = min(rooms, key=shapely.Point(0, 0).distance, default=None)
    if room is None or room.is_empty:
        return []
    spots = corners_of(room.convex_hull)[:-1]
    away_m = np.linalg.norm(spots - frame.inverse().apply(center_of_mass)[:2], axis=1)
    peaks = np.flatnonzero((away_m >= np.roll(away_m, 1)) & (away_m >= np.roll(away_m, -1)))
    return [frame.apply(np.append(spots[peak], 0)) for peak in sorted(peaks, key=lambda peak: -away_m[peak])[:CORNERS]]


def _frame(first: Array, toward: Array) -> Array:
    """The rotation with this x, and with its z as near as can be to a direction."""
    across = cross(toward, first)
    across = across / norm(across)
    return np.column_stack([first, across, cross(first, across)])


def _ways_on(eye: _Eye, bar: _Bar, support: Array, is_free: Callable[[Transform], bool]) -> Iterator[Threading]:
    """Straight on if that is clear. Then with the swing that is clear from most spots, from their middle outward."""
    for inset_m in sorted({min(bar.length_m / 2, each) for each in INSETS_M}, reverse=True):
        yield from _ways_off(_threaded(eye, bar, inset_m, 0), eye, support, is_free, SWINGS_RAD[:1])
    for count in SPOTS:
        step_m = (eye.passage.radius_m - bar.thickness_m / 2) / (count + 1)
        insets_m = np.arange(step_m, min(bar.length_m, 2 * (bar.thickness_m + eye.bearing_m)), step_m)
        spots = product(insets_m.tolist(), (step_m * np.arange(-count, count + 1)).tolist())
        starts = (_threaded(eye, bar, *spot) for spot in spots)
        if found := [way for start in starts for way in _ways_off(start, eye, support, is_free, SWINGS_RAD)]:
            roomiest = max(([way for way in found if way.swing_rad == each] for each in SWINGS_RAD), key=len)
            middle = np.mean([way.threaded.position for way in roomiest], axis=0)
            yield from sorted(roomiest, key=lambda way: norm(way.threaded.position - middle))
            return


def _threaded(eye: _Eye, bar: _Bar, inset_m: float, rise_m: float) -> Threading:
    """With the eye's center this far from the bar's end and above its middle, and with no way off and no rest yet."""
    outward, across, up = bar.axes.T
    center = bar.end - outward * inset_m + up * rise_m
    rotation = bar.axes @ eye.axes.T
    pose = Transform(center - rotation @ eye.passage.center, rotation)
    swing = ConstrainedMotion(-across, 0, 1, center + up * eye.bearing_m)
    return Threading(pose, swing, 0, outward, 0, eye.passage.radius_m - bar.thickness_m / 2, pose)


def _ways_off(
    way: Threading, eye: _Eye, support: Array, is_free: Callable[[Transform], bool], swings_rad: list[float]
) -> list[Threading]:
    """After each of these swings that is clear, straight on until no vertex of the support is ahead of the eye."""
    passage = eye.passage
    found = []
    for swing_rad in takewhile(lambda each: is_free(way.swing.shift(each) @ way.threaded), swings_rad):
        pose = way.swing.shift(swing_rad) @ way.threaded
        outward = way.swing.shift(swing_rad).rotation @ way.outward
        offsets = support - pose.apply(passage.center)
        ahead_m = offsets @ outward
        in_line = np.linalg.norm(offsets - ahead_m[:, None] * outward, axis=1) < passage.radius_m
        out_m = float(ahead_m[in_line].max(initial=0)) + passage.depth_m / 2 + STANDOFF_M
        distances_m = np.linspace(0, out_m, math.ceil(out_m / STEP_M) + 1)[1:]
        if all(is_free(pose.shifted(outward * each)) for each in distances_m):
            found.append(way._replace(swing_rad=swing_rad, outward=outward, out_m=out_m))
    return found
