"""Runs a suite's tasks, and scores each episode by the suite's own check. See docs/benchmarks.md.

python -m benchmarks.suites {libero,metaworld,robosuite} [TASK ...] [--seed 0] [--seeds 3] [--results FILE]
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks.suites.episode import Job, Outcome, run_episode, suite_process
from benchmarks.suites.setups import DEFAULT_ROBOTS
from benchmarks.suites.suite_process import REPOSITORY
from eisa._util.process_pool import in_order, worker_pool

ENVIRONMENTS = {"libero": "libero", "metaworld": "rs", "robosuite": "rs"}  # folders below SUITE_ENVS


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=DEFAULT_ROBOTS)
    parser.add_argument("tasks", nargs="*", default=["*"], help="names, or patterns such as 'door-*'")
    parser.add_argument("--seed", type=int, default=0, help="the first seed, or LIBERO's first initial state")
    parser.add_argument("--seeds", type=int, default=3, help="episodes of each task")
    parser.add_argument("--robot", help="in place of each task's own arm")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--results", type=Path, help="a line of JSON for each episode; those it has are not run again")
    parser.add_argument("--keep", type=Path, help="keep each episode's scene, program and run in KEEP/TASK/SEED")
    parser.add_argument("--envs", type=Path, default=os.environ.get("SUITE_ENVS", REPOSITORY / ".suites"))
    return parser.parse_args()


def jobs_of(given: argparse.Namespace) -> list[Job]:
    python = given.envs.absolute() / ENVIRONMENTS[given.suite] / "bin" / "python"
    if not python.exists():
        sys.exit(f"there is no {python}; run `make {given.suite}`, or give --envs")
    known = suite_process(given.suite, python).call("tasks")
    for pattern in given.tasks:
        if not any(fnmatchcase(task, pattern) for task in known):
            sys.exit(f"no task matches {pattern!r}; some are {', '.join(known[:50])}")
    tasks = [task for task in known if any(fnmatchcase(task, pattern) for pattern in given.tasks)]
    seeds = range(given.seed, given.seed + given.seeds)
    return [Job(given.suite, python, task, seed, given.robot, given.keep) for task in tasks for seed in seeds]


def outcomes_of(jobs: list[Job], workers: int) -> Iterator[Outcome]:
    if workers == 1:
        yield from map(run_episode, jobs)
        return
    with worker_pool(workers, None) as pool:
        yield from (outcome for _, outcome in in_order(pool, run_episode, jobs))


def describe(outcome: Outcome) -> str:
    when = f"at {outcome.first_success_s:.1f} s" if outcome.at_any_step else "NEVER"
    verdict = f"the suite's check held {when}, {'and' if outcome.at_end else 'NOT'} at the end"
    head = f"{outcome.task} {outcome.seed} on {outcome.robot}"
    return f"{head}: {outcome.claim}; {verdict}; {outcome.cpu_s:.1f} s of CPU. {outcome.cause}".rstrip()


def main() -> None:
    given = parse()
    jobs = jobs_of(given)
    lines = given.results.read_text().splitlines() if given.results and given.results.exists() else []
    done = {(row["task"], row["seed"]): Outcome(**row) for row in map(json.loads, lines)}
    for outcome in outcomes_of([job for job in jobs if (job.task, job.seed) not in done], given.workers):
        done[outcome.task, outcome.seed] = outcome
        print(describe(outcome), flush=True)
        if given.results:
            with given.results.open("a") as file:
                print(json.dumps(asdict(outcome)), file=file)
    outcomes = [done[job.task, job.seed] for job in jobs]
    print(f"{sum(outcome.at_any_step for outcome in outcomes)} of {len(outcomes)} succeeded by the suite's check")


if __name__ == "__main__":
    main()
