"""The drives of a simulated base: from a twist a period to a control for each physics step."""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.base_limits import TURN_M
from eisa.hardware.protocol import Twist
from eisa.model.actuators import DAMPING_S
from eisa.model.mobile_base import Base
from eisa.robots.mobile_base import Differential

HARDEST = 2.5  # times the declared acceleration: what the drives give in a stop


class BaseDrive:
    """Ramps to the twist that it is given, or to rest without one. Its servos then hold it against the arm's work."""

    def __init__(self, model: mujoco.MjModel, base: Base, qpos: Array, steps: int) -> None:
        self._base = base
        self._times = np.arange(steps)[:, None] * model.opt.timestep
        self._period_s = steps * model.opt.timestep
        self._aim = qpos[base.qpos]
        self._twist = np.zeros(3)
        self._lead = model.actuator_forcerange[base.servos, 1] / model.actuator_gainprm[base.servos, 0]

    def base(self, data: mujoco.MjData) -> Transform:
        """The base's frame."""
        return self._base.pose(data)

    def controls(self, data: mujoco.MjData, values: Mapping[str, float] | None) -> Array:
        """The servos' targets for a twist, a row for each physics step."""
        chassis = self._base.chassis
        position = data.qpos[self._base.qpos]
        change = np.array(Twist(**values or {})) - self._twist
        most = HARDEST * chassis.max_acceleration_m_s2 * self._period_s
        self._twist = self._twist + change * most / max(most, math.hypot(*change[:2]), abs(change[2]) * TURN_M)
        forward, left, turn = self._twist
        if isinstance(drive := chassis.drive, Differential):
            rates = (forward + np.array([-0.5, 0.5]) * turn * drive.track_m) / drive.wheel_radius_m
        else:
            cos = math.cos(heading := position[2] + turn * self._period_s / 2)
            sin = math.sin(heading)
            rates = np.array([forward * cos - left * sin, forward * sin + left * cos, turn])
        start = np.clip(self._aim, position - self._lead, position + self._lead)  # held back, it does not wind up
        self._aim = start + rates * self._period_s
        return np.asarray(start + rates * (self._times + DAMPING_S))
