"""A policy is judged by the same definition as the executor, in `run` and in Gymnasium."""

import numpy as np
import pytest

import eisa
from eisa.gym.env import TaskEnv
from tests.api.success.scenes import CUBE, PLATE, bottle, call, scene
from tests.program.phrases import move, pick, program
from tests.scene.furniture import chest

pytestmark = pytest.mark.slow


def actions_of(task, file, until=None):
    """The expert's, up to the first instruction with the opcode `until`."""
    env, actions = TaskEnv(task, scene=file, vary=False), []
    env.reset(seed=0)
    for segment in env.create_demo_segments():
        for action in segment.actions:
            if any(span.opcode == until for span in env.bridge.spans):
                return np.array(actions)
            env.step(action)
            actions.append(action)
    return np.array(actions)


def played(task, file, actions):
    """The result of `run`, after a check that Gymnasium agrees."""
    chunks = iter([actions])
    result = eisa.run(task, scene=file, agent=lambda observation: next(chunks, None), time_limit=len(actions) / 50 + 2)
    env = TaskEnv(task, scene=file, vary=False)
    env.reset(seed=0)
    reward = sum(env.step(action)[1] for action in [*actions, *[actions[-1]] * 50])
    assert reward == (result.status == "succeeded")
    return result


def beside(side):
    offset = [0, side * 0.13, 0.018]
    return program(pick("cube"), call("set_down", target="table", reference="plate", offset=offset))


def test_the_side_on_which_a_thing_is_set_down_counts(tmp_path):
    file = scene(tmp_path, CUBE, PLATE)
    actions = actions_of(beside(-1), file)
    assert played(beside(-1), file, actions).status == "succeeded"
    wrong = played(beside(1), file, actions)
    assert wrong.status == "failed" and "distance aside" in wrong.error.message


def test_a_policy_that_knocks_something_over_fails(tmp_path):
    task = program(move("cube", on="plate"))
    actions = actions_of(task, scene(tmp_path, CUBE, PLATE))
    result = played(task, scene(tmp_path, CUBE, PLATE, bottle("vase", 0.48, 0.0, height_m=0.22)), actions)
    assert result.status == "failed" and "tilt of vase" in result.error.message
    assert result.scores[0].met_s is not None  # the cube is on the plate all the same


@pytest.mark.parametrize(("spring", "status"), [("", "succeeded"), ('stiffness="30"', "failed")])
def test_a_drawer_that_is_only_held_open_will_not_last(tmp_path, spring, status):
    task = program(call("open", target="unit"))
    actions = actions_of(task, scene(tmp_path, chest()), until="RELEASE")
    result = played(task, scene(tmp_path, chest(joint=f'damping="8" frictionloss="1" {spring}')), actions)
    assert result.status == status, result.error
    assert status == "succeeded" or "of its spring" in result.error.message
