"""Where the scene's file says that things are."""

from typing import NamedTuple

import mujoco

from eisa.geometry.transform import Transform
from eisa.model import Assembly


class Declared(NamedTuple):
    """The entities' poses and the mechanisms' joint positions at the start."""

    poses: dict[str, Transform]
    scene_joints: dict[str, float]


def declared_poses(assembly: Assembly, data: mujoco.MjData | None = None) -> Declared:
    """What a driver without the sense `object_pose` puts into every observation. It may borrow fresh `data`."""
    model = assembly.model
    manifest = assembly.manifest
    data = data or mujoco.MjData(model)
    data.qpos[:] = assembly.start_qpos
    mujoco.mj_kinematics(model, data)
    bodies = {model.body(body).name for body in range(model.nbody)}
    frames = {name: data.body(name) if name in bodies else data.geom(name) for name in manifest.by_id}
    poses = {name: Transform(at.xpos.copy(), at.xmat.reshape(3, 3).copy()) for name, at in frames.items()}
    joints = (joint.name for entity in manifest.entities for joint in entity.joints)
    return Declared(poses, {name: float(data.joint(name).qpos[0]) for name in joints})
