"""An arm with no wrist sensor feels by its joint efforts."""

from dataclasses import replace

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.api.session import Session
from eisa.bench.outcome import measure
from eisa.executor.capabilities import capability_profile
from eisa.executor.control.wrench_estimator import LEAST_LEVER_M, WrenchEstimator
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform
from eisa.hardware.mujoco_driver import SIMULATOR, MujocoDriver
from eisa.hardware.protocol import Command, JointCommand, JointState, inferable
from eisa.hardware.sim.camera_driver import CAMERAS
from eisa.model.assembly import rig_of
from eisa.robots import bundled_robots, load_robot
from eisa.scene import load_scene
from eisa.tasks import bundled_tasks

pytestmark = pytest.mark.slow

ARM = "primary_manipulator"


@pytest.fixture(scope="module")
def robot_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("robot") / "no_sensor.yaml"
    text = bundled_robots()["ur5e"].read_text()
    file.write_text(text.replace("compliance: active", "compliance: active\n      wrist_sensor: false"))
    return file


def test_the_estimate_is_the_load_that_is_applied_while_the_arm_moves(robot_file):
    assembly = Session(load_scene(bundled_tasks()["pick_place"].scene, 0), load_robot(robot_file)).assembly
    limb, force_n, torque_nm = assembly.limbs[ARM], np.array([12, -7, 20]), np.array([0.3, 0.5, -0.4])

    def push(data):
        palm = assembly.model.site_bodyid[limb.site]
        lever_m = data.site_xpos[limb.site] - data.xipos[palm]
        data.xfrc_applied[palm] = (*force_n, *(torque_nm + np.cross(lever_m, force_n)))

    driver, world = MujocoDriver(assembly, scenario=push), WorldModel(assembly, SIMULATOR, 0)
    home = np.array(limb.manipulator.arm.home)
    for tick in range(1, 60):
        phase = 5 * tick * SIMULATOR.period_s
        command = JointCommand(home - 0.08 * (1 - np.cos(phase)), np.full(6, -0.4 * np.sin(phase)))
        driver.apply(Command({"arm": command}))
        world.update(seen := driver.observe())
        assert not seen.wrenches
        if tick > 15:
            assert world.wrench(ARM)[0] == pytest.approx(force_n, abs=1)
            assert world.wrench(ARM)[1] == pytest.approx(torque_nm, abs=0.15)


def test_it_opens_a_drawer_and_its_evidence_names_the_source(robot_file):
    assert measure("open_drawer", RunConfig(robot=robot_file)).status == "succeeded"
    result = eisa.run("open_drawer", robot=robot_file)
    forces = [each for done in result.instructions for each in done.evidence if each.claim == "within(wrench_goal)"]
    assert {(each.truth, each.source) for each in forces} == {("true", "joint efforts and the arm's model")}


def test_the_profile_marks_the_estimate_which_needs_efforts_and_stands_in_for_no_contact(robot_file):
    robot = load_robot(robot_file)
    assert {"wrist_wrench", "estimated_wrench"} <= set(capability_profile(robot, SIMULATOR).sensing)
    assert "estimated_wrench" not in capability_profile(load_robot("ur5e"), SIMULATOR).sensing
    numb = replace(SIMULATOR, senses=SIMULATOR.senses - {"joint_effort"})
    assert "wrist_wrench" not in capability_profile(robot, numb).sensing
    assert "contact" not in inferable(capability_profile(robot, CAMERAS).sensing)


def test_work_stops_where_the_joints_could_not_feel_the_force(robot_file, monkeypatch):
    estimator = WrenchEstimator(rig_of(load_robot(robot_file)), ARM, SIMULATOR.period_s)
    upright = JointState(np.array([0, -np.pi / 2, 0, -np.pi / 2, 0, 0]), np.zeros(6))
    estimator.estimate([upright] * 3, 0.05, Transform.of())
    assert estimator.least_lever_m() < LEAST_LEVER_M
    monkeypatch.setattr(WrenchEstimator, "least_lever_m", lambda _: LEAST_LEVER_M / 2)
    assert "near a singularity" in eisa.run("open_drawer", robot=robot_file).error.message


def test_what_dry_friction_can_hide_counts_against_the_budget(robot_file, monkeypatch):
    def share():
        evidence = (each for done in eisa.run("open_drawer", robot=robot_file).instructions for each in done.evidence)
        return max(each.measurements[0].value for each in evidence if each.claim == "within(wrench_goal)")

    plain = share()
    monkeypatch.setattr(WrenchEstimator, "hidden_n", lambda *_: 6.0)
    assert share() == pytest.approx(plain + 6 / 60, abs=0.03)
