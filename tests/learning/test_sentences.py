"""A sentence as the task of a dataset or a policy: it is judged by its goals, not by the plan's spots."""

import numpy as np
import pytest

import eisa
from eisa.api.config import RunConfig
from eisa.api.sentence_loader import is_sentence
from eisa.learning.env_factory import EnvFactory
from eisa.learning.expert import TaskProgramDemoBridge


def factory(task, **options):
    return EnvFactory.load(task, RunConfig.given(**options))


def demonstration(env):
    rollout = env.rollout(10)
    bridge = TaskProgramDemoBridge(env, rollout)
    actions = []
    for segment in bridge.segments():
        for action in segment.actions:
            rollout.step(action)
            actions.append(action)
    assert bridge.verdict == ("succeeded", None)
    return np.array(actions)


def succeeds(env, actions):
    rollout = env.rollout(10)
    for action in actions:
        rollout.step(action)
    for action in rollout.confirming():
        rollout.step(action)
    return rollout.succeeded


def test_words_are_a_sentence_unless_they_name_a_file(tmp_path):
    (folder := tmp_path / "my tasks").mkdir()
    tasks = ["open the drawer.", "pick_place", "my task.yaml", str(folder), folder]
    assert list(map(is_sentence, tasks)) == [True, False, False, False, False]


@pytest.mark.slow
def test_a_sentence_is_collected_and_replayed(tmp_path):
    done = eisa.collect("put the cube on the plate", scene="pick_place", episodes=2, fps=10, out=tmp_path, workers=1)
    assert (done.episodes, done.attempts) == (2, 2)
    assert eisa.replay_dataset(tmp_path, workers=1).exact == 2


@pytest.mark.parametrize(
    ("sentence", "cause"), [("put the banana on the plate", "banana"), ("put the cube on the table", "nothing to do")]
)
def test_a_sentence_with_nothing_to_demonstrate_leaves_no_folder(tmp_path, sentence, cause):
    with pytest.raises(eisa.Failure, match=cause):
        eisa.collect(sentence, scene="pick_place", episodes=1, out=tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_what_must_not_be_touched_is_not_left_to_an_elbow_that_no_action_commands(tmp_path):
    sentence = "put the red cube on the green cube without touching the blue cube"
    with pytest.raises(eisa.InputError, match="collision_policy, and delta actions leave the elbow free"):
        eisa.collect(sentence, scene="stack_three", robot="panda", actions="delta", episodes=1, out=tmp_path / "data")
    assert not (tmp_path / "data").exists()
    factory(sentence, scene="stack_three", robot="panda").check_demonstrable(50, 0)
    factory(sentence, scene="stack_three", robot="ur5e", actions="delta").check_demonstrable(50, 0)


@pytest.mark.slow
def test_any_spot_within_the_goal_counts_and_no_other():
    left = factory("put the cube to the left of the plate", scene="pick_place", actions="delta")
    actions = demonstration(left)
    assert [subgoal.label for subgoal in left.spec.milestones] == ["final check"]
    further = actions.copy()
    further[:, 1] *= np.where(actions[:, -1] == 1, 1.06, 1)
    assert succeeds(left, further)
    assert not succeeds(factory("put the cube in front of the plate", scene="pick_place", actions="delta"), actions)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["and put it back", "and put it down", "and then put it next to the plate"])
def test_what_is_to_be_picked_up_and_put_where_it_was_must_be_lifted(ending):
    env = factory(f"pick up the cube {ending}", scene="pick_place")
    assert not succeeds(env, [])
    assert succeeds(env, demonstration(env))


@pytest.mark.slow
def test_what_is_in_the_way_may_be_set_aside():
    assert len(demonstration(factory("clear_clutter")))
