"""One unchanged task on arms of five, six and seven joints. Wide sweeps of seeds are the benchmark's."""

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.geometry.transform import Transform, rotation_about
from eisa.model.assembly import rig_of
from eisa.planning.ik import EXACT, Kinematics
from eisa.robots import load_robot

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("robot", "joints"), [("so101", 5), ("ur10", 6), ("xarm7", 7)])
@pytest.mark.parametrize("task", ["stack_three", "sort_into_bins"])
def test_the_same_files_succeed_by_the_physics(task, robot, joints):
    assert len(load_robot(robot).body.arms["arm"].home) == joints
    outcome = measure(task, RunConfig(robot=robot, seed=8))
    assert outcome.status == "succeeded", outcome.message


@pytest.mark.parametrize(
    ("task", "seed", "code", "words"),
    [
        ("repeated_pick_place", 0, "PLANNING.TOO_WIDE", "the jaws take 51.0 mm"),
        ("press_button", 0, "PLANNING.TOO_WEAK", "the spring of 'button' takes 7.3 N"),
        ("open_door", 0, "PLANNING.OUT_OF_REACH", "cannot turn its tool as needed"),
        ("find_and_pick", 0, "UNSUPPORTED.FEATURE", "no cameras"),
    ],
)
def test_an_impossible_pairing_is_refused_before_motion(task, seed, code, words):
    result = eisa.run(task, robot="so101", seed=seed)
    assert (result.status, result.error.code, result.sim_time_s) == ("refused", code, 0)
    assert words in result.error.message


@pytest.mark.parametrize(("turn_rad", "slack_rad", "meets"), [(0.1, 0.2, True), (0.1, 0.04, False), (0.6, 0.2, False)])
def test_five_joints_keep_the_position_and_miss_the_orientation_by_no_more_than_allowed(turn_rad, slack_rad, meets):
    arm = Kinematics(rig_of(load_robot("so101")), "primary_manipulator", Transform.of())
    down = arm.tool(np.array([0, 0, 0.3, 1.27, 0]))
    sideways = Transform(down.position, rotation_about(np.array([1.0, 0, 0]), turn_rad) @ down.rotation)
    joints, miss = arm.solve(sideways, arm.home, slack_rad=slack_rad)
    assert (miss < EXACT) == meets
    if meets:
        assert arm.tool(joints).distance_to(sideways) < 1e-4
        assert arm.tool(joints).angle_to(sideways) == pytest.approx(turn_rad, abs=0.01)
