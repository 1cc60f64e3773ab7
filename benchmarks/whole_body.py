"""Has robots on legs take a cube from the floor or from a low shelf and put it higher, and checks each success.

python -m benchmarks.whole_body [--seeds 10] [--seed 0] [--robot g1] [floor shelves]
"""

import argparse
import json
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

HEIGHTS_M = {"floor": ((0, 0), (0.65, 0.8)), "shelves": ((0.2, 0.45), (1.0, 1.15))}  # from where, and to where
CALLS = [{"kind": "pick", "object": "cube"}, {"kind": "place", "object": "cube", "on": "table"}]
PROGRAM = {
    "program_id": "raise",
    "program": {"kind": "sequence", "items": [{"kind": "invoke", "call": call} for call in CALLS]},
}


def block(name, x, y, half_m, height_m):
    geom = f'<geom type="box" size="{half_m} {half_m} {height_m / 2}"/>'
    return f'<body name="{name}" pos="{x} {y} {height_m / 2}">{geom}</body>'


def scene(kind, seed):
    random = Random(seed)
    low_m, high_m = (random.uniform(*ends) for ends in HEIGHTS_M[kind])
    x, y = random.uniform(1.1, 1.4), random.uniform(-0.6, -0.2)
    half_m = random.uniform(0.015, 0.022)
    cube = f'<geom type="box" size="{half_m} {half_m} {half_m}" mass="{random.uniform(0.03, 0.2)}"/>'
    pose = f'pos="{x} {y} {low_m + half_m}" euler="0 0 {random.uniform(0, 90)}"'
    bodies = [
        f'<body name="cube" {pose}><freejoint/>{cube}</body>',
        block("table", 1.6, 1.0, 0.15, high_m),
        block("shelf", x, y, 0.12, low_m) if low_m else "",
    ]
    return f'<mujoco><worldbody><geom name="floor" type="plane" size="5 5 .1"/>{"".join(bodies)}</worldbody></mujoco>'


def episode(xml, robot):
    with TemporaryDirectory() as folder:
        program, world = Path(folder, "program.json"), Path(folder, "scene.xml")
        program.write_text(json.dumps(PROGRAM))
        world.write_text(xml)
        return measure(program, RunConfig(scene=world, robot=robot))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(HEIGHTS_M))
    parser.add_argument("--robot", action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for kind, robot in product(given.kinds, given.robot or ["g1", "spot"]):
        counts = Counter()
        cpu_s = 0.0
        for seed in range(given.seed, given.seed + given.seeds):
            outcome = episode(scene(kind, seed), robot)
            counts[outcome.status] += 1
            cpu_s += outcome.cpu_s
            if outcome.status != "succeeded":
                print(f"  seed {seed} {outcome.status}: {outcome.message}")
        print(f"{kind} on {robot}: {dict(counts)}, {cpu_s / given.seeds:.1f} s of CPU an episode", flush=True)


if __name__ == "__main__":
    main()
