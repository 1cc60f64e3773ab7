"""Finds free spots on a surface: to set an object aside, or to meet a goal that says where."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from eisa.compiler.task_planner.preconditions import HAND_M, sweep
from eisa.geometry.convex import unit_circle
from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, norm
from eisa.scene_graph.areas import NEXT_TO_M, area_of
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

ROOMY_M = 0.055
TIGHT_M = 0.01  # beside the thing: for any hand, and at the least
HEADROOM_M = 0.4
REFUSED_RADIUS_M = 0.05
WITHIN_M = 0.008
FIXED_BASE_M = 0.16
GRID = np.array([(x, y, 0) for x, y in product(np.linspace(-1, 1, 41), repeat=2)])


@dataclass
class SpotSampler:
    """Samples spots on a grid, away from the refused points and keep-out `zones`. A `mobile` robot reaches anywhere."""

    scene: SceneGraph
    mobile: bool
    refused_points: Sequence[Array] = ()
    zones: Sequence[Zone] = ()
    _reach_m: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        """Estimates the reach from where the tools wait, since a profile does not say how far an arm reaches."""
        radii = [norm((tool - self.scene.base.position)[:2]) for tool in self.scene.tools]
        self._reach_m = min(radii, default=0), max(radii, default=np.inf)

    def aside(self, name: str, surface: str, reserved: Sequence[Array]) -> Array | None:
        """A spot near where an object is, and away from the `reserved` points."""
        thing = self.scene[name]
        top = self.scene[surface]
        near = np.clip(thing.center, top.low, top.high)
        for span_m in (0.25, 0.8):
            points = near + GRID * span_m
            costs = np.linalg.norm((points - near)[:, :2], axis=1)
            for point in reserved:
                costs += 3 * np.maximum(
                    0, 2 * ROOMY_M + thing.radius_m - np.linalg.norm((points - point)[:, :2], axis=1)
                )
            spot = self._best(name, surface, points, costs, (), ROOMY_M / 2 if span_m < 0.5 else TIGHT_M)
            if spot is not None:
                return spot
        return None

    def meeting(self, goal: GoalPredicate, surface: str, overlooked: Collection[str] = ()) -> Array | None:
        """A spot that meets a goal, if the `overlooked` entities were not there."""
        thing = self.scene[goal.subject]
        area = area_of(goal, self.scene)
        if area:
            points = area.ideal + GRID * 0.16
            points = points[area.zone.outside_m(points) < -min(WITHIN_M, area.zone.half_size_m.min() / 2)]
            costs = 3 * np.linalg.norm((points - area.ideal)[:, :2], axis=1)
        else:
            other = self.scene[goal.object]
            points = other.center + GRID * (other.radius_m + thing.radius_m + NEXT_TO_M)
            points[:, 2] = other.center[2]
            gaps = _outside_m(points, other.corners) - thing.radius_m / 1.42
            half = (thing.high - thing.low) / 2  # a long thing is further off by its side than by its end
            apart = _apart_m(points, other.low - half, other.high + half)
            points = points[np.maximum(gaps, apart) < NEXT_TO_M * 0.6]
            costs = 0.2 * np.linalg.norm((points - thing.center)[:, :2], axis=1)
        spot = self._best(goal.subject, surface, points, costs, overlooked, TIGHT_M)
        if spot is None:  # it was asked for, even if that is in a door's way
            spot = self._best(goal.subject, surface, points, costs, overlooked, TIGHT_M, avoid_sweeps=False)
        return spot

    def _best(
        self,
        name: str,
        surface: str,
        points: Array,
        costs: Array,
        overlooked: Collection[str],
        least_m: float,
        *,
        avoid_sweeps: bool = True,
    ) -> Array | None:
        scene = self.scene
        thing = self.scene[name]
        top = self.scene[surface]
        clear_m = np.full(len(points), ROOMY_M)
        floor_m = top.low[2] if top.hollow and not scene.moving_parts(surface) else top.high[2]
        skipped = {name, *scene.supported_objects(name), *overlooked, *scene.manifest.lineage(surface), *scene.held}
        others = [other for other in scene.things.values() if other.id not in skipped]
        boxes = [(other.low, other.high) for other in others if other.seen and other.shape.parts]
        swept = [
            sweep(scene, other.id) for other in others if avoid_sweeps and other.info.handle and scene.travel(other.id)
        ]
        boxes += [(low - (1 - UP) * HAND_M / 2, high + (1 - UP) * HAND_M / 2) for low, high in swept]
        near_low = points.min(axis=0, initial=1e9) - 0.3
        near_high = points.max(axis=0, initial=-1e9) + 0.3
        for low, high in boxes:
            is_near = (low < near_high)[:2].all() and (near_low < high)[:2].all()
            if is_near and high[2] > floor_m + 0.002 and low[2] < floor_m + HEADROOM_M:
                clear_m = np.minimum(clear_m, _apart_m(points, low, high) - thing.radius_m)
        for point in self.refused_points:
            clear_m[np.linalg.norm((points - point)[:, :2], axis=1) < REFUSED_RADIUS_M] = -1
        for zone in self.zones:
            outside_m = zone.outside_m(points * (1, 1, 0) + UP * (floor_m + 0.05))
            clear_m = np.minimum(clear_m, outside_m - thing.radius_m - ROOMY_M)
        radii = np.linalg.norm((points - scene.base.position)[:, :2], axis=1)
        if self.mobile or len(scene.tools) == 1:
            clear_m[radii < FIXED_BASE_M * (1 + 2 * self.mobile)] = -1
        if not self.mobile:
            own_m = norm((thing.center - scene.base.position)[:2])
            beyond_m = np.maximum(min(own_m, self._reach_m[0]) - radii, radii - max(own_m, self._reach_m[1]))
            costs = costs + 2 * np.maximum(0, beyond_m)
        costs = np.where(clear_m >= least_m, costs + 6 * (ROOMY_M - clear_m), np.inf).round(6)
        order = np.argsort(costs, kind="stable")[: int((clear_m >= least_m).sum())]
        rim = unit_circle(4) * (thing.radius_m + 0.005)
        for batch in np.array_split(order, [8, 64]):
            rims = points[batch, None] * (1, 1, 0) + rim + UP * (top.high[2] + 0.01)
            drops = top.solid.cast(rims.reshape(-1, 3), -UP).reshape(-1, 4) if len(batch) else np.empty((0, 4))
            for index, own in zip(batch, drops, strict=True):
                is_level = np.isfinite(own).all() and np.ptp(own) < 0.002
                if is_level and (own[0] > 0.015 or floor_m == top.high[2] or not top.hollow):
                    return np.array([*points[index, :2], top.high[2] + 0.01 - own[0]])
        return None


def _apart_m(points: Array, low: Array, high: Array) -> Array:
    """The distance, seen from above, from each point to a box."""
    return np.asarray(np.linalg.norm(np.maximum(0, np.maximum(low - points, points - high))[:, :2], axis=1))


def _outside_m(points: Array, corners: Array) -> Array:
    """The distance, seen from above, from each point to the convex outline of some corners."""
    ways = unit_circle(16).T
    return np.asarray((points @ ways - (corners @ ways).max(axis=0)).max(axis=1))
