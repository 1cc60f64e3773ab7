"""How fluent the demonstrations are: the frames that repeat the last action, and the times that the tool rests.

python -m benchmarks.motion [TASK ...] [--robot NAME] [--fps N] [--episodes N] [--actions SPACE] [--noise LEVEL]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import eisa
from eisa.learning.datasets.reader import Dataset
from eisa.tasks import bundled_tasks

SAME = 1e-5  # in each component of an action
RESTING_M_S = 0.02
RESTING_RAD_S = 0.1
POSE = 7


def repeats(actions):
    """Whether each frame but the first has the action of the frame before."""
    return np.abs(np.diff(actions, axis=0)).max(axis=1) < SAME


def rests(tool_poses, fps):
    """The stretches of frames, as (first, end), in which no tool moves, between the first motion and the last."""
    poses = np.asarray(tool_poses, float).reshape(len(tool_poses), -1, POSE)
    speeds = np.linalg.norm(np.diff(poses[..., :3], axis=0), axis=2) * fps
    before, after = poses[:-1, :, 3:], poses[1:, :, 3:]
    chords = np.minimum(np.linalg.norm(after - before, axis=2), np.linalg.norm(after + before, axis=2))
    moving = np.flatnonzero(((speeds > RESTING_M_S) | (2 * chords * fps > RESTING_RAD_S)).any(axis=1))
    return [(int(moving[gap]) + 1, int(moving[gap + 1])) for gap in np.flatnonzero(np.diff(moving) > 1)]


def measure(task, folder, **options):
    collected = eisa.collect(task, out=folder, **options)
    dataset = Dataset(folder)
    episodes = [dataset.episode_data(index) for index in range(collected.episodes)]
    if not episodes:
        return f"{task}: no episode in {collected.attempts} attempts"
    repeated = np.concatenate([repeats(each.columns["action"]) for each in episodes])
    counts = [len(rests(each.columns["observation.tool_pose"], options["fps"])) for each in episodes]
    waits = sum(sum(each.notes.waits.values()) for each in episodes)
    return (
        f"{task}: {collected.episodes} of {collected.attempts} attempts, {collected.frames} frames, "
        f"{repeated.mean():.1%} repeat, {waits} waits left out, "
        f"rests an episode: {np.mean(counts):.2f} (at most {max(counts)})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(bundled_tasks()))
    parser.add_argument("--robot")
    parser.add_argument("--fps", type=int, default=50)
    parser.add_argument("--episodes", type=int, default=3)
    parser.add_argument("--actions")
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--workers", type=int)
    given = vars(parser.parse_args())
    with TemporaryDirectory() as name:
        for number, task in enumerate(given.pop("tasks")):
            print(measure(task, Path(name) / str(number), **given), flush=True)
