"""The bundled robots keep within their makers' limits, whose sources are in docs/robots.md."""

import math

import numpy as np
import pytest

import eisa
from eisa.hardware.arm_limits import ArmGuard
from eisa.hardware.protocol import JointCommand
from eisa.robots import bundled_robots, load_robot
from tests.executor.rig import Bench, box, node, reach

NONE_GIVEN = math.inf
PANDA = [2.175] * 4 + [2.61] * 3, [15, 7.5, 10, 12.5, 15, 20, 20], 3 - 0.73, (30, 70)
ROBOTIQ = 20, 235
UR5E = math.pi, NONE_GIVEN, 5 - 0.9, ROBOTIQ
MAKERS = {  # joint speeds, joint accelerations, payload and grip range
    "panda": PANDA,
    "panda_mobile": PANDA,
    "ur5e": UR5E,
    "dual_ur5e": UR5E,
    "ur10": (np.radians([120, 120, 180, 180, 180, 180]), NONE_GIVEN, 10 - 0.9, ROBOTIQ),
    "xarm7": (math.pi, math.radians(1145), 3.5 - 0.9, ROBOTIQ),
    "aloha": (3.14, 5, 0.75, None),
    "so101": (45 / 60 * math.tau, NONE_GIVEN, NONE_GIVEN, None),
    "stretch": ([0.15, 0.4 / 4, 3, 3, 4.5], [0.3, 0.4 / 4, 3, 10, 12], 2, None),
}
BY_TORQUE = {"g1", "spot", "t1"}  # their files take only torque limits from a source, and the speeds are ours


@pytest.mark.parametrize("name", sorted(bundled_robots().keys() - BY_TORQUE))
def test_no_limit_is_above_the_makers_and_the_least_grip_is_theirs(name):
    speeds, accelerations, payload_kg, grip_n = MAKERS[name]
    for hand in load_robot(name).manipulators.values():
        assert np.all(np.array(hand.arm.max_joint_speed) <= speeds)
        assert np.all(np.array(hand.arm.joint_accelerations) <= accelerations)
        assert hand.arm.payload_kg <= payload_kg + 1e-9
        assert grip_n is None or grip_n[0] == hand.gripper.force_n[0] < hand.gripper.force_n[1] <= grip_n[1]


def test_each_joint_is_timed_by_its_own_acceleration():
    bench = Bench(box("far", (9, 9, 0.1)), robot="stretch")
    start = bench.tool()
    bench.succeed(reach((start.position + np.array([0, -0.2, -0.2])).tolist(), start.quaternion_xyzw.tolist()))
    bench.succeed(node("CONFIGURE", {"configuration": "ready"}))
    commands = np.array([tick.command.joints["arm"].position for tick in bench.ticks])
    peaks = np.abs(np.diff(commands, 2, axis=0)).max(axis=0) / 0.02**2
    assert np.all(peaks <= MAKERS["stretch"][1]) and peaks[0] > 0.1


def test_the_supervisor_brakes_each_joint_within_its_own_acceleration():
    bench = Bench()
    bench.tick()
    assembly, state = bench.session.assembly, bench.ticks[0].observation.joints["arm"]
    guard = ArmGuard(assembly.model, *assembly.limbs.values(), state, 0.02)
    guard.follow(JointCommand(state.position, np.ones(7)))
    assert (1 - guard.brake().velocity) / 0.02 == pytest.approx([7.5] * 7)


def test_one_acceleration_serves_all_joints_and_a_list_needs_one_for_each(tmp_path):
    text, given, file = bundled_robots()["panda"].read_text(), "[12, 7.5, 10, 12, 12, 12, 12]", tmp_path / "own.yaml"
    file.write_text(text.replace(given, "6"))
    assert load_robot(file).body.arms["arm"].joint_accelerations == (6,) * 7
    (file := tmp_path / "short.yaml").write_text(text.replace(given, "[6, 6]"))
    with pytest.raises(eisa.InputError, match="max_joint_acceleration needs 7 values, not 2"):
        load_robot(file)
