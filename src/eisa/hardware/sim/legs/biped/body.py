"""The measured state of a biped, with the terms of its equations of motion."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.foot import Foothold
from eisa.hardware.sim.legs.gait import Walker


class Body:
    """Kinematics and dynamics in the world's axes, as of the last `measure`.

    Vectors and matrices have 18 degrees of freedom: the trunk's free joint, and then the legs. The arms and the waist
    count where they are and as they move, but are taken not to accelerate.
    """

    def __init__(self, walker: Walker) -> None:
        self._model = model = walker.model
        self._data = data = mujoco.MjData(model)
        self._load = walker.load
        self._legs = legs = walker.legs
        root = walker.base.body
        self._dofs = np.concatenate([model.body_dofadr[root] + np.arange(6), legs.dofs])
        self._block = self._dofs[:, None] * model.nv + self._dofs
        self._inertia = np.zeros((model.nv, model.nv))
        self._bias = np.zeros(model.nv)
        self._jacobians = np.zeros((2, 12, model.nv))  # that of the soles, and its rate of change
        blocks = self._jacobians.reshape(2, 2, 2, 3, model.nv)
        self._soles = [
            (site, int(model.site_bodyid[site]), tuple(blocks[0, side]), tuple(blocks[1, side]))
            for side, site in enumerate(legs.soles)
        ]
        self.mass_kg = float(model.body_subtreemass[root])
        self.center_of_mass: Array = data.subtree_com[root]
        self.center_velocity: Array = data.subtree_linvel[root]
        self.angular_momentum: Array = data.subtree_angmom[root]
        self.trunk_position: Array = data.xpos[root]
        self.trunk_rotation: Array = data.xmat[root].reshape(3, 3)
        self.sole_positions: list[Array] = [data.site_xpos[site] for site in legs.soles]
        self.sole_rotations: list[Array] = [data.site_xmat[site].reshape(3, 3) for site in legs.soles]

    def measure(self, measured: mujoco.MjData) -> None:
        """Computes all at the robot's joint positions and velocities."""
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
        for (site, foot, jacobian, rate), position in zip(self._soles, self.sole_positions, strict=True):
            mujoco.mj_jacSite(model, data, *jacobian, site)
            mujoco.mj_jacDot(model, data, *rate, position, foot)
        self.joints: Array = data.qpos.take(self._legs.qpos)
        self.velocity: Array = velocity.take(self._dofs)
        self.trunk_spin: Array = self.trunk_rotation.dot(self.velocity[3:6])
        self.inertia: Array = self._inertia.take(self._block)
        self.bias: Array = self._bias.take(self._dofs)
        self.bias[:6] -= self._load.on_trunk(data)
        self.sole_jacobian: Array = self._jacobians[0].take(self._dofs, 1)
        products = self._jacobians.dot(velocity)
        self.sole_twists: Array = products[0]
        self.sole_drift: Array = products[1]  # their acceleration if no joint accelerates

    def foothold(self, side: int) -> Foothold:
        """Where a sole is."""
        x, y, z = self.sole_positions[side].tolist()
        rotation = self.sole_rotations[side]
        return Foothold(complex(x, y), math.atan2(rotation.item(1, 0), rotation.item(0, 0)), z)

    def momentum_velocity(self, ground_m: float) -> complex:
        """The velocity of a point mass that has its angular momentum about the ground under it."""
        vx, vy, _ = self.center_velocity.tolist()
        lx, ly, _ = self.angular_momentum.tolist()
        return complex(vx, vy) + complex(ly, -lx) / (self.mass_kg * max(self.center_of_mass.item(2) - ground_m, 0.1))
