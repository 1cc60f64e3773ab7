"""The ways in which one solid goes into, or over, another, and how far it has."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from eisa.geometry.convex import ConvexSet
from eisa.geometry.holes import KEPT_SOLIDS, Feature, holes, shafts
from eisa.geometry.sections import SAME_AXIS, corners_of
from eisa.geometry.transform import UP, Array, Transform, rotation_about

LOOSEST = 3.0  # a hole's width over its shaft's, beyond which it no longer guides that
SNUG_M = 0.006  # of clearance to each wall, under which to put a thing in a hole is to insert it
SHALLOWEST_M = 0.003
TOUCH_M = 2e-5
NEAR_M = 0.004  # walls within this may be met, if the hole is not quite where it is thought to be
POSE_ERROR_M = 0.003
FLOOR_GAP_M = 0.003  # the most that a load is left to sink in a level hole or slot
AS_SNUG_M = 0.01  # past the snuggest slot, since any two walls that face each other make one
AS_GOOD = 0.8  # of the best turn's clearance
ENGAGED_SHARE = 0.5
ASKEW_RAD = 0.5  # beyond which a shaft lies across a hole
TURNS_RAD = np.radians(np.arange(0, 360, 30))
LONGEST_SIDES = 8


@dataclass(frozen=True, eq=False)
class Pair:
    """A hole and a shaft, one of a part and one of its mate. The part goes `over` the mate if it has the hole."""

    hole: Feature
    shaft: Feature
    over: bool

    @property
    def play_m(self) -> float:
        """By how much the hole is wider than the shaft."""
        return self.hole.width_m - self.shaft.width_m

    def engagement_m(self, part: Transform) -> float:
        """The length of the shaft's center line that is within the hole, with the part at this pose on its mate."""
        shaft = self.shaft_in_hole(part)
        direction = shaft.rotation[:, 2]
        if abs(direction[2]) < math.cos(ASKEW_RAD):
            return 0.0
        spans = self._bore.spans(shaft.position, direction)
        return max(0.0, min(spans.leave.item(), self.shaft.length_m) - max(spans.enter.item(), 0))

    @cached_property
    def _bore(self) -> ConvexSet:
        """The hole, widened for the error of its pose, but never so far that a shaft beside it would count."""
        return ConvexSet((self.hole.prism(min(POSE_ERROR_M, self.shaft.width_m / 2)),))

    def shaft_in_hole(self, part: Transform) -> Transform:
        """The shaft's frame in the hole's, with the part at this pose on its mate."""
        return self.hole.frame.inverse() @ (part.inverse() if self.over else part) @ self.shaft.frame

    def is_along(self, other: "Pair") -> bool:
        """Whether the two holes are parallel ones of one solid."""
        return self.over == other.over and bool(abs(self.hole.axis @ other.hole.axis) > SAME_AXIS)


class Depths(NamedTuple):
    """Depths of a shaft's tip below a hole's mouth, on the way in.

    At `rim_m` the two first come near each other, and from `snug_m` on they are as near as they get. At `seat_m` they
    meet, which is infinite if the shaft passes right through.
    """

    rim_m: float
    snug_m: float
    seat_m: float


@dataclass(frozen=True, eq=False)
class Fit(Pair):
    """A pair that goes together along a straight line, with `clearance_m` to the nearest wall.

    `entry` is the shaft's frame in the hole's, with its tip at the mouth.
    """

    entry: Transform
    clearance_m: float
    depths: Depths

    @property
    def full_m(self) -> float:
        """The most engagement that it can have."""
        return min(self.depths.seat_m, self.hole.length_m, self.shaft.length_m)

    @property
    def inward(self) -> Array:
        """The direction in which the part goes, in its mate's frame."""
        return self.shaft.axis if self.over else -self.hole.axis

    def pose(self, depth_m: float) -> Transform:
        """The part's pose in its mate's frame, with the tip this far below the mouth."""
        male = self.hole.frame @ self.entry.shifted(-UP * depth_m) @ self.shaft.frame.inverse()
        return male.inverse() if self.over else male

    def engagement_at(self, depth_m: float) -> float:
        """The length over which the two overlap at this depth."""
        return max(0.0, min(depth_m, self.hole.length_m) - max(0.0, depth_m - self.shaft.length_m))


def pairs(part: ConvexSet, mate: ConvexSet) -> Iterator[Pair]:
    """Each hole of either with each shaft of the other that is thick enough for it to guide, and maybe too thick."""
    for over, (female, male) in ((False, (mate, part)), (True, (part, mate))):
        for hole in holes(female):
            yield from (Pair(hole, shaft, over) for shaft in shafts(male) if hole.width_m < LOOSEST * shaft.width_m)


