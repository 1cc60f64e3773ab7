"""Free-space paths for a load that two hands hold. They are planned for the load, and both arms follow it."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, rotation_about, turn_between
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CollisionChecker
from eisa.planning.ik import EXACT, LINE_JUMP_RAD, LINE_STEP_M
from eisa.planning.pair.kinematics import RISES_M, PairKinematics
from eisa.planning.rrt import RrtConnect

SEARCH_CHECKS = 1200  # each solves IK for both arms
SEARCH_ROOM_M = np.array([0.3, 0.3, 0.35, 0])  # round the two ends
LEAST_TURN_M = 0.01
LEAST_POINTS = 8
STEP_RAD = 0.04


class _LoadSpace:
    """Poses of the load as points: where the middle of the hands is, and how far it has come on its turn, in meters."""

    def __init__(self, arms: PairKinematics, start: Array, goal: Array) -> None:
        self._arms = arms
        self._postures = start, goal
        leader, follower = arms.tools(start)
        middle = Transform((leader.position + follower.position) / 2, leader.rotation)
        self._tool = middle.inverse() @ leader
        self._rotation = leader.rotation
        end = arms.tool(goal) @ self._tool.inverse()
        self._turn = np.array(turn_between(middle.rotation, end.rotation))
        self.least_points = max(LEAST_POINTS, math.ceil(np.abs(goal - start).max() / STEP_RAD))
        self.start = np.append(middle.position, 0)
        self.goal = np.append(end.position, max(LEAST_TURN_M, norm(self._turn) * leader.distance_to(follower)))

    def tool(self, point: Array) -> Transform:
        """The leader's tool at a point."""
        angle_rad = norm(self._turn) * point[3] / self.goal[3]
        rotation = rotation_about(self._turn, angle_rad) @ self._rotation if angle_rad else self._rotation
        return Transform(point[:3], rotation) @ self._tool

    def posture(self, point: Array) -> Array | None:
        """A posture at a point, between those of the two ends."""
        behind_m = norm(point - self.start)
        share = behind_m / (behind_m + norm(self.goal - point))
        start, goal = self._postures
        joints, miss_m = self._arms.solve(self.tool(point), start + share * (goal - start))
        return joints if miss_m < EXACT else None

    def followed(self, points: Array) -> Array | None:
        """The joint path through close points, or None. The torso and spare joints go evenly to the goal's."""
        start, goal = self._postures
        path = [start]
        for index, point in enumerate(points[1:-1], 1):
            seed = path[-1] + (goal - path[-1]) / (len(points) - index)
            joints, miss_m = self._arms.solve(self.tool(point), seed)
            if miss_m >= EXACT or np.abs(joints - path[-1]).max() > LINE_JUMP_RAD:
                return None
            path.append(joints)
        return np.array([*path, goal]) if np.abs(goal - path[-1]).max() <= LINE_JUMP_RAD else None


def plan_closed_path(arms: PairKinematics, checker: CollisionChecker, start: Array, goal: Array, seed: int) -> Array:
    """Joint positions from `start` to `goal` that keep the chain closed: straight, over the top, or by RRT-Connect."""
    space = _LoadSpace(arms, start, goal)
    for corners in _routes(space, checker, seed):
        for points in _rounded(corners, space.least_points):
            if (path := space.followed(points)) is not None and checker.passable(path):
                return path
    straight = space.followed(next(_rounded(np.array([space.start, space.goal]), space.least_points)))
    hit = None if straight is None else checker.first_collision(straight)
    obstacle = f"round {hit.obstacle!r}" if hit else "that both arms can follow"
    cause = f"no way {obstacle} was found for the load within the budget of {SEARCH_CHECKS:,} postures"
    raise Failure(Code.SEARCH_EXHAUSTED, cause, budget=SEARCH_CHECKS, **(hit.drawn() if hit else {}))


def _routes(space: _LoadSpace, checker: CollisionChecker, seed: int) -> Iterator[Array]:
    ends = np.array([space.start, space.goal])
    yield ends
    for rise_m in RISES_M:
        above = ends.copy()
        above[:, 2] = np.maximum(ends[:, 2], ends[:, 2].min() + rise_m)
        yield np.array([space.start, *above, space.goal])

    def free(point: Array) -> bool:
        return (joints := space.posture(point)) is not None and checker.free(joints)

    lower = ends.min(axis=0) - SEARCH_ROOM_M * (1, 1, 0, 0)
    search = RrtConnect(free, lower, ends.max(axis=0) + SEARCH_ROOM_M, LINE_STEP_M, seed)
    if (corners := search.find(space.start, space.goal, SEARCH_CHECKS)) is not None:
        yield corners


def _rounded(corners: Array, least: int) -> Iterator[Array]:
    """Evenly spaced points along a route, with its corners rounded widely and then tightly."""
    travel_m = np.concatenate([[0], np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()])
    count = max(least, math.ceil(travel_m[-1] / LINE_STEP_M))
    points = np.column_stack([np.interp(np.linspace(0, travel_m[-1], count), travel_m, each) for each in corners.T])
    for reach in dict.fromkeys((count // 3, 2) if len(corners) > 2 else (2,)):
        padded = np.pad(points, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")  # which keeps both ends
        window = np.hanning(2 * reach + 1)
        yield np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])
