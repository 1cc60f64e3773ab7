"""The wrench on the hand of an arm with no wrist sensor, from its joint efforts and the executor's own model.

What the motors exert beyond the arm's inverse dynamics is the work of the wrench w at the tool point:

    J^T w = M(q) q'' + bias(q, q') + damping and friction - effort
"""

import copy
from collections.abc import Sequence

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import ESTIMATED_WRENCH, DriverInfo, JointState, Wrench
from eisa.model.assembly import Rig
from eisa.robots import Robot

SOURCE = "joint efforts and the arm's model"
SLIDING_SPEED = 0.002  # of a joint, from which all of its dry friction opposes the motion
USUAL_WRENCH = np.array([30, 30, 30, 2, 2, 2])  # N and N m: the prior, which decides what the joints cannot
NOISE_SHARE = 0.001  # of a joint's effort limit
LEAST_LEVER_M = 0.02  # with less, a force passes through the joints' bearings and no motor feels it


def arms_without_sensor(robot: Robot, info: DriverInfo) -> list[str]:
    """The arms that lack a wrist sensor, by resource. One counts if the file and the driver both have it."""
    sensed = "wrist_wrench" in info.senses
    return [name for name, each in robot.manipulators.items() if not (sensed and each.arm.wrist_sensor)]


def senses_of(robot: Robot, info: DriverInfo) -> frozenset[str]:
    """The driver's senses, with an estimated wrench if joint efforts can stand in for a sensor."""
    if not arms_without_sensor(robot, info):
        return frozenset(info.senses)
    if "joint_effort" in info.senses:
        return frozenset({*info.senses, "wrist_wrench", ESTIMATED_WRENCH})
    return frozenset(info.senses - {"wrist_wrench"})


class WrenchEstimator:
    """Solves that equation for one arm.

    It takes the base to be still or steady. A joint at rest hides a load of up to its dry friction.
    """

    def __init__(self, rig: Rig, resource: str, period_s: float) -> None:
        self._limb = rig.limbs[resource]
        self._period_s = period_s
        self._model = model = copy.copy(rig.model)
        self._data = mujoco.MjData(model)
        self._gravity = model.opt.gravity.copy()
        self._spread = self._limb.fold(np.eye(model.nv))  # from its joints to all degrees of freedom
        self._friction = np.abs(self._spread).T @ model.dof_frictionloss
        self._variance = np.diag((NOISE_SHARE * self._limb.max_efforts + self._friction / 2) ** 2)
        self._jacobian = np.zeros((6, model.nv))
        self._forces = np.zeros(model.nv)

    def estimate(self, states: Sequence[JointState], gap_m: float, base: Transform) -> Wrench:
        """The wrench of one period ago, in the world's frame, from the last three states, the oldest first."""
        before, middle, after = states
        assert middle.effort is not None and after.effort is not None
        velocity = (after.position - before.position) / (2 * self._period_s)
        acceleration = (after.position - 2 * middle.position + before.position) / self._period_s**2
        self._model.opt.gravity = self._gravity @ base.rotation
        needed = self._inverse_dynamics(middle.position, velocity, acceleration, gap_m)
        residual = needed - (middle.effort + after.effort) / 2  # the two periods that the acceleration spans

        jacobian = self._limb.fold(self._jacobian)
        prior = USUAL_WRENCH[:, None] ** 2 * jacobian
        wrench = prior @ np.linalg.solve(jacobian.T @ prior + self._variance, residual)
        return Wrench(base.rotation @ wrench[:3], base.rotation @ wrench[3:])

    def least_lever_m(self) -> float:
        """The lever of a force in the direction that the joints feel least, at the last estimate's posture."""
        return float(np.linalg.svd(self._limb.fold(self._jacobian[:3]), compute_uv=False)[-1])

    def hidden_n(self, direction: Array) -> float:
        """The largest force along this direction of the base's frame that no joint's dry friction would give way to."""
        levers_m = np.abs(self._limb.fold(direction @ self._jacobian[:3]))
        return float((self._friction / np.maximum(levers_m, LEAST_LEVER_M)).min())

    def _inverse_dynamics(self, position: Array, velocity: Array, acceleration: Array, gap_m: float) -> Array:
        """The efforts that this motion takes with nothing in touch. It updates the Jacobian too."""
        model = self._model
        data = self._data
        limb = self._limb
        limb.place(data.qpos, position)
        data.qpos[limb.jaw_qpos] = limb.jaws.positions(gap_m)
        data.qvel = self._spread @ velocity
        data.qacc = self._spread @ acceleration
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel, mujoco.mj_passive):
            stage(model, data)
        mujoco.mj_jacSite(model, data, self._jacobian[:3], self._jacobian[3:], limb.site)
        mujoco.mj_rne(model, data, 1, self._forces)
        forces = self._forces + model.dof_armature * data.qacc - data.qfrc_spring - data.qfrc_damper
        return np.asarray(limb.fold(forces) + self._friction * np.clip(velocity / SLIDING_SPEED, -1, 1))
