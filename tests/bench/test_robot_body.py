"""The oracle knows a robot's arms and its fall from the physics record alone."""

import pytest

from eisa.bench.oracle.claims import Claims
from eisa.bench.oracle.robot_body import arms_of
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command
from eisa.model import assemble
from eisa.robots import load_robot
from eisa.scene import load_scene
from tests.executor.rig import box, scene_file


def standing(folder, robot):
    return assemble(load_scene(scene_file(folder, box("far", (9, 9, 0.1))), 0), load_robot(robot))


@pytest.mark.parametrize(("shove_n", "faults"), [(0, []), (1500, ["the robot fell"])])
def test_a_fall_is_a_fault_of_any_success(shove_n, faults, tmp_path):
    assembly = standing(tmp_path, "t1")

    def shove(data):
        data.xfrc_applied[assembly.base.body, 0] = shove_n * (data.time < 0.1)

    driver = MujocoDriver(assembly, record=True, scenario=shove)
    for _ in range(50):
        driver.apply(Command())
    driver.save_record(tmp_path / "physics")
    assert Claims().faults(tmp_path) == faults


def test_two_arms_on_one_trunk_are_two(tmp_path):
    model = standing(tmp_path, "t1").model
    bodies = ("left_hand_link", "right_hand_link", "left_foot_link")
    left, right, foot = (arms_of(model)[model.body(f"robot/{name}").id] for name in bodies)
    assert (model.body(left).name, model.body(right).name, foot) == ("robot/AL1", "robot/AR1", 0)
