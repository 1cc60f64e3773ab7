"""Success in scenes that are made up for each seed, with each claimed success checked against the physics record.

python -m benchmarks.generated [--robots NAME ...] [--scenes 100] [--first-seed 1000]
"""

import argparse
import sys
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import cabinets, random_scenes
from eisa._util.process_pool import in_order, worker_pool
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

GENERATORS = {"scenes": random_scenes.generate, "cabinets": cabinets.generate}


def episode(kind, robot, seed):
    with TemporaryDirectory() as folder:
        case = GENERATORS[kind](seed, Path(folder))
        return measure(case.program, RunConfig.given(robot=robot, scene=case.scene, seed=seed), tuple(case.untouched))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["panda", "ur5e"], metavar="NAME|FILE")
    parser.add_argument("--scenes", type=int, default=100, help="for each robot; and a quarter as many cabinets")
    parser.add_argument("--first-seed", type=int, default=1000)
    given = parser.parse_args()
    with worker_pool() as pool:
        for (kind, count), robot in product(
            {"scenes": given.scenes, "cabinets": given.scenes // 4}.items(), given.robots
        ):
            seeds = range(given.first_seed, given.first_seed + count)
            outcomes = [outcome for _, outcome in in_order(pool, partial(episode, kind, robot), seeds)]
            print(kind, robot, dict(Counter(each.status for each in outcomes)), flush=True)
            for each in (each for each in outcomes if each.code):
                print(each.seed, each.code, each.message, file=sys.stderr)


if __name__ == "__main__":
    main()
