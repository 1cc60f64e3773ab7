"""The drives of a simulated robot: from one command a period to a control for each physics step.

Each keeps views of the arrays that it reads, since to fetch one from MuJoCo costs as much as to use it.
"""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.protocol import GripCommand, GripState, JointCommand, Wrench
from eisa.model.assembly import Limb
from eisa.model.gripper import STIFFNESS_N_PER_M
from eisa.model.torso import Torso
from eisa.robots.description import Gripper

SLIDING_SPEED = 0.002  # of a joint, from which all of its dry friction is made up for


class ArmServos:
    """Position servos along a cubic through the commands, with the arm's own dynamics fed forward."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, limb: Limb | Torso, steps: int) -> None:
        self._model = model
        self._data = data
        self._bias = data.qfrc_bias
        self._borne = data.qfrc_gravcomp
        self._last = JointCommand(data.qpos[limb.qpos], np.zeros(len(limb.qpos)))
        self._kp = model.actuator_gainprm[limb.servos, 0]
        self._friction = limb.fold(model.dof_frictionloss) / self._kp
        self._lead_s = (limb.fold(model.dof_damping) - model.actuator_biasprm[limb.servos, 2]) / self._kp
        period_s = steps * model.opt.timestep
        t = np.linspace(0, 1, steps + 1)[:, None]
        hermite = np.hstack([1 - t * t * (3 - 2 * t), t * (1 - t) ** 2, t * t * (3 - 2 * t), t * t * (t - 1)])
        hermite[:, 1::2] *= period_s
        self._path = hermite[:-1]
        self._slope = np.diff(hermite, axis=0) / model.opt.timestep
        spread = limb.fold(np.eye(model.nv))  # from its joints to all degrees of freedom, with their mimics
        self._surge = spread / period_s
        self._compliance = spread / self._kp
        self._effort = np.zeros(model.nv)
        self._rubs = bool(self._friction.any())

    def controls(self, command: JointCommand | None) -> Array:
        """The servos' targets, a row for each physics step. An effort becomes the lead that exerts it."""
        last = self._last
        effort = self._effort
        self._last = command = command or JointCommand(last.position, np.zeros_like(last.position))
        ends = np.array((*last, *command))
        mujoco.mj_mulM(self._model, self._data, effort, self._surge.dot(command.velocity - last.velocity))
        offset = (effort + self._bias - self._borne).dot(self._compliance)
        if command.effort is not None:
            offset += command.effort / self._kp
        velocity = self._slope.dot(ends)
        controls: Array = self._path.dot(ends) + self._lead_s * velocity + offset
        if self._rubs:
            controls += self._friction * np.minimum(np.maximum(velocity / SLIDING_SPEED, -1), 1)
        return controls


class JawDrive:
    """Moves at the gripper's speed until the jaws meet something, and then presses with the commanded force."""

    def __init__(self, data: mujoco.MjData, limb: Limb, period_s: float) -> None:
        self._lengths = data.actuator_length
        self._forces = data.actuator_force
        self._jaws = limb.jaws
        self._gripper = limb.manipulator.gripper
        self._drive = limb.jaw_drive.item()
        self._leverage = limb.jaws.leverage()
        self._period_s = period_s
        self._command = GripCommand(self._gripper.opening_m, self._gripper.force_n[0])
        self._aim_m = self._gripper.opening_m
        self._length = math.nan

    def state(self) -> GripState:
        """The gap, and the force at each pad."""
        gap_m, leverage, idle = self._linkage()
        return GripState(gap_m, (idle - self._forces.item(self._drive)) / leverage)

    def _linkage(self) -> tuple[float, float, float]:
        """The gap, and the leverage and the idle effort there."""
        if (length := self._lengths.item(self._drive)) != self._length:
            jaws = self._jaws
            self._length = length
            self._at_length = (
                (gap_m := jaws.gap_m(length)),
                jaws.at(self._leverage, gap_m),
                jaws.at(jaws.idle_effort, gap_m),
            )
        return self._at_length

    def control(self, command: GripCommand | None) -> float:
        """The motor's effort for this period."""
        self._command = command = command or self._command
        gap_m, leverage, idle = self._linkage()
        self._aim_m = next_aim_m(command, self._gripper, gap_m, self._aim_m, self._period_s, STIFFNESS_N_PER_M)
        return STIFFNESS_N_PER_M * (self._aim_m - gap_m) * leverage + idle


