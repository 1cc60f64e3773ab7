"""A robot's model files as one MuJoCo spec, with its drives set up."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import mujoco

from eisa._util.documents import Location
from eisa.geometry.transform import Transform
from eisa.isa.base import suggest
from eisa.isa.errors import Code
from eisa.model import version1
from eisa.model.actuators import ServoMaker, servo_of
from eisa.model.collision_geometry import gather_solids, lighten, simplify_solids, slice_solids
from eisa.model.contacts import exclude_standing_contacts
from eisa.model.files import attach, load_geometry, parse_model
from eisa.model.joints import actuators_of, change_joints, couplings, delete_tendons, fix_locked_joints, stiffen
from eisa.model.mobile_base import fit_drives
from eisa.model.physics import set_physics
from eisa.robots import Robot
from eisa.robots.description import Attachment, Gripper, ModelFile
from eisa.robots.descriptor import CHASSIS
from eisa.robots.mobile_base import MobileBase
from eisa.scene.solidity import is_solid

PAD_FIRST_IMPEDANCE = 0.01  # a pad gives a little, like rubber; a rigid one chatters on a light object


def tcp_name(arm_part: str) -> str:
    """The name of the site at an arm's tool point."""
    return f"{arm_part}_tcp"


def robot_spec(robot: Robot, *, visuals: bool) -> mujoco.MjSpec:
    """Builds a robot's spec from its file. Raises `InputError`, with the line, for what does not fit the model."""
    main = robot.body.model
    chassis = robot.body.base
    spec = _read(robot, main, ("simulation", "model"), "", visuals) if main else mujoco.MjSpec()
    for index, attachment in enumerate(robot.body.attachments):
        where: Location = ("simulation", "attachments", index)
        child = _read(robot, attachment.model, (*where, "model"), attachment.prefix, visuals)
        attach(spec, child, attachment.prefix, site=_socket(robot, spec, attachment, where))
    if mounting := robot.body.mounting:
        _mount(spec, Transform.of(mounting.position_m, mounting.quaternion_xyzw))
    _change_joints(robot, spec)
    _check_names(robot, spec.bodies, robot.body.solid_visuals, "solid_visuals")
    _check_names(robot, spec.bodies, robot.body.concave, "concave")
    for body in spec.bodies[1:]:
        body.gravcomp = not (chassis and chassis.floating)  # it would lift the robot off the floor
    _exclude_touching(robot, spec)
    if chassis:
        _fit_base(robot, spec, chassis)
    for geom in spec.geoms:
        geom.priority = 0  # or a pad's friction would overrule the object's
    for part, names in robot.body.control_parts.items():
        _check_names(robot, spec.joints, names, "control_parts", part)
    for part in robot.body.arms:
        _set_up_arm(robot, spec, part)
    if torso := robot.body.torso:
        _check_names(robot, spec.joints, torso.waist, "torso", "joints")
        _set_up_servos(robot, spec, torso.waist, [torso.joints[name].max_effort for name in torso.waist], "torso")
    for part in robot.body.grippers:
        _set_up_pads(robot, spec, part)
    set_physics(spec)
    if not visuals:
        lighten(spec)
    return spec


def _exclude_touching(robot: Robot, spec: mujoco.MjSpec) -> None:
    for group in robot.body.touching:
        _check_names(robot, spec.bodies, group, "touching")
        for first, second in combinations(group, 2):
            if all({pair.bodyname1, pair.bodyname2} != {first, second} for pair in spec.excludes):
                spec.add_exclude(bodyname1=first, bodyname2=second)


def _set_up_pads(robot: Robot, spec: mujoco.MjSpec, part: str) -> None:
    gripper = robot.body.grippers[part]
    where = ("simulation", "grippers", part)
    if isinstance(gripper, Gripper) and gripper.actuator:
        _named(robot, spec.actuators, gripper.actuator, (*where, "actuator"))
    for pad in gripper.pads:
        body = _named(robot, spec.bodies, pad, (*where, "pads"))
        if robot.loader_version >= 2:
            gather_solids(spec, body)
        if not any(map(is_solid, body.geoms)):
            cause = f"{pad!r} has no collision shape to grip with; list it in solid_visuals, or name another"
            raise robot.document.error((*where, "pads"), cause)
        for geom in body.geoms:
            geom.condim = 4  # a pad is an area, so it resists twisting even where MuJoCo finds a single point
            geom.friction[0] = gripper.pad_friction
            geom.solimp[0] = PAD_FIRST_IMPEDANCE


def _mount(spec: mujoco.MjSpec, pose: Transform) -> None:
    world = spec.worldbody
    outermost = [each for each in (*world.frames, *world.bodies) if each.frame is None]
    frame = world.add_frame(pos=pose.position, quat=pose.quaternion_wxyz)
    for element in outermost:
        element.set_frame(frame)


def _change_joints(robot: Robot, spec: mujoco.MjSpec) -> None:
    changes = robot.body.joints
    for name, change in changes.items():
        _named(robot, spec.joints, name, where := ("simulation", "joints", name))
        if change.follows:
            _named(robot, spec.joints, change.follows, (*where, "follows"))
    if robot.loader_version < 2:
        version1.change_joints(spec, changes)
        return
    change_joints(spec, changes)
    locked = fix_locked_joints(spec, freed=[name for name, change in changes.items() if change.range])
    for part, names in robot.body.control_parts.items():
        if stuck := [name for name in names if name in locked]:
            cause = f"the model locks {stuck[0]!r}; leave it out, or free it with a range under simulation.joints"
            raise robot.document.error(("simulation", "control_parts", part), cause)


def _servo_maker(robot: Robot) -> ServoMaker:
    return servo_of if robot.loader_version >= 2 else version1.servo_of


