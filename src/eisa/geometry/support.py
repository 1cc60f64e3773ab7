"""Support and containment between rigid bodies, from geometry alone: what rests on what, and what is in what.

The scene graph, the planner, the predicates and the scene loader all take these rules from here. Gravity is along -z.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, product

import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, ConvexSet, unit_circle
from eisa.geometry.mouth import SUNK_COVER_M, Mouth
from eisa.geometry.transform import UP, Array, Transform, norm

RESTING_GAP_M = 0.003  # a body that is this near to what is below it rests on that
OBSERVED_GAP_M = 0.008  # the same in a snapshot, where cameras may have put each of the two 4 mm off
FIXTURE_GAP_M = 0.05  # what is fixed may be modeled this far above the surface that it seems to stand on
WIDE_M = 0.4  # a support wider than this has room for whatever is put on it
THIN = 0.35  # the most thickness of what stands on edge, as a share of its height
PLAY_M = 0.03  # by which it can shift in a rack
FEWEST_HOLLOW_PARTS = 4  # convex ones: a floor and three walls


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid body at a pose in the world. `shape` and `mass_offset_m`, its center of mass, are in its own frame."""

    shape: ConvexSet
    pose: Transform
    mass_offset_m: tuple[float, float, float] = (0, 0, 0)

    @cached_property
    def solid(self) -> ConvexSet:
        """Its shape in the world."""
        return self.shape.moved(self.pose)

    @cached_property
    def corners(self) -> Array:
        """Its vertices in the world, or just its origin if it has nothing solid."""
        return self.pose.apply(self.shape.vertices if self.shape.parts else np.zeros((1, 3)))

    @cached_property
    def low(self) -> Array:
        """The lowest corner of its axis-aligned bounding box."""
        return np.asarray(self.corners.min(axis=0))

    @cached_property
    def high(self) -> Array:
        """The highest corner of its axis-aligned bounding box."""
        return np.asarray(self.corners.max(axis=0))

    @cached_property
    def center(self) -> Array:
        """The center of its axis-aligned bounding box."""
        return (self.low + self.high) / 2

    @cached_property
    def center_of_mass(self) -> Array:
        """Its center of mass in the world."""
        return self.pose.apply(np.array(self.mass_offset_m))

    @cached_property
    def size_m(self) -> Array:
        """Its extent along each of its own axes."""
        return np.asarray(np.ptp(self.shape.vertices, axis=0)) if self.shape.parts else np.zeros(3)

    @cached_property
    def bulk_m3(self) -> float:
        """The volume of a box of its size."""
        return float(np.prod(self.size_m))

    @property
    def wide(self) -> bool:
        """Whether it spans more than `WIDE_M`, as a table does."""
        return bool((self.high - self.low)[:2].max() > WIDE_M)

    @cached_property
    def hollow(self) -> bool:
        """Whether it has a floor with walls round it."""
        if len(self.shape.parts) < FEWEST_HOLLOW_PARTS:
            return False
        shares = np.array(list(product((0.25, 0.5, 0.75), (0.25, 0.5, 0.75), [1.01])))
        origins = self.low + shares * (self.high - self.low)
        enter = self.solid.spans(origins, -UP).enter
        rows, parts = np.nonzero(np.isfinite(enter))
        above = origins[rows] - UP * (enter[rows, parts, None] - SUNK_M)
        free = above[self.solid.cast(above, UP) > 0]
        return bool(len(free) and (self.solid.encloses(free) >= WALLED).any())

    @cached_property
    def mouth(self) -> Mouth | None:
        """Its opening, if it stands open."""
        return Mouth.of(self.solid, self.center_of_mass)

    def gap_m(self, other: "Body") -> float:
        """The distance between the two axis-aligned bounding boxes."""
        return norm(np.maximum(0, np.maximum(self.low - other.high, other.low - self.high)))

    def depths_m(self, points: Array) -> Array:
        """How far below each point it begins: zero from within it, and infinity for a miss."""
        rotation = self.pose.rotation  # the rays are cheaper to move than its parts
        return self.shape.cast((points - self.pose.position).dot(rotation), -rotation[2])

    def underside(self, across: int) -> Array:
        """The points of its surface that are seen from below, on a grid with this many to a side."""
        grid = np.array(list(product(*np.linspace(self.low[:2], self.high[:2], across).T, [self.low[2]])))
        grid[:, 2] += self.solid.cast(grid, UP)
        return np.asarray(grid[np.isfinite(grid[:, 2])])

    def lowest_corners(self, count: int) -> Array:
        """Up to this many of its vertices, the lowest first."""
        return np.asarray(self.corners[np.argsort(self.corners[:, 2])[:count]])

    def plumb_point(self) -> Array:
        """The point under its center of mass, at the height of its lowest point."""
        return np.array([*self.center_of_mass[:2], self.low[2]])


