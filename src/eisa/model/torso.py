"""A robot's torso in a model: where its joints are, and how they carry the arms."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array, Transform, rotation_about
from eisa.model.actuators import find_servos
from eisa.robots import Robot
from eisa.robots.legs import Legged
from eisa.robots.torso import TRUNK_JOINTS, TorsoDescription
from eisa.scene.body_tree import lineage

LEFT = np.array([0.0, 1.0, 0.0])
TRUNK_DOFS = np.array([0, 2, 4])  # of a free joint: along x, along z and about y
UPRIGHT = 0.02  # meters or radians, within which a torso counts as upright


class Screw(NamedTuple):
    """A joint's axis in the base's frame, with the torso upright."""

    anchor: Array
    axis: Array
    is_hinge: bool

    def motion(self, position: float) -> Transform:
        """What the joint does to all that it carries."""
        if not self.is_hinge:
            return Transform(self.axis * position, np.eye(3))
        turn = rotation_about(self.axis, position)
        return Transform(self.anchor - turn @ self.anchor, turn)


@dataclass(frozen=True)
class Torso:
    """A posture has the trunk's `virtual` joints, three on legs and else none, and then the waist's.

    `joints`, `qpos`, `dofs` and `servos` are the waist's. `columns` are the degrees of freedom of a whole posture.
    """

    description: TorsoDescription
    virtual: int
    joints: NDArray[np.intp]
    qpos: NDArray[np.intp]
    dofs: NDArray[np.intp]
    servos: NDArray[np.intp]
    columns: NDArray[np.intp]
    screws: tuple[Screw, ...]
    standing: Transform  # the trunk's pose in the base's frame

    @classmethod
    def find(cls, model: mujoco.MjModel, robot: Robot, mount: Transform, prefix: str) -> Self | None:
        """Looks the torso up in a model whose robot stands at `mount`, and whose names have this prefix."""
        if (description := robot.body.torso) is None:
            return None
        joints = np.array([model.joint(prefix + name).id for name in description.waist], np.intp)
        _check_chain(model, robot, joints, prefix)
        data = mujoco.MjData(model)
        data.qpos[model.jnt_qposadr[joints]] = 0
        mujoco.mj_kinematics(model, data)
        hinges = model.jnt_type == int(mujoco.mjtJoint.mjJNT_HINGE)
        screws = [
            Screw(mount.inverse().apply(data.xanchor[j]), data.xaxis[j] @ mount.rotation, hinges[j]) for j in joints
        ]
        columns = dofs = model.jnt_dofadr[joints]
        standing = Transform.of()
        if (chassis := robot.body.base) and isinstance(chassis.drive, Legged):
            standing = Transform.of(chassis.drive.trunk_m)
            x, y, z = np.eye(3)
            screws = [Screw(x, x, False), Screw(z, z, False), Screw(standing.position, y, True), *screws]
            columns = np.append(model.body(prefix + chassis.body).dofadr[0] + TRUNK_DOFS, dofs)
        servos = find_servos(model, joints)
        virtual = len(screws) - len(joints)
        return cls(
            description, virtual, joints, model.jnt_qposadr[joints], dofs, servos, columns, tuple(screws), standing
        )

    @property
    def upright(self) -> Array:
        """The posture in which the robot starts."""
        return np.zeros(len(self.screws))

    @property
    def hinges(self) -> NDArray[np.bool_]:
        """Which of a posture's joints turn."""
        return np.array([screw.is_hinge for screw in self.screws])

    @property
    def ranges(self) -> Array:
        """The least and the greatest position of each joint, a row each."""
        return np.array([joint.range for joint in self.description.joints.values()])

    def fold(self, by_dof: Array) -> Array:
        """The waist's columns of a Jacobian, or entries of a force."""
        return by_dof.take(self.dofs, -1)

    def trunk(self, posture: Array) -> Transform:
        """On legs, the trunk's pose in the base's frame."""
        forward_m, up_m, pitch_rad = posture[: len(TRUNK_JOINTS)].tolist()
        return Transform(self.standing.position + np.array([forward_m, 0, up_m]), rotation_about(LEFT, pitch_rad))

    def trunk_joints(self, trunk: Transform) -> Array:
        """The virtual joints that come nearest to this pose of the trunk in the base's frame."""
        forward_m, _, up_m = trunk.position - self.standing.position
        return np.array([forward_m, up_m, math.atan2(-trunk.rotation[2, 0], trunk.rotation[0, 0])])

    def mount(self, base: Transform, posture: Array) -> Transform:
        """Where the base would stand to put the arms where this posture does, with the torso upright."""
        return _carried(base, zip(self.screws, posture.tolist(), strict=True))

    def mount_on(self, trunk: Transform, posture: Array) -> Transform:
        """The same on legs, from a pose of the trunk in the world in place of the virtual joints."""
        waist = zip(self.screws[self.virtual :], posture[self.virtual :].tolist(), strict=True)
        return _carried(trunk @ self.standing.inverse(), waist)


def _carried(base: Transform, joints: Iterable[tuple[Screw, float]]) -> Transform:
    for screw, position in joints:
        base = base @ screw.motion(position) if position else base
    return base


def _check_chain(model: mujoco.MjModel, robot: Robot, joints: NDArray[np.intp], prefix: str) -> None:
    """Raises `InputError` unless each of the waist's joints carries the next, and all of them carry each arm."""
    for part in robot.body.arms:
        shoulder = model.joint(prefix + robot.body.control_parts[part][0])
        carriers = lineage(model, shoulder.bodyid[0])
        for before, joint in zip([-1, *joints], joints, strict=False):
            if model.jnt_bodyid[joint] not in carriers or not before < joint < shoulder.id:
                name = model.joint(joint).name.removeprefix(prefix)
                cause = f"{name!r} does not carry {part!r} at this place; list only joints that do, from the base up"
                raise robot.document.error(("simulation", "torso", "joints"), cause)