def _set_up_arm(robot: Robot, spec: mujoco.MjSpec, part: str) -> None:
    tcp = robot.body.arms[part].tcp
    body = _named(robot, spec.bodies, tcp.body, ("simulation", "arms", part, "tcp", "body"))
    quat = Transform.of(quaternion_xyzw=tcp.quaternion_xyzw).quaternion_wxyz
    body.add_site(name=tcp_name(part), pos=tcp.position_m, quat=quat, size=[0.002] * 3, group=4)
    names = robot.body.control_parts[part]
    _add_sensors(spec, part, names, robot.body.arms[part].wrist_sensor)
    _set_up_servos(robot, spec, names, robot.body.arms[part].max_joint_effort or [None] * len(names), "arms", part)


def _set_up_servos(
    robot: Robot, spec: mujoco.MjSpec, names: Sequence[str], efforts: Sequence[float | None], *key: str
) -> None:
    for name, effort in zip(names, efforts, strict=True):
        if robot.loader_version >= 2:
            delete_tendons(spec, name)
        if (servo := _servo_maker(robot)(spec, joint := spec.joint(name), effort)) is None:
            remedy = "max_joint_effort" if key[0] == "arms" else "its max_effort"
            cause = f"the model does not limit the effort of {name!r}; give {remedy}"
            raise robot.document.error(("simulation", *key), cause)
        servo.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE  # feed-forward leads the target past the joint's range
        for coupling in (each for each in couplings(spec) if each.name2 == name):
            stiffen(coupling)
            mimic = spec.joint(coupling.name1)
            mimic.armature = joint.armature
            if robot.loader_version >= 2:
                mimic.actgravcomp = True
                for actuator in actuators_of(spec, mimic.name):
                    spec.delete(actuator)
        joint.actgravcomp = True  # the motor bears the weight, within its limit
        joint.actfrcrange = servo.forcerange
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_TRUE


def _add_sensors(spec: mujoco.MjSpec, part: str, joints: Sequence[str], wrist_sensor: bool) -> None:
    """Adds sensors of force and torque at the tool point, or else of the effort of each joint and mimic."""
    if wrist_sensor:
        for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
            site = tcp_name(part)
            spec.add_sensor(name=f"{site}_{kind.name}", type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=site)
        return
    for joint in (*joints, *(each.name1 for each in couplings(spec) if each.name2 in joints)):
        kind = mujoco.mjtSensor.mjSENS_JOINTACTFRC
        spec.add_sensor(name=f"{joint}_effort", type=kind, objtype=mujoco.mjtObj.mjOBJ_JOINT, objname=joint)


def _socket(robot: Robot, spec: mujoco.MjSpec, attachment: Attachment, where: Location) -> mujoco.MjsSite:
    if attachment.site:
        return _named(robot, spec.sites, attachment.site, (*where, "site"))
    pose = Transform.of(attachment.position_m, attachment.quaternion_xyzw)
    body = _named(robot, spec.bodies, attachment.body, (*where, "body")) if attachment.body else spec.worldbody
    return body.add_site(pos=pose.position, quat=pose.quaternion_wxyz, group=4)


def _read(robot: Robot, source: ModelFile, where: Location, prefix: str, visuals: bool) -> mujoco.MjSpec:
    def own(names: Iterable[str]) -> set[str]:
        return {name.removeprefix(prefix) for name in names if name.startswith(prefix)}

    folder = robot.document.file.parent if robot.document.file else Path()
    pads = own(pad for gripper in robot.body.grippers.values() for pad in gripper.pads)
    try:
        if robot.loader_version < 2:
            return version1.read_model(source.locate(folder), pads, visuals=visuals)
        parsed = parse_model(source, folder)
        load_geometry(parsed, visuals=visuals, solid_visuals=own(robot.body.solid_visuals))
    except ValueError as error:
        raise robot.document.error(where, f"the model cannot be read: {error}", Code.FILE) from None
    slice_solids(parsed.spec, own(robot.body.concave))
    if parsed.is_urdf:
        simplify_solids(parsed.spec, pads)
        exclude_standing_contacts(parsed.spec)
    return parsed.spec


def _fit_base(robot: Robot, spec: mujoco.MjSpec, chassis: MobileBase) -> None:
    _check_names(robot, spec.joints, chassis.drive.joints, "base", "drive", "joints")
    _check_names(robot, spec.bodies, (chassis.body, *getattr(chassis.drive, "casters", ())), "base")
    _check_names(robot, spec.bodies, (leg.foot for leg in getattr(chassis.drive, "legs", ())), "base", "drive")
    _check_names(robot, spec.bodies, filter(None, (each.body for each in robot.body.base_cameras.values())))
    if chassis.floating and (parent := spec.body(chassis.body).parent.name) != spec.worldbody.name:
        cause = f"{chassis.body!r} hangs from {parent!r}; give the model's top body"
        raise robot.document.error(("simulation", "base", "body"), cause)
    fit_drives(spec, chassis, _servo_maker(robot))
    if not robot.body.arms:
        origin_m = [-each for each in chassis.legs.trunk_m] if chassis.legs else [0, 0, 0]
        spec.body(chassis.body).add_site(name=tcp_name(CHASSIS.arm_part), pos=origin_m, size=[0.002] * 3, group=4)


def _check_names(robot: Robot, elements: list[Any], names: Iterable[str], *key: str) -> None:
    for name in names:
        _named(robot, elements, name, ("simulation", *key))


def _named(robot: Robot, elements: list[Any], name: str, where: Location) -> Any:
    by_name = {element.name: element for element in elements if element.name}
    if name not in by_name:
        raise robot.document.error(where, f"the model has no {name!r}; {suggest(name, by_name)}", Code.UNKNOWN_NAME)
    return by_name[name]
