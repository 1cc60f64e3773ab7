"""Runs a suite's tasks, and scores each episode by the suite's own check. See docs/benchmarks.md.

python -m benchmarks.suites {libero,metaworld,robosuite} [TASK ...] [--seed 0] [--seeds 3] [--results FILE]
"""

import argparse
import os
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

from benchmarks.suites.episode import Job, run_episode, suite_process
from benchmarks.suites.libero_names import GROUPS, suite_of
from benchmarks.suites.outcome import Outcome, append_outcome, read_outcomes
from benchmarks.suites.setups import DEFAULT_ROBOTS, load_setup
from benchmarks.suites.suite_process import REPOSITORY
from benchmarks.suites.tables import summary_table
from eisa._util.process_pool import in_order, worker_pool
from eisa.robosuite.process import ServerError

ENVIRONMENTS = {"libero": "libero", "metaworld": "rs", "robosuite": "rs"}  # folders below SUITE_ENVS


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=DEFAULT_ROBOTS)
    parser.add_argument("tasks", nargs="*", help=f"names, patterns such as 'door-*', or LIBERO's {', '.join(GROUPS)}")
    parser.add_argument("--seed", type=int, default=0, help="the first seed, or LIBERO's first initial state")
    parser.add_argument("--seeds", type=positive, default=3, help="episodes of each task")
    parser.add_argument("--robot", help="in place of each task's own arm")
    parser.add_argument("--workers", type=positive, default=1)
    parser.add_argument("--results", type=Path, help="a line of JSON for each episode; those it has are not run again")
    parser.add_argument("--keep", type=Path, help="keep each episode's scene, program and run in KEEP/TASK/SEED")
    parser.add_argument("--envs", type=Path, default=os.environ.get("SUITE_ENVS", REPOSITORY / ".suites"))
    return parser.parse_args(arguments)


def positive(text: str) -> int:
    """An argument that counts something."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def chosen_tasks(known: list[str], names: list[str]) -> list[str]:
    """The tasks that these names, patterns and groups stand for, in the suite's order."""

    def matches(task: str, name: str) -> bool:
        return suite_of(task) in GROUPS[name] if name in GROUPS else fnmatchcase(task, name)

    for name in names:
        if not any(matches(task, name) for task in known):
            sys.exit(f"no task matches {name!r}; some are {', '.join(known[:50])}")
    return [task for task in known if any(matches(task, name) for name in names)]


def jobs_of(given: argparse.Namespace) -> list[Job]:
    """The episodes that the command asks for."""
    python = given.envs.absolute() / ENVIRONMENTS[given.suite] / "bin" / "python"
    if not python.exists():
        sys.exit(f"there is no {python}; run `make {given.suite}`, or give --envs")
    names = given.tasks or ["plain" if given.suite == "libero" else "*"]
    return [
        Job(given.suite, python, task, seed, load_setup(given.suite, task, given.robot).robot, given.keep)
        for task in chosen_tasks(suite_process(given.suite, python).call("tasks"), names)
        for seed in range(given.seed, given.seed + given.seeds)
    ]


def run_all(jobs: list[Job]) -> list[Outcome]:
    """What a worker does."""
    return list(map(run_episode, jobs))


def outcomes_of(jobs: list[Job], workers: int) -> Iterator[Outcome]:
    """A worker gets all the episodes of a task, so that the suite builds the task's environment once."""
    if workers == 1:
        yield from map(run_episode, jobs)
        return
    batches = [list(batch) for _, batch in groupby(jobs, lambda job: job.task)]
    with worker_pool(workers, None) as pool:
        for batch, outcomes in in_order(pool, run_all, batches):
            lost = (Outcome(job.task, job.seed, job.robot, "error", "its worker died") for job in batch)
            yield from outcomes or lost


def main(arguments: list[str] | None = None) -> None:
    given = parse(arguments)
    jobs = jobs_of(given)
    done = {outcome.key: outcome for outcome in read_outcomes(given.results)}
    for outcome in outcomes_of([job for job in jobs if job.key not in done], given.workers):
        done[outcome.key] = outcome
        print(outcome, flush=True)
        if given.results:
            append_outcome(given.results, outcome)
    print(f"\n{summary_table(given.suite, [done[job.key] for job in jobs])}")


if __name__ == "__main__":
    try:
        main()
    except ServerError as error:
        sys.exit(str(error))
