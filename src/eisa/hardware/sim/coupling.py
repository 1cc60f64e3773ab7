"""The inertial coupling of a torso and its arms, fed forward: each servo also resists what the others accelerate."""

from collections.abc import Mapping

import mujoco
import numpy as np

from eisa.hardware.protocol import JointCommand
from eisa.model import Assembly
from eisa.robots.torso import TORSO


class Coupling:
    """Adds to the command of each part the effort that the other parts' accelerations call for."""

    def __init__(self, assembly: Assembly, data: mujoco.MjData, period_s: float) -> None:
        assert assembly.torso
        self._model = assembly.model
        self._data = data
        self._period_s = period_s
        self._torso = assembly.torso
        self._dofs = {limb.manipulator.arm_part: limb.dofs for limb in assembly.limbs.values()}
        self._dofs[TORSO] = assembly.torso.columns
        self._velocity = np.zeros(self._model.nv)

    def add(self, commands: Mapping[str, JointCommand]) -> Mapping[str, JointCommand]:
        """The commands of one period, with those efforts. Call it once a period."""
        velocity = np.zeros(self._model.nv)
        for part, command in commands.items():
            velocity[self._dofs[part]] = command.velocity
        acceleration = (velocity - self._velocity) / self._period_s
        self._velocity = velocity
        if not acceleration.any():
            return commands
        if self._torso.virtual:  # a free joint slides along the world's axes
            free = self._torso.columns[0]
            left = self._data.xmat[self._model.dof_bodyid[free]].reshape(3, 3)[:, 1]
            acceleration[free : free + 2] = acceleration[free] * np.array([left[1], -left[0]])
        coupled = {}
        for part, command in commands.items():
            others = acceleration.copy()
            others[self._torso.dofs if part == TORSO else self._dofs[part]] = 0
            mujoco.mj_mulM(self._model, self._data, efforts := np.empty_like(others), others)
            effort = efforts[self._dofs[part]] + (0 if command.effort is None else command.effort)
            coupled[part] = JointCommand(command.position, command.velocity, effort)
        return coupled
