"""Seeded tabletop problems for an arm at the origin, facing +x, with a parallel gripper that opens 8 cm.

    python benchmarks/random_scenes.py SEED FOLDER

Each is meant to be possible: every load has a side that fits the jaws, every destination has room for the load
and the hand, and tall things stand just far enough away. Nothing here imports the product.
"""

import argparse
import colorsys
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np

REACH_M = (0.3, 0.7)
BEARING_RAD = math.radians(65)
BASE_RADIUS_M = 0.22  # kept clear for the arm's base and shoulder
HIGHEST_M = 0.34  # above the base, to stay under an arm at its home pose
FINGER_GAP_M = 0.04
HAND_GAP_M = 0.07  # beside anything that reaches up to the palm
BAR_GAP_M = 0.095  # a bar fixes the hand's heading, so the hand's long side must fit too
HAND_LENGTH_M = 0.25  # the widest hand and a margin
PALM_HEIGHT_M = 0.045
WALL_M = 0.006
TRIES = 200


@dataclass(frozen=True)
class Case:
    scene: Path
    program: Path
    on: list[tuple[str, str]]
    inside: list[tuple[str, str]]
    untouched: list[str]


@dataclass
class Thing:
    """`size` is the box around it, and its geoms are posed about the middle of that box's underside."""

    kind: str
    size: tuple[float, float, float]
    geoms: list[str]
    mass: float | None = None  # given if it is free to move
    name: str = ""
    handled: bool = True  # whether the hand must get at it
    gap: float = HAND_GAP_M
    position: np.ndarray = field(default_factory=lambda: np.zeros(2))
    yaw: float = 0

    def outline(self) -> np.ndarray:
        """Points on a grid over its footprint, about 2 cm apart."""
        xs, ys = (np.linspace(-side / 2, side / 2, 2 + int(side / 0.02)) for side in self.size[:2])
        return np.asarray(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2) @ self.axes() + self.position)

    def axes(self) -> np.ndarray:
        return np.array([[math.cos(self.yaw), math.sin(self.yaw)], [-math.sin(self.yaw), math.cos(self.yaw)]])

    def distance(self, points: np.ndarray) -> float:
        beyond = np.abs((points - self.position) @ self.axes().T) - np.array(self.size[:2]) / 2
        return float(np.linalg.norm(beyond.clip(min=0), axis=1).min())


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.5g}" for value in values)


def _box(size: tuple[float, float, float], x: float = 0, y: float = 0, bottom: float = 0) -> str:
    return f'type="box" size="{_numbers(*(side / 2 for side in size))}" pos="{_numbers(x, y, bottom + size[2] / 2)}"'


def _block(kind: str, size: tuple[float, float, float]) -> Thing:
    return Thing(kind, size, [_box(size)])


def _round(kind: str, diameter: float, height: float) -> Thing:
    geom = f'type="cylinder" size="{_numbers(diameter / 2, height / 2)}" pos="{_numbers(0, 0, height / 2)}"'
    return Thing(kind, (diameter, diameter, height), [geom])


def _load(random: Random) -> Thing:
    u, kind = random.uniform, random.choice(["box", "box", "bar", "can", "roller", "ball"])
    if kind == "box":
        thing = _block(kind, (u(0.03, 0.09), u(0.025, 0.065), u(0.02, 0.09)))
    elif kind == "bar":
        thing = _block(kind, (u(0.12, 0.22), u(0.018, 0.04), u(0.018, 0.04)))
    elif kind == "can":
        thing = _round(kind, u(0.03, 0.066), u(0.04, 0.13))
    elif kind == "roller":
        length, radius = u(0.06, 0.14), u(0.013, 0.03)
        geom = f'type="cylinder" size="{_numbers(radius, length / 2)}" pos="{_numbers(0, 0, radius)}" zaxis="1 0 0"'
        thing = Thing(kind, (length, 2 * radius, 2 * radius), [geom])
    else:
        radius = u(0.015, 0.033)
        thing = Thing(kind, (2 * radius,) * 3, [f'type="sphere" size="{radius:.5g}" pos="{_numbers(0, 0, radius)}"'])
    thing.mass = 0.02 * 30 ** random.random()  # 20 to 600 g, even in the logarithm
    thing.gap = BAR_GAP_M if thing.size[0] > 0.07 else HAND_GAP_M
    return thing


