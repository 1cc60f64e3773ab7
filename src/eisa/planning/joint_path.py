"""Free-space motion planning: a straight joint path if that is clear, else over the top, else by RRT-Connect."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CollisionChecker
from eisa.planning.ik import EXACT, Kinematics
from eisa.planning.rrt import RrtConnect
from eisa.planning.style import MotionStyle

RISES_M = (0.08, 0.16, 0.28, 0.4)
SEARCH_CHECKS = 40_000  # a count, not a time, so that a result never depends on the machine's load
SAMPLES = 60
MOST_BULGE_RAD = 0.3  # of any joint; near a singularity a small arc would take far more
FINEST_M = 0.005  # between two checks of the search


def plan_joint_path(
    arm: Kinematics, checkers: Iterable[CollisionChecker], start: Array, goal: Array, seed: int, style: MotionStyle
) -> Array:
    """Evenly spaced joint positions from `start` to `goal`. The path has the style's arc where there is room for it.

    The plain paths are tried under each of the `checkers` in turn, and the search under the last.
    """
    for checker in checkers:
        if (path := _plain_path(arm, checker, start, goal)) is not None:
            break
    else:
        path = _rounded(checker, _search(arm, checker, start, goal, seed))
    if not (style.arc or style.bow):
        return path
    arced = _arced(arm, path, style)
    return arced if (arced >= arm.lower).all() and (arced <= arm.upper).all() and checker.passable(arced) else path


def _arced(arm: Kinematics, path: Array, style: MotionStyle) -> Array:
    """The path with its middle moved up and aside, and its ends kept."""
    across = (arm.tool(path[-1]).position - arm.tool(path[0]).position) * (1, 1, 0)
    shift_m = UP * style.arc * norm(across) + cross(UP, across) * style.bow
    bulge = arm.nudge(path[len(path) // 2], shift_m)
    bulge /= max(1, abs(bulge).max() / MOST_BULGE_RAD)
    shares = np.linspace(0, 1, len(path))
    return np.asarray(path + np.outer(4 * shares * (1 - shares), bulge))


def _plain_path(arm: Kinematics, checker: CollisionChecker, start: Array, goal: Array) -> Array | None:
    straight = np.array([start, goal])
    if checker.passable(straight):
        return np.linspace(start, goal, SAMPLES // 3)
    guesses = (
        each for path in chain([straight], _over_the_top(arm, start, goal)) for each in (path, checker.levelled(path))
    )
    corners = next(
        (path for path in guesses if path is not None and path is not straight and checker.passable(path)), None
    )
    return None if corners is None else _rounded(checker, corners)


def _over_the_top(arm: Kinematics, start: Array, goal: Array) -> Iterator[Array]:
    ends = [(joints, arm.tool(joints)) for joints in (start, goal)]
    middle = (start + goal) / 2
    lowest = min(tool.position[2] for _, tool in ends)

    def raised(joints: Array, tool: Transform, height_m: float) -> Array | None:
        solved, miss = arm.solve(tool.shifted(UP * max(0, height_m - tool.position[2])), joints)
        return solved if miss < 1000 * EXACT else None

    for rise_m in RISES_M:
        peak = raised(middle, arm.tool(middle), lowest + rise_m)
        if peak is not None:
            yield np.array([start, peak, goal])
        above = [raised(joints, tool, lowest + rise_m) for joints, tool in ends]
        if above[0] is not None and above[1] is not None:
            yield np.array([start, above[0], above[1], goal])


def _search(arm: Kinematics, checker: CollisionChecker, start: Array, goal: Array, seed: int) -> Array:
    """RRT-Connect, with each joint scaled by how far it moves the arm."""
    scale = checker.levers_m
    least = np.minimum(start, goal)
    most = np.maximum(start, goal)
    lower = np.minimum(np.maximum(arm.lower, least - arm.roam), least)
    upper = np.maximum(np.minimum(arm.upper, most + arm.roam), most)
    resolution_m = max(checker.clearance_m, FINEST_M)
    search = RrtConnect(lambda point: checker.free(point / scale), lower * scale, upper * scale, resolution_m, seed)
    corners = search.find(start * scale, goal * scale, SEARCH_CHECKS)
    if corners is None:
        hit = checker.first_collision(np.array([start, goal]))
        obstacle = repr(hit.obstacle) if hit else "the limit of tilt"
        cause = f"no way round {obstacle} was found within the budget of {SEARCH_CHECKS:,} collision checks"
        raise Failure(Code.SEARCH_EXHAUSTED, cause, budget=SEARCH_CHECKS, **(hit.drawn() if hit else {}))
    return np.asarray(corners / scale)


def _rounded(checker: CollisionChecker, corners: Array) -> Array:
    """Averages along the path, over as long a stretch as stays clear."""
    travel = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0) * checker.levers_m, axis=1))])
    count = max(SAMPLES, int(travel[-1] / checker.clearance_m / 2))
    path = np.column_stack([np.interp(np.linspace(0, travel[-1], count), travel, column) for column in corners.T])
    for reach in (count // 3, count // 6, count // 12, 2):
        padded = np.pad(path, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")  # which keeps both ends in place
        window = np.hanning(2 * reach + 1)
        smooth = np.column_stack([np.convolve(column, window / window.sum(), "valid") for column in padded.T])
        if checker.passable(smooth):
            return smooth
    return path
