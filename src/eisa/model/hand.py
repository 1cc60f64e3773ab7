"""A hand's drives: a force-limited position servo at each finger joint, and no coupling between them."""

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.model.actuators import ROTOR_S2, servo_of
from eisa.model.gripper import finger_joints
from eisa.model.hand_shape import HandShape
from eisa.model.robot_spec import tcp_name
from eisa.model.synergy import SynergyJaws, measure_synergy
from eisa.robots import Manipulator, Robot

STIFFNESS_N_PER_M = 800.0  # across the gap. It is less than a gripper's, so that a link yields quickly.
DAMPING_S = 0.02  # over the stiffness
RANGE_SLACK_RAD = 0.002  # postures are rounded
OPENING_SLACK_M = 0.001
SHUT_SLACK_M = 0.003


def install_hand(robot: Robot, manipulator: Manipulator, spec: mujoco.MjSpec) -> dict[str, SynergyJaws]:
    """Measures each synergy, and gives the joints their servos."""
    hand = manipulator.hand
    assert hand
    part = manipulator.gripper_part
    where = ("simulation", "grippers", part)
    names = robot.body.control_parts[part]
    servos = []
    for name, effort in zip(names, hand.max_joint_effort or [None] * len(names), strict=True):
        if (servo := servo_of(spec, spec.joint(name), effort)) is None:
            raise robot.document.error(where, f"the model does not limit the effort of {name!r}; give max_joint_effort")
        servos.append(servo)
    efforts = np.array([servo.forcerange[1] for servo in servos])
    shape = _shape(robot, manipulator, spec.compile())
    measured = {}
    for name in hand.synergies:
        try:
            measured[name] = _measured(shape, manipulator, name, efforts)
        except ValueError as error:
            raise robot.document.error((*where, "synergies", name), str(error)) from None

    stiffness = STIFFNESS_N_PER_M * np.square(measured[hand.first].levers).sum(axis=1).max()
    for name, servo, effort in zip(names, servos, efforts, strict=True):
        servo.set_to_position(kp=stiffness, kv=stiffness * DAMPING_S)
        servo.inheritrange = 0
        servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE  # it presses by aiming past the object, and the range
        joint = spec.joint(name)
        joint.armature = max(joint.armature, effort * ROTOR_S2 / 2)
        joint.frictionloss = 0  # the declared force is what reaches the pads
        joint.actfrcrange = servo.forcerange
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_TRUE
    return measured


def _shape(robot: Robot, manipulator: Manipulator, model: mujoco.MjModel) -> HandShape:
    part = manipulator.gripper_part
    joints = [model.joint(name).id for name in robot.body.control_parts[part]]
    if odd := sorted(set(joints) ^ set(finger_joints(model, manipulator))):
        cause = f"{part!r} must have all the joints that hang from the tcp's body and no others, but for"
        name = model.joint(odd[0]).name
        raise robot.document.error(("simulation", "control_parts", part), f"{cause} {name!r} that does not hold")
    site = model.site(tcp_name(manipulator.arm_part))
    return HandShape(model, joints, int(site.bodyid[0]), Transform.from_wxyz(site.pos, site.quat))


def _measured(shape: HandShape, manipulator: Manipulator, name: str, efforts: Array) -> SynergyJaws:
    """Raises `ValueError` if the synergy asks for a posture, an opening or a force that the hand does not have."""
    assert manipulator.hand
    synergy = manipulator.hand.synergies[name]
    model = shape.model
    for joint, column in zip(map(model.joint, shape.joints), np.transpose(synergy.postures), strict=True):
        low, high = joint.range
        if joint.limited[0] and (outside := column[np.abs(column - column.clip(low, high)) > RANGE_SLACK_RAD]).size:
            raise ValueError(f"a posture puts {joint.name!r} at {outside[0]:g}; its range is {low:g} to {high:g}")
    jaws = measure_synergy(shape, synergy)
    if jaws.gaps_m[-1] < synergy.opening_m - OPENING_SLACK_M:
        raise ValueError(
            f"its first posture opens to {jaws.gaps_m[-1]:.4f} m, not to its opening_m, {synergy.opening_m}"
        )
    if jaws.gaps_m[0] > (synergy.min_gap_m or 0) + SHUT_SLACK_M:
        raise ValueError(f"its last posture closes only to {jaws.gaps_m[0]:.4f} m; give that as its min_gap_m")
    forces_n = efforts / np.abs(jaws.levers).max(axis=0).clip(1e-9)
    if forces_n.min() < synergy.force_n[1]:
        weakest = forces_n.argmin()
        raise ValueError(
            f"with its {efforts[weakest]:g} N*m, {jaws.joint_names[weakest]!r} presses with {forces_n.min():.3g} N; "
            f"lower force_n from {synergy.force_n[1]:g}"
        )
    return jaws
