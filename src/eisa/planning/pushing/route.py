"""Routes of straight legs for a slider, from a lazy roadmap: a leg stays in it until the hand turns out not to fit."""

import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.pushing.goals import GoalSpots
from eisa.planning.pushing.room import AMPLE_M, STEP_M, RoomMap
from eisa.planning.pushing.slider import Slider

DETOUR_M = 0.3  # the most by which a route leaves the box round its start and its goal
NODES_ACROSS = 22  # of the roadmap, along its longer side
NEIGHBORS = 5  # the longest leg between two nodes, in their spacings
SAMPLES = 48  # along a leg
MOST_GOALS = 48
LEG_COST_M = 0.08  # a new leg takes as long as this much pushing
CRAMPED = 4.0  # a meter with no room costs this many more
CRAMPED_END_M = 0.15  # and an end with no room this much
WIDE_LANDING = 10.0  # and a meter by which a drop misses this many
FLIGHT_M = 0.01  # that it goes on while it falls
HAND_BEHIND_M = 0.04  # of the slider, where it needs twice as much room
SHORTEST_LEG_M = 0.012
ALIKE = math.cos(math.radians(15))  # legs from one spot, for which the hand needs the same room


class Leg(NamedTuple):
    """A straight push from spot to spot, with the least room on its way. `nodes` are its ends in the roadmap."""

    start: Array
    end: Array
    room_m: float
    nodes: tuple[int, int]

    @property
    def length_m(self) -> float:
        """How far the slider goes."""
        return norm(self.end - self.start)

    @property
    def direction(self) -> Array:
        """The unit direction of the push, in three dimensions."""
        return np.asarray(np.append(self.end - self.start, 0) / self.length_m)


