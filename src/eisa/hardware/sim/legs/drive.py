"""The drive of a legged base: from a twist and a posture a period to a control for each physics step."""

from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, rotation_about, turn_between
from eisa.hardware.protocol import Stance
from eisa.model.mobile_base import Base

TRIM_PER_S = 3.0  # the rate at which the trunk's error is integrated away
LEFT = np.array([0.0, 1.0, 0.0])


class Posture(NamedTuple):
    """How the trunk is to stand, as a change from the standing pose of the robot's file."""

    forward_m: float = 0.0
    up_m: float = 0.0
    pitch_rad: float = 0.0
    spread: float = 0.0  # from the usual stance at 0 to the wide one of a deep squat at 1


class LegDrive:
    """Holds the trunk at its posture, with the robot's weight fed forward through the feet."""

    def __init__(self, model: mujoco.MjModel, base: Base, qpos: Array, steps: int) -> None:
        assert base.legs
        self._model = model
        self._base = base
        self._legs = base.legs
        self._period_s = steps * model.opt.timestep
        self._plan = mujoco.MjData(model)
        self._plan.qpos[:] = qpos
        self._frame = base.mount
        self._trim = np.zeros(6)
        self._stiffness = model.actuator_gainprm[base.servos, 0]
        self.posture = Posture()

    def base(self, data: mujoco.MjData) -> Transform:
        """The base's frame: level, on the ground, and free of the gait's sway."""
        return self._frame

    def stance(self, data: mujoco.MjData) -> Stance:
        """The measured state of the trunk and the legs."""
        return Stance(self._base.trunk_pose(data), data.qpos[self._legs.qpos], stepping=False)

    def controls(self, data: mujoco.MjData, values: Mapping[str, float] | None) -> Array:
        """The servos' targets for a twist."""
        posture = self.posture
        shifted = self._base.trunk.position + np.array([posture.forward_m, 0, posture.up_m])
        wanted = self._frame @ Transform(shifted, rotation_about(LEFT, posture.pitch_rad))
        actual = self._base.trunk_pose(data)
        error = np.array([*(wanted.position - actual.position), *turn_between(actual.rotation, wanted.rotation)])
        self._trim += TRIM_PER_S * self._period_s * error
        turn = rotation_about(self._trim[3:] + 1e-12, float(np.linalg.norm(self._trim[3:])))
        self._base.place_trunk(self._plan.qpos, Transform(wanted.position + self._trim[:3], turn @ wanted.rotation))
        self._legs.solve(self._model, self._plan, self._legs.stance(self._frame), steps=2)
        return np.asarray(self._plan.qpos[self._legs.qpos] + self._bearing(data) / self._stiffness)

    def _bearing(self, data: mujoco.MjData) -> Array:
        """The legs' efforts that bear the robot's weight."""
        model = self._model
        jacobians = np.zeros((len(self._legs.soles), 6, model.nv))
        for site, jacobian in zip(self._legs.soles, jacobians, strict=True):
            mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], site)
        contact = jacobians[:, : 6 if self._legs.flat else 3].reshape(-1, model.nv)
        trunk = model.body_dofadr[self._base.body] + np.arange(6)
        wrenches = np.linalg.lstsq(contact[:, trunk].T, data.qfrc_bias[trunk], rcond=None)[0]
        return np.asarray((data.qfrc_bias - wrenches @ contact)[self._legs.dofs])
