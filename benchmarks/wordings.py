"""The wordings of the bundled tasks: how many are generated and read back, how many differ, and what one costs."""

import argparse
import time
from statistics import mean

from eisa.api.config import RunConfig
from eisa.learning.env_factory import EnvFactory
from eisa.tasks import bundled_tasks


def measure(task, seeds):
    """Each seed's wording, with the CPU seconds that it took. Distractors are in the scene."""
    factory = EnvFactory.load(task, RunConfig(), vary=True)
    for seed in range(seeds + 1):
        seeded = factory.seeded(seed)
        narrator = seeded.narrator(seeded.workcell.settled())
        began_s = time.process_time()
        wording = narrator.wording
        if seed:  # the first also builds the parser
            yield wording, time.process_time() - began_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(bundled_tasks()))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--show", action="store_true", help="Print each wording.")
    given = parser.parse_args()
    print("| Task | Seeds | Generated | Read back | Distinct | Mean CPU ms |\n|---|---|---|---|---|---|")
    for task in given.tasks:
        found, costs_s = zip(*measure(task, given.seeds), strict=True)
        generated = sum(each.source == "generated" for each in found)
        counts = len(found), generated, sum(each.read_back for each in found), len({each.text for each in found})
        print(f"| {task} | {' | '.join(map(str, counts))} | {1000 * mean(costs_s):.0f} |")
        if given.show:
            print(*(f"    {each.text}" for each in found), sep="\n")


if __name__ == "__main__":
    main()
