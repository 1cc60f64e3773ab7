"""A robot's model files as one MuJoCo spec, with its drives set up."""

from itertools import combinations
from pathlib import Path
from typing import Any

import mujoco

from eisa.documents import Location
from eisa.geometry.transform import Transform
from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.model.drives import couple, servo_of, stiffen
from eisa.model.files import attach, read_model
from eisa.model.physics import set_physics
from eisa.model.rolling import fit_drives
from eisa.model.solids import exclude_standing_contacts, lighten, simplify_solids
from eisa.robots import Robot
from eisa.robots.body import Attachment, ModelFile
from eisa.scene.solidity import is_solid

PAD_FIRST_IMPEDANCE = 0.01  # a pad gives a little, like rubber; a rigid one chatters on a light object


def tcp_name(arm_part: str) -> str:
    return f"{arm_part}_tcp"


def robot_spec(robot: Robot, *, visuals: bool) -> mujoco.MjSpec:
    main, chassis = robot.body.model, robot.body.base
    spec = _read(robot, main, ("simulation", "model"), "", visuals) if main else mujoco.MjSpec()
    for index, attachment in enumerate(robot.body.attachments):
        where: Location = ("simulation", "attachments", index)
        child = _read(robot, attachment.model, (*where, "model"), attachment.prefix, visuals)
        attach(spec, child, attachment.prefix, site=_socket(robot, spec, attachment, where))
    _change_joints(robot, spec)
    for body in spec.bodies[1:]:
        body.gravcomp = not chassis or chassis.holonomic  # it would lift one that stands on wheels off them
    for group in robot.body.touching:
        for first, second in combinations(
            (_named(robot, spec.bodies, name, ("simulation", "touching")) for name in group), 2
        ):
            if all({each.bodyname1, each.bodyname2} != {first.name, second.name} for each in spec.excludes):
                spec.add_exclude(bodyname1=first.name, bodyname2=second.name)
    if chassis:
        for name in chassis.drive.joints:
            _named(robot, spec.joints, name, ("simulation", "base", "drive", "joints"))
        for name in (chassis.body, *getattr(chassis.drive, "casters", ())):
            _named(robot, spec.bodies, name, ("simulation", "base"))
        fit_drives(spec, chassis)
    for geom in spec.geoms:
        geom.priority = 0  # or a pad's friction would overrule the object's
    for part, names in robot.body.control_parts.items():
        for name in names:
            _named(robot, spec.joints, name, ("simulation", "control_parts", part))
    for part in robot.body.arms:
        _set_up_arm(robot, spec, part)
    for part, gripper in robot.body.grippers.items():
        where = ("simulation", "grippers", part)
        if gripper.actuator:
            _named(robot, spec.actuators, gripper.actuator, (*where, "actuator"))
        for pad in gripper.pads:
            if not any(map(is_solid, geoms := _named(robot, spec.bodies, pad, (*where, "pads")).geoms)):
                raise robot.document.error((*where, "pads"), f"{pad!r} has nothing solid to grip with")
            for geom in geoms:
                geom.condim = 4  # a pad is an area, so it resists twisting even where MuJoCo finds a single point
                geom.friction[0] = gripper.pad_friction
                geom.solimp[0] = PAD_FIRST_IMPEDANCE
    set_physics(spec)
    if not visuals:
        lighten(spec)
    return spec


def _change_joints(robot: Robot, spec: mujoco.MjSpec) -> None:
    for name, change in robot.body.joints.items():
        joint = _named(robot, spec.joints, name, where := ("simulation", "joints", name))
        if change.range:
            joint.range, joint.limited = change.range, mujoco.mjtLimited.mjLIMITED_TRUE
        if change.follows:
            couple(spec, name, _named(robot, spec.joints, change.follows, (*where, "follows")).name)
        if change.fixed:
            spec.delete(joint)


def _set_up_arm(robot: Robot, spec: mujoco.MjSpec, part: str) -> None:
    tcp = robot.body.arms[part].tcp
    body = _named(robot, spec.bodies, tcp.body, ("simulation", "arms", part, "tcp", "body"))
    quat = Transform.of(quaternion_xyzw=tcp.quaternion_xyzw).quaternion_wxyz
    body.add_site(name=tcp_name(part), pos=tcp.position_m, quat=quat, size=[0.002] * 3, group=4)
    for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
        spec.add_sensor(
            name=f"{tcp_name(part)}_{kind.name}", type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=tcp_name(part)
        )
    names = robot.body.control_parts[part]
    for name, effort in zip(names, robot.body.arms[part].max_joint_effort or [None] * len(names), strict=True):
        if (servo := servo_of(spec, joint := spec.joint(name), effort)) is None:
            cause = f"the model does not limit the effort of {name!r}; give max_joint_effort"
            raise robot.document.error(("simulation", "arms", part), cause)
        servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE  # feed-forward leads the target past the joint's range
        for coupling in (each for each in spec.equalities if each.name2 == name):
            stiffen(coupling)
            spec.joint(coupling.name1).armature = joint.armature
        joint.actgravcomp = True  # the motor bears the weight, within its limit
        joint.actfrcrange, joint.actfrclimited = servo.forcerange, mujoco.mjtLimited.mjLIMITED_TRUE


def _socket(robot: Robot, spec: mujoco.MjSpec, attachment: Attachment, where: Location) -> mujoco.MjsSite:
    if attachment.site:
        return _named(robot, spec.sites, attachment.site, (*where, "site"))
    pose = Transform.of(attachment.position_m, attachment.quaternion_xyzw)
    body = _named(robot, spec.bodies, attachment.body, (*where, "body")) if attachment.body else spec.worldbody
    return body.add_site(pos=pose.position, quat=pose.quaternion_wxyz, group=4)


def _read(robot: Robot, source: ModelFile, where: Location, prefix: str, visuals: bool) -> mujoco.MjSpec:
    try:
        file = source.locate(robot.document.file.parent if robot.document.file else Path())
        spec, imported = read_model(file, visuals=visuals)
    except ValueError as error:
        raise robot.document.error(where, f"the model cannot be read: {error}", Code.FILE) from None
    if imported:
        pads = (pad for gripper in robot.body.grippers.values() for pad in gripper.pads)
        simplify_solids(spec, {pad.removeprefix(prefix) for pad in pads})
        exclude_standing_contacts(spec)
    return spec


def _named(robot: Robot, elements: list[Any], name: str, where: Location) -> Any:
    by_name = {element.name: element for element in elements if element.name}
    if name not in by_name:
        raise robot.document.error(where, f"the model has no {name!r}; {suggest(name, by_name)}", Code.UNKNOWN_NAME)
    return by_name[name]
