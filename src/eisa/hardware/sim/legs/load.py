"""What pushes or weighs on a legged robot, other than the ground."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array, cross
from eisa.model.mobile_base import Base

QUICK = 0.5  # the share of a new reading in the quick estimate
LASTING_S = 0.5
SUDDEN = 0.025  # times the robot's weight: the most by which the lasting estimate changes in that time
SHOVE = 0.1  # times the robot's weight
AT_MOST = 0.6  # times the robot's weight. More is a knock, which is over before the legs could answer it.


class LoadSensor:
    """The wrench on the robot that its feet do not explain: a held load, a pull on a hand, or a shove.

    A real robot takes its feet's wrench from its rate of momentum. The simulator has the same difference as a sum.
    Wrenches are a force and then a torque about the robot's center of mass, in the world's axes.
    """

    def __init__(self, model: mujoco.MjModel, base: Base, period_s: float) -> None:
        assert base.legs
        self._model = model
        self._root = base.body
        self._counted = (model.body_rootid == base.body).astype(float)
        self._counted[model.site_bodyid[list(base.legs.soles)]] = 0
        self._computed = bool((model.sensor_type == int(mujoco.mjtSensor.mjSENS_FORCE)).any())
        self.gravity_m_s2 = abs(float(model.opt.gravity[2]))
        self.weight_n = float(model.body_subtreemass[base.body]) * self.gravity_m_s2
        self._most_n = AT_MOST * self.weight_n
        self._slow_share = period_s / LASTING_S
        self.quick = np.zeros(6)
        self.lasting = np.zeros(6)

    @property
    def shoved(self) -> bool:
        """Whether the horizontal force is more than a robot could work against."""
        return math.hypot(self.quick.item(0), self.quick.item(1)) > SHOVE * self.weight_n

    def update(self, data: mujoco.MjData) -> None:
        """Takes a reading. Call it once a period."""
        if not self._computed:
            mujoco.mj_rnePostConstraint(self._model, data)
        tx, ty, tz, fx, fy, fz = self._counted.dot(data.cfrc_ext).tolist()
        reading = np.array((fx, fy, fz, tx, ty, tz))
        if (force_n := max(abs(fx), abs(fy), abs(fz))) > self._most_n:
            reading *= self._most_n / force_n
        self.quick = self.quick + QUICK * (reading - self.quick)
        news = reading - self.lasting
        trust = 1 / max(1, math.hypot(*news.tolist()[:3]) / (SUDDEN * self.weight_n))
        self.lasting = self.lasting + trust * self._slow_share * news

    def on_trunk(self, data: mujoco.MjData) -> Array:
        """The quick estimate as a force on the free joint, whose torque is about the trunk and in its axes."""
        force = self.quick[:3]
        torque = self.quick[3:] + cross(data.subtree_com[self._root] - data.xpos[self._root], force)
        return np.concatenate((force, torque.dot(data.xmat[self._root].reshape(3, 3))))
