"""Whole runs of short programs in small scenes, with their physics records."""

import eisa
from eisa.bench.oracle.physics import Record
from tests.executor.rig import scene_file
from tests.program.phrases import invoke, program

AIM = {"kind": "target_ref", "target": "aim"}


def call(name, **arguments):
    return invoke("registered", call_id=f"eisa.{name}", arguments=arguments)


def aimed(at, *calls):
    return program(
        *calls, aim={"kind": "cyclic_pose", "values": [{"position": [*at], "quaternion_xyzw": [0, 0, 0, 1]}]}
    )


def run(folder, task, *bodies, robot="panda"):
    scene = scene_file(folder, *bodies)
    runner = eisa.do if isinstance(task, str) else eisa.run
    return runner(task, scene=scene, robot=robot, out=folder / "run", save_physics=True)


def ended(folder, task, *bodies, robot="panda"):
    result = run(folder, task, *bodies, robot=robot)
    assert (result.status, result.error) == ("succeeded", None)
    return Record(folder / "run")


def touched(record, name):
    """The bodies that touched this one at some step."""
    model = record.model
    pairs = {
        (model.body(a).name, model.body(b).name) for each in record.contact_sets for a, b in model.geom_bodyid[each]
    }
    return {other for pair in pairs if name in pair for other in pair} - {name}
