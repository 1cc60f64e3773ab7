"""Episodes of robots on legs: a fall is no success, and a walk is recorded and replayed."""

import numpy as np
import pytest

import eisa
from eisa.executor.learned.spaces import ACTION, STATE, TOOL_POSE
from eisa.gym import TaskEnv
from eisa.learning.exports.parts import parts_of
from tests.executor.rig import pose
from tests.robots.test_missing_parts import ARMLESS

pytestmark = pytest.mark.slow
GOAL = {"type": "pose", "pose": pose((-1.4, 0.1, 0), [0, 0, 0, 1])}
WALK = {"eisa_version": "0.1.0", "nodes": [{"opcode": "NAVIGATE", "parameters": {"goal": GOAL}}]}


def test_a_fall_ends_the_episode_with_no_reward():
    env = TaskEnv(WALK, scene="fetch", robot="t1", fps=10, vary=False)
    observation, _ = env.reset(seed=0)
    still = np.append(observation[STATE][:-3], np.zeros(3))
    session = env.unwrapped._rollout.session
    session.simulator._data.xfrc_applied[session.assembly.base.body, 1] = 400
    for _ in range(30):
        _, reward, terminated, _, info = env.step(still)
        if terminated:
            break
    assert terminated and reward == 0 and not info["is_success"]
    assert info["error"].startswith("HARDWARE.FALL")
    arms = [(part.kind, part.arm, part.end - part.start) for part in parts_of(env.names, ACTION)][:2]
    assert arms == [("joints", 0, 4), ("joints", 1, 4)]


def test_the_walk_of_a_base_with_no_arm_is_collected_and_replays_to_the_bit(tmp_path):
    eisa.collect(WALK, scene="fetch", robot=ARMLESS, episodes=1, fps=15, out=tmp_path, workers=1)
    assert eisa.replay_dataset(tmp_path, workers=1).exact == 1
    names = TaskEnv(WALK, scene="fetch", robot=ARMLESS).names
    assert names[ACTION] == ["base.forward_m_s", "base.left_m_s", "base.turn_rad_s"]
    assert names[TOOL_POSE][0] == "chassis.x_m"
