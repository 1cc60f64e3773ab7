"""A torso in a policy's vectors: in a whole-task rollout, and under a learned opcode."""

import numpy as np
import pytest

import eisa
from eisa.executor.learned.spaces import ACTION, STATE, TOOL_POSE
from eisa.learning.exports.parts import parts_of
from tests.executor.rig import box, graph, reach, scene_file
from tests.learning.test_action_spaces import start

UP = "torso.trunk_up"


@pytest.mark.parametrize(("actions", "tool_sinks_m"), [("joint", 0.08), ("delta", 0.08), ("pose", 0)])
def test_an_action_lowers_the_trunk_and_the_tool_too_unless_that_has_a_pose_in_the_world(actions, tool_sinks_m):
    rollout = start(actions, "spot")
    names = rollout.vectors.names
    before = rollout.observe()
    action = rollout.holding()
    for up_m in [*np.linspace(0, -0.08, 20), *[-0.08] * 15]:
        action[names[ACTION].index(UP)] = up_m
        rollout.step(action)
    after = rollout.observe()
    assert rollout.error is None
    assert after[STATE][names[STATE].index(UP)] == pytest.approx(-0.08, abs=0.003)
    assert (before[TOOL_POSE] - after[TOOL_POSE])[2] == pytest.approx(tool_sinks_m, abs=0.003)
    assert [part.end - part.start for part in parts_of(names, ACTION) if part.kind == "torso"] == [3]


def test_a_learned_reach_may_get_there_by_the_torso(tmp_path):
    rollout = start("joint", "spot")
    up = rollout.vectors.names[ACTION].index(UP)
    goal = (rollout.world.base.inverse() @ rollout.world.tool("primary_manipulator")).position - (0, 0, 0.06)
    chunk = np.tile(rollout.holding(), (90, 1))
    chunk[:, up] = np.minimum(np.arange(90) / 50, 1) * -0.06
    chunks = [chunk]
    result = eisa.run(
        graph(reach(goal.tolist(), None)),
        scene=scene_file(tmp_path, box("cube", (3, 0, 0.02), mass=0.1)),
        robot="spot",
        learned={"REACH": lambda observation: chunks.pop() if chunks else None},
    )
    assert (result.status, result.error) == ("succeeded", None)
