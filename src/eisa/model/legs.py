"""A robot's legs in a model: their motors, and their kinematics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform, turn_between
from eisa.model.actuators import ServoMaker
from eisa.robots.legs import Legged

EXACT_M = 1e-5
DAMPING = 1e-6


def fit_legs(spec: mujoco.MjSpec, trunk: mujoco.MjsBody, drive: Legged, servo_of: ServoMaker) -> None:
    """Frees the trunk at its standing pose, and gives each leg its servos and a site on its sole."""
    trunk.pos = drive.trunk_m
    if not trunk.joints:
        trunk.add_freejoint()
    for leg in drive.legs:
        spec.body(leg.foot).add_site(name=f"{leg.foot}_sole", pos=leg.sole_m, size=[0.002] * 3, group=4)
        for name, effort in zip(leg.joints, leg.max_joint_effort or [None] * len(leg.joints), strict=True):
            if (servo := servo_of(spec, joint := spec.joint(name), effort)) is None:
                raise ValueError(f"the model does not limit the effort of {name!r}; give its leg max_joint_effort")
            servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE  # feed-forward leads the target past the range
            joint.actfrcrange = servo.forcerange
            joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_TRUE


@dataclass(frozen=True)
class Legs:
    """Where the legs are in a model. `soles` are sites, and `flat` tells soles from ball feet."""

    drive: Legged
    qpos: NDArray[np.intp]
    dofs: NDArray[np.intp]
    soles: tuple[int, ...]
    flat: bool

    @classmethod
    def find(cls, model: mujoco.MjModel, drive: Legged, prefix: str) -> Self:
        """Looks the legs up in a model whose robot's names have this prefix."""
        joints = [model.joint(prefix + name).id for name in drive.joints]
        soles = tuple(model.site(f"{prefix}{leg.foot}_sole").id for leg in drive.legs)
        flat = all(min(leg.sole_size_m) > 0 for leg in drive.legs)
        return cls(drive, model.jnt_qposadr[joints], model.jnt_dofadr[joints], soles, flat)

    @property
    def home(self) -> Array:
        """The joint positions from which to solve for a stance."""
        return np.concatenate([leg.home for leg in self.drive.legs], dtype=float)

    def stance(self, base: Transform) -> list[Transform]:
        """The pose of each sole, with the robot standing at `base`."""
        return [base @ Transform.of(leg.stance_m) for leg in self.drive.legs]

    def jacobian(self, model: mujoco.MjModel, data: mujoco.MjData) -> Array:
        """The Jacobian of each sole in turn: six rows for a flat one, and three for a ball."""
        jacobians = np.zeros((len(self.soles), 6, model.nv))
        for site, jacobian in zip(self.soles, jacobians, strict=True):
            mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], site)
        return jacobians[:, : 6 if self.flat else 3].reshape(-1, model.nv)

    def solve(self, model: mujoco.MjModel, data: mujoco.MjData, soles: Sequence[Transform], steps: int = 20) -> float:
        """Inverse kinematics: bends the legs in `data.qpos` until the soles are at these poses. Gives the miss."""
        rows = 6 if self.flat else 3
        errors = np.zeros((len(soles), 6))
        for _ in range(steps):
            mujoco.mj_kinematics(model, data)
            for site, sole, error in zip(self.soles, soles, errors, strict=True):
                error[:3] = sole.position - data.site_xpos[site]
                error[3:] = turn_between(data.site_xmat[site].reshape(3, 3), sole.rotation)
            if np.abs(errors[:, :rows]).max() < EXACT_M:
                break
            mujoco.mj_comPos(model, data)
            own = self.jacobian(model, data)[:, self.dofs]
            square = own @ own.T + DAMPING * np.eye(len(own))
            data.qpos[self.qpos] += np.linalg.solve(square, errors[:, :rows].ravel()) @ own
        return float(np.abs(errors[:, :rows]).max())
