"""Differential inverse kinematics: the small joint motion that follows a small motion of the tool.

Unlike a planner's solver it never leaves the branch that it is on, and a tool that stays put moves no joint.
"""

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, turn_between
from eisa.planning.ik import TURN_M, Kinematics

WEIGHTS = np.array([1, 1, 1, TURN_M, TURN_M, TURN_M])
ITERATIONS = 8
EXACT_M = 1e-6  # with a radian counted as TURN_M; it is more than a 32-bit action is rounded by
DAMPING = 0.1  # times the square of the miss, so that a target out of reach flings no joint
HOMING_PER_M = 1.0  # the share of its way home that a spare joint goes, for each meter of the tool's travel


class DifferentialIk:
    """Damped least squares for one arm. Poses are in the frame of the robot's base."""

    def __init__(self, arm: Kinematics, low: Array, high: Array) -> None:
        self._arm = arm.mounted(Transform.of())
        self._low = low
        self._high = high
        self.redundant = len(low) > 6

    def tool(self, joints: Array) -> Transform:
        """The tool's pose in this posture."""
        return self._arm.tool(joints)

    def track(self, joints: Array, target: Transform) -> Array:
        """The next posture of an arm that follows a moving target. Spare joints drift home, or they would wind up."""
        return self._solve(joints, target, HOMING_PER_M if self.redundant else 0)

    def nearest(self, joints: Array, target: Transform) -> Array:
        """The posture near these joints that brings the tool closest to the target."""
        return self._solve(joints, target, 0)

    def _solve(self, joints: Array, target: Transform, homing_per_m: float) -> Array:
        error = self._error(joints, target)
        drift = (self._arm.home - joints) * homing_per_m * norm(error)
        for _ in range(ITERATIONS):
            if (miss := norm(error)) < EXACT_M:
                break
            jacobian = self._arm.jacobian(joints) * WEIGHTS[:, None]
            step = _damped_step(jacobian, error, drift)
            free = np.where(step < 0, joints > self._low, joints < self._high)
            if not free.all():
                step = _damped_step(jacobian * free, error, drift * free)
            moved = np.clip(joints + step, self._low, self._high)
            error = self._error(moved, target)
            if norm(error) >= miss:
                break
            joints = moved
            drift = 0 * drift
        return joints

    def _error(self, joints: Array, target: Transform) -> Array:
        tool = self._arm.tool(joints)
        shift = (target.position - tool.position).tolist()
        return np.asarray(WEIGHTS * [*shift, *turn_between(tool.rotation, target.rotation)])


def _damped_step(jacobian: Array, error: Array, drift: Array) -> Array:
    """The least step that removes the error, with as much of the drift as leaves the tool alone."""
    square = jacobian @ jacobian.T + (DAMPING * error @ error + 1e-9) * np.eye(6)
    return np.asarray(drift + np.linalg.solve(square, error - jacobian @ drift) @ jacobian)
