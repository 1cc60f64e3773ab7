"""Hangs mugs of random shapes and sizes on pegs and hooks, and checks each success.

python -m benchmarks.hanging [--seeds 10] [--seed 0] [--robot panda] [HOOK ...]
"""

import argparse
import json
import math
from collections import Counter
from itertools import pairwise, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.orientation import ENVIRONMENT, vessel
from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

HOOKS = ("peg", "branch", "knob", "square", "slanted", "curved")
CALLS = [
    {"kind": "pick", "object": "mug"},
    {"kind": "registered", "call_id": "eisa.hang", "arguments": {"target": "rack"}},
]
PROGRAM = {
    "program_id": "hang",
    "program": {"kind": "sequence", "items": [{"kind": "invoke", "call": c} for c in CALLS]},
}


def wire(points, radius_m, width_m=None):
    """Round rods through these points of the xz plane, or with a width, flat ones."""
    kind = f'type="box" size="{radius_m} {width_m / 2}"' if width_m else f'type="capsule" size="{radius_m}"'
    rods = []
    for (a, b), (c, d) in pairwise(points):
        if width_m:
            kind = f'type="box" size="{radius_m} {width_m / 2} {math.hypot(c - a, d - b) / 2 + radius_m}"'
            rods.append(f'<geom {kind} pos="{(a + c) / 2} 0 {(b + d) / 2}" xyaxes="{d - b} 0 {a - c} 0 1 0"/>')
        else:
            rods.append(f'<geom {kind} fromto="{a} 0 {b} {c} 0 {d}"/>')
    return "".join(rods)


def mug(random):
    """Straight or tapered, with a square, round or ear-shaped handle of round or flat section."""
    u = random.uniform
    rim_m = u(0.03, 0.046)
    foot_m = rim_m * random.choice((1, u(0.78, 1)))
    height_m = u(0.07, 0.115)
    out_m = u(0.026, 0.036)
    arc = [(math.sin(k * math.pi / 6), 0.53 + 0.3 * math.cos(k * math.pi / 6)) for k in range(7)]
    square = [(0, 0.82), (1, 0.82), (1, 0.25), (0, 0.25)]
    ear = [(0, 0.8), (0.65, 0.85), (1, 0.68), (0.8, 0.4), (0, 0.2)]
    shares = random.choice((arc, square, ear))
    path = [(foot_m + (rim_m - foot_m) * up + out_m * out, height_m * up) for out, up in shares]
    return vessel(foot_m, rim_m, height_m) + wire(path, u(0.003, 0.0045), random.choice((None, u(0.008, 0.014))))


def rack(random, kind):
    """A post or a board, and a hook that points along -x."""
    u = random.uniform
    height_m = u(0.2, 0.32)
    length_m = u(0.08, 0.12)
    radius_m = u(0.0025, 0.005)
    tip_m = u(0.012, 0.022)
    slope_rad = math.radians({"peg": u(0, 15), "branch": u(20, 40), "knob": u(0, 10)}.get(kind, 0))
    path = [(0, 0), (length_m * math.cos(slope_rad), length_m * math.sin(slope_rad))]
    if kind == "curved":
        angles = [k * math.pi / 6 for k in range(-2, 4)]
        bend = [(length_m - 0.01 + 0.025 * math.sin(each), 0.025 * (0.5 - math.cos(each))) for each in angles]
        path = [(0, 0), *bend]
    path += {"square": [(length_m, tip_m)], "slanted": [(length_m + tip_m, tip_m)]}.get(kind, [])
    points = [(-out, height_m + up) for out, up in path]
    knob = f'<geom size="{radius_m + 0.002}" pos="{points[-1][0]} 0 {points[-1][1]}"/>' * (kind == "knob")
    half_m = height_m / 2 + 0.02
    post = f'<geom type="box" size="0.01 {random.choice((0.01, 0.1))} {half_m}" pos="0.005 0 {half_m}"/>'
    return post + wire(points, radius_m) + knob


def scene(kind, seed):
    random = Random(f"hang {kind} {seed}")
    u = random.uniform
    side = random.choice((-1, 1))
    return f"""<mujoco><compiler eulerseq="zyz"/><default><geom density="1800"/></default><worldbody>
      <body name="table" pos="0.4 0 0.73"><geom type="box" size=".7 .6 .02"/></body>
      <body name="rack" pos="{u(0.55, 0.65)} {side * u(0.1, 0.2)} 0.75" euler="{side * u(0, 80)} 0 0">
        {rack(random, kind)}</body>
      <body name="mug" pos="{u(0.42, 0.52)} {-side * u(0.1, 0.18)} 0.75" euler="{u(-180, 180)} 0 0">
        <freejoint/>{mug(random)}</body></worldbody></mujoco>"""


def write(folder, xml):
    """Writes the program and the scene, and gives their paths."""
    Path(folder, "scene.xml").write_text(xml)
    Path(folder, "env.yaml").write_text(ENVIRONMENT)
    Path(folder, "program.json").write_text(json.dumps(PROGRAM))
    return Path(folder, "program.json"), Path(folder, "env.yaml")


def episode(xml, robot):
    with TemporaryDirectory() as folder:
        program, environment = write(folder, xml)
        return measure(program, RunConfig(scene=environment, robot=robot))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hooks", nargs="*", default=HOOKS)
    parser.add_argument("--robot", action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for kind, robot in product(given.hooks, given.robot or ["panda"]):
        counts = Counter()
        cpu_s = 0.0
        for seed in range(given.seed, given.seed + given.seeds):
            outcome = episode(scene(kind, seed), robot)
            counts[outcome.status] += 1
            cpu_s += outcome.cpu_s
            if outcome.status != "succeeded":
                print(f"  seed {seed} {outcome.status}: {outcome.message}")
        print(f"{kind} on {robot}: {dict(counts)}, {cpu_s / given.seeds:.2f} s of CPU an episode", flush=True)


if __name__ == "__main__":
    main()
