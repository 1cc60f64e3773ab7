"""Serves one suite to the runner, in the suite's own Python."""

import importlib
import sys
from pathlib import Path

import numpy as np

from benchmarks.suites.adapters.export import export_scene
from eisa.robosuite.server.requests import serve


class Server:
    """Holds one episode at a time. Each method is a request."""

    def __init__(self, suite: str) -> None:
        self.suite = importlib.import_module(f"benchmarks.suites.adapters.{suite}_episode")
        self.episode = None

    def tasks(self) -> list[str]:
        """The suite's tasks."""
        return self.suite.tasks()

    def reset(self, task: str, seed: int, mount_offset_m: list[float], scene: str) -> dict:
        """Resets a task, writes its scene, and returns what the suite tells a policy."""
        episode = self.episode = self.suite.reset(task, seed)
        export_scene(episode, mount_offset_m, Path(scene))
        goal_m = episode.goal_m()
        return {
            "sentence": episode.sentence(),
            "goal_m": None if goal_m is None else goal_m.tolist(),
            "period_s": episode.period_s,
            "horizon_s": episode.horizon_s,
        }

    def judge(self, states: str) -> dict:
        """The suite's verdict on a file of states."""
        with np.load(states) as record:
            return self.episode.judge(dict(record))


if __name__ == "__main__":
    serve(lambda: Server(sys.argv[1]))
