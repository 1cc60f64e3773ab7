"""Places a robot at the base pose, and in the posture, that a deployment gives."""

from dataclasses import replace

import numpy as np

from eisa.deployment.overrides import Overrides
from eisa.geometry.transform import Transform
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.env.settings import rotation_xyz


def placed(scene: Scene, robot: Robot, overrides: Overrides) -> tuple[Scene, Robot]:
    """The scene and the robot with these overrides. Raises `ValueError` for an `init_qpos` beyond a joint limit."""
    if overrides == Overrides():
        return scene, robot
    if overrides.init_qpos:
        scene = replace(scene, robot_posture={})
    robot = overrides.of_robot(robot)
    position = overrides.init_pos
    degrees = overrides.init_rot
    assembly = assemble(scene, robot)
    for limb in assembly.limbs.values() if overrides.init_qpos else ():
        for index, start in zip(limb.joints, limb.manipulator.arm.home, strict=True):
            joint = assembly.model.joint(index)
            if joint.limited[0] and not (low := joint.range[0]) <= start <= joint.range[1]:
                raise ValueError(
                    f"{joint.name!r} starts at {start:g}, outside its range of {low:g} to {joint.range[1]:g}"
                )
    if position or degrees:
        mount = Transform(
            np.array(position, float) if position else assembly.mount.position,
            rotation_xyz(degrees) if degrees else assembly.mount.rotation,
        )
        scene = replace(scene, mount=mount)
    return scene, robot
