"""The drive of a simulated torso: servos at the waist, and on legs the posture that the gait is to hold."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import JointCommand, JointState, Stance
from eisa.hardware.sim.actuators import ArmServos
from eisa.hardware.sim.legs.posture import Posture
from eisa.model.torso import Torso

TRIM_PER_S = 6.0  # the rate at which a waist's error is integrated away, since a load bends it with a long lever
MOST_TRIM = 0.5  # of a servo's effort limit


class TorsoDrive:
    """Takes one `JointCommand` a period, for the trunk's virtual joints and the waist's."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, torso: Torso, steps: int) -> None:
        self._data = data
        self._torso = torso
        self._servos = ArmServos(model, data, torso, steps)
        self._position = torso.upright
        self._rate = TRIM_PER_S * steps * model.opt.timestep
        self._trim = np.zeros(len(torso.joints))
        efforts = np.abs(model.jnt_actfrcrange[torso.joints]).max(axis=1)
        self._most_trim = MOST_TRIM * efforts / model.actuator_gainprm[torso.servos, 0]

    @property
    def posture(self) -> Posture:
        """The posture that the legs are told, for the end of the period."""
        return Posture(*self._position[: self._torso.virtual].tolist())

    def controls(self, command: JointCommand | None) -> Array:
        """The targets of the waist's servos, a row for each physics step."""
        virtual = self._torso.virtual
        error = self._position[virtual:] - self._data.qpos[self._torso.qpos]
        self._trim = (self._trim + self._rate * error).clip(-self._most_trim, self._most_trim)
        if command:
            self._position = command.position
            effort = None if command.effort is None else command.effort[virtual:]
            command = JointCommand(command.position[virtual:], command.velocity[virtual:], effort)
        return self._servos.controls(command) + self._trim

    def state(self, base: Transform | None, stance: Stance | None) -> JointState:
        """Its measured joints. While the legs step the trunk sways about its posture, which is then given as told."""
        torso = self._torso
        trunk = self._position[: torso.virtual]
        if base and stance and not stance.stepping:
            trunk = torso.trunk_joints(base.inverse() @ stance.trunk)
        efforts = np.append(0 * trunk, self._data.qfrc_actuator[torso.dofs])
        return JointState(np.append(trunk, self._data.qpos[torso.qpos]), efforts)
