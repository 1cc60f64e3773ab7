"""`eisa eval`, with policies whose score is known."""

import json
import os
import threading

import numpy as np
import pytest
from typer.testing import CliRunner

import eisa
import eisa.gym
from eisa.cli.app import app
from eisa.isa.errors import Code, Error, Failure
from eisa.learning.datasets.video import pictures_in
from eisa.learning.evaluation import tally
from eisa.learning.evaluation.episode import Played
from eisa.learning.evaluation.evaluate import FIRST_SEED
from eisa.learning.evaluation.result import EpisodeResult

pytestmark = pytest.mark.slow

SENTENCE = "put the cube on the plate"
FPS = 20
BY_SEED = """
import os, sys
import numpy as np

class BySeed:
    fps, actions, cameras = 10, "delta", ["wrist:32x32"]

    def __init__(self):
        with open("loads.txt", "a") as file:
            file.write("loaded\\n")

    def seed(self, seed):
        self.fault = {1: lambda: 1 / 0, 2: lambda: sys.exit(0)}.get(seed)

    def __call__(self, observation):
        if self.fault:
            self.fault()
        return np.zeros(7)
"""


class Replaying:
    """Gives each seed's recorded actions, if it sees what was recorded."""

    fps = FPS
    actions = "delta"
    cameras = ("wrist:32x32",)

    def __init__(self, episodes):
        self.episodes = episodes

    def seed(self, seed):
        self.first, self.chunk = self.episodes[seed]

    def __call__(self, observation):
        chunk, self.chunk = self.chunk, None
        assert chunk is None or all(np.array_equal(observation[key], value) for key, value in self.first.items())
        return chunk


def test_each_seed_is_gymnasiums_episode_and_is_judged_by_what_was_done(tmp_path):
    env = eisa.gym.TaskEnv(SENTENCE, scene="pick_place", fps=FPS, actions="delta", cameras=Replaying.cameras)
    episodes = {}
    for seed in (FIRST_SEED, FIRST_SEED + 1):
        first = env.reset(seed=seed)[0]
        actions = [(env.step(each), each)[1] for segment in env.create_demo_segments() for each in segment.actions]
        episodes[seed] = first, np.array(actions)
    env.close()
    lifted = next(span.end for span in env.bridge.spans if span.opcode == "CARRY")
    episodes[seed] = first, actions[:lifted]

    done = eisa.evaluate(SENTENCE, scene="pick_place", agent=Replaying(episodes), episodes=2, workers=1, out=tmp_path)
    assert [(each.seed, each.status) for each in done.results] == [(FIRST_SEED, "succeeded"), (seed, "failed")]
    assert (done.rate, done.interval) == (0.5, pytest.approx((0.0945, 0.9055), abs=1e-4))
    assert [(each.label, each.met) for each in done.subgoals] == [
        ("grasp cube", 2),
        ("place cube on plate", 1),
        ("final check", 1),
    ]
    assert [(each.code, each.subgoal, each.seed) for each in done.causes] == [
        ("EXECUTION.GOAL_NOT_REACHED", "place cube on plate", seed)
    ]
    assert eisa.Evaluated.model_validate_json((tmp_path / "eval.json").read_text()) == done
    assert (done.results[0].video, done.results[1].task) == (None, env.instruction)
    with (tmp_path / done.results[1].video).open("rb") as video:
        pictures = np.array(list(pictures_in(video)), float)
    assert pictures.shape[1:] == (240, 320 + 240, 3)
    assert len(pictures) == pytest.approx(10 * done.results[1].sim_time_s, abs=4)
    assert np.abs(pictures[0] - pictures[-1]).mean() > 1


def test_a_policy_that_raises_or_exits_fails_that_episode_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.py").write_text(BY_SEED)
    command = "eval pick_place --agent policy.py:BySeed --episodes 4 --seed 0 --time-limit 0.3 --workers 1"
    ran = CliRunner().invoke(app, [*command.split(), "--out", "scored", "--videos", "2"])
    assert (ran.exit_code, "success: 0 of 4 (0.0%; 95% interval 0.0% to 49.0%)" in ran.stdout) == (0, True)
    results = json.loads((tmp_path / "scored/eval.json").read_text())["results"]
    assert [each["error"]["code"].split(".")[1] for each in results] == [
        "GOAL_NOT_REACHED",
        "POLICY",
        "POLICY",
        "GOAL_NOT_REACHED",
    ]
    assert [bool(each["video"]) for each in results] == [True, True, False, False]  # one of each cause
    assert (tmp_path / "loads.txt").read_text() == "loaded\n"
    again = CliRunner().invoke(app, [*command.split(), "--out", "scored"])
    assert (again.exit_code, "--overwrite" in again.output) == (2, True)


def test_a_random_policy_scores_the_same_on_any_number_of_workers():
    def telling(observation):
        raise ValueError(np.random.random())

    one, two = (eisa.evaluate("pick_place", agent=telling, episodes=3, workers=workers) for workers in (1, 2))
    assert one.results == two.results
    assert len({each.error.message for each in one.results}) == 3


def test_a_policy_that_kills_its_workers_has_failed():
    done = eisa.evaluate("pick_place", agent=lambda observation: os._exit(1), episodes=1, workers=1)
    assert (done.episodes, done.successes, done.causes[0].code) == (1, 0, "INTERNAL.FAULT")


def test_a_seed_that_cannot_be_set_up_is_not_the_policys_failure():
    def refusing(observation):
        """From its first episode on, this worker cannot start an odd seed."""
        from eisa.learning.env_factory import EnvFactory

        def rollout(self, fps, plain=EnvFactory.rollout):
            if self.workcell.spec.seed % 2:
                raise Failure(Code.START_IN_COLLISION, "the arm starts in the table")
            return plain(self, fps)

        EnvFactory.rollout = rollout
        raise ValueError

    done = eisa.evaluate("pick_place", agent=refusing, episodes=2, seed=0, workers=1)
    assert [each.status for each in done.results] == ["failed", "skipped", "failed"]
    assert (done.episodes, done.skipped, [each.code for each in done.causes]) == (2, 1, ["SAFETY.POLICY"])


@pytest.mark.parametrize("scored", [0, 1])
def test_it_gives_up_when_no_seed_can_be_set_up_any_more(scored, monkeypatch):
    def in_order(pool, work, seeds, wanted):
        error = Error(code=str(Code.START_IN_COLLISION), message="the arm starts in the table")
        for seed in seeds:
            skipped = EpisodeResult(seed=seed, status="skipped", error=error)
            yield seed, Played(EpisodeResult(seed=seed, status="succeeded") if seed < scored else skipped)

    monkeypatch.setattr(tally, "in_order", in_order)
    if scored:
        assert "20 seeds in a row" in tally.Tally(5, 0).gather(None, 0, None, None).message
    else:
        with pytest.raises(Failure, match="starts in the table"):
            tally.Tally(5, 0).gather(None, 0, None, None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agent": "absent.py:Still"}, "does not load"),
        ({"agent": threading.Lock()}, "cannot be sent to a worker"),
        ({"episodes": 0}, "episodes"),
        ({"actions": "torque"}, "actions"),
    ],
)
def test_bad_input_leaves_no_folder(options, words, tmp_path):
    with pytest.raises(eisa.InputError, match=words):
        eisa.evaluate("pick_place", **{"agent": print, "episodes": 1, "workers": 1} | options, out=tmp_path / "scored")
    assert not (tmp_path / "scored").exists()
