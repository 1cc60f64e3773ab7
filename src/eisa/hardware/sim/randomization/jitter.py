"""The changes that a seed makes to a compiled model's lights and colors, and to where each camera stands."""

import colorsys
from collections.abc import Collection
from random import Random

import numpy as np

from eisa.geometry.transform import Transform, rotation_about
from eisa.hardware.sim.randomization.settings import Randomization
from eisa.model import Assembly

HUE = 0.015  # of the color wheel: red stays red
SHIFT_M = 0.04
TURN_RAD = 0.04
ON_THE_HAND = 0.1  # of those, for a camera that is bolted on


def restyle(assembly: Assembly, kept: Collection[str], randomization: Randomization, seed: int) -> None:
    """Randomizes lights and colors. Only what is fixed and not `kept` may change hue, so a task's words stay true."""
    random = Random(f"looks {seed}")
    model = assembly.model
    tint = np.array([random.uniform(0.88, 1) for _ in range(3)])
    ambient = random.uniform(0.2, 0.4) * tint
    diffuse = random.uniform(0.15, 0.4) * tint
    if randomization.lights:
        model.vis.headlight.ambient[:] = ambient
        model.vis.headlight.diffuse[:] = diffuse
    for light in range(model.nlight):
        direction = model.light_dir[light] + [random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5), 0]
        dim = random.uniform(0.5, 1)
        if randomization.lights:
            model.light_dir[light] = direction / np.linalg.norm(direction)
            model.light_diffuse[light] *= dim * tint
    if randomization.colors:
        _recolor(assembly, kept, random)


def _recolor(assembly: Assembly, kept: Collection[str], random: Random) -> None:
    model = assembly.model
    for entity in assembly.manifest.entities:
        free = entity.mobility == "fixed" and entity.id not in kept and not entity.person
        turn = random.uniform(-HUE, HUE)
        fade = random.uniform(0.85, 1.1)
        dim = random.uniform(0.85, 1.1)
        anything = random.random(), random.uniform(0, 0.45), random.uniform(0.3, 0.85)
        for geom in (geom for geom, owner in enumerate(assembly.owners) if owner == entity.id):
            material = model.geom_matid[geom]
            rgba = (
                model.mat_rgba[material]
                if material >= 0 and np.all(model.geom_rgba[geom, :3] == 0.5)
                else model.geom_rgba[geom]
            )
            hue, saturation, value = colorsys.rgb_to_hsv(*rgba[:3])
            near = (hue + turn) % 1, min(1, saturation * fade), min(1, value * dim)
            model.geom_rgba[geom] = *colorsys.hsv_to_rgb(*(anything if free else near)), rgba[3]


def backdrop(seed: int | None) -> tuple[float, float, float]:
    """The sky's RGB color, which a seed randomizes."""
    random = Random(f"backdrop {seed}")
    hsv = (0.6, 0.08, 0.87) if seed is None else (random.random(), random.uniform(0, 0.25), random.uniform(0.5, 0.95))
    return colorsys.hsv_to_rgb(*hsv)


def camera_jitter(camera: str, seed: int, *, on_the_hand: bool) -> Transform:
    """The small shift, and turn on the spot, that the seed gives a camera."""
    random = Random(f"camera {camera} {seed}")
    share = ON_THE_HAND if on_the_hand else 1
    shift, axis = (np.array([random.uniform(-1, 1) for _ in range(3)]) for _ in range(2))
    turn = rotation_about(axis, random.uniform(0, TURN_RAD) * share)
    return Transform(shift * SHIFT_M * share, turn)
