"""LeRobot's loader against the live environment; and training on what its tools split, delete from and merge."""

import json
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
from lerobot.datasets.dataset_tools import delete_episodes, merge_datasets, split_dataset
from lerobot.datasets.language_render import active_at
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from safetensors.numpy import load_file

import eisa
import eisa.gym
from benchmarks.lerobot_checks.commands import PLUG_IN, call, train
from eisa.gym.lerobot import LeRobotEnv
from eisa.learning.datasets import packs

FPS = 15
CAMERAS = ["scene:96x72", "wrist:96x72"]
DEPTH = "observation.images.scene_depth"
POSES = "observation.environment_state"
TEXTS = ("string", "language")
MOST_NORMALISED = 20  # of a value between the 1st and the 99th percentile's -1 and 1


def load(folder, decoder="torchcodec"):
    dataset = LeRobotDataset(f"local/{folder.name}", root=folder, video_backend=decoder)
    assert set(dataset.meta.video_keys) <= set(dataset.meta.stats)
    return dataset


def samples(dataset, episode):
    """Its first, middle and last frame."""
    first, end = (dataset.meta.episodes[episode][f"dataset_{key}_index"] for key in ("from", "to"))
    return [dataset[index] for index in (first, (first + end) // 2, end - 1)]


def live(task, robot, seed):
    """Each frame's observation and action. The expert's waits are no frames."""
    env = eisa.gym.TaskEnv(task, robot=robot, fps=FPS, cameras=CAMERAS)
    observation = env.reset(seed=seed)[0]
    frames = []
    for segment in env.create_demo_segments():
        for action in segment.actions:
            if env.bridge.label is not None:
                frames.append(observation | {"action": env.bridge.label})
            observation = env.step(action)[0]
    env.close()
    return frames


def check_loading(folder):
    """With two episodes to a file. The last is compared, which does not begin its files."""
    for task, robot, episodes in (("pick_place", "panda", 4), ("hand_over", "aloha", 2)):
        with patch.object(packs, "MOST_EPISODES", 2):
            done = eisa.collect(task, robot=robot, episodes=episodes, fps=FPS, cameras=CAMERAS, out=folder / task)
        assert len(list(done.folder.glob("data/*/*.parquet"))) == episodes // 2
        decoded = [load(done.folder, decoder) for decoder in ("torchcodec", "pyav")]
        assert (decoded[0].num_episodes, len(decoded[0])) == (episodes, done.frames)
        frames = live(task, robot, seed=done.attempts - 1)
        worst = max(check_frame(item, frames) for dataset in decoded for item in samples(dataset, episodes - 1))
        print(f"{task} on {robot}: {done.frames} frames load; pictures are within {worst:.1f} of 255 on average")
        skill = eisa.cut(done.folder, opcodes="GRASP", out=folder / f"{task}-grasps")
        cut = load(skill.folder)
        assert len(cut) == skill.frames and {item["opcode"] for item in samples(cut, skill.episodes - 1)} == {"GRASP"}


def check_frame(item, frames):
    """Vectors are exact, and a picture is nearest to that of its own frame. Returns the worst picture's error."""
    index = int(item["frame_index"])
    worst = 0
    assert POSES not in item and item["task"]
    for key, value in frames[index].items():
        if "images" in key:
            given = 255 * item[key].numpy().transpose(1, 2, 0)
            errors = np.array([np.abs(given - each[key]).mean() for each in frames])
            assert errors[index] < min(6, errors.min() + 0.2), (index, key, errors[index], errors.argmin())
            worst = max(worst, errors[index])
        elif key != POSES:
            assert np.array_equal(item[key], value), (index, key)
    return worst


def check_modalities(folder):
    """Depth, in LeRobot's millimeters, and segmentation are those of its plug-in's environment, also after a split."""
    cameras = [f"scene{suffix}:64x64" for suffix in ("", "_depth", "_segmentation")]
    done = eisa.collect("pick_place", episodes=2, fps=10, cameras=cameras, out=folder / "whole")
    split_dataset(load(done.folder), {"train": [0], "val": [1]}, folder)
    env = LeRobotEnv("pick_place", fps=10, cameras=cameras)
    seen = env.reset(seed=done.attempts - 1)[0]
    env.close()
    for name, episode in (("whole", 1), ("val", 0)):
        dataset = load(folder / name)
        item = samples(dataset, episode)[0]
        labels = (255 * item["observation.images.scene_segmentation"]).round().numpy().transpose(1, 2, 0)
        assert np.array_equal(labels, seen["pixels"]["scene_segmentation"]), name
        assert np.allclose(item[DEPTH], seen[DEPTH], rtol=0.005, atol=1), name
        assert 0.3 < np.ravel(dataset.meta.stats[DEPTH]["mean"])[0] / seen[DEPTH].mean() < 3, name
    print("segmentation loads exactly, and depth to within 0.5%, also after a split")


def check_statistics(folder):
    """Those that LeRobot wrote must be those of the frames that it kept. Returns them."""
    info, stats = (json.loads((folder / f"meta/{name}.json").read_text()) for name in ("info", "stats"))
    assert set(stats) == {key for key, feature in info["features"].items() if feature["dtype"] not in TEXTS}, folder
    for key in (key for key, feature in info["features"].items() if feature["dtype"] == "float32" and feature["names"]):
        values = np.stack(pq.read_table(folder / "data", columns=[key])[key].to_numpy()).astype(float)
        for name, figure in {"mean": values.mean(0), "std": values.std(0), "max": values.max(0)}.items():
            assert np.allclose(stats[key][name], figure, atol=1e-5), (folder, key, name)
        low = np.array(stats[key]["q01"])
        high = np.array(stats[key]["q99"])
        assert np.abs(2 * (values - low) / np.where(high > low, high - low, 1e-8) - 1).max() < MOST_NORMALISED
    return stats


def check_training(folder, kind, task, *arguments):
    """A policy must normalise by the dataset's statistics, be scored, and repeat by seed. Returns its inputs."""
    run = train(folder, kind, *arguments)
    saved = run / "checkpoints/last/pretrained_model"
    (file,) = saved.glob("policy_preprocessor*normalizer*.safetensors")
    normaliser = load_file(file)
    inputs = set(json.loads((saved / "config.json").read_text())["input_features"])
    assert {f"{key}.std" for key in (*inputs, "action")} <= set(normaliser), folder
    assert np.allclose(normaliser["action.mean"], check_statistics(folder)["action"]["mean"], atol=1e-5)
    done = json.loads(call("eisa", "eval", task, "--agent", run, "--episodes=1", "--time-limit=0.2", "--json"))
    conditions = done["conditions"]
    assert (conditions["fps"], conditions["actions"]) == (load(folder).fps, "joint")
    assert {f"observation.images.{camera['name']}" for camera in conditions["cameras"]} == {
        key for key in inputs if "images" in key
    }
    assert done["causes"][0]["code"] in ("EXECUTION.GOAL_NOT_REACHED", "SAFETY.KINEMATIC_LIMIT"), done["causes"]
    first, again = (eisa.run(task, agent=run, time_limit=0.2) for _ in range(2))
    assert (first.error, first.digests["motion"]) == (again.error, again.digests["motion"])
    return inputs


def check_tools(folder):
    """On two tasks whose scenes hold different things. In `press_button` the jaws' target hardly changes."""
    options = {"robot": "panda", "fps": 25, "cameras": "scene:64x64"}
    first = load(eisa.collect("press_button", episodes=3, out=folder / "first", **options).folder)
    second = load(eisa.collect("pick_place", episodes=2, out=folder / "second", **options).folder)
    split_dataset(first, {"train": [0, 1], "val": [2]}, folder)
    delete_episodes(first, [0], folder / "deleted", "local/deleted")
    merge_datasets([first, second], "local/merged", folder / "merged")
    for name in ("first", "train", "val", "deleted"):
        check_statistics(folder / name)
    for name, episode, source, original in (("val", 0, first, 2), ("deleted", 0, first, 1), ("merged", 4, second, 1)):
        for item, expected in zip(samples(load(folder / name), episode), samples(source, original), strict=True):
            assert item["task"] == expected["task"] and np.array_equal(item["action"], expected["action"]), name
            active = active_at(float(item["timestamp"]), persistent=item["language_persistent"], style="subtask")
            assert active["content"] == item["subtask"] == expected["subtask"], name
            assert (item["observation.images.scene"] - expected["observation.images.scene"]).abs().mean() < 0.03, name
    assert len(load(folder / "merged")) == len(first) + len(second)
    inputs = check_training(folder / "merged", "act", "press_button")
    assert POSES not in inputs and "observation.images.scene" in inputs
    print("with a camera: split, deleted from and merged; ACT trains normalised, without the objects' poses")

    plain = []
    for task in ("pick_place", "stack_three"):
        eisa.collect(task, episodes=1, fps=15, out=folder / task)
        eisa.render(folder / task, pose_width=32)
        plain.append(load(folder / task))
    merge_datasets(plain, "local/plain", folder / "plain")
    periodic = *PLUG_IN, "--env.task=pick_place", "--env.time_limit=0.2", "--env_eval_freq=2", "--eval.n_episodes=1"
    assert POSES in check_training(folder / "plain", "diffusion", "pick_place", *periodic)
    print("without one: two tasks merge with padded poses, on which a diffusion policy trains normalised")
