"""Observations, from an environment's readings and our own model of the same scene and robot."""

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.declared import declared_poses
from eisa.hardware.protocol import Contact, GripState, JointState, Observation, Wrench
from eisa.model import Assembly
from eisa.model.assembly import moving_bodies
from eisa.scene.entities import ROBOT_PREFIX

QPOS_WIDTHS = (7, 4, 1, 1)  # by the type of a joint
GAP_STEPS = 801


class Observer:
    """`joints` has the environment's address of each joint, and `geoms` each geom's name and its bodies' names."""

    def __init__(self, assembly: Assembly, joints: Mapping[str, int], geoms: Sequence[Sequence[str]]) -> None:
        self._model = model = assembly.model
        self._data = mujoco.MjData(model)
        (self._limb,) = assembly.limbs.values()
        self._poses, scene_joints = declared_poses(assembly, self._data)
        self._scene_joints = list(scene_joints)
        names = (model.body(body).name for body in moving_bodies(model))
        self._moving = [name for name in names if name in assembly.manifest.by_id]
        self._addresses = [
            joints[joint.name.removeprefix(ROBOT_PREFIX)] + step
            for joint in map(model.joint, range(model.njnt))
            for step in range(QPOS_WIDTHS[joint.type[0]])
        ]
        self._owners = _owners(assembly, geoms)
        self._gaps_m = np.linspace(0, self._limb.manipulator.gripper.opening_m, GAP_STEPS)
        self._fingers = np.array([self._limb.jaws.positions(gap_m) for gap_m in self._gaps_m])

    def observe(self, reading: Mapping[str, Any], time_s: float) -> Observation:
        """The observation of a reading."""
        data = self._data
        limb = self._limb
        data.qpos[:] = np.take(reading["qpos"], self._addresses)
        mujoco.mj_kinematics(self._model, data)
        frames = {name: data.body(name) for name in self._moving}
        moving = {name: Transform(at.xpos.copy(), at.xmat.reshape(3, 3).copy()) for name, at in frames.items()}
        contacts = self._contacts(reading)
        return Observation(
            time_s=time_s,
            joints={limb.manipulator.arm_part: JointState(data.qpos[limb.qpos])},
            grips={limb.manipulator.gripper_part: GripState(self._gap_m(), self._grip_n(contacts))},
            poses=self._poses | moving,
            source="the environment's state",
            scene_joints={name: float(data.joint(name).qpos[0]) for name in self._scene_joints},
            contacts=contacts,
            wrenches={limb.manipulator.arm_part: self._wrench(contacts)},
        )

    def _contacts(self, reading: Mapping[str, Any]) -> list[Contact]:
        """But for those of what the scene leaves out."""
        rows = zip(reading["contact_geoms"], reading["contact_positions_m"], reading["contact_forces_n"], strict=True)
        found = (Contact(self._owners[first], self._owners[second], *rest) for (first, second), *rest in rows)
        return [contact for contact in found if contact.first and contact.second and contact.first != contact.second]

    def _gap_m(self) -> float:
        """The gap whose finger positions are nearest, since the environment drives each finger by itself."""
        misfits = np.square(self._fingers - self._data.qpos[self._limb.jaw_qpos]).sum(axis=1)
        return float(self._gaps_m[misfits.argmin()])

    def _grip_n(self, contacts: Sequence[Contact]) -> float:
        """The lesser of the forces that press the hand one way and the other, along the line that its jaws close on."""
        pushes_n = _acting_on(self._limb.hand, contacts)[1] @ self._data.site_xmat[self._limb.site].reshape(3, 3)[:, 1]
        return float(min(pushes_n.clip(min=0).sum(), (-pushes_n).clip(min=0).sum()))

    def _wrench(self, contacts: Sequence[Contact]) -> Wrench:
        points_m, forces_n = _acting_on(self._limb.hand, contacts)
        levers_m = points_m - self._data.site_xpos[self._limb.site]
        return Wrench(forces_n.sum(axis=0), np.cross(levers_m, forces_n).sum(axis=0))


def _acting_on(bodies: frozenset[str], contacts: Sequence[Contact]) -> tuple[Array, Array]:
    """The points and the forces, a row each, with which all else acts on these bodies."""
    outer = [each for each in contacts if (each.first in bodies) != (each.second in bodies)]
    signs = np.array([1 if each.first in bodies else -1 for each in outer]).reshape(-1, 1)
    points_m = np.reshape([each.position_m for each in outer], (-1, 3))
    return points_m, signs * np.reshape([each.force_n for each in outer], (-1, 3))


def _owners(assembly: Assembly, geoms: Sequence[Sequence[str]]) -> list[str]:
    """The entity or robot body of each of the environment's geoms, by its name or else its body's. Empty for none."""
    model = assembly.model
    by_geom = {}
    by_body = {}
    for geom, owner in enumerate(assembly.owners):
        by_geom[model.geom(geom).name.removeprefix(ROBOT_PREFIX)] = owner
        by_body[model.body(model.geom_bodyid[geom]).name.removeprefix(ROBOT_PREFIX)] = owner
    return [
        (name and by_geom.get(name)) or next((by_body[body] for body in bodies or ["world"] if body in by_body), "")
        for name, *bodies in geoms
    ]
