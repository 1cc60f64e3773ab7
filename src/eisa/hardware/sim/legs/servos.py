"""The legs' position servos, from a motion and an effort a period to a control for each physics step."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.model.mobile_base import Base

SLIDING_RAD_S = 0.05  # of a joint, from which all of its dry friction is made up for


class LegServos:
    """Turns a motion into targets that make up for the servos' damping and the joints' friction."""

    def __init__(self, model: mujoco.MjModel, base: Base, steps: int) -> None:
        assert base.legs
        dofs = base.legs.dofs
        self.stiffness: Array = model.actuator_gainprm[base.servos, 0]
        self._lead_s = (model.dof_damping[dofs] - model.actuator_biasprm[base.servos, 2]) / self.stiffness
        self._friction = model.dof_frictionloss[dofs]
        step_s = model.opt.timestep
        self._times = times = np.arange(steps)[:, None] * step_s
        self._drift = times + self._lead_s
        self._bend = times * (times + step_s) / 2 + self._lead_s * (times + step_s)
        self._middle_s = steps * step_s / 2

    def controls(self, position: Array, velocity: Array, acceleration: Array, effort: Array) -> Array:
        """A row for each step, for joints that begin the period at this position and velocity and need this effort."""
        sliding = np.minimum(np.maximum((velocity + self._middle_s * acceleration) / SLIDING_RAD_S, -1), 1)
        start = position + (effort + self._friction * sliding) / self.stiffness
        return np.asarray(start + self._drift * velocity + self._bend * acceleration)
