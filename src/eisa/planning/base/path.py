"""Path planning for a mobile base: turns on the spot, and straight runs on a visibility graph of obstacle corners.

It is a lazy A* and no sampling planner: a base that cannot go sideways needs few, long runs, as it stops between them.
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
from eisa.planning.base.doorways import Rectangle, doorways
from eisa.planning.base.footprint import FootprintChecker, turn_rad
from eisa.planning.collision import Collision
from eisa.planning.joint_path import SEARCH_CHECKS

WIDTHS_M = (0.3, 0.42, 0.6, 0.85)  # by which a way may pass a corner
RUN_UPS_M = (0.3, 0.6, 1.0)  # straight out of the start, and into the goal
SAME_M = 0.1
MOST_CORNERS = 250
STOP_S = 1.5  # what a stop costs
BACKWARD = 1.4  # by how much reversing is dearer
THERE_M = 0.005
THERE_RAD = 1e-3  # too little to drive, and to turn
START = 0  # the indices of these two among the points
GOAL = 1
ARRIVALS = 3  # at one corner, each with its own heading


def plan_base_path(footprint: FootprintChecker, goal: Array, most_checks: int = SEARCH_CHECKS) -> list[Array]:
    """The poses at which the base stops, from the start to the goal. Raises `Failure` if no path is found."""
    if norm((goal - footprint.start)[:2]) < THERE_M and (path := _turned(footprint, [footprint.start], goal[2])):
        return path
    frontier = _Frontier(footprint, goal)
    arrivals = Counter[int]()
    runs = dict[tuple[int, int, float], Collision | None]()
    blocker: Collision | None = None
    frontier.expand(START, 0, [footprint.start])
    most = footprint.checks + most_checks
    while frontier.queue and footprint.checks < most:
        _, _, spent_s, here, there, heading, before = heapq.heappop(frontier.queue)
        if arrivals[there] >= ARRIVALS:
            continue
        end = np.array([*frontier.points[there], heading])
        key = (here, there, round(heading % (2 * math.pi), 4))
        if key not in runs:
            start = np.array([*frontier.points[here], heading])
            runs[key] = footprint.edge(end) or footprint.first_collision(start, end)
        blocker = blocker or runs[key]
        if runs[key] or not (path := _turned(footprint, before, heading)):
            continue
        if there != GOAL:
            arrivals[there] += 1
            frontier.expand(there, spent_s, [*path, end])
        elif path := _turned(footprint, [*path, end], goal[2]):
            glides = footprint.chassis.holonomic and not footprint.chassis.legs  # legs are slow to go sideways
            return _blended(footprint, path) if glides and frontier.all_round else path
    cause = no_path(goal) + ("" if frontier.all_round else " in the directions in which its cameras show the floor")
    if blocker := footprint.first_collision(footprint.start, goal) or blocker:
        raise blocker.failure(Code.SEARCH_EXHAUSTED, f"{cause}; on the shortest")
    raise Failure(Code.SEARCH_EXHAUSTED, f"{cause} on which the robot has room to turn")


class _Frontier:
    """The runs still to be checked, by estimated time. It holds plain floats, as there are hundreds of thousands."""

    def __init__(self, footprint: FootprintChecker, goal: Array) -> None:
        self.points = _corners(footprint, goal, footprint.chassis.holonomic)
        self.queue: list[tuple[float, int, float, int, int, float, list[Array]]] = []
        self.all_round = all(footprint.view.watched)
        self._chassis = footprint.chassis
        self._view = footprint.view
        self._places = self.points.tolist()
        self._final = float(goal[2])
        apart_m = np.linalg.norm(self.points[:, None] - self.points, axis=2)
        self._joined = _in_sight(footprint, self.points) & (apart_m > 1e-3)
        self._runs_s = apart_m / footprint.chassis.max_speed_m_s
        self._order = count()

    def expand(self, here: int, spent_s: float, path: list[Array]) -> None:
        facing = float(path[-1][2])
        x, y = self._places[here]
        holonomic = self._chassis.holonomic
        sideways = self._chassis.max_speed_m_s / self._chassis.walking.side_speed_m_s if self._chassis.legs else None
        for there in np.flatnonzero(self._joined[here]).tolist():
            ahead = math.atan2(self._places[there][1] - y, self._places[there][0] - x)
            headings = {facing, self._final, ahead} if holonomic else (ahead, ahead + math.pi)
            for heading in (*headings, ahead + math.pi / 2, ahead - math.pi / 2) if sideways else headings:
                if not (self.all_round or self._view.watches(ahead - heading)):
                    continue
                turn = turn_rad(facing, heading)
                dearer = BACKWARD if math.cos(heading - ahead) < -0.5 else 1
                if sideways:
                    dearer *= math.hypot(math.cos(heading - ahead), sideways * math.sin(heading - ahead))
                cost_s = spent_s + STOP_S + self._runs_s.item(here, there) * dearer + self._turn_s(turn, holonomic)
                left_s = self._runs_s.item(there, GOAL) + self._turn_s(turn_rad(heading, self._final), holonomic)
                heapq.heappush(
                    self.queue, (cost_s + left_s, next(self._order), cost_s, here, there, facing + turn, path)
                )

    def _turn_s(self, angle_rad: float, holonomic: bool) -> float:
        return abs(angle_rad) / self._chassis.max_turn_rad_s + STOP_S * (abs(angle_rad) > 1e-3 and not holonomic)


def _turned(footprint: FootprintChecker, path: list[Array], heading: float) -> list[Array] | None:
    """The path with a turn on the spot to this heading, or None if there is no room for that."""
    end = np.array([*path[-1][:2], path[-1][2] + turn_rad(path[-1][2], heading)])
    if abs(end[2] - path[-1][2]) < THERE_RAD:
        return path
    return None if footprint.first_collision(path[-1], end) else [*path, end]


def no_path(goal: Array) -> str:
    """The start of the message that no path to a pose was found."""
    return "no way to ({:.2f}, {:.2f}) was found".format(*goal[:2])


def _corners(footprint: FootprintChecker, goal: Array, holonomic: bool) -> Array:
    """The start, the goal, and then each point that a way may pass through, the nearest first."""

    def run_ups() -> Iterator[Array]:
        for pose, quarter, length_m in product((footprint.start, goal), range(0, 4, 2 - holonomic), RUN_UPS_M):
            heading = pose[2] + quarter * math.pi / 2
            yield pose[:2] + length_m * np.array([math.cos(heading), math.sin(heading)])

    parts = [part.vertices for solid in footprint.obstacles.values() for part in solid.parts]
    parts += [patch.points * (1, 1, 0) + UP * footprint.height_m for patch in footprint.patches.values()]
    outlines = list(_outlines(footprint, parts))
    openings = list(doorways(footprint, outlines, goal)) if footprint.chassis.legs else []
    if footprint.ground and footprint.steps:
        openings += footprint.steps.crossings(footprint.start, goal)
        outlines += _outlines(footprint, [tread.part.vertices for tread in footprint.ground.treads])
    corners = (corner for outline in outlines for width_m in WIDTHS_M for corner in outline.corners(width_m))
    kept = {tuple((each / SAME_M).round()): each for each in corners}.values()
    nearest = sorted(kept, key=lambda each: norm(each - footprint.start[:2]) + norm(each - goal[:2]))
    headings = (footprint.start[2], goal[2], 0, math.pi / 2, math.pi, -math.pi / 2)
    roomy = (
        each
        for each in nearest[:MOST_CORNERS]
        if any(not footprint.collision(np.array([*each, way])) for way in headings)
    )
    return np.array([footprint.start[:2], goal[:2], *run_ups(), *openings, *roomy])


def _outlines(footprint: FootprintChecker, parts: list[Array]) -> Iterator[Rectangle]:
    """The least rectangle round the vertices of each part that is low or large."""
    ways = unit_circle(72)[:18, :2]
    frames = np.stack([ways, ways[:, ::-1] * (-1, 1)], axis=2)
    for vertices in parts:
        seen = vertices[:, :2] @ frames
        best = np.ptp(seen, axis=1).prod(axis=1).argmin()
        if vertices[:, 2].min() < footprint.height_m + SAME_M or np.ptp(seen[best], axis=0).max() > 2 * SAME_M:
            yield Rectangle(frames[best], seen[best].min(axis=0), seen[best].max(axis=0))


def _in_sight(footprint: FootprintChecker, points: Array) -> NDArray[np.bool_]:
    """Whether a line at the chassis' height joins each pair. It rules out most runs at once."""
    raised = np.column_stack([points, np.zeros(len(points))]) + UP * (footprint.height_m + SAME_M)
    starts, ends = np.triu_indices(len(points), 1)
    for solid in footprint.obstacles.values():
        if solid.vertices[:, 2].min(initial=math.inf) < raised[0, 2]:
            clear = solid.cast(origins := raised.take(starts, axis=0), raised.take(ends, axis=0) - origins) > 1
            starts = starts[clear]
            ends = ends[clear]
    in_sight = np.zeros((len(points), len(points)), bool)
    in_sight[starts, ends] = in_sight[ends, starts] = True
    return in_sight


def _blended(footprint: FootprintChecker, way: list[Array]) -> list[Array]:
    """A holonomic base turns as it goes, where it has the room."""
    kept = [way[0]]
    for pose, after in pairwise(way[1:]):
        if footprint.first_collision(kept[-1], after):
            kept.append(pose)
    return [*kept, way[-1]]
