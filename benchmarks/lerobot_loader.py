"""Opens collected datasets with LeRobot's own loader, and compares what it gives with the live environment.

python -m benchmarks.lerobot_loader PYTHON, where that interpreter has LeRobot. `make test-lerobot` sets one up.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium
import numpy as np

import eisa
import eisa.gym
from eisa.tasks import bundled_tasks

FPS, CAMERAS, EPISODES, SAMPLED = 30, ["scene:160x120", "wrist:160x120"], 5, (0, 3, 4)
LOADER = """
import sys, numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset
dataset = LeRobotDataset("local/checked", root=sys.argv[1], video_backend="pyav")
assert set(dataset.meta.video_keys) <= set(dataset.meta.stats)
spans = [(each["dataset_from_index"], each["dataset_to_index"]) for each in dataset.meta.episodes]
items = [dataset[index] for first, end in spans for index in (first, (first + end) // 2, end - 1)]
np.savez(sys.argv[2], frames=len(dataset), **{key: np.array([np.asarray(i[key]) for i in items]) for key in items[0]})
"""


def load(python, folder):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder.parent / "cache")}
    subprocess.run([python, "-c", LOADER, folder, folder.with_suffix(".npz")], env=environment, check=True)
    return dict(np.load(folder.with_suffix(".npz")))


def live(task, robot, seed):
    """Each frame's observation and action."""
    env = gymnasium.make(f"eisa/{task}-v0", robot=robot, fps=FPS, cameras=CAMERAS)
    observation, frames = env.reset(seed=seed)[0], []
    for segment in env.unwrapped.create_demo_segments():
        for action in segment.actions:
            frames.append(observation | {"action": action})
            observation = env.step(action)[0]
    env.close()
    return frames


def check(python, task, robot, folder):
    done = eisa.collect(task, robot=robot, episodes=EPISODES, fps=FPS, cameras=CAMERAS, out=folder / task)
    loaded, worst, pictures = load(python, done.folder), 0, 0
    assert (done.attempts, loaded["frames"]) == (EPISODES, done.frames)
    assert set(loaded["task"]) == {bundled_tasks()[task].description}
    for episode in SAMPLED:
        frames = live(task, robot, seed=episode)
        for row in np.flatnonzero(loaded["episode_index"] == episode):
            for key, value in frames[index := loaded["frame_index"][row]].items():
                if "images" not in key:
                    assert np.array_equal(loaded[key][row], value), (episode, index, key)
                    continue
                given = 255 * loaded[key][row].transpose(1, 2, 0)
                errors = np.array([np.abs(given - each[key]).mean() for each in frames])
                assert errors[index] < min(4, errors.min() + 0.2), (episode, index, key, errors[index], errors.argmin())
                worst, pictures = max(worst, errors[index]), pictures + 1
    print(f"{task} on {robot}: {done.frames} frames load; {pictures} pictures are within {worst:.1f} of 255 on average")
    skill = eisa.cut(done.folder, opcodes="GRASP", out=folder / f"{task}-grasps")
    loaded = load(python, skill.folder)
    assert loaded["frames"] == skill.frames and set(loaded["opcode"]) == {"GRASP"}


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(sys.argv[1], "pick_place", "panda", Path(name))
        check(sys.argv[1], "hand_over", "aloha", Path(name))
