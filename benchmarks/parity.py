"""Runs sentences, and then the `planned.yaml` of each, under the same disturbance: they must move and recover alike.

python -m benchmarks.parity --seeds 10
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import eisa
from benchmarks.sentences import CASES

DISTURBANCES = ("tug", "shove", "topple", "block")


def course(result):
    """What must be the same in both runs."""
    recoveries = [
        (each.time_s, each.cause.code, each.cause.details["node_id"], each.error and each.error.code)
        for each in result.recoveries
    ]
    return result.status, result.digests["motion"], recoveries


def both_ways(sentence, folder, **options):
    """The results of a sentence and of its program. The second is None if the sentence gave no program."""
    said = eisa.do(sentence, out=folder, **options)
    return said, said.program and eisa.run(folder / "planned.yaml", **options)


def compare(episode):
    number, disturb, seed = episode
    scene, robot, sentence, _ = CASES[number - 1]
    with TemporaryDirectory() as folder:
        said, written = both_ways(sentence, Path(folder), scene=scene, robot=robot, disturb=disturb, seed=seed)
    return episode, said.status, len(said.recoveries), not written or course(said) == course(written)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "numbers", nargs="*", type=int, default=range(1, len(CASES) + 1), help="of benchmarks.sentences"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--disturb", nargs="+", default=DISTURBANCES)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.workers) as pool:
        rows = list(pool.map(compare, product(arguments.numbers, arguments.disturb, range(arguments.seeds))))
    for episode, status, _, same in rows:
        if status != "succeeded" or not same:
            print(*episode, status, "alike" if same else "DIFFERENT")
    _, statuses, recoveries, alike = zip(*rows, strict=True)
    recovered = sum(map(bool, recoveries))
    print(f"{sum(alike)} of {len(rows)} alike; {statuses.count('succeeded')} succeeded; {recovered} had recoveries")
    raise SystemExit(not all(alike))
