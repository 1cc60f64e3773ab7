"""Where the cameras of a mobile base are, when the links that carry them sway, lean or turn."""

from functools import lru_cache

import mujoco
import numpy as np

from eisa.geometry.transform import Transform
from eisa.model.assembly import Assembly, Rig
from eisa.model.mobile_base import planar, standing
from eisa.robots.description import Camera
from eisa.scene.entities import ROBOT_PREFIX


def camera_pose(assembly: Assembly, camera: Camera, data: mujoco.MjData) -> Transform:
    """The pose in the world of a camera that is on no arm, with the robot as it is in `data`."""
    posed = Transform.of(camera.position_m, camera.quaternion_xyzw)
    base = assembly.base
    if base is None:
        return assembly.mount @ posed
    if not (base.legs or camera.body):
        return base.pose(data) @ posed
    name = camera.body or base.chassis.body
    return _pose_of(data, ROBOT_PREFIX + name) @ _standing_pose(assembly.rig, name).inverse() @ posed


def steady_base(assembly: Assembly, data: mujoco.MjData) -> Transform:
    """The base's frame from positions alone. On legs it is midway between the feet, so it has none of their sway."""
    base = assembly.base
    if base is None or base.legs is None:
        return base.pose(data) if base else assembly.mount
    facing = standing(planar(base.trunk_pose(data)) * (0, 0, 1), 0)
    stance_m = np.array([leg.stance_m for leg in base.legs.drive.legs])
    origins = data.site_xpos[list(base.legs.soles)] - facing.apply(stance_m)
    return Transform(np.array([*origins[:, :2].mean(axis=0), origins[:, 2].min()]), facing.rotation)


@lru_cache(maxsize=32)
def _standing_pose(rig: Rig, body: str) -> Transform:
    """A link's pose in the base's frame, as the robot stands."""
    data = mujoco.MjData(rig.model)
    mujoco.mj_kinematics(rig.model, data)
    return _pose_of(data, body)


def _pose_of(data: mujoco.MjData, body: str) -> Transform:
    return Transform(data.body(body).xpos.copy(), data.body(body).xmat.reshape(3, 3).copy())
