"""Scenes as an exporter writes them: suffixed names, sites for places, and round things made of many boxes."""

import math

import eisa
from eisa.api.session import Session
from eisa.bench.oracle.physics import Record
from eisa.robots import load_robot
from eisa.scene import load_scene
from eisa.scene_graph.graph import SceneGraph


def box(pos, half, more=""):
    return f'<geom type="box" pos="{_row(pos)}" size="{_row(half)}" {more}/>'


def site(name, pos, half, kind="box"):
    return f'<site name="{name}" type="{kind}" pos="{_row(pos)}" size="{_row(half)}"/>'


def body(name, pos, *parts, free=False, more=""):
    return f'<body name="{name}" pos="{_row(pos)}" {more}>{"<freejoint/>" * free}{"".join(parts)}</body>'


def block(name, x, y, half=(0.02, 0.02, 0.02), more=""):
    return body(name, (x, y, half[2]), box((0, 0, 0), half, f'mass="0.05" {more}'), free=True)


def crate(half_x, half_y, height, z=0.0):
    """A floor and four walls."""
    walls = [box((0, side * half_y, z + height / 2), (half_x, 0.003, height / 2)) for side in (-1, 1)]
    walls += [box((side * half_x, 0, z + height / 2), (0.003, half_y, height / 2)) for side in (-1, 1)]
    return "".join([box((0, 0, z + 0.003), (half_x, half_y, 0.003)), *walls])


def bowl_parts(radius=0.06, height=0.05, facets=24):
    """The boxes of a bowl with a flared wall: those of its floor, and then those of its wall."""
    flare = 0.35
    parts = [
        box((0, 0, 0.002), (0.028, 0.028, 0.002), f'euler="0 0 {turn * math.pi / 60}" mass="0.001"')
        for turn in range(30)
    ]
    middle = radius - height / 2 * math.tan(flare)
    for facet in range(facets):
        cos, sin = math.cos(angle := 2 * math.pi * facet / facets), math.sin(angle)
        axes = (cos * math.cos(flare), sin * math.cos(flare), -math.sin(flare), -sin, cos, 0)
        half = (0.001, radius * math.pi / facets, height / 2)
        parts.append(box((middle * cos, middle * sin, height / 2 + 0.002), half, f'xyaxes="{_row(axes)}" mass="0.002"'))
    return parts


def chest(name, x, y, parts=("link_1", "link_2")):
    """Two drawers that face the robot, the lower one first. Nothing in their names says what they are."""
    carcass = [box((0, side * 0.125, 0.14), (0.11, 0.005, 0.14)) for side in (-1, 1)]
    carcass += [box((0.115, 0, 0.14), (0.005, 0.13, 0.14)), box((0, 0, 0.285), (0.11, 0.13, 0.005))]
    drawers = []
    for part, z in zip(parts, (0.11, 0.195), strict=True):
        posts = [box((-0.12, side * 0.04, 0.04), (0.02, 0.004, 0.004)) for side in (-1, 1)]
        joint = f'<joint name="{part}_joint" type="slide" axis="-1 0 0" range="0 0.17" damping="10"/>'
        bar = box((-0.143, 0, 0.04), (0.005, 0.05, 0.006))
        mass = '<inertial pos="0 0 0" mass="0.5" diaginertia="0.01 0.01 0.01"/>'
        drawers.append(body(part, (0, 0, z), joint, mass, crate(0.1, 0.11, 0.075), *posts, bar))
    return body(name, (x, y, 0), *carcass, *drawers)


def hob(name, x, y):
    """A hot plate with a region on it, and a knob."""
    hinge = '<joint name="dial_joint" type="hinge" axis="0 0 1" range="0 2" damping="0.02" armature="0.001"/>'
    dial = '<geom type="cylinder" size="0.022 0.004" pos="0 0 0.004"/>' + box((0, 0, 0.022), (0.02, 0.005, 0.014))
    ring = body(
        f"{name}_burner",
        (0, 0, 0),
        box((0, 0, 0.01), (0.08, 0.08, 0.01)),
        site("heat", (0, 0, 0.02), (0.06, 0.06, 0.002)),
    )
    return body(f"{name}_main", (x, y, 0), ring, body(f"{name}_link_2", (-0.14, 0, 0.002), hinge, dial))


def write(folder, *bodies, sites="", assets=""):
    """On a table whose top is at z = 0, with the robot at the origin."""
    table = body("table_1_main", (0.5, 0, 0), box((0, 0, -0.02), (0.7, 0.8, 0.02)), sites)
    file = folder / "scene.xml"
    head = f'<mujoco><compiler angle="radian"/><asset>{assets}</asset>'
    file.write_text(f"{head}<worldbody>{table}{''.join(bodies)}</worldbody></mujoco>", encoding="utf-8")
    return file


def layout_of(file, viewpoint="robot"):
    return SceneGraph.of(Session(load_scene(file), load_robot("panda")).executor.world(), viewpoint)


def done(sentence, file):
    """The physics record of a sentence that must succeed."""
    result = eisa.do(sentence, scene=file, robot="panda", out=file.parent / "run", save_physics=True)
    assert result.status == "succeeded", result.error
    return Record(file.parent / "run")


def _row(numbers):
    return " ".join(f"{number:.6g}" for number in numbers)
