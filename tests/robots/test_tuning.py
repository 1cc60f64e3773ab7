"""Gains and tolerances in a robot's file."""

import numpy as np
import pytest

import eisa
from eisa.api.robot_digest import robot_digest
from eisa.hardware.protocol import Command, JointCommand
from eisa.isa.errors import Code
from eisa.robots import bundled_robots, load_robot
from eisa.robots.tuning import ArmTolerances
from tests.executor.rig import Bench

pytestmark = pytest.mark.slow

AFTER = {"arm": "      payload_kg:", "gripper": "      opening_m:", "base": "    max_turn_rad_s:"}


def tuned(folder, part, line, robot="panda"):
    """A bundled robot's file with one more key for its arm, gripper or base."""
    source = bundled_robots()[robot]
    text = source.read_text().replace("holonomic_base.xml", str(source.parent / "holonomic_base.xml"))
    marker = AFTER[part]
    assert marker in text
    (file := folder / "tuned.yaml").write_text(
        text.replace(marker, marker.rpartition(" ")[0] + f" {line}\n{marker}", 1)
    )
    return file


def test_clearances_follow_from_the_repeatability_and_the_strain_from_the_following_error():
    usual = ArmTolerances()
    assert (usual.approach_clearance_m, usual.transit_clearance_m, usual.strain_rad) == (0.0015, 0.015, 0.045)
    coarse = ArmTolerances(repeatability=0.002, following_error_rad=0.2)
    assert (coarse.approach_clearance_m, coarse.transit_clearance_m) == pytest.approx((0.01, 0.03))
    assert coarse.strain_rad == pytest.approx(0.15)


def test_only_a_changed_value_changes_the_digest(tmp_path):
    def digest(line):
        return robot_digest(load_robot(tuned(tmp_path, "arm", line)).embodiment)

    bundled = robot_digest(load_robot("panda").embodiment)
    assert digest("tolerances: {following_error_rad: 0.06}") == bundled
    assert digest("tolerances: {following_error_rad: 0.07}") != bundled


@pytest.mark.parametrize(("bound_rad", "stops"), [(0.06, False), (0.005, True)])
def test_the_supervisor_keeps_to_the_files_following_error(tmp_path, bound_rad, stops):
    bench = Bench(robot=tuned(tmp_path, "arm", f"tolerances: {{following_error_rad: {bound_rad}}}"))
    supervisor = bench.session.supervisor
    home = supervisor.observe().joints["arm"].position
    for _ in range(20):  # 45 N m bends a servo of 4500 N m/rad by 0.01 rad
        supervisor.apply(Command({"arm": JointCommand(home, np.zeros(7), 45 * np.eye(7)[0])}))
        if supervisor.fault:
            break
    assert (supervisor.fault is not None) == stops
    assert not stops or "over 0.005" in supervisor.fault.message


@pytest.mark.parametrize(
    ("task", "robot", "part", "line"),
    [
        ("wipe_table", "panda", "arm", "admittance: {gain_m_s_per_n: 0.001}"),
        ("wipe_table", "panda", "arm", "servo_stiffness: [3000, 3000, 3000, 3000, 1500, 1500, 1500]"),
        ("pick_place", "panda", "gripper", "tolerances: {goal_m: 0.01}"),
        ("fetch", "panda_mobile", "base", "steering: {gain_per_s: 2}"),
    ],
)
def test_a_key_changes_the_motion(tmp_path, task, robot, part, line):
    result = eisa.run(task, robot=tuned(tmp_path, part, line, robot))
    assert result.status == "succeeded"
    assert result.digests["motion"] != eisa.run(task, robot=robot).digests["motion"]


def test_force_control_keeps_to_the_files_largest_offset(tmp_path):
    error = eisa.run("wipe_table", robot=tuned(tmp_path, "arm", "admittance: {max_offset_m: 0.0002}")).error
    assert (error.code, "0.0002 m" in error.message) == (Code.NO_CONTACT, True)


@pytest.mark.parametrize(
    ("part", "line", "words"),
    [
        ("arm", "tolerances: {following_eror_rad: 0.1}", "did you mean 'following_error_rad'"),
        ("arm", "tolerances: {repeatability: -1}", "repeatability.*greater than 0"),
        ("arm", "tolerances: {approach_clearance_m: 0.02, transit_clearance_m: 0.01}", "under approach_clearance_m"),
        ("arm", "admittance: {time_constant_s: 0.001}", "time_constant_s.*0.02"),
        ("arm", "servo_stiffness: [100]", "servo_stiffness needs 7 values"),
        ("gripper", "tolerances: {goal_m: 1}", "goal_m.*0.1"),
    ],
)
def test_a_bad_value_is_named_with_its_line(tmp_path, part, line, words):
    with pytest.raises(eisa.InputError, match=words) as caught:
        load_robot(tuned(tmp_path, part, line))
    assert caught.value.line
