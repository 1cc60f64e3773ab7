"""Small scenes, and their episodes' words."""

from dataclasses import replace

from eisa.api.config import RunConfig
from eisa.learning.env_factory import EnvFactory

RED, GREEN, BLUE, WHITE = "0.85 0.15 0.15", "0.15 0.7 0.2", "0.15 0.3 0.85", "0.95 0.95 0.93"
CUBE = 'type="box" size="0.02 0.02 0.02"'
BALL = 'type="sphere" size="0.02"'


def loose(name, x, y, rgb=RED, shape=CUBE, z=0.02):
    return f'<body name="{name}" pos="{x} {y} {z}"><freejoint/><geom {shape} mass="0.05" rgba="{rgb} 1"/></body>'


def plate(name="plate", x=0.6, y=0.0, rgb=WHITE):
    return f'<body name="{name}" pos="{x} {y} 0.005"><geom type="cylinder" size="0.06 0.005" rgba="{rgb} 1"/></body>'


def scene(folder, *bodies):
    table = '<body name="table" pos="0.45 0 -0.02"><geom type="box" size="0.6 0.7 0.02" rgba="0.7 0.6 0.4 1"/></body>'
    (file := folder / "scene.xml").write_text(f"<mujoco><worldbody>{table}{''.join(bodies)}</worldbody></mujoco>")
    return file


def program(*calls, instruction="Do the task.", **more):
    items = [{"kind": "invoke", "call": call} for call in calls]
    return {"program_id": "p", "instruction": instruction, "program": {"kind": "sequence", "items": items}, **more}


def put(name, target="plate", relation="on"):
    return {"kind": "pick", "object": name}, {"kind": "place", "object": name, relation: target}


def narrators(task, count, wordings="generated", vary=False, **options):
    """Those of the first seeds, all in the first seed's world."""
    factory = EnvFactory.load(task, RunConfig.given(wordings=wordings, **options), vary=vary)
    first = factory.narrator(factory.workcell.settled())
    workcell = first.workcell
    return [replace(first, workcell=replace(workcell, spec=replace(workcell.spec, seed=seed))) for seed in range(count)]


def wordings(task, count=20, wordings="generated", **options):
    return [each.wording for each in narrators(task, count, wordings, **options)]


def generated(task, count=20, **options):
    """The texts of those that were generated, in lower case. Most must be."""
    texts = [each.text.lower() for each in wordings(task, count, **options) if each.source == "generated"]
    assert len(texts) > count / 2
    return texts
