"""An external wrench on a free body."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array

CORRECTION = 0.3  # the share of a velocity error that one step removes
MOST_N_PER_KG = 60.0


class ExternalForce:
    """Applies whatever wrench gives the body a velocity, up to `most_n`, which by default goes with its mass.

    It acts at every physics step. A force fixed for longer would shoot a light object away once its friction gave.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, body: int, most_n: float | None = None) -> None:
        self._model = model
        self._data = data
        self._body = body
        most_n = MOST_N_PER_KG * model.body_subtreemass[body] if most_n is None else most_n
        self._inertia = np.repeat([model.body_subtreemass[body], model.body_inertia[body].min()], 3)
        self._most = np.repeat([most_n, most_n * np.sqrt(self._inertia[3] / self._inertia[0])], 3)
        self._before = self._twist()
        self.peak_n = 0.0

    def move(self, velocity: Array, spin: Array, *, bearing: bool = True) -> None:
        """Drives the body toward this twist. Unless `bearing` its weight, it leaves the vertical to gravity."""
        twist = self._twist()
        wrench = self._data.xfrc_applied[self._body]
        change = CORRECTION * (np.concatenate([velocity, spin]) - twist) - (twist - self._before)
        wrench[:] = np.clip(wrench + self._inertia * change / self._model.opt.timestep, -self._most, self._most)
        wrench[2] *= bearing
        self._before = twist
        self.peak_n = max(self.peak_n, float(np.linalg.norm(wrench[:3])))

    def let_go(self) -> None:
        """Removes the wrench."""
        self._data.xfrc_applied[self._body] = 0

    def _twist(self) -> Array:
        """The twist at the center of mass, from `qvel`, since all that is derived from it is a step old."""
        data = self._data
        body = self._body
        rates = data.qvel[self._model.body_dofadr[body] :][:6]
        spin = data.xmat[body].reshape(3, 3) @ rates[3:]
        return np.concatenate([rates[:3] + np.cross(spin, data.xipos[body] - data.xpos[body]), spin])
