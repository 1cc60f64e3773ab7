"""A legged robot's cameras ride on its links, and the frame of a dataset's `scene` camera does not sway."""

import mujoco
import numpy as np
import pytest

from eisa.geometry.transform import Transform, rotation_about
from eisa.model import assemble
from eisa.model.camera_mount import camera_pose, steady_base
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import box, scene_file


@pytest.fixture
def humanoid(tmp_path):
    assembly = assemble(load_scene(scene_file(tmp_path, box("far", (9, 9, 0.1))), 0), load_robot("g1"))
    data = mujoco.MjData(assembly.model)
    data.qpos[:] = assembly.start_qpos
    mujoco.mj_kinematics(assembly.model, data)
    return assembly, data


def test_the_head_camera_is_where_the_file_says_and_turns_with_the_waist(humanoid):
    assembly, data = humanoid
    cameras = assembly.robot.body.base_cameras
    before = {name: camera_pose(assembly, camera, data) for name, camera in cameras.items()}
    assert before["head"].position == pytest.approx(assembly.mount.apply(np.array(cameras["head"].position_m)))
    data.joint("robot/waist_yaw_joint").qpos = 0.5
    mujoco.mj_kinematics(assembly.model, data)
    turns = {name: camera_pose(assembly, cameras[name], data).angle_to(before[name]) for name in ("head", "front")}
    assert turns == pytest.approx({"head": 0.5, "front": 0}, abs=1e-6)


def test_a_trunk_that_sways_takes_the_floor_cameras_along_and_not_the_base(humanoid):
    assembly, data = humanoid
    base = assembly.base
    front = assembly.robot.body.base_cameras["front"]
    before = camera_pose(assembly, front, data)
    sway = Transform(np.array([0, 0.05, -0.02]), rotation_about(np.array([1.0, 0, 0]), 0.04))
    base.place_trunk(data.qpos, assembly.mount @ base.trunk @ sway)
    base.legs.solve(assembly.model, data, base.legs.stance(assembly.mount))
    assert camera_pose(assembly, front, data).angle_to(before) == pytest.approx(0.04)
    assert steady_base(assembly, data).distance_to(assembly.mount) < 1e-4
