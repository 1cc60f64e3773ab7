"""Inserts pegs, plugs, nuts and books of random sizes, with an error in the hole's pose, and checks each success.

python -m benchmarks.insertion [--seeds 10] [--seed 0] [--robot panda] [--clearance-mm 0.5] [--error-mm 2] [KIND ...]
"""

import argparse
import json
import math
from collections import Counter
from copy import copy
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure
from eisa.hardware.mujoco_driver import MujocoDriver

WALL_M = 0.008
ENVIRONMENT = "{environment_id: fit, work_area: {init_pos: [0.5, 0, 0.75]}, simulation: {scene: {fpath: scene.xml}}}"


class Parts(NamedTuple):
    """The geoms of a loose part and of its fixed mate, each standing on its origin. A `level` hole faces the robot."""

    part: str
    mate: str
    level: bool = False


def block(x, y, z, at=(0, 0, 0), yaw=0):
    """A box of this size, which stands on a point."""
    return f'<geom type="box" size="{x / 2} {y / 2} {z / 2}" pos="{at[0]} {at[1]} {at[2] + z / 2}" euler="0 0 {yaw}"/>'


def rod(width, length, at=(0, 0, 0)):
    return f'<geom type="cylinder" size="{width / 2} {length / 2}" pos="{at[0]} {at[1]} {at[2] + length / 2}"/>'


def tube(sides, width, height, base=0):
    """The walls of a regular hole."""
    length = (width + 2 * WALL_M) * math.tan(math.pi / sides)
    angles = [2 * math.pi * side / sides for side in range(sides)]
    middles = [((width + WALL_M) / 2 * math.cos(a), (width + WALL_M) / 2 * math.sin(a), base) for a in angles]
    return "".join(block(WALL_M, length, height, at, math.degrees(a)) for a, at in zip(angles, middles, strict=True))


def socket(sides, width, depth):
    return tube(sides, width, depth, WALL_M) + block(0.07, 0.07, WALL_M)


def square_peg(random, clearance):
    width = random.uniform(0.012, 0.035)
    depth = random.uniform(0.015, 0.045)
    return Parts(block(width, width, depth + random.uniform(0.03, 0.06)), socket(4, width + clearance, depth))


def round_peg(random, clearance):
    width = random.uniform(0.012, 0.035)
    depth = random.uniform(0.015, 0.045)
    return Parts(rod(width, depth + random.uniform(0.03, 0.06)), socket(16, width + clearance, depth))


def lying_peg(random, clearance):
    width = random.uniform(0.015, 0.03)
    depth = random.uniform(0.02, 0.04)
    return Parts(block(depth + random.uniform(0.05, 0.08), width, width), socket(4, width + clearance, depth))


def level_peg(random, clearance):
    """A lying peg, and a hole in the side of a post."""
    width = random.uniform(0.015, 0.03)
    depth = random.uniform(0.03, 0.05)
    height = random.uniform(0.1, 0.18)
    hole = f'<frame pos="0 0 {height}" euler="0 -90 0">{socket(4, width + clearance, depth)}</frame>'
    post = block(0.02, 0.07, height + 0.035, (0.01, 0, 0))
    return Parts(block(depth + random.uniform(0.04, 0.06), width, width), hole + post, level=True)


def plug(random, clearance):
    """It stands on its two flat prongs."""
    apart = random.uniform(0.018, 0.026)
    thick = random.uniform(0.003, 0.005)
    wide = random.uniform(0.012, 0.016)
    long = random.uniform(0.014, 0.02)
    prongs = "".join(block(thick, wide, long, (side * apart / 2, 0, 0)) for side in (-1, 1))
    body = block(apart + 0.012, 0.022, random.uniform(0.025, 0.035), (0, 0, long))
    outlet = block(apart - thick - clearance, wide + clearance, 0.025)
    for side in (-1, 1):
        outlet += block(0.02, wide + clearance, 0.025, (side * (apart + thick + clearance + 0.02) / 2, 0, 0))
        outlet += block(apart + thick + 0.04, 0.02, 0.025, (0, side * (wide + clearance + 0.02) / 2, 0))
    return Parts(prongs + body, outlet)


def nut(random, clearance):
    width = random.uniform(0.012, 0.03)
    sides = random.choice((4, 6))
    height = random.uniform(0.03, 0.07)
    peg = block(width, width, height) if sides == 4 else rod(width, height)
    return Parts(tube(sides, width + clearance, random.uniform(0.012, 0.022)), peg)