def drops_m(points: Array, bodies: Iterable[Body], sunk_m: float = 0) -> Array:
    """How far each point would fall onto the bodies: infinity for a miss, and negative if up to `sunk_m` within one."""
    origins = points + UP * sunk_m
    depths_m = (body.depths_m(origins) for body in bodies)
    return np.asarray(reduce(np.minimum, depths_m, np.full(len(points), np.inf)) - sunk_m)


def drop_m(body: Body, onto: Iterable[Body]) -> float:
    """How far a body would fall, without turning, before its lowest vertices or its plumb point met one of these."""
    return float(drops_m(np.vstack([body.lowest_corners(64), body.plumb_point()]), onto, RESTING_GAP_M).min())


def rests_on(body: Body, support: Body) -> bool:
    """Whether a body has its center of mass over the support's bounding box, and no room to fall onto it."""
    center = body.center_of_mass
    is_over = (support.low < center).all() and (center < support.high)[:2].all()
    if not (is_over and support.shape.parts):
        return False
    return drop_m(body, [support]) < RESTING_GAP_M or _rests_on_rim(body, support)


def _rests_on_rim(body: Body, support: Body) -> bool:
    """Whether a body lies across a mouth. Then it has none of its own corners over the thin walls."""
    is_level = -SUNK_COVER_M < body.low[2] - support.high[2] < RESTING_GAP_M
    if not (is_level and support.hollow and support.mouth):
        return False
    return bool(support.mouth.gaps_m(body.solid, rings=(1,)).min() < RESTING_GAP_M)


def rests_on_top(bottom_m: float, top_m: float, distance_m: Callable[[], float], gap_m: float = RESTING_GAP_M) -> bool:
    """Whether an underside is level with a top, such as a rim, and the two touch. The distance is measured last."""
    return abs(bottom_m - top_m) <= gap_m and distance_m() <= gap_m


def supported_objects(support: str, candidates: Iterable[str], is_on: Callable[[str, str], bool]) -> list[str]:
    """The candidates that are on the support, and those on them in turn. `is_on(upper, lower)` tells each step."""
    names = list(candidates)
    stack = [support]
    for lower in stack:
        stack += [name for name in names if name not in stack and is_on(name, lower)]
    return stack[1:]


def supports_beneath(name: str, support_of: Callable[[str], str | None]) -> list[str]:
    """An object's support, that one's support, and so on down."""
    stack = [name]
    while (support := support_of(stack[-1])) and support not in stack:
        stack.append(support)
    return stack[1:]


def support_margin_m(feet: Array, center: Array) -> float:
    """How far a center of mass is inside the support polygon of these points: negative outside, and -1 with none."""
    return float(((feet - center) @ unit_circle(72).T).max(axis=0, initial=-1).min())


def static_margins(body: Body, others: Iterable[Body]) -> tuple[float, float]:
    """A body's support margin on the others in meters, and the angle in radians by which it may tilt before it tips."""
    sole_m = body.low[2] + RESTING_GAP_M / 3
    grid = body.underside(25)
    feet = np.vstack([grid[grid[:, 2] <= sole_m] * (1, 1, 0) + UP * sole_m, body.corners[body.corners[:, 2] < sole_m]])
    margin_m = support_margin_m(feet[drops_m(feet, others) < RESTING_GAP_M], body.center_of_mass)
    return margin_m, math.atan2(margin_m, body.center_of_mass[2] - body.low[2])


def is_over_floor(point: Array, container: Body) -> bool:
    """Whether a point is above some part of the container, and not within its material."""
    return bool(0 < container.depths_m(point)[0] < math.inf)


