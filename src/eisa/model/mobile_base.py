"""A mobile base in a model: its motors, and where it stands."""

import math
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.model.actuators import ServoMaker, find_servos
from eisa.model.legs import Legs, fit_legs
from eisa.robots.legs import Legged
from eisa.robots.mobile_base import Differential, MobileBase
from eisa.scene.solidity import is_solid

GLIDING = 0.002  # a caster's friction


def planar(pose: Transform) -> Array:
    """A pose as x, y and heading."""
    return np.array([*pose.position[:2], math.atan2(pose.rotation[1, 0], pose.rotation[0, 0])])


def standing(spot: Array, height_m: float) -> Transform:
    """The pose for an x, y and heading at this height."""
    x, y, heading = spot.tolist()
    return Transform(np.array([x, y, height_m]), rotation_about(UP, heading))


def rolled(base: Transform, forward_m: float) -> Transform:
    """A base's pose once it has rolled forward by this much."""
    return base.shifted(base.rotation[:, 0] * forward_m)


def fit_drives(spec: mujoco.MjSpec, chassis: MobileBase, servo_of: ServoMaker) -> None:
    """Adds a base's servos. A wheel collides as a ball: a mesh's facets shake it, and a cylinder fights each turn."""
    drive = chassis.drive
    if isinstance(drive, Legged):
        fit_legs(spec, spec.body(chassis.body), drive, servo_of)
        return
    for joint in map(spec.joint, drive.joints):
        joint.damping[:] = 0
        joint.frictionloss = 0
        servo = servo_of(spec, joint, chassis.max_effort)
        assert servo is not None
        servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
        if isinstance(drive, Differential):
            for geom in filter(is_solid, joint.parent.geoms):
                spec.delete(geom)
            joint.parent.add_geom(size=[drive.wheel_radius_m, 0, 0], pos=joint.pos, group=3, mass=0)
    if isinstance(drive, Differential):
        spec.body(chassis.body).add_freejoint()
        for geom in (each for each in spec.body(chassis.body).geoms if each.meshname and is_solid(each)):
            pose = Transform.from_wxyz(geom.pos, geom.quat)
            mesh = spec.mesh(geom.meshname)
            points = pose.apply(np.reshape(mesh.uservert, (-1, 3)))  # its hull may take in the wheels
            points[:, 2] = np.maximum(points[:, 2], drive.wheel_radius_m / 2)
            mesh.uservert = pose.inverse().apply(points).ravel()
        for geom in (geom for name in drive.casters for geom in spec.body(name).geoms):
            geom.friction[0] = GLIDING


@dataclass(frozen=True)
class Base:
    """Where the chassis is in a model. `free` is the address of its free joint's position, if it has one.

    `trunk` is the pose of its `body` in the base's frame, as it stands.
    """

    chassis: MobileBase
    mount: Transform
    body: int
    free: int | None
    qpos: NDArray[np.intp]
    servos: NDArray[np.intp]
    rolling: frozenset[str]  # those that stand on the floor
    trunk: Transform
    legs: Legs | None

    @classmethod
    def find(cls, model: mujoco.MjModel, chassis: MobileBase, mount: Transform, prefix: str) -> Self:
        """Looks the base up in a model whose robot's names have this prefix."""
        body = model.body(prefix + chassis.body)
        drive = chassis.drive
        joints = [model.joint(prefix + name) for name in drive.joints]
        wheels = [model.body(joint.bodyid[0]).name for joint in joints]
        rolling = [*wheels, *(prefix + name for name in drive.casters)] if isinstance(drive, Differential) else []
        return cls(
            chassis=chassis,
            mount=mount,
            body=body.id,
            free=int(model.jnt_qposadr[body.jntadr[0]]) if chassis.floating else None,
            qpos=np.array([joint.qposadr[0] for joint in joints]),
            servos=find_servos(model, (joint.id for joint in joints)),
            rolling=frozenset([prefix + leg.foot for leg in drive.legs] if isinstance(drive, Legged) else rolling),
            trunk=Transform.of(drive.trunk_m) if isinstance(drive, Legged) else Transform.of(),
            legs=Legs.find(model, drive, prefix) if isinstance(drive, Legged) else None,
        )

    def pose(self, data: mujoco.MjData) -> Transform:
        """Its pose in the world. On legs that is the level frame under the trunk, which sways with it."""
        trunk = self.trunk_pose(data)
        if self.legs is None:
            return trunk
        level = standing(planar(trunk), float(trunk.position[2]))
        return level @ self.trunk.inverse()

    def trunk_pose(self, data: mujoco.MjData) -> Transform:
        """The pose of its `body` in the world."""
        return Transform(data.xpos[self.body].copy(), data.xmat[self.body].reshape(3, 3).copy())

    def place(self, qpos: Array, pose: Transform) -> None:
        """Writes a pose in the world into `qpos`."""
        if self.free is None:
            qpos[self.qpos] = planar(self.mount.inverse() @ pose)
        else:
            self.place_trunk(qpos, pose @ self.trunk if self.legs else pose)

    def place_trunk(self, qpos: Array, trunk: Transform) -> None:
        """Writes the pose of a floating base's `body` into `qpos`."""
        assert self.free is not None
        qpos[self.free : self.free + 7] = *trunk.position, *trunk.quaternion_wxyz
