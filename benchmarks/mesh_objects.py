"""Fills and carries mesh mugs and bowls, and puts mesh tools away, with each success checked in the physics record.

python -m benchmarks.mesh_objects [--seeds 50] [--shapes 10] [--first-shape 0] [--keep FOLDER]
"""

import argparse
import json
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import eisa
from benchmarks.mesh_shapes import MAKERS, shape
from eisa.bench.oracle.claims import Claims

VESSELS = ("mug", "bowl")
DROP_M = 0.1  # no hand gets down to the floor of a mug
LANDING = {"on": {}, "inside": {"max_drop": DROP_M}}
TABLE_M = 0.75


def _loose(uid, form, at, mass, random):
    return {
        "uid": uid,
        "shape": form,
        "init_pos": at,
        "init_rot": [0, 0, random.uniform(-180, 180)],
        "attrs": {"mass_props": {"mass": mass}, "material_props": {"dynamic_friction": random.uniform(0.5, 1)}},
    }


def generate(seed, index, folder):
    """Writes a mesh, `env.yaml` and `program.yaml`. Gives the shape's kind and the relations that must hold after."""
    random, (kind, mesh) = Random(f"mesh scene {seed}"), shape(index)
    u, side = random.uniform, random.choice((-1, 1))
    (folder / f"{kind}.obj").write_text(mesh.export(file_type="obj"))

    def spot(bearing_deg, height):
        reach, bearing = u(0.42, 0.58), math.radians(side * bearing_deg + u(-5, 5))
        return [reach * math.cos(bearing), reach * math.sin(bearing), TABLE_M + height]

    thing = _loose(kind, {"shape_type": "Mesh", "fpath": f"{kind}.obj"}, spot(0, 0), u(0.08, 0.35), random)
    things, moves = [thing | {"body_scale": [u(0.85, 1.15)] * 3}], [(kind, "on", "tray")]
    if kind in VESSELS:
        size = u(0.02, 0.03)
        forms = {
            "cube": {"shape_type": "Cube", "size": [size] * 3},
            "ball": {"shape_type": "Sphere", "radius": size / 2},
        }
        filling = random.choice(sorted(forms))
        things.append(_loose(filling, forms[filling], spot(-35, size / 2), u(0.01, 0.06), random))
        moves.insert(0, (filling, "inside", kind))
    table = {"uid": "table", "shape": {"shape_type": "Cube", "size": [1.2, 1.4, 0.04]}, "init_pos": [0.3, 0, 0.73]}
    tray = {"uid": "tray", "shape": {"shape_type": "Cube", "size": [0.2, 0.2, 0.01]}, "init_pos": spot(50, 0.005)}
    scene = {
        "environment_id": f"mesh_{seed}",
        "work_area": {"init_pos": [0.5, 0, TABLE_M]},
        "simulation": {"background": [table, tray], "rigid_object": things},
    }
    items = [
        {"kind": "invoke", "call": call}
        for name, relation, other in moves
        for call in (
            {"kind": "pick", "object": name},
            {"kind": "place", "object": name, relation: other} | LANDING[relation],
        )
    ]
    program = {"program_id": f"mesh_{seed}", "program": {"kind": "sequence", "items": items}}
    (folder / "env.yaml").write_text(json.dumps(scene, indent=1))
    (folder / "program.yaml").write_text(json.dumps(program, indent=1))
    return kind, {
        key: [(name, other) for name, relation, other in moves if relation == key] for key in ("on", "inside")
    }


def episode(robot, seed, index, keep=None):
    """The shape's kind, the status ("false" if the physics disagrees with a claimed success), and the cause."""
    with TemporaryDirectory() as name:
        folder = keep / f"{robot}_{seed}" if keep else Path(name)
        folder.mkdir(parents=True, exist_ok=True)
        kind, goals = generate(seed, index, folder)
        options = {"robot": robot, "seed": seed, "out": folder / "run", "save_physics": True, "overwrite": True}
        result = eisa.run(folder / "program.yaml", scene=folder / "env.yaml", **options)
        faults = (
            Claims(**goals, most_fall_m={name: DROP_M for name, _ in goals["inside"]}).faults(folder / "run")
            if result.status == "succeeded"
            else []
        )
    cause = f"{result.error.code}: {result.error.message}" if result.error else "; ".join(faults)
    return kind, "false" if faults else result.status, cause


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--shapes", type=int, default=len(MAKERS), help="each is decomposed once, which is slow")
    parser.add_argument("--first-shape", type=int, default=0)
    parser.add_argument("--robots", nargs="+", default=["panda", "ur5e"])
    parser.add_argument("--workers", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the scenes and the runs")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    runs = [(robot, n, given.first_shape + n % given.shapes, given.keep) for n in seeds for robot in given.robots]
    tally = Counter()
    with ProcessPoolExecutor(given.workers) as pool:
        for run, (kind, status, cause) in zip(runs, pool.map(episode, *zip(*runs, strict=True)), strict=True):
            tally[run[0], kind if kind in VESSELS else "tool", status] += 1
            if status != "succeeded":
                print(*run[:2], kind, status, cause, flush=True)
    print("| Robot | Kind | Succeeded | Refused | Failed | False successes |", "|---" * 6 + "|", sep="\n")
    for robot, kind in sorted({key[:2] for key in tally}):
        counts = (str(tally[robot, kind, status]) for status in ("succeeded", "refused", "failed", "false"))
        print(f"| {robot} | {kind} | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