@lru_cache(KEPT_SOLIDS)
def fits(part: ConvexSet, mate: ConvexSet) -> tuple[Fit, ...]:
    """The ways in which the part goes into a hole of its mate, or else over a shaft of it, or else by a slot."""
    slender = [pair for pair in pairs(part, mate) if pair.play_m > 0]
    for kind, over in product(("hole", "slot"), (False, True)):
        chosen = (pair for pair in slender if pair.hole.kind == kind and pair.over == over)
        if found := [fit for pair in chosen for fit in _from_each_end(pair)]:
            deep = [fit for fit in found if fit.full_m > least_engagement_m(fit, found)]
            snuggest_m = min(fit.play_m for fit in deep)
            return tuple(fit for fit in deep if kind == "hole" or fit.play_m < snuggest_m + AS_SNUG_M)
    return ()


def least_engagement_m(fit: Fit, among: Sequence[Fit]) -> float:
    """The engagement from which a part counts as inserted: a share of the most that it can have in that direction."""
    return ENGAGED_SHARE * max(other.full_m for other in among if fit.is_along(other))


def _from_each_end(pair: Pair) -> Iterator[Fit]:
    """At each turn about the axis that leaves about as much clearance as the best."""
    ends = product((pair.hole, pair.hole.from_other_end()), (pair.shaft, pair.shaft.from_other_end()))
    for hole, shaft in ends:
        tried = (_swept(Pair(hole, shaft, pair.over), turn_rad) for turn_rad in _turns_rad(hole, shaft))
        found = [fit for fit in tried if fit and fit.full_m > SHALLOWEST_M]
        deep = [fit for fit in found if fit.full_m >= AS_GOOD * max(each.full_m for each in found)]
        yield from (fit for fit in deep if fit.clearance_m >= AS_GOOD * max(each.clearance_m for each in deep))


def _turns_rad(hole: Feature, shaft: Feature) -> list[float]:
    """The turns that match their longest sides or, as for a plug's prongs, their neighbors; then evenly spaced ones."""
    turns_rad = [heading - _side_headings(shaft)[0] for heading in _side_headings(hole)]
    turns_rad += [
        to - start for to in _bearings(hole, holes(hole.solid)) for start in _bearings(shaft, shafts(shaft.solid))
    ]
    turns = np.array([*turns_rad, *(turns_rad[0] + TURNS_RAD)])
    distinct = np.unique(np.degrees(turns).round(1) % 360, return_index=True)[1]
    return [float(turn) for turn in turns[np.sort(distinct)]]


def _side_headings(feature: Feature) -> list[float]:
    sides = np.diff(corners_of(feature.outline), axis=0)
    longest = np.argsort(-np.linalg.norm(sides, axis=1).round(6), kind="stable")[:LONGEST_SIDES]
    return [math.atan2(y, x) for x, y in sides[longest]]


def _bearings(feature: Feature, siblings: tuple[Feature, ...]) -> list[float]:
    """The directions to the nearest few that are parallel to it."""
    to_frame = feature.frame.inverse()
    offsets = [
        to_frame.apply(each.frame.position)[:2] for each in siblings if abs(each.axis @ feature.axis) > SAME_AXIS
    ]
    apart = sorted((math.hypot(x, y), math.atan2(y, x)) for x, y in offsets if math.hypot(x, y) > feature.width_m)
    return [bearing for _, bearing in apart[:4]]


def _swept(pair: Pair, turn_rad: float) -> Fit | None:
    """The fit at this turn, if any, found by sweeping each part's shadow past those of the other solid."""
    hole = pair.hole
    shaft = pair.shaft
    rotation = rotation_about(UP, turn_rad)
    corners = np.asarray(shaft.outline.exterior.coords) @ rotation[:2, :2].T
    offset = _offset_in_slot(hole, corners) if hole.kind == "slot" else np.zeros(2)
    if offset is None or (hole.kind == "hole" and not shapely.contains_xy(hole.outline, corners).all()):
        return None
    moving = shapely.transform(shaft.silhouette.shadows, lambda points: points @ rotation[:2, :2].T + offset)
    gaps_m = shapely.distance(moving[:, None], hole.silhouette.shadows)
    abreast_m = shaft.silhouette.lows_m[:, None] - hole.silhouette.highs_m  # the depth from which two parts are so
    seat_m = float(abreast_m[gaps_m < TOUCH_M].min(initial=math.inf))
    passed = abreast_m < min(seat_m, hole.length_m + shaft.length_m) - TOUCH_M
    if not passed.any():
        return None
    clearance_m = float(gaps_m[passed].min())
    rim_m, snug_m = (
        float(abreast_m[passed & (gaps_m < clearance_m + more_m)].min()) for more_m in (NEAR_M, clearance_m)
    )
    entry = Transform(np.array([*offset, 0]), rotation)
    return Fit(hole, shaft, pair.over, entry, clearance_m, Depths(rim_m, snug_m, seat_m))


def _offset_in_slot(slot: Feature, corners: Array) -> Array | None:
    """Centers a shaft between the walls, and keeps it clear of a floor. None unless its middle is then in the slot."""
    low = corners.min(axis=0)
    high = corners.max(axis=0)
    if (high - low)[1] >= slot.width_m:
        return None
    offset: Array = -(low + high) / 2
    if slot.floored:
        offset[0] = slot.outline.bounds[0] + FLOOR_GAP_M - low[0]
    return offset if offset[0] < slot.outline.bounds[2] else None