def next_aim_m(
    command: GripCommand, gripper: Gripper, gap_m: float, aim_m: float, period_s: float, stiffness_n_per_m: float
) -> float:
    """The gap that a drive's spring pulls toward: a stride on from the last, but never beyond the commanded force."""
    least_n, most_n = gripper.force_n
    force_n = min(max(command.force_n, least_n), most_n)
    # A full close aims past zero, so that even a thin object gets the whole force.
    goal_m = min(command.gap_m, gripper.opening_m) if command.gap_m > 0 else -math.inf
    stride_m = gripper.speed_m_s * period_s
    spring_m = force_n / stiffness_n_per_m
    start_m = max(aim_m, gap_m) if goal_m > gap_m else aim_m  # letting go drops the force at once
    aim_m = min(max(goal_m, start_m - stride_m), start_m + stride_m)
    return min(max(aim_m, gap_m - spring_m), gap_m + spring_m + stride_m)


class EffortSensor:
    """The mean effort of each joint over a period, for an arm that has no wrist sensor.

    A servo's effort at one instant ripples with the commands, and a wrench estimate would take that for a load.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, limb: Limb, readings: Array, steps: int) -> None:
        """`readings` is to hold the mean of the model's sensors over each period."""
        sensors = np.flatnonzero(model.sensor_type == int(mujoco.mjtSensor.mjSENS_JOINTACTFRC))
        by_dof = np.zeros((model.nsensordata, model.nv))
        by_dof[model.sensor_adr[sensors], model.jnt_dofadr[model.sensor_objid[sensors]]] = 1
        self._readings = readings
        self._to_joints = limb.fold(by_dof)
        self._qvel = data.qvel
        self._dofs = limb.dofs
        self._damping = -model.actuator_biasprm[limb.servos, 2] / steps
        self.begin_period()

    def begin_period(self) -> None:
        """Notes the joints' velocities. Call it before the period's first step."""
        self._start_velocity = self._qvel.take(self._dofs)

    def read(self) -> Array:
        # MuJoCo reports a servo's damping at the velocity before each step, but applies it at the one after.
        """The mean efforts of the last period."""
        unreported = self._damping * (self._qvel.take(self._dofs) - self._start_velocity)
        return np.asarray(self._readings.dot(self._to_joints) - unreported)


class WristSensor:
    """A force and torque sensor between the arm and its hand, with the hand's weight taken off."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, limb: Limb, readings: Array) -> None:
        """`readings` is to hold the mean of the model's sensors over each period."""
        site = limb.site
        palm = int(model.site_bodyid[limb.site])
        on_site = (model.sensor_objtype == int(mujoco.mjtObj.mjOBJ_SITE)) & (model.sensor_objid == site)
        self._felt = readings[model.sensor_adr[on_site].min() :][:6].reshape(2, 3)
        self._weight = (model.opt.gravity * model.body_subtreemass[palm]).tolist()
        self._to_world = data.site_xmat[site].reshape(3, 3).T
        self._center = data.subtree_com[palm]
        self._tool = data.site_xpos[site]

    def read(self) -> Wrench:
        """The mean wrench of the last period."""
        (fx, fy, fz), (tx, ty, tz) = self._felt.dot(self._to_world).tolist()
        (x, y, z) = (self._center - self._tool).tolist()
        (wx, wy, wz) = self._weight
        torque = (z * wy - y * wz - tx, x * wz - z * wx - ty, y * wx - x * wy - tz)
        return Wrench(np.array((-fx - wx, -fy - wy, -fz - wz)), np.array(torque))
