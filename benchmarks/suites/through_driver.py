"""Collects LIBERO's tasks through `--driver robosuite`, and plays what was stored in a stock environment.

python -m benchmarks.suites.through_driver [TASK ...] [--seed 0] [--seeds 2] [--results FILE]. See docs/robosuite.md.
"""

import argparse
import json
import os
import statistics
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

import eisa
from benchmarks.suites.__main__ import positive
from benchmarks.suites.libero_names import TEN_TASK_SUITES, suite_of
from benchmarks.suites.suite_process import REPOSITORY, VARIABLES
from eisa.isa.errors import Failure
from eisa.learning.datasets.reader import Dataset
from eisa.robosuite.environment import PYTHON_VARIABLE
from eisa.robosuite.process import ServerProcess

TASKS = [f"{suite}_{index:02}" for suite in TEN_TASK_SUITES for index in range(10)]
HORIZON_STEPS = 600  # of LIBERO's own evaluation


@dataclass(frozen=True)
class Trial:
    """One attempt. If it `succeeded`, both eisa and LIBERO's check said so, and it was stored and played again."""

    task: str
    seed: int
    status: str
    cause: str = ""
    passed: bool | None = None
    drift: float | None = None
    steps: int | None = None


class EnoughAttempts(KeyboardInterrupt):
    """Ends a collection that would go on to further seeds, as an interrupt does."""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="*", default=["*"], help="names or patterns, such as goal_03 or 'spatial_*'")
    parser.add_argument("--seed", type=int, default=0, help="the first of LIBERO's initial states")
    parser.add_argument("--seeds", type=positive, default=2, help="attempts at each task")
    parser.add_argument("--workers", type=positive, default=1)
    parser.add_argument("--from-model-file", action="store_true", help="play each in the model that it holds")
    parser.add_argument("--results", type=Path, help="a line of JSON for each attempt; tasks that it has are skipped")
    parser.add_argument("--envs", type=Path, default=os.environ.get("SUITE_ENVS", REPOSITORY / ".suites"))
    return parser.parse_args()


def try_task(task: str, given: argparse.Namespace, player: ServerProcess, folder: Path) -> list[Trial]:
    """The first attempts at a task, however they end. None is made up for by a later seed."""
    seeds = range(given.seed, given.seed + given.seeds)
    suite, _, index = task.rpartition("_")
    (file := folder / "environment.json").write_text(json.dumps({"libero": f"libero_{suite}", "task": int(index)}))
    options = {"driver": "robosuite", "actions": "delta", "keep_failures": True, "workers": given.workers}
    options["wordings"] = "instruction"  # they change no motion, and take time to check
    attempts = count(1)

    def stop_in_time(stage: str, episodes: int, wanted: int) -> None:
        if stage == "collecting" and next(attempts) == given.seeds and episodes < wanted:
            raise EnoughAttempts

    dataset = folder / "dataset"
    try:
        with suppress(EnoughAttempts):
            eisa.collect(file, seed=given.seed, episodes=given.seeds, out=dataset, on_progress=stop_in_time, **options)
    except Failure as failure:
        return [Trial(task, seed, "refused", f"{failure.error.code}: {failure}") for seed in seeds]
    trials = {
        each.seed: Trial(task, each.seed, each.status, f"{each.error.code}: {each.error.message}" if each.error else "")
        for each in Dataset(dataset).attempts
    }
    if any(each.status == "succeeded" for each in trials.values()):
        stored = eisa.export(dataset, format="libero", out=folder / "demo.hdf5").path
        for played in player.call("play", file=str(stored), from_model_file=given.from_model_file):
            trials[played["seed"]] = replace(trials[played["seed"]], **played)
    return [trials.get(seed) or Trial(task, seed, "failed", "collection gave up") for seed in seeds]


def table(trials: list[Trial]) -> str:
    """The results by suite, in Markdown."""
    lines = ["| Suite | Attempts that pass | Pass again | Median steps | Within 600 steps |", "|---|---|---|---|---|"]
    groups = {suite: [each for each in trials if suite_of(each.task) == suite] for suite in TEN_TASK_SUITES}
    for name, own in (groups | {"All": trials}).items():
        if own:
            stored = [each for each in own if each.status == "succeeded"]
            steps = [each.steps for each in stored]
            cells = [name, f"{len(stored)} of {len(own)} ({len(stored) / len(own):.1%})"]
            cells += [
                f"{sum(each.passed for each in stored)} of {len(stored)}",
                f"{statistics.median(steps or [0]):.0f}",
            ]
            lines.append(f"| {' | '.join(cells)} | {sum(each <= HORIZON_STEPS for each in steps)} |")
    return "\n".join(lines)


def main() -> None:
    given = parse()
    python = os.environ[PYTHON_VARIABLE] = str(given.envs.absolute() / "libero" / "bin" / "python")
    player = ServerProcess(python, "benchmarks.suites.adapters.libero_playback", variables=VARIABLES)
    lines = given.results.read_text().splitlines() if given.results and given.results.exists() else []
    trials = [Trial(**json.loads(line)) for line in lines]
    for task in TASKS:
        if any(fnmatchcase(task, name) for name in given.tasks) and all(each.task != task for each in trials):
            with tempfile.TemporaryDirectory() as folder:
                trials += (new := try_task(task, given, player, Path(folder)))
            print(*new, sep="\n", flush=True)
            if given.results:
                given.results.parent.mkdir(parents=True, exist_ok=True)
                with given.results.open("a") as stream:
                    stream.write("".join(f"{json.dumps(asdict(each))}\n" for each in new))
    print(f"\n{table(trials)}")


if __name__ == "__main__":
    main()
