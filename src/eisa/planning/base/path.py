"""Ways across a floor, of turns on the spot and straight runs between the corners of what stands about.

A lazy A* and no sampling planner: a base that cannot go sideways needs few, long legs, since it stops between them.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise, product

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.base.footprint import FootprintChecker, turn_rad
from eisa.planning.collision import Collision
from eisa.planning.joint_path import SEARCH_CHECKS
from eisa.robots.mobile_base import MobileBase

WIDTHS_M = (0.3, 0.42, 0.6, 0.85)  # by which a way may pass a corner
RUN_UPS_M = (0.3, 0.6, 1.0)  # straight out of the start, and into the goal
SAME_M = 0.1
MOST_CORNERS = 250
STOP_S = 1.5
BACKWARD = 1.4  # what a stop costs, and by how much reversing is dearer
THERE_M = 0.005
THERE_RAD = 1e-3  # too little to drive, and to turn
ARRIVALS = 3  # at one corner, each with its own heading


def plan_base_path(
    floor: FootprintChecker, chassis: MobileBase, goal: Array, most_checks: int = SEARCH_CHECKS
) -> list[Array]:
    """The spots at which it stops, from the start to the goal."""
    points = _corners(floor, goal, chassis.holonomic)
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    in_sight = _in_sight(floor, points)
    order = count()
    arrivals = Counter[int]()
    runs = dict[tuple[int, int, float], Collision | None]()
    queue: list[tuple[float, int, float, int, int, float, list[Array]]] = []
    blocker: Collision | None = None
    # Plain floats, since the queue takes hundreds of thousands of entries.
    places = points.tolist()
    final = float(goal[2])
    holonomic = chassis.holonomic
    all_round = all(floor.view.watched)
    runs_s = apart / chassis.max_speed_m_s

    def turn_s(angle_rad: float) -> float:
        return abs(angle_rad) / chassis.max_turn_rad_s + STOP_S * (abs(angle_rad) > 1e-3 and not holonomic)

    def leave(here: int, spent_s: float, way: list[Array]) -> None:
        facing = float(way[-1][2])
        (x, y) = places[here]
        for there in np.flatnonzero(in_sight[here] & (apart[here] > 1e-3)).tolist():
            ahead = math.atan2(places[there][1] - y, places[there][0] - x)
            for heading in {facing, final, ahead} if holonomic else (ahead, ahead + math.pi):
                if not (all_round or floor.view.watches(ahead - heading)):
                    continue
                turn = turn_rad(facing, heading)
                dearer = BACKWARD if math.cos(heading - ahead) < -0.5 else 1
                cost_s = spent_s + STOP_S + runs_s.item(here, there) * dearer + turn_s(turn)
                left_s = runs_s.item(there, 1) + turn_s(turn_rad(heading, final))
                heapq.heappush(queue, (cost_s + left_s, next(order), cost_s, here, there, facing + turn, way))

    def turned(way: list[Array], heading: float) -> list[Array] | None:
        end = np.array([*way[-1][:2], way[-1][2] + turn_rad(way[-1][2], heading)])
        return (
            way
            if abs(end[2] - way[-1][2]) < THERE_RAD
            else None
            if floor.first_collision(way[-1], end)
            else [*way, end]
        )

    if apart[0, 1] < THERE_M and (way := turned([floor.start], goal[2])):
        return way
    leave(0, 0, [floor.start])
    most = floor.checks + most_checks
    while queue and floor.checks < most:
        _, _, spent_s, here, there, heading, before = heapq.heappop(queue)
        if arrivals[there] >= ARRIVALS:
            continue
        end = np.array([*points[there], heading])
        key = (here, there, round(heading % (2 * math.pi), 4))
        if key not in runs:
            runs[key] = floor.first_collision(np.array([*points[here], heading]), end)
        blocker = blocker or runs[key]
        if runs[key] or not (way := turned(before, heading)):
            continue
        if there != 1:
            arrivals[there] += 1
            leave(there, spent_s, [*way, end])
        elif way := turned([*way, end], goal[2]):
            return _blended(floor, way) if holonomic and all_round else way
    cause = no_way(goal) + ("" if all_round else " in the directions in which its cameras show the floor")
    if blocker := floor.first_collision(floor.start, goal) or blocker:
        raise blocker.failure(Code.SEARCH_EXHAUSTED, f"{cause}; on the shortest")
    raise Failure(Code.SEARCH_EXHAUSTED, f"{cause} on which the robot has room to turn")


def no_way(goal: Array) -> str:
    return "no way to ({:.2f}, {:.2f}) was found".format(*goal[:2])


def _corners(floor: FootprintChecker, goal: Array, holonomic: bool) -> Array:
    """The start, the goal, and then each point that a way may pass through, the nearest first."""

    def run_ups() -> Iterator[Array]:
        for spot, quarter, length_m in product((floor.start, goal), range(0, 4, 2 - holonomic), RUN_UPS_M):
            heading = spot[2] + quarter * math.pi / 2
            yield spot[:2] + length_m * np.array([math.cos(heading), math.sin(heading)])

    def outlines() -> Iterator[Array]:
        ways = unit_circle(72)[:18, :2]
        frames = np.stack([ways, ways[:, ::-1] * (-1, 1)], axis=2)
        parts = [part.vertices for solid in floor.obstacles.values() for part in solid.parts]
        parts += [patch.points * (1, 1, 0) + UP * floor.height_m for patch in floor.patches.values()]
        for vertices in parts:
            seen = vertices[:, :2] @ frames
            best = np.ptp(seen, axis=1).prod(axis=1).argmin()
            if vertices[:, 2].min() < floor.height_m + SAME_M or np.ptp(seen[best], axis=0).max() > 2 * SAME_M:
                for width_m in WIDTHS_M:
                    edges = zip(seen[best].min(axis=0) - width_m, seen[best].max(axis=0) + width_m, strict=True)
                    yield from np.array(list(product(*edges))) @ frames[best].T

    kept = {tuple((each / SAME_M).round()): each for each in outlines()}.values()
    nearest = sorted(kept, key=lambda each: norm(each - floor.start[:2]) + norm(each - goal[:2]))
    headings = (floor.start[2], goal[2], 0, math.pi / 2, math.pi, -math.pi / 2)
    roomy = (
        each for each in nearest[:MOST_CORNERS] if any(not floor.collision(np.array([*each, way])) for way in headings)
    )
    return np.array([floor.start[:2], goal[:2], *run_ups(), *roomy])


def _in_sight(floor: FootprintChecker, points: Array) -> NDArray[np.bool_]:
    """Whether a line at the chassis' height joins each pair. It rules out most runs at once."""
    raised = np.column_stack([points, np.zeros(len(points))]) + UP * (floor.height_m + SAME_M)
    starts, ends = np.triu_indices(len(points), 1)
    for solid in floor.obstacles.values():
        if solid.vertices[:, 2].min(initial=math.inf) < raised[0, 2]:
            clear = solid.cast(origins := raised.take(starts, axis=0), raised.take(ends, axis=0) - origins) > 1
            starts = starts[clear]
            ends = ends[clear]
    in_sight = np.zeros((len(points), len(points)), bool)
    in_sight[starts, ends] = in_sight[ends, starts] = True
    return in_sight


def _blended(floor: FootprintChecker, way: list[Array]) -> list[Array]:
    """A holonomic base turns as it goes, where it has the room."""
    kept = [way[0]]
    for spot, after in pairwise(way[1:]):
        if floor.first_collision(kept[-1], after):
            kept.append(spot)
    return [*kept, way[-1]]
