"""What is recorded of a demonstration: no waits, a style for each seed, and on request corrections."""

from uuid import uuid4

import numpy as np
import pytest

import eisa
from benchmarks.motion import repeats, rests
from eisa.api.config import RunConfig
from eisa.learning.datasets.demonstration import CollectJob, demonstrate, recipe_of
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.recording import ACTION_NOISE, replayed
from eisa.learning.env_factory import EnvFactory
from eisa.planning.scene import PlanningScene
from eisa.planning.style import MotionStyle

pytestmark = pytest.mark.slow


def collected(folder, task="pick_place", **options):
    eisa.collect(task, episodes=1, out=folder, workers=1, **options)
    return Dataset(folder).episode_data(0)


def factory(**options):
    return EnvFactory.load("pick_place", RunConfig.given(**options), vary=True)


def demonstrated(fps, noise=0.0, **options):
    """An episode as a worker makes it, but in this process."""
    config = RunConfig.given(**options)
    recipe = recipe_of(factory(**options), config, fps, keep_failures=False, noise=noise)
    attempt, episode, _ = demonstrate(CollectJob(uuid4(), "pick_place", config, recipe), recipe.seed)
    assert attempt.status == "succeeded"
    return episode


@pytest.mark.parametrize(("robot", "fps"), [("panda", 50), ("ur5e", 10)])
def test_few_frames_repeat_and_the_tool_rests_only_to_grip_and_to_let_go(robot, fps):
    for notes, columns, _ in (demonstrated(fps, robot=robot, seed=seed) for seed in (0, 1)):
        assert repeats(columns["action"]).mean() < 0.05
        gaps_m = columns["observation.state"][:, -1]
        closing, opening = (gaps_m[end] - gaps_m[first] for first, end in rests(columns["observation.tool_pose"], fps))
        assert closing < -0.005 and opening > 0.005
        assert notes.waits[len(gaps_m)] >= 0.3 * fps
        assert columns["next.success"][-1] and columns["opcode"][-1] != "WAIT"


def test_the_stored_actions_do_the_task_without_their_waits():
    actions = demonstrated(50).columns["action"]
    rollout = factory().rollout(50)
    assert len(list(replayed(rollout, actions, {len(actions): 50}, {}))) == len(actions)
    assert rollout.succeeded and rollout.time_s == pytest.approx(len(actions) / 50 + 1)


def test_a_wait_within_an_episode_is_left_out_and_still_replays_to_the_bit(tmp_path):
    notes, columns, _ = collected(tmp_path, "stack_three", fps=10)
    assert sum(steps for frame, steps in notes.waits.items() if 0 < frame < len(columns["action"])) >= 4
    assert repeats(columns["action"]).mean() < 0.05
    assert all(columns["opcode"][span.first] == "GRASP" for span in notes.spans if span.opcode == "GRASP")
    assert eisa.replay_dataset(tmp_path, workers=1).exact == 1


def test_only_a_varied_seed_has_a_style_of_its_own():
    varied = factory().workcell
    assert PlanningScene(varied.assembly(), 3).style == MotionStyle()
    assert PlanningScene(varied.session().assembly, 3).style == MotionStyle.sampled(3) != MotionStyle.sampled(4)


def test_the_style_changes_the_speed_and_the_path_in_one_scene(monkeypatch):
    tracks = []
    for style in (MotionStyle(), MotionStyle(pace=0.7, arc=0.2, standoff=1.1)):
        monkeypatch.setattr(MotionStyle, "sampled", lambda seed, style=style: style)
        notes, columns, _ = demonstrated(25)
        lifted = next(span.first for span in notes.spans if span.opcode == "CARRY")
        tracks.append(columns["observation.tool_pose"][lifted:, :3])
    plain, styled = tracks
    assert len(styled) > 1.15 * len(plain)
    assert styled[:, 2].max() > plain[:, 2].max() + 0.01


def test_with_noise_the_stored_action_steers_back_to_the_path_without_it():
    _, calm, states = demonstrated(10, seed=1, actions="pose")
    _, noisy, noisy_states = demonstrated(10, seed=1, actions="pose", noise=1.0)
    assert ACTION_NOISE not in states
    path = calm["action"][:, :3]
    label = noisy["action"][: len(path), :3]
    applied = label + noisy_states[ACTION_NOISE][: len(path), :3]
    before = np.linalg.norm(applied - path, axis=1)[:-1]
    corrected = np.linalg.norm(label - path, axis=1)[1:]
    pushed = before > 0.005
    assert pushed.mean() > 0.3 and before.max() > 0.02
    assert corrected[pushed] == pytest.approx(before[pushed] / 2, rel=0.25)
    off_m = np.linalg.norm((noisy["observation.tool_pose"][: len(path)] - calm["observation.tool_pose"])[:, :3], axis=1)
    (gripping, _), (letting_go, _) = rests(calm["observation.tool_pose"], 10)
    assert off_m.max() > 0.015 and off_m[[gripping + 1, letting_go + 1]].max() < 0.001


def test_a_grasp_that_slips_is_made_again_and_no_stored_action_lets_go(tmp_path):
    notes, columns, states = collected(tmp_path, fps=10, actions="delta", noise=1)
    assert [span.succeeded for span in notes.spans if span.opcode == "GRASP"] == [True, True]
    opened = np.flatnonzero(states[ACTION_NOISE][:, -1])
    assert len(opened) and (states[ACTION_NOISE][opened, -1] < 0).all() and (columns["action"][opened, -1] == 1).all()
    again = eisa.replay_dataset(tmp_path, workers=1)
    assert (again.succeeded, again.exact) == (1, 1)


@pytest.mark.parametrize("level", [-1, 3.5, float("nan"), "much", True])
def test_a_bad_level_of_noise_is_refused_before_anything_is_written(tmp_path, level):
    with pytest.raises(eisa.InputError, match="noise"):
        eisa.collect("pick_place", episodes=1, noise=level, out=tmp_path / "data")
    assert not (tmp_path / "data").exists()
