"""Spends a body's spare joints on getting an elbow, a knee or the chest out of the way, with the tool left as it is."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.planning.collision import CollisionChecker
from eisa.planning.ik import EXACT, LINE_JUMP_RAD, Kinematics
from eisa.planning.whole_body.kinematics import WholeBodyKinematics

MOST_BENDS = 3


def cleared(arm: Kinematics, checker: CollisionChecker, joints: Array) -> Array | None:
    """For a posture that collides, a free one nearby with the same tool pose, if a robot with a torso has one."""
    if not (isinstance(arm, WholeBodyKinematics) and checker.is_avoidable(joints)):
        return None
    bent = arm.avoiding(joints, checker.obstacle_bounds)
    return None if bent is None or checker.collision(bent) else bent


def cleared_path(arm: Kinematics, checker: CollisionChecker, path: Array) -> Array | None:
    """Likewise for a path: a free one from the same start, through the same tool poses."""
    if not isinstance(arm, WholeBodyKinematics):
        return None
    for _ in range(MOST_BENDS):
        blocked = [row for row in range(1, len(path)) if checker.collision(path[row])]
        if not (blocked and all(map(checker.is_avoidable, path[blocked]))):
            return None
        if (bent := _bent(arm, checker, path, blocked[0], blocked[-1])) is None:
            return None
        if checker.first_collision(path := bent) is None:
            return path
    return None


def _bent(arm: Kinematics, checker: CollisionChecker, path: Array, first: int, last: int) -> Array | None:
    """The path with these two rows cleared. The change builds up from the start, and stays to the end."""
    knots = [0, *sorted({first, last})]
    changes = [0 * path[0]]
    for row in knots[1:]:
        if (free := cleared(arm, checker, path[row])) is None:
            return None
        changes.append(free - path[row])
    offsets = np.transpose([np.interp(np.arange(len(path)), knots, joint) for joint in np.transpose(changes)])
    rows = [path[0]]
    for joints, offset in zip(path[1:], offsets[1:], strict=True):
        solved, miss = arm.solve_near(arm.tool(joints), (joints + offset).clip(arm.lower, arm.upper))
        if miss >= EXACT or np.abs(solved - rows[-1]).max() > LINE_JUMP_RAD:
            return None
        rows.append(solved)
    return np.array(rows)