def _crate(length: float, width: float, depth: float) -> Thing:
    """The arguments are inner sizes."""
    size = (length + 2 * WALL_M, width + 2 * WALL_M, depth + WALL_M)
    geoms = [_box((*size[:2], WALL_M))]
    for side in (-0.5, 0.5):
        geoms.append(_box((size[0], WALL_M, depth), y=side * (width + WALL_M), bottom=WALL_M))
        geoms.append(_box((WALL_M, width, depth), x=side * (length + WALL_M), bottom=WALL_M))
    return Thing("crate", size, geoms)


def _destination(load: Thing, random: Random) -> Thing:
    u, span = random.uniform, math.hypot(*load.size[:2]) if load.kind in ("box", "bar") else load.size[0]
    kinds = ["shallow", "deep"] + ([] if load.kind in ("ball", "roller") else ["plate", "plate", "ledge", "block"])
    kind = random.choice(kinds)
    if kind == "shallow":
        return _crate(max(0.13, span + 0.03) + u(0, 0.05), u(0.13, 0.18), u(0.025, 0.04))
    if kind == "deep":  # the hand goes in, lengthwise
        return _crate(HAND_LENGTH_M + u(0, 0.04), max(0.14, span + 0.04) + u(0, 0.04), u(0.07, 0.12))
    if kind == "plate":
        return _round(kind, max(0.1, span + 0.02) + u(0, 0.05), u(0.006, 0.02))
    if kind == "block":
        thing = _block(kind, (max(0.06, span + 0.01) + u(0, 0.03), u(0.075, 0.11), u(0.03, 0.1)))
        thing.mass = u(0.2, 0.6)
        return thing
    length, width, height = max(0.14, span + 0.04) + u(0, 0.06), u(0.1, 0.15), u(0.08, 0.2)
    legs = [_box((0.012, width, height - 0.012), x=side * (length - 0.012)) for side in (-0.5, 0.5)]
    return Thing(kind, (length, width, height), [_box((length, width, 0.012), bottom=height - 0.012), *legs])


def _fits(thing: Thing, others: list[Thing]) -> bool:
    outline = thing.outline()
    if thing.distance(np.zeros((1, 2))) < BASE_RADIUS_M or outline[:, 0].min() < BASE_RADIUS_M - 0.02:
        return False
    for other in others:
        pairs = ((thing, other), (other, thing))
        gaps = [low.gap for low, high in pairs if low.handled and high.size[2] > PALM_HEIGHT_M]
        if min(other.distance(outline), thing.distance(other.outline())) < max([FINGER_GAP_M, *gaps]):
            return False
    return True


def _stand(thing: Thing, placed: list[Thing], random: Random, route: tuple[Thing, Thing] | None = None) -> bool:
    """Finds it a place anywhere in reach, or else across the straight route between two things."""
    for _ in range(TRIES):
        if route:
            start, step = route[0].position, route[1].position - route[0].position
            thing.position = start + step * random.uniform(0.2, 0.8) + [random.gauss(0, 0.03) for _ in "xy"]
            thing.yaw = math.atan2(step[1], step[0]) + math.pi / 2 + random.uniform(-0.4, 0.4)
        else:
            bearing = random.uniform(-BEARING_RAD, BEARING_RAD)
            thing.position = random.uniform(*REACH_M) * np.array([math.cos(bearing), math.sin(bearing)])
            thing.yaw = random.uniform(-math.pi, math.pi)
        if _fits(thing, placed):
            thing.name = f"{thing.kind}_{1 + sum(each.kind == thing.kind for each in placed)}"
            placed.append(thing)
            return True
    return False