def walled_share(point: Array, container: Body, height_m: float) -> float:
    """The share of sides on which the container walls a point in at this height. Zero unless it is over the floor."""
    if not is_over_floor(point, container):
        return 0.0
    local = container.pose.inverse().apply(np.array([[*point[:2], height_m]]))
    return float(container.shape.encloses(local, container.pose.rotation)[0])


def containment(body: Body, container: Body) -> float:
    """The share of sides on which a body is walled in, just above its underside. From `WALLED` on, it is inside."""
    if norm(body.center_of_mass - container.pose.position) > container.shape.radius_m + body.shape.radius_m:
        return 0.0
    share = walled_share(body.center_of_mass, container, body.low[2] + SUNK_M)
    return 1.0 if share < WALLED and _is_racked(body, container) else share


def _is_racked(body: Body, rack: Body) -> bool:
    """Whether a body stands down among bars that stop it on every side, as a plate does in a rack with no floor."""
    sunk = body.plumb_point() + UP * SUNK_M
    is_among = (rack.low < sunk).all() and (sunk < rack.high).all()
    if len(rack.shape.parts) < FEWEST_HOLLOW_PARTS or not is_among or rack.depths_m(sunk)[0] == 0:
        return False
    if body.size_m.min() > THIN * (body.high[2] - body.low[2]):
        return False
    return all(
        min(rack.solid.cast(body.corners, side).min(), body.solid.cast(rack.corners, -side).min()) < PLAY_M
        for side in unit_circle(8)
    )


def smallest_container(body: Body, others: Mapping[str, Body]) -> str | None:
    """The name of the smallest hollow body that is larger than this one and walls in the middle of its underside."""
    sunk = np.array([*body.center[:2], body.low[2] + SUNK_M])

    def contains(other: Body) -> bool:
        surrounds = other.bulk_m3 > body.bulk_m3 and (other.low < sunk).all() and (sunk < other.high).all()
        return bool(surrounds and other.hollow and walled_share(sunk, other, sunk[2]) >= WALLED)

    containers = (name for name, other in others.items() if contains(other))
    return min(containers, key=lambda name: others[name].bulk_m3, default=None)


def direct_support(body: Body, others: Mapping[str, Body], container: str | None, *, loose: bool) -> str | None:
    """The one observed body that bears this one: that under its feet, or else its container, a rim or a mouth.

    A part's shapes are its whole's too, so of two that bear it alike the smaller counts.
    """
    reach_m = OBSERVED_GAP_M / 2
    near = [name for name, other in others.items() if body.gap_m(other) < OBSERVED_GAP_M]
    below = sorted((name for name in near if others[name].low[2] < body.low[2] - 1e-4), key=lambda n: others[n].bulk_m3)
    lowest = body.corners[body.corners[:, 2] < body.low[2] + reach_m]
    feet = np.vstack([lowest[:: max(1, len(lowest) // 16)], [*body.center[:2], body.low[2]]])
    feet = feet + 0.1 * (body.center - feet) * (1, 1, 0) + UP * min(OBSERVED_GAP_M, body.size_m.min() / 2 + 1e-4) / 2
    drops = {name: others[name].depths_m(feet) for name in below}
    scores = {
        name: (-round(float(drop.min()) / 0.002), int((drop < OBSERVED_GAP_M).sum()))
        for name, drop in drops.items()
        if drop.min() < 2 * OBSERVED_GAP_M
    }
    if scores:
        return max(scores, key=scores.__getitem__)

    def is_rim(name: str) -> bool:
        return rests_on_top(body.low[2], others[name].high[2], lambda: body.gap_m(others[name]), reach_m)

    # What is wedged in a mouth, as a bowl is in a smaller one, has nothing just under its lowest points.
    mouths = (name for name, drop in drops.items() if np.isfinite(drop[-1]) and loose)
    return container or next(chain(filter(is_rim, below), mouths), None)


def surface_under_fixture(body: Body, fixed: Mapping[str, Body]) -> str | None:
    """The name of the wide surface just below a fixed body that does not touch it."""
    bottom = np.array([*body.center[:2], body.low[2] - 1e-4])
    surfaces = (name for name, other in fixed.items() if other.wide and body.gap_m(other) < FIXTURE_GAP_M)
    drops = {name: float(fixed[name].depths_m(bottom)[0]) for name in surfaces}
    return min((name for name, drop in drops.items() if 0 < drop < FIXTURE_GAP_M), key=drops.__getitem__, default=None)
