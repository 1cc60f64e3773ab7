"""Datasets, LIBERO's file, evaluation and Gymnasium over the driver."""

import json
import runpy
from pathlib import Path

import h5py
import numpy as np
import pytest
from typer.testing import CliRunner

import eisa
from eisa.cli.app import app
from eisa.gym import TaskEnv
from eisa.learning.datasets.reader import Dataset

pytestmark = pytest.mark.slow
Environment = runpy.run_path(str(Path(__file__).with_name("stand_in_env.py")))["Environment"]
CAMERAS = ["--camera", "agentview:32x32", "--camera", "wrist:32x32"]


@pytest.fixture(scope="module")
def collected(environment_file, tmp_path_factory):
    """The environment's file, a dataset of two episodes, and LIBERO's file of it."""
    file = environment_file()
    folder = tmp_path_factory.mktemp("collected")
    command = ["collect", file, "--driver", "robosuite", "--episodes", 2, "--actions", "delta", "--workers", 1]
    command += [*CAMERAS, "--out", folder / "dataset", "--libero", folder / "demo.hdf5"]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EISA_ROBOSUITE_PYTHON", raising=False)
        outcome = CliRunner().invoke(app, list(map(str, command)))
    assert outcome.exit_code == 0, outcome.output
    return file, folder / "dataset", folder / "demo.hdf5"


def test_liberos_file_plays_back_in_a_fresh_environment(collected):
    with h5py.File(collected[2]) as file:
        data = file["data"]
        assert json.loads(data.attrs["problem_info"])["language_instruction"] == "put the red cube on the tray"
        assert json.loads(data.attrs["env_args"])["env_kwargs"]["controller_configs"] == {"type": "OSC_POSE"}
        assert (data.attrs["num_demos"], data.attrs["total"]) == (
            2,
            sum(len(each["actions"]) for each in data.values()),
        )
        for demo in data.values():
            env = Environment(xml=demo.attrs["model_file"])
            env.sim.set_state_from_flattened(demo.attrs["init_state"])
            assert not env._check_success()
            for state, action, joints in zip(demo["states"], demo["actions"], demo["obs/joint_states"], strict=True):
                assert env.sim.get_state() == pytest.approx(state, abs=1e-6)
                assert joints == pytest.approx(state[1:8])
                env.step(action)
            assert env._check_success()
            assert set(demo["actions"][:, -1]) == {-1, 1}
            assert np.abs(demo["actions"]).max() <= 1
            assert np.linalg.norm(demo["obs/ee_ori"], axis=1) == pytest.approx(np.pi, abs=0.6)


def test_the_pictures_are_the_environments_own_at_each_step(collected):
    dataset = Dataset(collected[1])
    assert dataset.header.recipe.fps == 20
    first = next(dataset.pictures(0, "observation.images.agentview"))
    assert first[-4:].min() > 240 > 60 > first[:16].max()  # upright
    with h5py.File(collected[2]) as file:
        demo = file["data/demo_1"]
        for channel, name in enumerate(("agentview_rgb", "eye_in_hand_rgb")):
            pictures = demo["obs"][name][()]
            assert pictures[:, :4].min() > 230  # and bottom row first
            shown_s = pictures[:, -4, 16, channel] / 20
            assert np.median(np.abs(shown_s - demo["states"][:, 0])) < 0.2


def test_the_dataset_replays_only_over_the_driver_and_the_code_that_the_user_names(collected):
    file, dataset, _ = collected
    with pytest.raises(eisa.InputError, match="give --driver robosuite"):
        eisa.replay_dataset(dataset, workers=1)
    with pytest.raises(eisa.InputError, match="give --scene"):
        eisa.replay_dataset(dataset, driver="robosuite", workers=1)
    replayed = eisa.replay_dataset(dataset, driver="robosuite", scene=file, workers=1)
    assert (replayed.succeeded, replayed.exact) == (2, 2)


def test_what_needs_the_built_in_simulator_is_refused(collected, tmp_path):
    file, dataset, _ = collected
    with pytest.raises(eisa.InputError, match="only be taken as an episode runs"):
        eisa.render(dataset, cameras="scene", workers=1)
    for options, cause in (
        ({"fps": 10}, "drop --fps"),
        ({"noise": 1}, "drop --noise"),
        ({"cameras": "a_depth"}, "color"),
    ):
        with pytest.raises(eisa.InputError, match=cause):
            eisa.collect(file, driver="robosuite", episodes=1, out=tmp_path / "other", **options)
    eisa.cut(dataset, opcodes=["GRASP"], out=tmp_path / "cut")
    with pytest.raises(eisa.InputError, match="uncut"):
        eisa.export(tmp_path / "cut", format="libero", out=tmp_path / "cut.hdf5")


class Recorded:
    """A policy that plays the actions of a dataset's first episode."""

    actions = "delta"

    def __init__(self, dataset):
        self._rows = Dataset(dataset).episode_data(0).columns["action"]

    def reset(self):
        self._played = False

    def __call__(self, observation):
        played, self._played = self._played, True
        return None if played else self._rows


def test_a_policy_is_scored_and_its_failure_is_filmed(collected, tmp_path):
    file, dataset, _ = collected
    options = {"driver": "robosuite", "seed": 0, "workers": 1, "out": tmp_path / "scores"}
    scored = eisa.evaluate(file, agent=Recorded(dataset), episodes=2, **options)
    assert [each.status for each in scored.results] == ["succeeded", "failed"]
    assert (tmp_path / "scores" / "videos" / "seed-1.mp4").stat().st_size > 0


def test_gymnasium_gives_no_reward_that_the_environment_denies(environment_file):
    env = TaskEnv(environment_file(within_m=0), driver="robosuite", cameras="agentview:32x32")
    observation, _ = env.reset(seed=0)
    assert observation in env.observation_space
    assert env.metadata["render_fps"] == 20
    steps = [env.step(action) for segment in env.create_demo_segments() for action in segment.actions]
    assert steps[-1][4]["progress"] == 1
    assert not any(reward for _, reward, *_ in steps)
    assert env.bridge.verdict[1].details == {"own_check": False}
    env.close()
