"""Lays, stands, turns over, rotates and faces things of random shapes and sizes, and checks each success.

python -m benchmarks.orientation [--seeds 10] [--seed 0] [--robot panda] [--shape box] [CALL ...]
"""

import argparse
import json
import math
from collections import Counter
from itertools import pairwise, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from eisa.api.config import RunConfig
from eisa.bench.outcome import measure

FACETS = 16
WALL_M = 0.004
ENVIRONMENT = (
    "{environment_id: turning, work_area: {init_pos: [0.5, 0, 0.75]}, simulation: {scene: {fpath: scene.xml}}}"
)


def box(random):
    half = [random.uniform(0.012, 0.025), random.uniform(0.02, 0.035), random.uniform(0.04, 0.075)]
    return f'<geom type="box" size="{half[0]} {half[1]} {half[2]}" pos="0 0 {half[2]}" density="500"/>', half[0]


def can(random):
    radius_m = random.uniform(0.02, 0.034)
    half_m = random.uniform(0.04, 0.07)
    return f'<geom type="cylinder" size="{radius_m} {half_m}" pos="0 0 {half_m}" density="700"/>', radius_m


def vessel(foot_m, rim_m, height_m):
    """A floor, and a wall of flat facets."""
    slope_rad = math.atan2(rim_m - foot_m, height_m)
    size = f"{WALL_M / 2} {rim_m * math.tan(math.pi / FACETS)} {math.hypot(rim_m - foot_m, height_m - WALL_M) / 2}"
    geoms = [f'<geom type="cylinder" size="{foot_m} {WALL_M / 2}" pos="0 0 {WALL_M / 2}"/>']
    for angle in (2 * math.pi * facet / FACETS for facet in range(FACETS)):
        x, y = ((foot_m + rim_m - WALL_M) / 2 * f(angle) for f in (math.cos, math.sin))
        turn = f"{math.degrees(angle)} {math.degrees(slope_rad)} 0"
        geoms.append(f'<geom type="box" size="{size}" pos="{x} {y} {(height_m + WALL_M) / 2}" euler="{turn}"/>')
    return "".join(geoms)


def bowl(random):
    rim_m = random.uniform(0.03, 0.07)
    return vessel(rim_m * random.uniform(0.55, 0.8), rim_m, rim_m * random.uniform(0.7, 1.1)), None


def mug(random):
    radius_m = random.uniform(0.028, 0.042)
    height_m = random.uniform(0.075, 0.11)
    out_m = radius_m + random.uniform(0.025, 0.035)
    path = [(radius_m, 0.22 * height_m), (out_m, 0.3 * height_m), (out_m, 0.78 * height_m), (radius_m, 0.85 * height_m)]
    handle = "".join(
        f'<geom type="capsule" size="0.004" fromto="{a} 0 {b} {c} 0 {d}"/>' for (a, b), (c, d) in pairwise(path)
    )
    return vessel(radius_m, radius_m, height_m) + handle, radius_m


def soap(random):
    """A flat bar whose edges bulge, so that it rests only on its two faces."""
    half = [random.uniform(0.018, 0.025), random.uniform(0.04, 0.06), random.uniform(0.014, 0.019)]
    bulge = f"{half[0] * 1.25} {half[1] * 1.4} {half[2] * 0.9}"
    shapes = (f'type="box" size="{half[0]} {half[1]} {half[2]}"', f'type="ellipsoid" size="{bulge}"')
    return "".join(f'<geom {shape} pos="0 0 {half[2]}" density="300"/>' for shape in shapes), None


SHAPES = {"box": box, "can": can, "bowl": bowl, "mug": mug, "soap": soap}
CALLS = ("lay", "stand", "turn_over", "rotate", "face")


def problem(call, shape, seed):
    """A scene and a program. What is to be stood up lies, as do half of the boxes that are turned."""
    random = Random(f"{call} {shape} {seed}")
    geoms, lying_m = SHAPES[shape](random)
    lies = call == "stand" or (shape == "box" and call != "lay" and random.random() < 0.5)
    roll = "90 0" if shape == "box" else "90 90"  # a mug's handle lies level
    turn = f"{random.uniform(-180, 180)} {roll if lies else '0 0'}"
    at = f"{random.uniform(0.42, 0.56)} {random.uniform(-0.15, 0.15)} {0.75 + (lying_m if lies else 0)}"
    post = f"""<body name="post" pos="{random.uniform(0.4, 0.7)} {random.choice((-0.45, 0.45))} 0.78">
      <geom type="cylinder" size=".02 .03"/></body>"""
    scene = f"""<mujoco><compiler eulerseq="zyz"/><worldbody><geom type="plane" size="2 2 .1"/>
      <body name="table" pos="0.4 0 0.73"><geom type="box" size=".7 .6 .02"/></body>
      {post if call == "face" else ""}
      <body name="thing" pos="{at}" euler="{turn}"><freejoint/>{geoms}</body></worldbody></mujoco>"""
    arguments = {"target": "table"}
    if call == "rotate":
        arguments["by"] = random.choice((-1, 1)) * random.choice((math.pi / 2, math.pi, random.uniform(0.3, 3)))
    elif call == "face":
        angle = random.uniform(-math.pi, math.pi)
        arguments |= {"part": "handle"} if shape == "mug" else {"axis": [0, 1, 0]}
        arguments |= random.choice(({"toward": "post"}, {"direction": [math.cos(angle), math.sin(angle), 0]}))
    calls = [
        {"kind": "pick", "object": "thing"},
        {"kind": "registered", "call_id": f"eisa.{call}", "arguments": arguments},
    ]
    items = [{"kind": "invoke", "call": each} for each in calls]
    return scene, {"program_id": call, "program": {"kind": "sequence", "items": items}}


def episode(call, shape, robot, seed):
    scene, program = problem(call, shape, seed)
    with TemporaryDirectory() as folder:
        Path(folder, "scene.xml").write_text(scene)
        Path(folder, "env.yaml").write_text(ENVIRONMENT)
        Path(folder, "program.json").write_text(json.dumps(program))
        return measure(Path(folder, "program.json"), RunConfig(scene=Path(folder, "env.yaml"), robot=robot))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", default=CALLS)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--robot", action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for call, shape, robot in product(given.calls, given.shape or SHAPES, given.robot or ["panda"]):
        if shape in ("bowl", "soap") and call in ("lay", "stand"):
            continue  # it has no side to lie on
        counts = Counter()
        cpu_s = 0.0
        for seed in range(given.seed, given.seed + given.seeds):
            outcome = episode(call, shape, robot, seed)
            counts[outcome.status] += 1
            cpu_s += outcome.cpu_s
            if outcome.status != "succeeded":
                print(f"  seed {seed} {outcome.status}: {outcome.message}")
        print(f"{call} {shape} on {robot}: {dict(counts)}, {cpu_s / given.seeds:.2f} s of CPU an episode", flush=True)


if __name__ == "__main__":
    main()
