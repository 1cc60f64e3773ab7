"""Success over many seeds, with each claimed success checked against the physics record.

python -m benchmarks.success [--tasks NAME ...] [--robots NAME ...] [--seeds 50] [--scenes 100]
"""

import argparse
import math
import os
import statistics
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ruamel.yaml import YAML

import eisa
from benchmarks import cabinets, random_scenes
from benchmarks.physics_check import Record
from benchmarks.work_check import JUDGES
from eisa.robots import bundled_robots
from eisa.tasks import bundled_tasks

GENERATED, CABINETS = "generated scenes", "generated cabinets"
GENERATORS = {GENERATED: random_scenes.generate, CABINETS: cabinets.generate}


class Outcome(NamedTuple):
    task: str
    robot: str
    seed: int
    status: str  # the product's, or "false" where the physics disagrees with a claimed success
    cause: str
    sim_time_s: float


def calls(node, kind):
    if isinstance(node, dict) and node.get("kind") == kind:
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from calls(child, kind)


def work(program):
    """The last call of a program file on each target, read without eisa."""
    judged = (call for call in calls(YAML(typ="safe").load(program), "registered") if call["call_id"] in JUDGES)
    return list({call["arguments"]["target"]: (call["call_id"], call["arguments"]) for call in judged}.values())


def placings(program):
    """Where a program file last puts each object, read without eisa."""
    tree = YAML(typ="safe").load(program)
    last = {call["object"]: call for kind in ("hand_over", "place") for call in calls(tree, kind)}
    hooks = (call["arguments"]["target"] for call in calls(tree, "registered") if call["call_id"] == "eisa.hang")
    hung = (call["object"] for call in calls(tree, "pick") if call["object"] not in last)
    placed = {key: [(name, call[key]) for name, call in last.items() if key in call] for key in ("on", "inside")}
    return placed | {"hanging": list(zip(hung, hooks, strict=False))}


def episode(task, robot, seed, **options):
    with TemporaryDirectory() as name:
        folder = Path(name)
        if task in GENERATORS:
            case = GENERATORS[task](seed, folder)
            source, program, scene, untouched = case.program, case.program, case.scene, case.untouched
        else:
            source, program, scene, untouched = task, bundled_tasks()[task].program, None, ()
        result = eisa.run(source, robot=robot, scene=scene, seed=seed, out=folder / "run", save_physics=True, **options)
        faults = []
        if result.status == "succeeded":
            record = Record(folder / "run", work(program))
            faults = record.faults(**placings(program), untouched=() if options.get("disturb") else untouched)
            if record.peak_speed() > options.get("max_speed", math.inf):
                faults.append(f"the tool reached {record.peak_speed():.4f} m/s")
    cause = f"{result.error.code}: {result.error.message}" if result.error else "; ".join(faults)
    return Outcome(task, robot, seed, "false" if faults else result.status, cause, result.sim_time_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*bundled_tasks(), *GENERATORS]
    parser.add_argument("--tasks", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--robots", nargs="+", default=list(bundled_robots()), metavar="NAME|FILE")
    parser.add_argument("--seeds", type=int, default=50, help="for each bundled task and robot")
    parser.add_argument("--scenes", type=int, default=100, help="of each generator, for each robot")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--disturb", nargs="+", metavar="KIND")
    parser.add_argument("--max-speed", type=float, metavar="M_PER_S", help="a faster tool is then a false success")
    parser.add_argument("--perception")
    arguments = parser.parse_args()
    counts = {task: arguments.scenes if task in GENERATORS else arguments.seeds for task in arguments.tasks}
    runs = [
        (task, robot, arguments.first_seed + index)
        for task, count in counts.items()
        for robot in arguments.robots
        for index in range(count)
    ]
    options = {
        key: getattr(arguments, key) for key in ("disturb", "max_speed", "perception") if getattr(arguments, key)
    }
    print("| Task | Robot | Succeeded | Refused | Failed | False successes | Median simulated s |")
    print("|---" * 7 + "|")
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        outcomes = pool.map(partial(episode, **options), *zip(*runs, strict=True))
        for (task, robot), group in groupby(outcomes, key=lambda outcome: outcome[:2]):
            cell = list(group)
            counts = Counter(each.status for each in cell)
            tallies = " | ".join(str(counts[status]) for status in ("refused", "failed", "false"))
            median_s = statistics.median(each.sim_time_s for each in cell)
            print(
                f"| {task} | {robot} | {counts['succeeded']} of {len(cell)} | {tallies} | {median_s:.1f} |", flush=True
            )
            for outcome in (each for each in cell if each.status != "succeeded"):
                print(*outcome[:5], file=sys.stderr)


if __name__ == "__main__":
    main()
