"""Changes to a model's joints: new ranges, mimics and locks."""

import math
from collections.abc import Container, Mapping

import mujoco
import numpy as np

from eisa.geometry.transform import Transform, norm, rotation_about
from eisa.model.physics import CONTACT_SOLREF
from eisa.robots.description import JointChange
from eisa.scene.arms import tendon_joints


def change_joints(spec: mujoco.MjSpec, changes: Mapping[str, JointChange]) -> None:
    """Applies the `joints` of a robot's file to its model."""
    for name, change in changes.items():
        joint = spec.joint(name)
        if change.range:
            joint.range = np.divide(change.range, _unit(joint))
            joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        if change.armature is not None:
            joint.armature = change.armature
        if change.damping is not None:
            joint.damping[0] = change.damping
        if change.follows:
            _untie(spec, name)
            stiffen(couple(spec, name, change.follows, change.ratio))
    for name, change in changes.items():  # last, since a joint takes its mimics with it
        if change.fixed:
            _fix(spec, name, 0)


def add_lock(spec: mujoco.MjSpec, joint: str, position: float) -> None:
    """Locks a joint as MJCF does, by an equality with no second joint."""
    couple(spec, joint, "", ratio=0, offset=position)


def fix_locked_joints(spec: mujoco.MjSpec, freed: Container[str] = ()) -> list[str]:
    """Makes each locked joint rigid where it is locked, but for the `freed`. Returns their names."""
    locks = {each.name1: float(each.data[0]) for each in couplings(spec) if not each.name2}
    for lock in couplings(spec):
        if not lock.name2:
            spec.delete(lock)
    fixed = [name for name in locks if name not in freed]
    for name in fixed:
        _fix(spec, name, locks[name])
    return fixed


def couplings(spec: mujoco.MjSpec) -> list[mujoco.MjsEquality]:
    """The active equalities between joints."""
    return [each for each in spec.equalities if each.type == mujoco.mjtEq.mjEQ_JOINT and each.active]


def couple(spec: mujoco.MjSpec, follower: str, leader: str, ratio: float = 1, offset: float = 0) -> mujoco.MjsEquality:
    """Makes one joint mimic another. Both count from their reference positions, as in MJCF."""
    coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    coupling.data[:5] = offset, ratio, 0, 0, 0
    return coupling


def stiffen(coupling: mujoco.MjsEquality) -> None:
    """Makes a mimic joint follow rigidly, and not as if on a soft spring."""
    coupling.solref = CONTACT_SOLREF
    coupling.solimp[:2] = (0.99, 0.999)


def reference(joint: mujoco.MjsJoint) -> float:
    """A joint's position in the model as drawn, in radians or meters."""
    return float(joint.ref * _unit(joint))


def actuators_of(spec: mujoco.MjSpec, joint: str) -> list[mujoco.MjsActuator]:
    """The actuators that drive a joint directly."""
    direct = (mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    return [each for each in spec.actuators if each.trntype in direct and each.target == joint]


def delete_tendons(spec: mujoco.MjSpec, joint: str) -> None:
    """Deletes the tendons that pull on a joint, with their actuators and equalities."""
    for tendon in spec.tendons:
        if joint not in tendon_joints(tendon):
            continue
        for actuator in spec.actuators:
            if actuator.trntype == mujoco.mjtTrn.mjTRN_TENDON and actuator.target == tendon.name:
                spec.delete(actuator)
        for equality in spec.equalities:
            if equality.type == mujoco.mjtEq.mjEQ_TENDON and tendon.name in (equality.name1, equality.name2):
                spec.delete(equality)
        spec.delete(tendon)


def _unit(joint: mujoco.MjsJoint) -> float:
    """Radians or meters, for one of the units in which its file gives positions."""
    return math.pi / 180 if joint.type == mujoco.mjtJoint.mjJNT_HINGE and joint.compiler.degree else 1


def _untie(spec: mujoco.MjSpec, joint: str) -> None:
    """Deletes whatever else would move it."""
    delete_tendons(spec, joint)
    for element in (*actuators_of(spec, joint), *(each for each in couplings(spec) if each.name1 == joint)):
        spec.delete(element)


def _fix(spec: mujoco.MjSpec, name: str, travel: float) -> None:
    """Moves its link by `travel` from where it is drawn, and deletes the joint. Its mimics are fixed with it."""
    if (joint := spec.joint(name)) is None:
        return
    _untie(spec, name)
    for mimic in [each for each in couplings(spec) if each.name2 == name]:
        _fix(spec, mimic.name1, float(np.polyval(mimic.data[4::-1], travel)))
    if travel:
        body = joint.parent
        axis = joint.axis / norm(joint.axis)
        if joint.type == mujoco.mjtJoint.mjJNT_HINGE:
            turn = rotation_about(axis, travel)
            motion = Transform(joint.pos - turn @ joint.pos, turn)
        else:
            motion = Transform.of(axis * travel)
        if body.alt.type != mujoco.mjtOrientation.mjORIENTATION_QUAT:
            body.quat = spec.resolve_orientation(body.compiler.degree, body.compiler.eulerseq, body.alt)
            body.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        pose = Transform.from_wxyz(body.pos, body.quat / np.linalg.norm(body.quat)) @ motion
        body.pos = pose.position
        body.quat = pose.quaternion_wxyz
    spec.delete(joint)