class Roadmap:
    """Legs between the slider's spot, its goals and, with `detours`, the roomiest spot of each square of a lattice."""

    def __init__(self, slider: Slider, goals: GoalSpots, *, detours: bool) -> None:
        self._goals = goals
        ends = np.vstack([slider.spot, goals.spots])
        self.map = RoomMap(slider, ends.min(axis=0) - DETOUR_M * detours, ends.max(axis=0) + DETOUR_M * detours)
        spots, end_costs_m = self._ends()
        self._spacing = math.ceil(max(len(self.map.xs), len(self.map.ys)) / NODES_ACROSS)  # in cells
        self._nodes = np.vstack([slider.spot, spots, self._waypoints() if detours else np.empty((0, 2))])
        self._end_costs_m = np.full(len(self._nodes), np.inf)
        self._end_costs_m[1 : 1 + len(spots)] = end_costs_m
        self._sources, self._targets = self._pairs()
        self._rooms_m, self._costs_m = self._measured()

    def best(self) -> list[Leg] | None:
        """The cheapest route that is left, or None."""
        usable = np.isfinite(self._costs_m)
        edges = (self._costs_m[usable], (self._sources[usable], self._targets[usable]))
        costs_m, before = dijkstra(csr_matrix(edges, (len(self._nodes),) * 2), indices=0, return_predecessors=True)
        path = [int(np.argmin(costs_m := costs_m + self._end_costs_m))]
        if not np.isfinite(costs_m[path[0]]):
            return None
        while path[0]:
            path.insert(0, int(before[path[0]]))
        rooms_m = (self._rooms_m[(self._sources == a) & (self._targets == b)][0] for a, b in pairwise(path))
        ends = zip(pairwise(path), rooms_m, strict=True)
        return [Leg(self._nodes[a], self._nodes[b], float(room_m), (a, b)) for (a, b), room_m in ends]

    def forbid(self, leg: Leg, *, at_start: bool) -> None:
        """Drops a leg, and those like it: all if the hand had no room `at_start`, and else those that are as long."""
        ways = self._nodes[self._targets] - self._nodes[self._sources]
        lengths_m = np.linalg.norm(ways, axis=1)
        alike = ways @ leg.direction[:2] > ALIKE * lengths_m
        self._costs_m[alike & (self._sources == leg.nodes[0]) & (at_start | (lengths_m > leg.length_m - 1e-6))] = np.inf
        self._costs_m[self._sources == leg.nodes[0]] += LEG_COST_M  # the spot may be a bad one for any leg
        if not at_start:  # it is likely to be the end that has no room, from whichever spot it is come to that way
            near = np.linalg.norm(self._nodes[self._targets] - leg.end, axis=1) < STEP_M
            self._costs_m[near] += np.where(alike[near], np.inf, LEG_COST_M / 2)

    def drop_stroke_m(self, leg: Leg) -> float:
        """How far to push on a leg that ends in a drop. The hand stops at the edge if it could run into what fell."""
        slider = self.map.slider
        floor_m = self._goals.floor_m
        if floor_m is None or slider.bottom_m - floor_m > slider.body.size_m.max():
            return leg.length_m
        lengths_m = np.linspace(0, leg.length_m, 4 * SAMPLES)
        is_clear = self.map.read(self._end_room_m, leg.start + lengths_m[:, None] * leg.direction[:2]) >= 0
        return float(lengths_m[is_clear].min(initial=leg.length_m))

    def failure(self) -> Failure:
        """Why there is no route: what is at the best goal, or else what is on the straight way there."""
        slider = self.map.slider
        scene = slider.group.scene
        entity = slider.entity
        goal = self._goals.spots[0]
        is_shut = not np.isfinite(self._end_costs_m).any()
        shares = np.linspace(0, 1, math.ceil(norm(goal - slider.spot) / 0.01) + 1)[1:]
        fall_m = 0 if self._goals.floor_m is None or not is_shut else slider.bottom_m - self._goals.floor_m
        for share in shares[-1:] if is_shut else shares:
            there = slider.at(slider.spot + share * (goal - slider.spot))
            state = there.moving({entity: there.state.poses[entity].shifted(UP * (STEP_M - fall_m))}).state
            hits = (name for name in slider.others if scene.distance_m(state, slider.moved, [name], 1) < 0.001)
            if hit := next(
                (name for name in hits if slider.others[name].high[2] > slider.bottom_m + STEP_M - fall_m), None
            ):
                cause = f"pushed to its goal, {entity!r} would hit {hit!r}" + ", and no way leads round" * (not is_shut)
                return Failure(Code.GOAL_IN_COLLISION, cause, pair=[entity, hit])
        where = "at its goal" if is_shut else "on the way to its goal"
        return Failure(Code.NO_FREE_SPOT, f"nothing would bear {entity!r} {where}", entity=entity)

    @cached_property
    def _last_leg_room_m(self) -> Array:
        return self.map.room_m if self._goals.floor_m is None else self.map.room_over_m(self._goals.floor_m)

    @cached_property
    def _end_room_m(self) -> Array:
        return self.map.room_m if self._goals.floor_m is None else self.map.room_on_m(self._goals.floor_m)

    def _ends(self) -> tuple[Array, Array]:
        """The goals at which the slider fits, with their costs. Of many, the best and a spread of the others."""
        spots, costs_m, floor_m = self._goals
        room_m = self.map.read(self._end_room_m, spots)
        order = np.argsort(costs_m + CRAMPED_END_M * _cramp(room_m), kind="stable")
        costs_m = CRAMPED_END_M * _cramp(room_m) + (
            costs_m if floor_m is None else 0
        )  # a drop's is that of its landing
        order = order[room_m[order] >= 0]
        chosen = (
            order[np.unique((np.linspace(0, 1, MOST_GOALS) ** 2 * (len(order) - 1)).astype(int))]
            if len(order)
            else order
        )
        return spots[chosen], costs_m[chosen]

    def _waypoints(self) -> Array:
        """The roomiest spot of each square, which keeps narrow passages in the roadmap."""
        size = self._spacing
        rows, columns = (length // size for length in self.map.room_m.shape)
        squares = self.map.room_m[: rows * size, : columns * size].reshape(rows, size, columns, size).swapaxes(1, 2)
        off_center = np.hypot(*np.indices((size, size)) - (size - 1) / 2) / size
        scores = (np.minimum(squares, AMPLE_M) - 1e-4 * off_center).reshape(rows, columns, -1)
        cells = np.indices((rows, columns)) * size + np.divmod(scores.argmax(axis=2), size)
        spots = np.stack([self.map.xs[cells[0]], self.map.ys[cells[1]]], axis=-1)[scores.max(axis=2) > 0]
        return np.asarray(spots[np.linalg.norm(self.map.slider.within_travel(spots) - spots, axis=1) < 1e-6])

    def _pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The nodes that a leg may join. None leaves a goal, and only one from the start may be very short or long."""
        lengths_m = np.linalg.norm(self._nodes[:, None] - self._nodes, axis=2)
        joined = (lengths_m > SHORTEST_LEG_M) & (lengths_m < NEIGHBORS * self._spacing * self.map.cell_m)
        is_goal = np.isfinite(self._end_costs_m)
        joined[0] = lengths_m[0] > np.where(is_goal, 1e-4, SHORTEST_LEG_M)
        joined[is_goal] = False
        joined[:, 0] = False
        sources, targets = np.nonzero(joined)
        return sources, targets

    def _measured(self) -> tuple[Array, Array]:
        """Each leg's least room, and its cost. The slider may stay as cramped as it is at the start."""
        starts = self._nodes[self._sources]
        ways = self._nodes[self._targets] - starts
        lengths_m = np.linalg.norm(ways, axis=1)
        spots = starts[:, None] + np.linspace(0, 1, SAMPLES)[:, None] * ways[:, None]
        rooms_m = self.map.read(self.map.room_m, spots)
        is_last = np.isfinite(self._end_costs_m[self._targets])
        rooms_m[is_last] = self.map.read(self._last_leg_room_m, spots[is_last])
        needed_m = np.where(self._sources == 0, np.minimum(rooms_m[:, 0] - self.map.cell_m, 0), 0)
        least_m = rooms_m.min(axis=1)
        behind = spots - (HAND_BEHIND_M * ways / lengths_m[:, None])[:, None]
        cramps = _cramp(rooms_m) + _cramp(self.map.read(self.map.clearance_m, behind) - AMPLE_M)
        costs_m = LEG_COST_M + lengths_m * (1 + CRAMPED * cramps.mean(axis=1))
        if self._goals.floor_m is not None:
            costs_m[is_last] += WIDE_LANDING * self._landing_errors_m(spots[is_last])
        return least_m, np.where(least_m >= needed_m, costs_m, np.inf)

    def _landing_errors_m(self, legs: Array) -> Array:
        """How far from the best goal each leg drops the slider: as soon as that is clear of the edge, or at its end."""
        is_clear = self.map.read(self._end_room_m, legs) >= FLIGHT_M
        is_clear[:, -1] = True
        landings = legs[np.arange(len(legs)), is_clear.argmax(axis=1)]
        return np.asarray(np.linalg.norm(landings - self._goals.spots[0], axis=1))


def _cramp(room_m: Array) -> Array:
    """From zero with ample room to one with none."""
    return np.asarray(np.clip(1 - room_m / AMPLE_M, 0, 1) ** 2)
