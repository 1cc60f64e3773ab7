"""Imports the robot that a scene holds, and starts it where the file has it."""

from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from eisa.api.robot_cache import imported, imported_pair
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly, assemble
from eisa.model.assembly import Limb, rig_of
from eisa.robot_import.two_arms import PREFIX
from eisa.robots import Robot, load_robot
from eisa.scene import Scene
from eisa.scene.own_robot import OwnRobot

LIMIT_MARGIN = 1e-3  # radians or meters
LEAST_DEXTERITY = 0.02  # the Jacobian's smallest singular value, below which a posture is singular
SUNK_M = 0.001


def with_own_robot(scene: Scene, stored: Path | None = None) -> tuple[Scene, Robot]:
    """The scene and its own robot, from `stored` if it was imported before. Raises `InputError` if it has none."""
    if (own := scene.own_robot) is None:
        cause = "holds no robot of its own; name one with --robot, or its top body in an integration file"
        raise InputError(cause, code=Code.SCENE, file=scene.file)
    try:
        robot = load_robot(stored, scene.loader_version) if stored else _imported(own, scene.file)
        mount = _mount(own, robot)
    except InputError as fault:
        cause = f"holds a robot, from the body {own.root!r}, that cannot be driven: {fault.cause}"
        remedy = "--robot puts another in its place"
        if fault.file and fault.file != scene.file:
            remedy = f"Edit {fault.file.name} in a copy of {fault.file.parent}, and give --robot that or another robot"
        raise InputError(f"{cause}. {remedy}", code=Code.SCENE, file=scene.file) from None
    posture = own.posture | {PREFIX + name: at for name, at in (own.second.posture if own.second else {}).items()}
    return _in_start_posture(replace(scene, mount=mount), robot, posture), robot


def _imported(own: OwnRobot, file: Path) -> Robot:
    first = imported(own, file)
    if own.second is None:
        return first
    second = imported(own.second, file)
    return imported_pair(first, second, _mount(own, first).inverse() @ _mount(own.second, second))


def _mount(own: OwnRobot, robot: Robot) -> Transform:
    """Where the robot's base stands, so that its top body is where the file has it."""
    model = rig_of(robot).model
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    root = data.body(own.root)
    in_base = Transform(root.xpos.copy(), root.xmat.reshape(3, 3).copy())  # the importer may have turned it
    return own.root_pose @ in_base.inverse()


def _in_start_posture(scene: Scene, robot: Robot, posture: dict[str, float]) -> Scene:
    """With each arm in the file's posture, if it can start so, and else at its home."""
    assembly = assemble(replace(scene, robot_posture=posture), robot)
    parts = (limb.manipulator.arm_part for limb in assembly.limbs.values() if not _can_start(assembly, limb))
    homed = {joint for part in parts for joint in robot.body.control_parts[part]}
    arms = {joint for part in robot.body.arms for joint in robot.body.control_parts[part]}
    return replace(scene, robot_posture={name: at for name, at in posture.items() if name in arms - homed})


def _can_start(assembly: Assembly, limb: Limb) -> bool:
    """Not if its posture is beyond a limit or in collision, or is singular while its home is free."""
    model = assembly.model
    data = mujoco.MjData(assembly.model)
    data.qpos[:] = assembly.start_qpos
    lower, upper = np.where(model.jnt_limited[limb.joints, None], model.jnt_range[limb.joints], [-np.inf, np.inf]).T
    within = ((lower + LIMIT_MARGIN < data.qpos[limb.qpos]) & (data.qpos[limb.qpos] < upper - LIMIT_MARGIN)).all()
    if not within or _collides(assembly, limb, data):
        return False
    jacobian = np.zeros((6, model.nv))
    mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], limb.site)
    if np.linalg.svd(limb.fold(jacobian), compute_uv=False).min() > LEAST_DEXTERITY:
        return True
    limb.place(data.qpos, np.array(limb.manipulator.arm.home))
    return _collides(assembly, limb, data)


def _collides(assembly: Assembly, limb: Limb, data: mujoco.MjData) -> bool:
    mujoco.mj_fwdPosition(assembly.model, data)
    return any(assembly.owners[geom] in limb.bodies for geom in data.contact.geom[data.contact.dist < -SUNK_M].flat)
