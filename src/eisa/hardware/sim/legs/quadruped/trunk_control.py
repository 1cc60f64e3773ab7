"""Control of a trunk by the forces of ball feet, whose legs have three joints each."""

from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.servos import LegServos

PRIORITIES = np.array([1.0, 1.0, 3.0, 3.0, 3.0, 3.0])  # on two feet, height and attitude come before position
EVEN_SHARE = 1e-6  # the cost of a foot's force, which spreads the weight
LEAST_FORCE_N = 10.0
FRICTION = 0.6
BORNE = np.array([0.0, 0.0, 1.0, 1.0, 1.0, 0.0])  # a weight and its moments. A push is not leaned into.


class Balance(NamedTuple):
    """A walking robot's measured state. `com` is where its weight and its load's bear down, as x + iy.

    A trunk's twist and acceleration are those of MuJoCo's free joint: linear in the world, angular in its own frame.
    """

    trunk: Transform
    twist: Array
    feet: Array
    com: complex
    com_velocity: complex


class TrunkControl:
    """Inverse dynamics of a floating base, with the feet's forces that come nearest to a trunk's acceleration."""

    def __init__(self, walker: Walker) -> None:
        model = walker.model
        base = walker.base
        assert base.legs
        self._walker = walker
        self._legs = base.legs
        self._servos = LegServos(model, base, walker.steps)
        self._dofs = np.append(model.body_dofadr[base.body] + np.arange(6), base.legs.dofs)
        self._block = np.ix_(self._dofs, self._dofs)
        self._mass_kg = float(model.body_subtreemass[base.body])
        self._weight_n = -self._mass_kg * float(model.opt.gravity[2])
        self._inertia = np.zeros((model.nv, model.nv))

    def measure(self, data: mujoco.MjData) -> Balance:
        """The robot's state. Call it before `controls`, in each period."""
        model = self._walker.model
        base = self._walker.base
        mujoco.mj_comPos(model, data)
        mujoco.mj_fullM(model, data, self._inertia)
        _, _, lift_n, roll_nm, pitch_nm, _ = self._walker.load.lasting.tolist()
        by_load = complex(pitch_nm, -roll_nm) / (self._weight_n - min(lift_n, 0))
        momentum = self._inertia[self._dofs[:2]] @ data.qvel
        return Balance(
            trunk=base.trunk_pose(data),
            twist=data.qvel[self._dofs[:6]],
            feet=data.site_xpos[list(self._legs.soles)],
            com=complex(*data.subtree_com[base.body, :2]) + by_load,
            com_velocity=complex(*momentum) / self._mass_kg,
        )

    def controls(self, data: mujoco.MjData, wanted: Array, down: NDArray[np.bool_], foot_velocities: Array) -> Array:
        """The servos' targets, a row for each physics step, for a `wanted` acceleration with these feet `down`."""
        inertia = self._inertia[self._block]
        bias = data.qfrc_bias[self._dofs]
        velocity = data.qvel[self._dofs]
        jacobian = self._legs.jacobian(self._walker.model, data)[:, self._dofs]
        bearing = np.repeat(down, 3)
        contact = jacobian[bearing]

        to_joints = np.linalg.inv(jacobian[:, 6:])
        planted = -to_joints @ jacobian[:, :6]  # the joints' speeds for the trunk's twist, if the feet are still
        speeds = planted @ velocity[:6] + to_joints @ foot_velocities.ravel()
        swinging = np.where(bearing, 0, speeds - velocity[6:]) / self._walker.period_s

        mobility = np.linalg.inv(inertia[:6, :6] + inertia[:6, 6:] @ planted)
        by_force = mobility @ contact[:, :6].T
        unheld = mobility @ (BORNE * self._walker.load.on_trunk(data) - bias[:6] - inertia[:6, 6:] @ swinging)
        forces = _feasible_forces(by_force, wanted - unheld)
        acceleration = by_force @ forces + unheld

        following = planted @ acceleration
        efforts = inertia[6:] @ np.append(acceleration, following + swinging) + bias[6:] - forces @ contact[:, 6:]
        return self._servos.controls(data.qpos[self._legs.qpos], speeds, following, efforts)


def _feasible_forces(by_force: Array, acceleration: Array) -> Array:
    """The feet's forces that give most nearly this acceleration, and that neither pull nor slip."""
    weighted = by_force * PRIORITIES[:, None]
    square = weighted.T @ weighted + EVEN_SHARE * np.eye(by_force.shape[1])
    forces = np.linalg.solve(square, (PRIORITIES * acceleration) @ weighted).reshape(-1, 3)
    forces[:, 2] = np.maximum(forces[:, 2], LEAST_FORCE_N)
    grips = FRICTION * forces[:, 2]
    forces[:, :2] *= (grips / np.maximum(np.hypot(forces[:, 0], forces[:, 1]), grips))[:, None]
    return np.asarray(forces.ravel())
