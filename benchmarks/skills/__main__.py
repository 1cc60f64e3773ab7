"""Success rates of the skills in this folder, with each success checked against its physics record.

python -m benchmarks.skills [--seeds 50] [--seed 0] [--robot panda --robot ur5e] [TASK ...]
"""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path

import eisa
from eisa._util.process_pool import in_order, worker_pool
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

FOLDER = Path(__file__).parent


def episode(job):
    task, robot, seed = job
    program = FOLDER / task / "program.yaml"
    given = {"scene": FOLDER / task / "env.yaml", "robot": robot, "seed": seed}
    grasps = sum(node.opcode == "GRASP" for node in eisa.compile_task(program, **given).nodes)
    return measure(program, RunConfig(**given)), grasps > 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=sorted(file.parent.name for file in FOLDER.glob("*/env.yaml")))
    parser.add_argument("--robot", action="append")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with worker_pool(None, None) as pool:
        for task, robot in product(given.tasks, given.robot or ("panda", "ur5e")):
            counts = Counter()
            cpu_s = 0.0
            jobs = ((task, robot, given.seed + index) for index in range(given.seeds))
            for (_, _, seed), (outcome, regrasps) in in_order(pool, episode, jobs):
                counts[outcome.status] += 1
                counts["with a regrasp"] += regrasps
                cpu_s += outcome.cpu_s
                if outcome.status != "succeeded":
                    print(f"  seed {seed} {outcome.status}: {outcome.message}")
            print(f"{task} on {robot}: {dict(counts)}, {cpu_s / given.seeds:.2f} s of CPU an episode", flush=True)


if __name__ == "__main__":
    main()
