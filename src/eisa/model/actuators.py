"""Force-limited motors for a robot's joints, made from whatever actuators its model has."""

from collections.abc import Callable, Iterable, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.model.joints import actuators_of, couple, couplings, stiffen

SATURATES_AT = {
    int(mujoco.mjtJoint.mjJNT_HINGE): 0.02,
    int(mujoco.mjtJoint.mjJNT_SLIDE): 0.004,
}  # radians or meters off
DAMPING_S = 0.1  # damping over stiffness
ROTOR_S2 = 0.01  # a geared rotor's inertia over its top effort. Without it a light link outruns the 2 ms step.
JAW_MASS_KG = 0.1  # as felt at the gap
ServoMaker = Callable[[mujoco.MjSpec, mujoco.MjsJoint, float | None], mujoco.MjsActuator | None]


def effort_limit(spec: mujoco.MjSpec, joint: mujoco.MjsJoint) -> float:
    """The most that the model lets a joint exert, after any gear. 0 if it sets no limit."""
    motors = (force_limit(each) * abs(each.gear[0]) for each in actuators_of(spec, joint.name))
    return _least(max(motors, default=0), _bound(joint.actfrcrange, joint.actfrclimited))


def find_servos(model: mujoco.MjModel, joints: Iterable[int]) -> NDArray[np.intp]:
    """The actuator of each of these joints, in a compiled model."""
    on_joint = model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT)
    return np.array([np.flatnonzero(on_joint & (model.actuator_trnid[:, 0] == joint))[0] for joint in joints], np.intp)


def force_limit(actuator: mujoco.MjsActuator) -> float:
    """An actuator's limit before its gear, or 0. Only a plain motor's control is a force, and so limits one."""
    is_motor = _is_direct(actuator) and actuator.biastype == mujoco.mjtBias.mjBIAS_NONE
    by_control = _bound(actuator.ctrlrange, actuator.ctrllimited) * abs(actuator.gainprm[0]) if is_motor else 0
    return _least(_bound(actuator.forcerange, actuator.forcelimited), by_control)


def servo_of(spec: mujoco.MjSpec, joint: mujoco.MjsJoint, effort: float | None) -> mujoco.MjsActuator | None:
    """A servo whose control is the joint's position: the model's own if it has one, or else a new one.

    None if nothing gives the limit of its effort.
    """
    if not (most := effort or effort_limit(spec, joint)):
        return None
    own = actuators_of(spec, joint.name)
    servo = next(filter(_is_position_servo, own), None)
    for other in (each for each in own if each is not servo):
        spec.delete(other)
    if servo is None:
        servo = add_servo(spec, joint, most)
    else:
        _fold_gear(servo)
    servo.forcerange = [-most, most]
    servo.forcelimited = mujoco.mjtLimited.mjLIMITED_TRUE
    return servo


def add_servo(spec: mujoco.MjSpec, joint: mujoco.MjsJoint, effort: float) -> mujoco.MjsActuator:
    """A position servo whose gains, and the rotor that it gives the joint, suit its top effort."""
    stiffness = effort / SATURATES_AT[int(joint.type)]
    servo = spec.add_actuator(name=f"{joint.name}_servo", target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=stiffness * DAMPING_S)
    joint.armature = max(joint.armature, effort * ROTOR_S2)
    return servo


def make_motor(actuator: mujoco.MjsActuator) -> None:
    """Turns an actuator into a motor, whose control is its force."""
    actuator.set_to_motor()
    actuator.biasprm[:] = 0
    actuator.actdim = 0
    actuator.actlimited = mujoco.mjtLimited.mjLIMITED_FALSE
    actuator.inheritrange = 0
    actuator.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE


def add_jaw_motor(
    spec: mujoco.MjSpec, name: str, joints: Sequence[str], shut: Array, travel: Array, gap_m: float
) -> None:
    """Adds one motor that takes all the joints through `travel`. Those that mimic none follow the first.

    `shut` counts from the joints' reference positions.
    """
    for actuator in [each for joint in joints for each in actuators_of(spec, joint)]:
        spec.delete(actuator)
    tendon = spec.add_tendon(name=name)
    mimics = [each for each in couplings(spec) if each.name1 in joints]
    leader = next(index for index, joint in enumerate(joints) if all(each.name1 != joint for each in mimics))
    for index, joint in enumerate(map(spec.joint, joints)):
        tendon.wrap_joint(joint.name, travel[index] / (travel @ travel))
        joint.armature = max(joint.armature, JAW_MASS_KG * gap_m**2 / (travel @ travel))
        joint.frictionloss = 0  # the declared force is what reaches the pads
        if index != leader and all(each.name1 != joint.name for each in mimics):
            ratio = travel[index] / travel[leader]
            mimics.append(couple(spec, joint.name, joints[leader], ratio, shut[index] - ratio * shut[leader]))
    for coupling in mimics:
        stiffen(coupling)
    spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_TENDON)


def _is_direct(actuator: mujoco.MjsActuator) -> bool:
    """Whether its control acts at once, and by a constant gain."""
    plain = actuator.dyntype == mujoco.mjtDyn.mjDYN_NONE and actuator.gaintype == mujoco.mjtGain.mjGAIN_FIXED
    return bool(plain and not actuator.plugin.active)


def _is_position_servo(actuator: mujoco.MjsActuator) -> bool:
    return _is_direct(actuator) and actuator.biastype == mujoco.mjtBias.mjBIAS_AFFINE and actuator.biasprm[1] < 0


def _fold_gear(servo: mujoco.MjsActuator) -> None:
    """Gives the same stiffness and damping at the joint with a gear of 1, and a control in the joint's own units."""
    gear_squared = servo.gear[0] ** 2
    _, spring, damper = servo.biasprm[:3]
    servo.biasprm[:3] = 0, spring * gear_squared, damper * gear_squared if damper < 0 else damper  # or it is a ratio
    servo.gainprm[0] = -servo.biasprm[1]
    servo.gear[0] = 1
    servo.trntype = mujoco.mjtTrn.mjTRN_JOINT


def _bound(interval: Array, limited: int) -> float:
    return 0 if limited == mujoco.mjtLimited.mjLIMITED_FALSE else float(np.abs(interval).max())


def _least(*limits: float) -> float:
    return min(filter(None, limits), default=0)
