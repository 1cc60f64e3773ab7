import warnings
from itertools import islice

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import eisa
import eisa.gym
from eisa.gym.lerobot import LeRobotEnv
from eisa.learning.env_factory import EnvFactory
from eisa.tasks import bundled_tasks
from tests.deployment import folders

pytestmark = pytest.mark.slow


def holding(observation):
    return np.append(observation["observation.state"], 20).astype(np.float32)


@pytest.mark.parametrize("task", bundled_tasks())
def test_each_bundled_task_is_a_sound_environment(task):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="gymnasium")
        warnings.filterwarnings("ignore", ".*symmetric and normalized")  # actions are in radians and metres
        check_env(gymnasium.make(f"eisa/{task}-v0", fps=25).unwrapped, skip_render_check=True, skip_close_check=True)


def test_a_deployment_is_registered_under_its_own_id(tmp_path):
    name = eisa.gym.register(folders.deployed(tmp_path))
    assert name == "TaskProgramRepeatedPickPlace-v1"
    env = gymnasium.make(name, vary=False)
    assert env.reset(seed=0)[0]["observation.environment_state"][:3] == pytest.approx([-0.42, -0.08, 0.025], abs=1e-3)
    endings = [[env.step(action)[2] for action in each.actions] for each in env.unwrapped.create_demo_segments()]
    assert [any(each) for each in endings] == [False, False, True]
    with pytest.raises(eisa.InputError, match="is taken"):
        eisa.gym.register("pick_place", name)


def test_a_seed_decides_the_scene_the_start_and_the_looks():
    env = gymnasium.make("eisa/pick_place-v0", cameras="scene:64x48", render_mode="rgb_array")
    first, other, again = (env.reset(seed=seed)[0] for seed in (1, 2, 1))
    assert first["observation.images.scene"].shape == (48, 64, 3) and env.render().std() > 10
    assert all(np.array_equal(first[key], again[key]) and not np.array_equal(first[key], other[key]) for key in first)
    env.close()


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_environments_vectorize(mode):
    envs = gymnasium.make_vec("eisa/pick_place-v0", 2, mode, {"context": "spawn"} if mode == "async" else {})
    observations, infos = envs.reset(seed=4)
    alone, _ = gymnasium.make("eisa/pick_place-v0").reset(seed=5)
    assert infos["seed"].tolist() == [4, 5]
    assert np.array_equal(observations["observation.environment_state"][1], alone["observation.environment_state"])
    actions = np.column_stack([observations["observation.state"], [20, np.nan]]).astype(np.float32)
    assert envs.step(actions)[2].tolist() == [False, True]
    envs.close()


@pytest.mark.parametrize(("task", "fps"), [("hand_over", 50), ("open_drawer", 30), ("wipe_table", 50)])
def test_the_experts_actions_earn_the_reward_once_and_at_the_end(task, fps):
    env = gymnasium.make(f"eisa/{task}-v0", fps=fps)
    env.reset(seed=0)
    steps = [env.step(action) for segment in env.unwrapped.create_demo_segments() for action in segment.actions]
    assert [(reward, ended) for _, reward, ended, _, _ in steps] == [(0, False)] * (len(steps) - 1) + [(1, True)]
    assert env.unwrapped.bridge.verdict == ("succeeded", None)


def test_the_bridge_never_steps_the_environment_itself():
    env = gymnasium.make("eisa/pick_place-v0")
    env.reset(seed=0)
    segment = next(env.unwrapped.create_demo_segments())
    assert (segment.name, env.unwrapped.bridge.active) == ("cube_to_plate", True)
    with pytest.raises(RuntimeError, match="step the environment"):
        list(islice(segment.actions, 2))


def test_standing_still_runs_out_of_time():
    env = gymnasium.make("eisa/pick_place-v0", fps=30, time_limit=1)
    action = holding(env.reset(seed=0)[0])
    assert [env.step(action)[1:4] for _ in range(30)] == [(0, False, False)] * 29 + [(0, False, True)]


def test_a_sentence_is_an_environment_in_which_random_deltas_go_on():
    name = eisa.gym.register("put the cube on the plate", scene="pick_place", actions="delta", fps=10, time_limit=3)
    env = eisa.gym.PlainKeys(gymnasium.make(name))
    env.action_space.seed(0)
    assert np.array_equal(env.action_space.low, -env.action_space.high) and env.action_space.shape == (7,)
    assert set(env.reset(seed=0)[0]) == set(env.observation_space) == {"state", "tool_pose", "environment_state"}
    endings = [env.step(env.action_space.sample())[2:4] for _ in range(30)]
    assert endings == [(False, False)] * 29 + [(False, True)]


def test_only_a_seed_that_was_asked_for_fails_to_be_set_up(monkeypatch):
    def rollout(self, fps, plain=EnvFactory.rollout):
        if self.workcell.spec.seed % 2:
            raise eisa.Failure("PLANNING.START_IN_COLLISION", "the arm starts in the table")
        return plain(self, fps)

    monkeypatch.setattr(EnvFactory, "rollout", rollout)
    env = LeRobotEnv("pick_place")
    with pytest.raises(eisa.Failure, match="in the table"):
        env.unwrapped.reset(seed=1)
    assert [env.unwrapped.reset()[1]["seed"] % 2 for _ in range(3)] == [0, 0, 0]
    assert env.reset(seed=1)[1]["seed"] % 2 == 0


def test_lerobots_layout_has_the_pictures_the_words_the_limit_and_the_success():
    cameras = ["wrist:32x32", "wrist_depth:32x32"]
    env = gymnasium.make("eisa.gym.lerobot", task="pick_place", fps=20, cameras=cameras, time_limit=25)
    observation, info = env.reset(seed=0)
    assert observation in env.observation_space and observation["pixels"]["wrist"].shape == (32, 32, 3)
    depth_mm = observation["observation.images.wrist_depth"]
    assert depth_mm.shape == (1, 32, 32) and 100 < np.median(depth_mm) < 2000
    assert env.get_wrapper_attr("task_description") == info["task"] and "plate" in info["task"]
    assert env.get_wrapper_attr("_max_episode_steps") == 500
    infos = [env.step(action)[4] for segment in env.unwrapped.create_demo_segments() for action in segment.actions]
    assert [(each["is_success"], each["metrics"]["progress"]) for each in (infos[0], infos[-1])] == [(0, 0), (1, 1)]
    env.close()


def test_sentences_that_begin_alike_get_ids_of_their_own():
    ids = [eisa.gym.register(f"Put the red cube in the {color} bin.") for color in ("red", "blue")]
    assert ids == ["eisa/put_the_red_cube_in_the_red_bin-v0", "eisa/put_the_red_cube_in_the_blue_bin-v0"]
