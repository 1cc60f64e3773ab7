"""Generated clutter: one thing from the middle of a tight group goes into a crate, or all of them do.

python -m benchmarks.clutter --robots panda ur5e --seeds 20
"""

import argparse
import math
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import shapely
from shapely import affinity

import eisa
from eisa.bench.oracle.claims import Claims

NAMES = ("soap", "tin", "carton", "jar", "block", "sponge", "candle", "brick")
MIDDLE_M = (0.5, -0.13)
CRATE_M = (0.5, 0.22)
GAPS_M = (0.002, 0.015)


class Thing(NamedTuple):
    """An upright box or cylinder, with its outline on the table."""

    name: str
    outline: shapely.Polygon
    xml: str


def group(random: Random) -> list[Thing]:
    """Five to eight things. The first is short and in the middle, and each other is slid in until it nearly touches."""
    things: list[Thing] = []
    for name in NAMES[: random.randint(5, 8)]:
        half_x = random.uniform(0.012, 0.028)
        half_y = random.uniform(0.012, 0.035)
        half_z = random.uniform(0.012, 0.06 if things else 0.025)
        yaw = random.uniform(0, math.pi)
        if random.random() < 0.5:
            outline = affinity.rotate(shapely.box(-half_x, -half_y, half_x, half_y), yaw, use_radians=True)
            shape = f'type="box" size="{half_x} {half_y} {half_z}" euler="0 0 {math.degrees(yaw)}"'
        else:
            outline = shapely.Point(0, 0).buffer(half_x)
            shape = f'type="cylinder" size="{half_x} {half_z}"'
        gap_m = random.uniform(*GAPS_M)
        x, y = min((_nearest_free(outline, things, gap_m, random) for _ in range(4)), key=lambda at: math.hypot(*at))
        position = f"{MIDDLE_M[0] + x} {MIDDLE_M[1] + y} {half_z}"
        geom = f'<geom {shape} mass="{random.uniform(0.03, 0.25)}"/>'
        things.append(
            Thing(
                name,
                affinity.translate(outline, x, y),
                f'<body name="{name}" pos="{position}"><freejoint/>{geom}</body>',
            )
        )
    return things


def _nearest_free(outline: shapely.Polygon, others: list[Thing], gap_m: float, random: Random) -> tuple[float, float]:
    heading = random.uniform(0, math.tau)
    points = ((mm * math.cos(heading) / 1000, mm * math.sin(heading) / 1000) for mm in range(1000))
    return next(
        at for at in points if all(affinity.translate(outline, *at).distance(each.outline) > gap_m for each in others)
    )


def crate(half_m: float) -> str:
    """An open box with walls 3 cm high, and a floor that is twice this wide."""
    walls = [
        (x * (half_m + 0.003), y * (half_m + 0.003), 0.003 if x else half_m, 0.003 if y else half_m, 0.015)
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    ]
    boxes = [(0, 0, half_m, half_m, 0.002), *walls]
    geoms = "".join(f'<geom type="box" pos="{x} {y} {h}" size="{w} {d} {h}"/>' for x, y, w, d, h in boxes)
    return f'<body name="crate" pos="{CRATE_M[0]} {CRATE_M[1]} 0">{geoms}</body>'


def episode(kind: str, robot: str, seed: int, folder: Path) -> tuple[str, str]:
    """How a problem ends, and why. `one` and `all` are sentences, and `program` is `one` as a program."""
    things = group(Random(seed))
    names = [thing.name for thing in (things if kind == "all" else things[:1])]
    half_m = math.sqrt(3 * sum(thing.outline.area for thing in things)) / 2 if kind == "all" else 0.08
    scene = folder / "scene.xml"
    bodies = crate(half_m) + "".join(thing.xml for thing in things)
    scene.write_text(f'<mujoco><worldbody><geom type="plane" size="2 2 .1"/>{bodies}</worldbody></mujoco>')
    options = {"scene": scene, "robot": robot, "out": folder / "run", "overwrite": True, "save_physics": True}
    if kind == "program":
        calls = ({"kind": "pick", "object": names[0]}, {"kind": "place", "object": names[0], "inside": "crate"})
        steps = {"kind": "sequence", "items": [{"kind": "invoke", "call": call} for call in calls]}
        result = eisa.run({"program_id": "clutter", "may_set_aside": True, "program": steps}, **options)
    else:
        result = eisa.do(f"put the {' and the '.join(names)} in the crate", **options)
    if result.error:
        return result.status, result.error.message
    faults = Claims(inside=[(name, "crate") for name in names]).faults(folder / "run")
    return ("false", "; ".join(faults)) if faults else ("succeeded", "")


def main() -> None:
    """Prints each episode that did not succeed, and the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", default=["one", "program", "all"])
    parser.add_argument("--robots", nargs="+", default=["panda", "ur5e"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for kind in args.kinds:
        for robot in args.robots:
            counts = Counter[str]()
            for seed in range(args.seed, args.seed + args.seeds):
                with TemporaryDirectory() as folder:
                    status, why = episode(kind, robot, seed, Path(folder))
                counts[status] += 1
                if why:
                    print(f"{kind} {robot} {seed} {status}: {why}", flush=True)
            print(kind, robot, dict(counts), flush=True)


if __name__ == "__main__":
    main()