def book(random, clearance):
    """It stands, and goes between two dividers."""
    thick = random.uniform(0.02, 0.04)
    wide = random.uniform(0.09, 0.14)
    high = random.uniform(0.06, 0.09)
    dividers = [
        block(wide + 0.03, WALL_M, high, (0, side * (thick + clearance + WALL_M) / 2, WALL_M)) for side in (-1, 1)
    ]
    return Parts(block(wide, thick, random.uniform(0.13, 0.18)), "".join(dividers) + block(wide + 0.03, 0.08, WALL_M))


def shelved_book(random, clearance):
    """It stands, and goes from the front between two others, under a shelf."""
    thick = random.uniform(0.02, 0.04)
    wide = random.uniform(0.1, 0.14)
    high = random.uniform(0.13, 0.18)
    others = [block(0.11, 0.03, 0.15, (0, side * (thick + clearance + 0.03) / 2, 0.1)) for side in (-1, 1)]
    shelves = block(0.12, 0.2, 0.1) + block(0.12, 0.2, 0.01, (0, 0, 0.32)) + block(0.01, 0.2, 0.33, (0.06, 0, 0))
    return Parts(block(wide, thick, high), "".join(others) + shelves, level=True)


KINDS = {kind.__name__: kind for kind in (square_peg, round_peg, lying_peg, level_peg, plug, nut, book, shelved_book)}


def scene_of(kind, seed, clearance_m):
    """The MJCF of a table with a `part` and its `mate`."""
    random = Random(f"{kind} {seed}")
    parts = KINDS[kind](random, clearance_m)
    heading = random.uniform(-30, 30) if parts.level else random.uniform(-180, 180)
    return f"""<mujoco><worldbody><geom type="plane" size="2 2 .1"/>
      <body name="table" pos="0.4 0 0.73"><geom type="box" size=".7 .6 .02"/></body>
      <body name="mate" pos="{random.uniform(0.45, 0.56) + 0.1 * parts.level} {random.uniform(0.08, 0.16)} 0.75"
        euler="0 0 {heading}">{parts.mate}</body>
      <body name="part" pos="{random.uniform(0.42, 0.56)} {random.uniform(-0.18, -0.1)} 0.75"
        euler="0 0 {random.uniform(-180, 180)}"><freejoint/>{parts.part}</body></worldbody></mujoco>"""


def misplaced(name, error_m):
    """A context in which a fixed body is off by this vector in the simulator, and is still reported where declared."""

    class Misplacing(MujocoDriver):
        def __init__(self, assembly, **options):
            actual = copy(assembly)
            vars(actual)["model"] = copy(assembly.model)
            actual.model.body(name).pos += error_m
            super().__init__(actual, **options)

        def observe(self):
            seen = super().observe()
            return replace(seen, poses={**seen.poses, name: seen.poses[name].shifted(-error_m)})

    return patch("eisa.api.session.MujocoDriver", Misplacing)


def write(folder, scene, **arguments):
    """Writes the scene, and a program that inserts its part. Gives the files of both."""
    calls = [
        {"kind": "pick", "object": "part"},
        {"kind": "registered", "call_id": "eisa.insert", "arguments": {"target": "mate", **arguments}},
    ]
    items = [{"kind": "invoke", "call": call} for call in calls]
    program = {"program_id": "fit", "program": {"kind": "sequence", "items": items}}
    Path(folder, "scene.xml").write_text(scene)
    Path(folder, "env.yaml").write_text(ENVIRONMENT)
    Path(folder, "program.json").write_text(json.dumps(program))
    return Path(folder, "program.json"), Path(folder, "env.yaml")


def episode(kind, robot, seed, clearance_m=0.0005, error_m=0.002):
    """The error is across the hole's axis, or nearly."""
    angle = Random(seed).uniform(-math.pi, math.pi)
    direction = np.roll([math.cos(angle), math.sin(angle), 0], kind == "level_peg")
    with TemporaryDirectory() as folder, misplaced("mate", error_m * direction):
        program, scene = write(folder, scene_of(kind, seed, clearance_m))
        return measure(program, RunConfig(scene=scene, robot=robot))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--robot", action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clearance-mm", type=float, default=0.5, help="the hole's width less the shaft's")
    parser.add_argument("--error-mm", type=float, default=2)
    given = parser.parse_args()
    for kind, robot in product(given.kinds, given.robot or ["panda"]):
        counts = Counter()
        cpu_s = 0.0
        for seed in range(given.seed, given.seed + given.seeds):
            outcome = episode(kind, robot, seed, given.clearance_mm / 1000, given.error_mm / 1000)
            counts[outcome.status] += 1
            cpu_s += outcome.cpu_s
            if outcome.status != "succeeded":
                print(f"  seed {seed} {outcome.status}: {outcome.message}")
        print(f"{kind} on {robot}: {dict(counts)}, {cpu_s / given.seeds:.2f} s of CPU an episode", flush=True)


if __name__ == "__main__":
    main()
