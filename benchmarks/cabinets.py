"""Seeded cabinets for an arm at the origin, facing +x: open the drawer, put a block in it, and close it.

    python -m benchmarks.cabinets SEED FOLDER

They differ in place, heading, size, handle and stiffness. Nothing here imports the product.
"""

import argparse
import json
import math
from pathlib import Path
from random import Random

from benchmarks.random_scenes import Case

WALL_M, GAP_M = 0.004, 0.002  # half a wall, and the play round the drawer
CALLS = (
    {"kind": "registered", "call_id": "eisa.open", "arguments": {"target": "drawer"}},
    {"kind": "pick", "object": "block"},
    {"kind": "place", "object": "block", "inside": "drawer"},
    {"kind": "registered", "call_id": "eisa.close", "arguments": {"target": "drawer"}},
)


def words(*numbers):
    return " ".join(f"{number:.5g}" for number in numbers)


def box(half, position):
    return f'<geom type="box" size="{words(*half)}" pos="{words(*position)}"/>'


def rod(radius, start, end, name=""):
    return f'<geom class="metal" name="{name}" size="{radius:.4f}" fromto="{words(*start, *end)}"/>'


def drawer(random, x, y, z):
    """The geoms of a drawer of these half sizes, about the middle of its underside."""
    t, out, bar = WALL_M, -x - random.uniform(0.045, 0.06), random.uniform(0.045, 0.07)
    geoms = [box((x, y, t), (0, 0, t)), rod(random.uniform(0.006, 0.01), (out, -bar, z), (out, bar, z), "handle")]
    for side in (-1, 1):
        geoms += [box((x, t, z), (0, side * (y - t), z)), box((t, y, z), (side * (x - t), 0, z))]
        geoms.append(rod(0.004, (out, side * bar, z), (-x, side * bar, z)))
    return geoms


def carcass(x, y, z, plinth):
    x, y, z, t = x + GAP_M, y + GAP_M, z + GAP_M, WALL_M
    sides = [box((x, t, z), (0, side * (y + t), plinth + z)) for side in (-1, 1)]
    return [
        box((x, y + 2 * t, plinth / 2), (0, 0, plinth / 2)),
        box((t, y + 2 * t, z + t + plinth / 2), (x + t, 0, z + t + plinth / 2)),
        box((x, y + 2 * t, t), (0, 0, plinth + 2 * z + t)),
        *sides,
    ]


def generate(seed: int, folder: Path) -> Case:
    random = Random(f"cabinet {seed}")
    x, y, z = random.uniform(0.115, 0.135), random.uniform(0.115, 0.14), random.uniform(0.03, 0.04)
    plinth, side, stiffness = random.uniform(0.09, 0.16), random.choice((-1, 1)), random.uniform(1, 6)
    bearing, distance = side * random.uniform(0, 0.4), random.uniform(0.76, 0.84)
    heading = bearing + random.uniform(-0.3, 0.3)
    away, reach, half = (
        bearing - side * random.uniform(0.7, 0.9),
        random.uniform(0.44, 0.55),
        random.uniform(0.014, 0.02),
    )
    scene = f"""<mujoco model="cabinet_{seed}">
  <compiler angle="radian"/>
  <default>
    <geom rgba="0.25 0.35 0.45 1"/>
    <default class="tray"><geom density="500" rgba="0.9 0.83 0.68 1"/></default>
    <default class="metal"><geom type="capsule" density="2000" rgba="0.7 0.7 0.74 1"/></default>
  </default>
  <worldbody>
    <geom name="bench" type="box" size="0.65 0.75 0.02" pos="0.45 0 -0.02" rgba="0.75 0.63 0.48 1"/>
    <body name="block" pos="{words(reach * math.cos(away), reach * math.sin(away), half)}"
          euler="0 0 {random.uniform(0, math.pi):.3f}">
      <freejoint/>
      <geom type="box" size="{words(half, half, half)}" mass="{random.uniform(0.03, 0.2):.3f}" rgba="0.85 0.3 0.2 1"/>
    </body>
    <body name="cabinet" pos="{words(distance * math.cos(bearing), distance * math.sin(bearing), 0)}"
          euler="0 0 {heading:.3f}">
      {"".join(carcass(x, y, z, plinth))}
      <body name="drawer" pos="0 0 {plinth + GAP_M:.5f}" childclass="tray">
        <joint name="runner" type="slide" axis="-1 0 0" range="0 {1.7 * x:.3f}"
               damping="{4 * stiffness:.2f}" frictionloss="{2 * stiffness:.2f}"/>
        {"".join(drawer(random, x, y, z))}
      </body>
    </body>
  </worldbody>
</mujoco>
"""
    items = [{"kind": "invoke", "call": call} for call in CALLS]
    folder.mkdir(parents=True, exist_ok=True)
    case = Case(folder / "scene.xml", folder / "program.json", [], [("block", "drawer")], [])
    case.scene.write_text(scene)
    case.program.write_text(json.dumps({"program_id": "stow", "program": {"kind": "sequence", "items": items}}))
    return case


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    generate(**vars(parser.parse_args()))
