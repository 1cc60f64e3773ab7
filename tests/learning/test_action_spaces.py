"""The three action spaces, checked against the robot's measured motion."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import eisa
from eisa.api.config import RunConfig
from eisa.executor.learned.safety_filter import SafetyFilter
from eisa.hardware.arm_limits import ArmGuard
from eisa.hardware.protocol import JointState
from eisa.learning.env_factory import EnvFactory

STILL = [0, 0, 0, 0, 0, 0, -1]


def start(actions, robot="panda", fps=20, task="pick_place", seed=0):
    return EnvFactory.load(task, RunConfig.given(robot=robot, actions=actions, seed=seed)).rollout(fps)


def play(rollout, *actions):
    for action in actions:
        rollout.step(action)
    return rollout.observe()


@pytest.mark.parametrize("robot", ["panda", "ur5e"])
def test_deltas_add_up_to_the_motion_of_the_tool(robot):
    rollout = start("delta", robot)
    before = rollout.observe()["observation.tool_pose"]
    step = np.array([0.004, -0.003, 0.002, 0.01, -0.005, 0.02])
    after = play(rollout, *[[*step, -1]] * 10, *[STILL] * 10)["observation.tool_pose"]
    turn = Rotation.from_quat(after[3:]) * Rotation.from_quat(before[3:]).inv()
    assert rollout.error is None
    assert [*(after[:3] - before[:3]), *turn.as_rotvec()] == pytest.approx(10 * step, abs=1e-3)


def test_the_observed_pose_is_the_action_that_holds_still_with_either_sign_and_any_length():
    rollout = start("pose")
    before = rollout.observe()
    position, quaternion = np.split(before["observation.tool_pose"], [3])
    after = play(rollout, *([*position, *(scale * quaternion), -1] for scale in (1, -1, 0.9, -1.1) * 3))
    assert rollout.error is None
    assert after["observation.state"] == pytest.approx(before["observation.state"], abs=1e-3)


@pytest.mark.parametrize(("closure", "gap_m"), [(-1, 0.08), (0, 0.04), (0.95, 0), (7, 0)])
def test_one_number_closes_the_gripper(closure, gap_m):
    seen = play(start("delta"), *[[*STILL[:6], closure]] * 25)
    assert seen["observation.state"][-1] == pytest.approx(gap_m, abs=1e-3)


@pytest.mark.parametrize(
    ("actions", "change", "code"),
    [
        ("delta", lambda pose: [1, 0, 0, 0, 0, 0, -1], "SAFETY.KINEMATIC_LIMIT"),
        ("delta", lambda pose: [0, 0, 0, 0, 0, 3, -1], "SAFETY.KINEMATIC_LIMIT"),
        ("delta", lambda pose: [math.nan, 0, 0, 0, 0, 0, -1], "SAFETY.POLICY"),
        ("delta", lambda pose: [*pose, -1], "SAFETY.POLICY"),
        ("pose", lambda pose: [pose[0] + 1, *pose[1:], -1], "SAFETY.KINEMATIC_LIMIT"),
        ("pose", lambda pose: [*pose[:3], 0, 0, 0, 0, -1], "SAFETY.POLICY"),
    ],
)
def test_an_action_in_the_wrong_units_or_shape_moves_nothing(actions, change, code):
    rollout = start(actions)
    before = rollout.observe()
    after = play(rollout, change(before["observation.tool_pose"]))
    assert rollout.error.code == code
    assert after["observation.state"] == pytest.approx(before["observation.state"], abs=1e-4)


@pytest.mark.parametrize("robot", ["panda", "ur5e", "so101"])
def test_random_deltas_explore_without_a_stop(robot):
    rollout = start("delta", robot)
    random = np.random.default_rng(0)
    tools = [play(rollout, random.uniform(rollout.vectors.low, rollout.vectors.high)) for _ in range(60)]
    assert rollout.error is None
    assert np.ptp([seen["observation.tool_pose"][:3] for seen in tools], axis=0).max() > 0.03


def test_a_delta_stops_short_of_the_table_and_comes_back_at_once():
    rollout = start("delta")
    low = play(rollout, *[[0, 0, -0.01, 0, 0, 0, -1]] * 70)["observation.tool_pose"]
    high = play(rollout, *[[0, 0, 0.01, 0, 0, 0, -1]] * 5, *[STILL] * 20)["observation.tool_pose"]
    assert rollout.error is None
    assert 0.75 < low[2] < 0.77
    assert high[2] - low[2] == pytest.approx(0.05, abs=0.004)


def test_a_delta_stops_short_of_the_arm_itself():
    rollout = start("delta")
    play(rollout, *[[-0.002, 0, -0.01, 0, 0, 0, -1]] * 70)
    assert rollout.error is None


def test_the_so101_speaks_lerobot():
    rollout = start("joint", "so101")
    motors = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
    names = rollout.vectors.names
    assert names["action"] == names["observation.state"] == [f"{motor}.pos" for motor in motors]
    target = rollout.observe()["observation.state"] + [10, 0, 0, 0, 0, 0]
    target[5] = 20
    assert play(rollout, *[target] * 20)["observation.state"] == pytest.approx(target, abs=0.5)
    model = rollout.session.assembly.model
    qpos, _ = rollout.frame()
    pan_rad, jaw_rad = (qpos[model.joint(f"robot/{name}").qposadr[0]] for name in ("shoulder_pan", "gripper"))
    closed_rad, open_rad = -0.174533, 1.74533
    assert (pan_rad, jaw_rad) == pytest.approx((math.radians(10), 0.8 * closed_rad + 0.2 * open_rad), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("robot", "actions", "fps"), [("panda", "delta", 50), ("ur5e", "pose", 10), ("so101", "joint", 30)]
)
def test_each_space_is_collected_and_replays_to_the_bit(tmp_path, robot, actions, fps):
    done = eisa.collect("pick_place", robot=robot, actions=actions, fps=fps, episodes=1, out=tmp_path, workers=1)
    again = eisa.replay_dataset(tmp_path, workers=1)
    assert (done.attempts, again.succeeded, again.exact) == (1, 1, 1)
    with pytest.raises(eisa.InputError, match="actions"):
        other = "pose" if actions != "pose" else "delta"
        eisa.collect("pick_place", robot=robot, actions=other, fps=fps, episodes=2, out=tmp_path, workers=1)


def test_a_policy_that_states_another_space_is_bad_input():
    def policy(observation):
        return STILL

    policy.actions = "delta"
    with pytest.raises(eisa.InputError, match="'delta', not 'pose'"):
        eisa.run("pick_place", agent=policy, actions="pose")
    assert eisa.run("pick_place", agent=policy, time_limit=0.2).error.code == "EXECUTION.GOAL_NOT_REACHED"


@pytest.mark.slow
def test_deltas_do_an_opcode():
    def reach(observation):
        tool, goal = observation["observation.tool_pose"], observation["observation.goal"]
        turn = (Rotation.from_quat(goal[3:7]) * Rotation.from_quat(tool[3:]).inv()).as_rotvec()
        return [*(0.25 * (goal[:3] - tool[:3])), *(0.2 * turn), 1 - 2 * goal[7] / 0.08]

    reach.fps = 10
    result = eisa.run("pick_place", learned={"REACH": reach}, actions="delta")
    assert result.status == "succeeded", result.error


def test_the_filter_gives_no_command_that_the_supervisor_refuses_near_the_ends_of_the_joints():
    rollout = start("joint", fps=10)
    assembly, world = rollout.session.assembly, rollout.world
    ((name, limb),) = assembly.limbs.items()
    safety_filter = SafetyFilter(assembly, name, world.arm(name), rollout.terms.bounds, 0.02, 10)
    random = np.random.default_rng(0)
    for ends, inward in ((rollout.vectors.low[:7], 1), (rollout.vectors.high[:7], -1)):
        joints = ends + inward * 0.1 * np.ones(7)
        safety_filter.start(joints, np.zeros(7))
        guard = ArmGuard(assembly.model, limb, JointState(joints), 0.02)
        for _ in range(150):
            for _ in range(safety_filter.aim(ends + inward * random.uniform(-0.1, 0.15, 7))):
                command = safety_filter.step()
                assert guard.check_command(command) is None
                guard.follow(command)
