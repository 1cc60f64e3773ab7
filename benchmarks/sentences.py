"""Sentences from end to end, each judged from its physics record by what the sentence says.

python -m benchmarks.sentences [NUMBER ...] [--workers N] [--out FOLDER]

The sentences and what is expected of them are model-written.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import eisa
from eisa.bench.oracle.claims import Claims

SCENES = Path(__file__).parents[1] / "examples" / "scenes"
KITCHEN, BLOCKS = SCENES / "kitchen.xml", SCENES / "blocks.xml"
REDS, BLUES = ([f"block_{n}" for n in numbers] for numbers in ((1, 3, 5, 7, 10), (2, 4, 6, 8, 9)))


def each(names, place):
    return [(name, place) for name in names]


def opened(name):
    return "eisa.open", {"target": name}


def closed(name):
    return "eisa.close", {"target": name}


# `offset` is a thing, another, and the bounds of where the first stands from the second along x and y.
CASES = [
    (
        KITCHEN,
        "ur5e",
        "put the cubes in the top drawer and close it",
        {"inside": each(["red_cube", "green_cube"], "top_drawer"), "work": [closed("top_drawer")]},
    ),
    (KITCHEN, "panda", "Please put the can on the plate.", {"on": [("soup_can", "plate")]}),
    (
        KITCHEN,
        "panda",
        "take the butter out of the drawer and put it in the basket",
        {"inside": [("butter", "basket")]},
    ),
    (KITCHEN, "ur5e", "move the butter to the top drawer", {"inside": [("butter", "top_drawer")]}),
    (KITCHEN, "panda", "open the lower drawer", {"work": [opened("bottom_drawer")]}),
    (
        KITCHEN,
        "ur5e",
        "put everything except the vase and the butter in the basket",
        {"inside": each(["red_cube", "green_cube", "soup_can"], "basket"), "untouched": ["vase", "butter"]},
    ),
    (
        KITCHEN,
        "panda",
        "stack the green block on the red one without touching the can",
        {"on": [("green_cube", "red_cube")], "untouched": ["soup_can"]},
    ),
    (KITCHEN, "ur5e", "set the red cube on top of the cabinet", {"on": [("red_cube", "cabinet")]}),
    (
        KITCHEN,
        "panda",
        "put the blue cylinder in front of the plate",
        {"on": [("soup_can", "table")], "offset": [("soup_can", "plate", (-0.4, -0.07), (-0.12, 0.12))]},
    ),
    (
        KITCHEN,
        "ur5e",
        "put teh left cube to the rihgt of the basket",
        {"on": [("red_cube", "table")], "offset": [("red_cube", "basket", (-0.13, 0.13), (-0.4, -0.08))]},
    ),
    (
        KITCHEN,
        "panda",
        "gently place the green cube on the plate, then put the red cube on it",
        {"on": [("green_cube", "plate"), ("red_cube", "green_cube")]},
    ),
    (
        KITCHEN,
        "ur5e",
        "put the cube closest to the can between the plate and the basket",
        {"on": [("green_cube", "table")], "offset": [("green_cube", "plate", (-0.1, 0.03), (-0.22, -0.06))]},
    ),
    (
        BLOCKS,
        "panda",
        "sort the red and blue blocks into the bins by colour",
        {"inside": each(REDS, "red_bin") + each(BLUES, "blue_bin")},
    ),
    (BLOCKS, "ur5e", "put block 1 on the coaster", {"on": [("block_1", "coaster")]}),
    (
        BLOCKS,
        "panda",
        "put block 1 on block 2 and block 2 on block 3",
        {"on": [("block_1", "block_2"), ("block_2", "block_3")]},
    ),
    (
        BLOCKS,
        "ur5e",
        "put the largest block on the coaster and the smallest block on top of it",
        {"on": [("big_green_block", "coaster"), ("yellow_block", "big_green_block")]},
    ),
    (BLOCKS, "panda", "put the yellow block on block 7", {"on": [("yellow_block", "block_7")]}),
    (
        BLOCKS,
        "ur5e",
        "swap the yellow block and the green block",
        {
            "on": each(["yellow_block", "big_green_block"], "table"),
            "offset": [("big_green_block", "yellow_block", (0.05, 0.2), (-0.08, 0.08))],
        },
    ),
    (
        "stack_three",
        "panda",
        "build a tower of all the cubes with the red one at the bottom and the blue one on top",
        {"on": [("green_cube", "red_cube"), ("blue_cube", "green_cube")], "disturb": "topple"},
    ),
    (
        BLOCKS,
        "panda",
        "push the yellow block to the right",
        {"on": [("yellow_block", "table")], "offset": [("yellow_block", "coaster", (-0.19, -0.11), (-0.14, -0.06))]},
    ),
    ("hand_over", "aloha", "stand the can on the plate", {"on": [("can", "plate")]}),
    (
        "parallel_sort",
        "aloha",
        "put each thing in the matching bin",
        {"inside": each(["red_cube", "red_can"], "red_bin") + each(["blue_cube", "blue_can"], "blue_bin")},
    ),
    (
        "parallel_sort",
        "aloha",
        "put both cubes into the blue bin",
        {"inside": each(["red_cube", "blue_cube"], "blue_bin")},
    ),
    (
        "fetch",
        "panda_mobile",
        "go to the kitchen table, get the can and bring it to the desk",
        {"on": [("can", "desk")]},
    ),
    ("hang_coat", "panda_mobile", "could you hang up my coat?", {"hanging": [("coat", "rack")]}),
    (
        "pour_water",
        "ur5e",
        "pour the beads into the cup",
        {"work": [("eisa.pour", {"object": "tumbler", "target": "cup"})]},
    ),
    ("press_button", "panda", "hit the button", {"work": [("eisa.press", {"target": "button"})]}),
    ("open_door", "ur5e", "open the cupboard door and then shut it again", {"work": [closed("door")]}),
    (
        "push_to_goal",
        "panda",
        "slide the box onto the goal",
        {"work": [("eisa.push", {"object": "box", "target": "goal"})]},
    ),
    (
        "wipe_table",
        "ur5e",
        "wipe the tray table with the sponge",
        {"on": [("sponge", "dish")], "work": [("eisa.wipe", {"tool": "sponge", "target": "tray_table"})]},
    ),
]


def episode(case, folder):
    """The result, and what the physics has against it."""
    scene, robot, sentence, expected = case
    result = eisa.do(
        sentence, scene=scene, robot=robot, disturb=expected.get("disturb", ()), out=folder, save_physics=True
    )
    if result.status != "succeeded":
        return result, [f"{result.error.code}: {result.error.message}"]
    claims = Claims(
        **{key: expected[key] for key in ("on", "inside", "hanging", "untouched", "work") if key in expected}
    )
    faults = claims.faults(record := claims.record(folder))
    for name, other, *bounds in expected.get("offset", ()):
        offset = record.data.body(name).xpos - record.data.body(other).xpos
        if not all(low <= part <= high for part, (low, high) in zip(offset, bounds, strict=False)):
            faults.append(f"{name} is at {offset.round(3)} from {other}")
    return result, faults


def row(number, out):
    with TemporaryDirectory() as folder:
        result, faults = episode(case := CASES[number - 1], out / str(number) if out else Path(folder))
    verdict = "false" if faults and result.status == "succeeded" else result.status
    calls = sum(len(each.calls) for each in result.segments)
    return f"| {number} | {case[2]} | {case[1]} | {calls} | {len(result.recoveries)} | {' '.join([verdict, *faults])} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, default=range(1, len(CASES) + 1))
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, help="keep each run's folder here")
    arguments = parser.parse_args()
    print("| | Sentence | Robot | Calls | Recoveries | Outcome |\n" + "|---" * 6 + "|")
    with ProcessPoolExecutor(arguments.workers) as pool:
        for line in pool.map(partial(row, out=arguments.out), arguments.numbers):
            print(line, flush=True)
