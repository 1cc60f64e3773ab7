"""Spends a body's spare joints on getting an elbow, a knee or the chest out of the way, with the tool left as it is."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.planning.collision import CollisionChecker
from eisa.planning.ik import EXACT, LINE_JUMP_RAD, Kinematics
from eisa.planning.whole_body.kinematics import WholeBodyKinematics

MOST_BENDS = 3


def cleared(arm: Kinematics, checker: CollisionChecker, joints: Array) -> Array:
    """The posture, or a nearby one with the same tool pose if that is free where this one is not."""
    if not (isinstance(arm, WholeBodyKinematics) and checker.is_avoidable(joints)):
        return joints
    bent = arm.avoiding(joints, checker.obstacle_bounds)
    return joints if bent is None or checker.collision(bent) else bent


def cleared_path(arm: Kinematics, checker: CollisionChecker, path: Array) -> Array:
    """The path, or one through the same tool poses from the same start, if that is free where this one is not."""
    if not isinstance(arm, WholeBodyKinematics):
        return path
    bent: Array | None = path
    for _ in range(MOST_BENDS + 1):
        assert bent is not None
        blocked = (row for row in range(len(path) - 1, 0, -1) if checker.collision(bent[row]))
        if (row := next(blocked, None)) is None:
            return bent
        if (bent := _bent_at(arm, checker, bent, row)) is None:
            break
    return path


def _bent_at(arm: WholeBodyKinematics, checker: CollisionChecker, path: Array, row: int) -> Array | None:
    """The path with one row cleared. The change builds up from the start, and stays to the end."""
    if not (change := cleared(arm, checker, path[row]) - path[row]).any():
        return None
    rows = [path[0]]
    for index, joints in enumerate(path[1:], 1):
        seed = (joints + change * min(1, index / row)).clip(arm.lower, arm.upper)
        solved, miss = arm.solve_near(arm.tool(joints), seed)
        if miss >= EXACT or np.abs(solved - rows[-1]).max() > LINE_JUMP_RAD:
            return None
        rows.append(solved)
    return np.array(rows)
