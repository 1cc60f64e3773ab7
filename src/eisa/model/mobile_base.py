"""A mobile base in a model: its motors, and where it stands."""

import math
from dataclasses import dataclass
from typing import Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.model.actuators import ServoMaker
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
    """Where the chassis is in a model. `free` is the address of its free joint's position, if it has one."""

    chassis: MobileBase
    mount: Transform
    body: int
    free: int | None
    qpos: NDArray[np.intp]
    servos: NDArray[np.intp]
    rolling: frozenset[str]  # those that stand on the floor

    @classmethod
    def find(cls, model: mujoco.MjModel, chassis: MobileBase, mount: Transform, prefix: str) -> Self:
        """Looks the base up in a model whose robot's names have this prefix."""
        body = model.body(prefix + chassis.body)
        drive = chassis.drive
        joints = [model.joint(prefix + name) for name in drive.joints]
        wheels = [model.body(joint.bodyid[0]).name for joint in joints]
        return cls(
            chassis=chassis,
            mount=mount,
            body=body.id,
            free=None if chassis.holonomic else int(model.jnt_qposadr[body.jntadr[0]]),
            qpos=np.array([joint.qposadr[0] for joint in joints]),
            servos=np.array([model.actuator(f"{joint.name}_servo").id for joint in joints]),
            rolling=frozenset(
                [*wheels, *(prefix + name for name in drive.casters)] if isinstance(drive, Differential) else ()
            ),
        )

    def pose(self, data: mujoco.MjData) -> Transform:
        """Its pose in the world."""
        return Transform(data.xpos[self.body].copy(), data.xmat[self.body].reshape(3, 3).copy())

    def place(self, qpos: Array, pose: Transform) -> None:
        """Writes a pose in the world into `qpos`."""
        if self.free is None:
            qpos[self.qpos] = planar(self.mount.inverse() @ pose)
        else:
            qpos[self.free : self.free + 7] = *pose.position, *pose.quaternion_wxyz
