"""The inverse of robosuite's impedance controllers: the action that has the arm follow a command without lag.

Each takes a goal g, as an offset from where the arm is, and for one period T drives the coordinates x by

    x'' = C (kp (g - x) - kd x')

The coordinates are the joints, or the position and turn of the gripper's site. C is the identity, unless the
operational-space controller is `uncoupled` and so leaves out the inertia that joins position to turn. The goal is
chosen so that, at the period's end, x + T x' is what was commanded. Two thirds of an error then go in each period.
"""

from typing import Literal

import numpy as np
from scipy.linalg import block_diag, expm

from eisa.geometry.transform import Array, norm
from eisa.isa.base import Model

Values = tuple[float, ...]
DAMPING = 0.025
HALVES = slice(0, 3), slice(3, 6)  # of a pose


class ArmDescription(Model):
    """An environment's arm and controller. Actions within `inputs` stand for offsets within `outputs`.

    `action_frame` is the rotation, in the world, of the frame that the offsets of a pose are given in. The gripper's
    target goes from shut to open in `grip_steps` periods, and starts half way.
    """

    name: str
    controller: Literal["OSC_POSE", "JOINT_POSITION"]
    joints: tuple[str, ...]
    home: Values
    site: str
    kp: Values
    kd: Values
    uncoupled: bool
    inputs: tuple[Values, Values]
    outputs: tuple[Values, Values]
    action_frame: tuple[Values, ...]
    grip_steps: int

    @property
    def moves_pose(self) -> bool:
        """Whether an action is a change of the gripper's pose, and not of the joints."""
        return self.controller == "OSC_POSE"

    def top_speeds(self, period_s: float) -> Array:
        """The steady speed of each coordinate under the largest action."""
        return np.asarray(np.abs(self.outputs).min(axis=0) / (np.divide(self.kd, self.kp) + period_s / 2))

    def top_accelerations(self) -> Array:
        """The acceleration of each coordinate from rest, under the largest action."""
        return np.asarray(np.abs(self.outputs).min(axis=0) * self.kp)

    def goal(self, offset: Array, wanted_rate: Array, rate: Array, mobility: Array | None, period_s: float) -> Array:
        """The goal that takes coordinates which now move at `rate` to this `offset` and `wanted_rate`.

        `mobility` is the inverse of the arm's inertia at the site, if the coordinates are a pose. Near a singularity
        no goal does it, so the goal is damped toward the one for a controller without coupling.
        """
        wanted = offset + period_s * wanted_rate
        plain_by_rate, plain_by_goal = self._response(np.eye(len(offset)), period_s)
        plain = np.asarray(np.linalg.solve(plain_by_goal, wanted - plain_by_rate @ rate), float)
        if mobility is None or not self.uncoupled:
            return plain
        assumed = block_diag(*(np.linalg.inv(mobility[part, part] + 1e-6 * np.eye(3)) for part in HALVES))
        by_rate, by_goal = self._response(mobility @ assumed, period_s)
        weights = np.linalg.cholesky(assumed).T  # which make meters and radians alike, by their kinetic energy
        rows = np.vstack([weights @ by_goal, DAMPING * weights @ plain_by_goal])
        missed = weights @ (wanted - by_rate @ rate - by_goal @ plain)
        return np.asarray(plain + np.linalg.lstsq(rows, np.append(missed, 0 * missed))[0])

    def _response(self, coupling: Array, period_s: float) -> list[Array]:
        """How x + T x' at the period's end follows from the rate at its start, and from the goal."""
        size = len(coupling)
        zero = np.zeros((size, size))
        spring = coupling * self.kp
        system = np.block([[zero, np.eye(size), zero], [-spring, -coupling * self.kd, spring], [zero, zero, zero]])
        after = expm(system * period_s)
        return np.hsplit(after[:size] + period_s * after[size : 2 * size], 3)[1:]

    def action(self, goal: Array) -> Array:
        """The arm's part of the action for a goal in the world's frame, as near as the action's range allows."""
        if self.moves_pose:
            shift_m, turn = goal.reshape(2, 3) @ self.action_frame
            sine = max(norm(turn), 1e-12)  # the controller pulls with the sine of the angle
            goal = np.concatenate([shift_m, turn * np.arcsin(min(sine, 1)) / sine])
        least, most = np.array(self.inputs)
        low, high = np.array(self.outputs)
        return np.asarray(np.clip(least + (goal - low) / (high - low) * (most - least), least, most))