def _moves(count: int, random: Random) -> tuple[list[tuple[Thing, Thing]], list[Thing]]:
    """Loads with their destinations, all standing. A roomy crate may take two."""
    for _ in range(TRIES):
        moves: list[tuple[Thing, Thing]] = []
        goals: list[Thing] = []
        for load in (_load(random) for _ in range(count)):
            first, goal = moves[-1] if moves else (load, load)
            roomy = goal.kind == "crate" and min(goal.size[:2]) > first.size[0] + load.size[0] + 2 * FINGER_GAP_M
            if not (roomy and len(moves) == len(goals)):
                goals.append(goal := _destination(load, random))
            goal.gap = max(goal.gap, load.gap)
            moves.append((load, goal))
        placed: list[Thing] = []
        if all(_stand(thing, placed, random) for thing in goals + [load for load, _ in moves]):
            return moves, placed
    raise RuntimeError(f"no room for {count} loads in {TRIES} tries")


def _obstacles(moves: list[tuple[Thing, Thing]], placed: list[Thing], tallest: float, random: Random) -> list[str]:
    u, before = random.uniform, len(placed)
    if random.random() < 0.6:
        wall = _block("wall", (u(0.15, 0.32), u(0.012, 0.03), u(0.1, min(0.26, tallest))))
        wall.handled = False
        for route in moves:
            if _stand(wall, placed, random, route):
                break
    for _ in range(random.randint(0, 3)):
        width, height = u(0.04, 0.075), u(0.15, min(0.3, tallest))
        thing = _round("vase", width, height) if random.random() < 0.6 else _block("carton", (0.08, width, height))
        thing.mass, thing.handled = u(0.1, 0.5), False
        if not _stand(thing, placed, random, random.choice(moves)):
            _stand(thing, placed, random)
    return [thing.name for thing in placed[before:]]


def _body(thing: Thing, table_top: float, random: Random) -> str:
    """A free body's origin is at its centre, as most modellers put it."""
    rgb = colorsys.hsv_to_rgb(random.random(), 0.65 if thing.mass else 0.25, 0.85)
    common = f'friction="{random.uniform(0.5, 1.2):.3f}" rgba="{_numbers(*rgb, 1)}"'
    lift = thing.size[2] / 2 if thing.mass else 0
    pose = f'pos="{_numbers(*thing.position, table_top + lift)}" euler="0 0 {math.degrees(thing.yaw):.2f}"'
    if thing.mass:
        geom = re.sub(r' pos="[^"]*"', "", thing.geoms[0])
        lines = ["<freejoint/>", f'<geom {geom} mass="{thing.mass:.4f}" {common}/>']
    else:
        lines = [f"<geom {geom} {common}/>" for geom in thing.geoms]
    return f'    <body name="{thing.name}" {pose}>\n' + "".join(f"      {line}\n" for line in lines) + "    </body>\n"


def generate(seed: int, folder: Path) -> Case:
    """Writes `scene.xml` and `program.yaml` into `folder`."""
    random = Random(f"tabletop {seed}")
    top = round(random.choice([0, random.uniform(-0.12, 0.12), random.uniform(-0.12, 0.12)]), 3)
    moves, placed = _moves(random.randint(1, 3), random)
    untouched = _obstacles(moves, placed, HIGHEST_M - top, random)
    table = _block("table", (0.8, 1.7, 0.04))
    table.name, table.position = "table", np.array([BASE_RADIUS_M - 0.03 + 0.4, 0])
    bodies = _body(table, top - 0.04, random) + "".join(_body(thing, top, random) for thing in placed)

    case = Case(folder / "scene.xml", folder / "program.yaml", [], [], untouched)
    calls = []
    for load, goal in moves:
        relation = "inside" if goal.kind == "crate" else "on"
        getattr(case, relation).append((load.name, goal.name))
        calls += [f"kind: pick, object: {load.name}", f"kind: place, object: {load.name}, {relation}: {goal.name}"]
    folder.mkdir(parents=True, exist_ok=True)
    world = f'  <worldbody>\n    <light pos="0.5 0 2"/>\n{bodies}  </worldbody>\n'
    case.scene.write_text(f'<mujoco model="tabletop_{seed}">\n{world}</mujoco>\n')
    items = "".join(f"    - {{kind: invoke, call: {{{call}}}}}\n" for call in calls)
    case.program.write_text(f"program_id: tabletop_{seed}\nprogram:\n  kind: sequence\n  items:\n{items}")
    return case


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    print(generate(arguments.seed, arguments.folder))
