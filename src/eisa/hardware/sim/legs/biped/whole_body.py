"""Whole-body inverse dynamics: from accelerations of the soles and the trunk, and a ZMP, to the legs' controls."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from scipy.linalg.lapack import dposv

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.foot import Foothold, Pressure, center_of
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.servos import LegServos

REGULARIZATION = 3e-5  # bounds the accelerations of a leg that is nearly straight
TWIST_M = 0.3  # the most yaw moment that friction bears, over the weight and a sole's half length
SOLES = slice(0, 12)
HEIGHT = 12
ATTITUDE = slice(13, 16)
YAW = 15
ZMP = slice(16, 18)


class WholeBody:
    """The robot's measured state, and one linear solve a period for the 18 accelerations of its trunk and legs.

    Twelve equations are the soles', four the trunk's height and attitude, and two say that the ground's wrench has no
    tipping moment about the ZMP. So the trunk's horizontal motion is whatever the feet can give it.
    """

    def __init__(self, walker: Walker) -> None:
        assert walker.base.legs
        self._model = model = walker.model
        self._walker = walker
        self._legs = legs = walker.base.legs
        self._servos = LegServos(model, walker.base, walker.steps)
        self._data = data = mujoco.MjData(model)
        self._root = root = walker.base.body
        self._dofs = np.concatenate([model.body_dofadr[root] + np.arange(6), legs.dofs])
        self._block = self._dofs[:, None] * model.nv + self._dofs
        self._inertia = np.zeros((model.nv, model.nv))
        self._bias = np.zeros(model.nv)
        self._jacobians = np.zeros((2, 12, model.nv))  # the soles', and its rate of change
        self._feet = [
            (
                site,
                int(model.site_bodyid[site]),
                data.site_xpos[site],
                *self._jacobians[:, at : at + 6].reshape(2, 2, 3, -1),
            )
            for site, at in zip(legs.soles, (0, 6), strict=True)
        ]
        self._equations = np.zeros((18, 18))
        self._equations[HEIGHT, 2] = 1
        self._regularization = REGULARIZATION * np.diag([0.0] * 6 + [1.0] * 12)
        self._half_length_m = legs.drive.legs[0].sole_size_m[0] / 2
        self.mass_kg = float(model.body_subtreemass[root])
        self.gravity_m_s2 = float(-model.opt.gravity[2])
        self.trunk_position: Array = data.xpos[root]
        self.trunk_rotation: Array = data.xmat[root].reshape(3, 3)
        self.sole_positions: list[Array] = [data.site_xpos[site] for site in legs.soles]
        self.sole_rotations: list[Array] = [data.site_xmat[site].reshape(3, 3) for site in legs.soles]
        self.center_of_mass: Array = data.subtree_com[root]
        self.velocity: Array = data.subtree_linvel[root]
        self.angular_momentum: Array = data.subtree_angmom[root]

    def measure(self, measured: mujoco.MjData) -> None:
        """Computes the dynamics at the robot's joint positions and velocities."""
        model = self._model
        data = self._data
        data.qpos[:] = measured.qpos
        data.qvel[:] = velocity = measured.qvel
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_makeM(model, data)
        mujoco.mj_fullM(model, data, self._inertia)
        mujoco.mj_comVel(model, data)
        mujoco.mj_subtreeVel(model, data)
        mujoco.mj_rne(model, data, 0, self._bias)
        for site, body, position, jacobian, rate in self._feet:
            mujoco.mj_jacSite(model, data, jacobian[0], jacobian[1], site)
            mujoco.mj_jacDot(model, data, rate[0], rate[1], position, body)
        self.sole_twists, self._drift = self._jacobians.dot(velocity)
        self._velocity = velocity.take(self._dofs)
        self.trunk_velocity: Array = self._velocity[:3]
        self.trunk_spin: Array = self.trunk_rotation.dot(self._velocity[3:6])

    def foothold(self, side: int) -> Foothold:
        """Where a sole is."""
        x, y, z = self.sole_positions[side].tolist()
        rotation = self.sole_rotations[side]
        return Foothold(complex(x, y), math.atan2(rotation.item(1, 0), rotation.item(0, 0)), z)

    def controls(self, accelerations: Sequence[float], pressures: list[Pressure]) -> Array:
        """The servos' targets. `accelerations` has six for each sole, then the trunk's upward and its angular ones."""
        inertia = self._inertia.take(self._block)
        bias = self._bias.take(self._dofs)
        bias[:6] -= self._walker.load.on_trunk(self._data)
        to_wrench = self._about_zmp(pressures)
        wrench_rate = to_wrench.dot(inertia[:6])
        wrench_bias = to_wrench.dot(bias[:6])
        equations = self._equations
        equations[SOLES] = jacobian = self._jacobians[0].take(self._dofs, 1)
        equations[ATTITUDE, 3:6] = self.trunk_rotation
        equations[ZMP] = wrench_rate[3:5] / self.mass_kg
        wanted = np.array([*accelerations, *(wrench_bias[3:5] / -self.mass_kg)])
        wanted[SOLES] -= self._drift
        acceleration = self._solve(equations, wanted)
        wrench = wrench_rate.dot(acceleration) + wrench_bias
        most_nm = TWIST_M * self._half_length_m * max(wrench.item(2), 0)
        if abs(wrench.item(5)) > most_nm:  # the trunk turns, rather than the foot that it stands on
            equations = equations.copy()
            equations[YAW] = wrench_rate[5]
            wanted[YAW] = math.copysign(most_nm, wrench[5]) - wrench_bias[5]
            acceleration = self._solve(equations, wanted)
            wrench = wrench_rate.dot(acceleration) + wrench_bias
        effort = inertia[6:].dot(acceleration) + bias[6:] - self._shared(wrench, pressures).dot(jacobian[:, 6:])
        joints = self._data.qpos.take(self._legs.qpos)
        return self._servos.controls(joints, self._velocity[6:], acceleration[6:], effort)

    def _solve(self, equations: Array, wanted: Array) -> Array:
        solution: Array = dposv(equations.T.dot(equations) + self._regularization, wanted.dot(equations))[1]
        return solution

    def _about_zmp(self, pressures: list[Pressure]) -> Array:
        """The map from a force on the free joint to a wrench about the ZMP, in the world's axes."""
        zmp = center_of(pressures)
        x, y, z = self.trunk_position.tolist()
        x -= zmp.real
        y -= zmp.imag
        z -= sum(each.share * each.height_m for each in pressures)
        to_wrench = np.eye(6)
        to_wrench[3:, :3] = (0, -z, y), (z, 0, -x), (-y, x, 0)
        to_wrench[3:, 3:] = self.trunk_rotation
        return to_wrench

    def _shared(self, wrench: Array, pressures: list[Pressure]) -> Array:
        """Each foot's part of the ground's wrench, about the middle of its sole."""
        fx, fy, fz, _, _, yaw_nm = wrench.tolist()
        parts: list[float] = []
        for (share, center, _), position in zip(pressures, self.sole_positions, strict=True):
            x = center.real - position.item(0)
            y = center.imag - position.item(1)
            parts += (share * each for each in (fx, fy, fz, y * fz, -x * fz, x * fy - y * fx + yaw_nm))
        return np.array(parts)
