"""One step of inverse kinematics under inequalities, as a quadratic program with box constraints."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.planning.whole_body.stance_limits import Bounds


def bounded_step(
    jacobian: Array, error: Array, damping: Array, drift: Array, box: tuple[Array, Array], bounds: Bounds
) -> Array:
    """The step d within the `box` that minimizes |J d - e|^2 + |m + G d - s|^2 + sum(damping (d - drift)^2).

    m and G are the margins and gradients of the `bounds`, and each slack s may be anything but negative.
    """
    joints = len(drift)
    slacks = len(bounds.margins_m)
    size = joints + slacks
    rows = np.zeros((len(error) + slacks, size))
    rows[: len(error), :joints] = jacobian
    rows[len(error) :, :joints] = bounds.gradients
    rows[len(error) :, joints:] = -np.eye(slacks)
    hessian = rows.T.dot(rows)
    hessian.flat[: joints * (size + 1) : size + 1] += damping
    gradient = np.concatenate([-error, bounds.margins_m]).dot(rows)
    gradient[:joints] -= damping * drift
    solution = np.concatenate([np.zeros(joints), np.maximum(bounds.margins_m, 0)])
    lower = np.concatenate([box[0], np.zeros(slacks)])
    upper = np.concatenate([box[1], np.full(slacks, mujoco.mjMAXVAL)])
    scale = 1 / damping.min()  # the solver's tolerances are absolute
    mujoco.mju_boxQP(solution, np.empty((size, size + 7)), None, hessian * scale, gradient * scale, lower, upper)
    return solution[:joints]
