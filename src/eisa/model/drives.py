"""Force-limited motors for the joints that a model leaves without any, as a URDF leaves all."""

from collections.abc import Sequence

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.model.physics import CONTACT_SOLREF

SATURATES_AT = {
    int(mujoco.mjtJoint.mjJNT_HINGE): 0.02,
    int(mujoco.mjtJoint.mjJNT_SLIDE): 0.004,
}  # radians or metres off
DAMPING_S = 0.1  # damping over stiffness
ROTOR_S2 = 0.01  # a geared rotor's inertia over its top effort. Without it a light link outruns the 2 ms step.
JAW_MASS_KG = 0.1  # as felt at the gap


def servo_of(spec: mujoco.MjSpec, joint: mujoco.MjsJoint, effort: float | None) -> mujoco.MjsActuator | None:
    """The model's own position servo, or else a new one. None if nothing gives the limit of its effort."""
    own = [each for each in spec.actuators if each.target == joint.name]
    servo = next((each for each in own if each.biasprm[1] < 0), None)
    motors = (each.ctrlrange * each.gainprm[0] * each.gear[0] for each in own if each is not servo)
    limits = ([effort or 0], *(each.forcerange * each.gear[0] for each in own), joint.actfrcrange, *motors)
    if not (most := next((float(np.abs(each).max()) for each in limits if np.any(each)), 0)):
        return None
    for other in (each for each in own if each is not servo):
        spec.delete(other)
    if servo is None:
        stiffness = most / SATURATES_AT[int(joint.type)]
        servo = spec.add_actuator(name=f"{joint.name}_servo", target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=stiffness * DAMPING_S)
        joint.armature = max(joint.armature, most * ROTOR_S2)
    servo.forcerange, servo.forcelimited = [-most, most], mujoco.mjtLimited.mjLIMITED_TRUE
    return servo


def add_jaw_motor(
    spec: mujoco.MjSpec, name: str, joints: Sequence[str], shut: Array, travel: Array, gap_m: float
) -> None:
    """One motor pulls on all the joints, which it takes through `travel`. Those that mimic none follow the first."""
    for actuator in (each for each in spec.actuators if each.target in joints):
        spec.delete(actuator)
    tendon, couplings = spec.add_tendon(name=name), [each for each in spec.equalities if each.name1 in joints]
    leader = next(index for index, joint in enumerate(joints) if all(each.name1 != joint for each in couplings))
    for index, joint in enumerate(map(spec.joint, joints)):
        tendon.wrap_joint(joint.name, travel[index] / (travel @ travel))
        joint.armature = max(joint.armature, JAW_MASS_KG * gap_m**2 / (travel @ travel))
        joint.frictionloss = 0  # the declared force is what reaches the pads
        if index != leader and all(each.name1 != joint.name for each in couplings):
            ratio = travel[index] / travel[leader]
            couplings.append(couple(spec, joint.name, joints[leader], ratio, shut[index] - ratio * shut[leader]))
    for coupling in couplings:
        stiffen(coupling)
    spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_TENDON)


def couple(spec: mujoco.MjSpec, follower: str, leader: str, ratio: float = 1, offset: float = 0) -> mujoco.MjsEquality:
    coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    coupling.data[:5] = offset, ratio, 0, 0, 0
    return coupling


def stiffen(coupling: mujoco.MjsEquality) -> None:
    """By default a mimic joint follows as if on a soft spring."""
    coupling.solref, coupling.solimp[:2] = CONTACT_SOLREF, (0.99, 0.999)
