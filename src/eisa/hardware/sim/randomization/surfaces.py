"""An episode's textures, and which wide surfaces get them."""

import math
from collections.abc import Collection, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from eisa.hardware.sim.randomization import patterns
from eisa.meshes.compiled import texture_of, tint_of
from eisa.meshes.visuals import UNSET_RGBA, add_textured_material
from eisa.model import Assembly
from eisa.scene.entities import ROBOT_PREFIX
from eisa.scene.shapes import PLANE

TOP = "eisa/top"
FLOOR = "eisa/floor"
WALL = "eisa/wall"
FURNITURE = "eisa/furniture"
GRAIN = "eisa/grain"  # nearly white, so that what has it keeps its color
# Each material's patterns, and the least and most meters that one repeat of it covers.
MATERIALS = {
    TOP: (patterns.TOPS, 0.35, 0.8),
    FLOOR: (patterns.FLOORS, 0.8, 1.6),
    WALL: (patterns.WALLS, 0.8, 1.6),
    FURNITURE: (patterns.TOPS, 0.5, 1.0),
}
LEAST_RADIUS_M = 0.2  # of a geom that gets a texture
LEAST_CONTRAST = 0.25  # in RGB, between a procedural top and each of the task's objects
MOST_TRIES = 20


def add_surface_materials(
    spec: mujoco.MjSpec, seed: int, pictures: Sequence[NDArray[np.uint8]], object_colors: Sequence[Sequence[float]]
) -> None:
    """Adds each of `MATERIALS`, of its picture if there is one and otherwise procedural, and `GRAIN`."""
    for index, (name, (makers, least_m, most_m)) in enumerate(MATERIALS.items()):
        random = np.random.default_rng([seed, 2, index])
        span_m = random.uniform(least_m, most_m)
        pixels = pictures[index] if pictures else _procedural(makers, random, object_colors if name == TOP else ())
        _add_tiled(spec, name, pixels, span_m)
    grain = patterns.wood(np.random.default_rng([seed, 3]))
    _add_tiled(spec, GRAIN, patterns.painted(grain, ((0.78, 0.78, 0.78), (1, 1, 1))), 0.5)


def _procedural(
    makers: Sequence[patterns.Maker], random: np.random.Generator, unlike: Sequence[Sequence[float]]
) -> NDArray[np.uint8]:
    maker = makers[int(random.integers(len(makers)))]
    pattern = maker(random)
    for _ in range(MOST_TRIES):
        darker, lighter = colors = patterns.colors_for(maker, random)
        mean = np.add(darker, pattern.mean() * np.subtract(lighter, darker))
        if all(math.dist(mean, color) >= LEAST_CONTRAST for color in unlike):
            break
    return patterns.painted(pattern if random.random() < 0.5 or maker is patterns.bricks else pattern.T, colors)


def _add_tiled(spec: mujoco.MjSpec, name: str, pixels: NDArray[np.uint8], span_m: float) -> None:
    material = spec.material(add_textured_material(spec, name, pixels))
    material.texuniform = True
    material.texrepeat = (2 / span_m, 2 / span_m)
    material.specular = material.reflectance = material.emission = 0


def cover_surfaces(assembly: Assembly, kept: Collection[str]) -> None:
    """Textures the wide geoms. What is `kept` or can move keeps its color, and any texture that it has."""
    model = assembly.model
    entities = assembly.manifest.by_id
    work_m = assembly.mount.apply(np.array(assembly.robot.body.workspace_center_m))
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    for geom, owner in enumerate(assembly.owners):
        is_plane = model.geom_type[geom] == PLANE
        entity = entities.get(owner)
        is_room = model.geom(geom).name.startswith("eisa/")
        if owner.startswith(ROBOT_PREFIX) or is_room or (entity and entity.person):
            continue
        if not is_plane and model.geom_rbound[geom] < LEAST_RADIUS_M:
            continue
        rgba = tint_of(model, geom)
        if owner in kept or model.body_weldid[model.geom_bodyid[geom]] or rgba[3] < 1:
            if texture_of(model, geom) < 0 and not np.array_equal(rgba, UNSET_RGBA):
                model.geom_rgba[geom] = rgba
                model.geom_matid[geom] = model.mat(GRAIN).id
        else:
            model.geom_matid[geom] = model.mat(_material_for(model, data, geom, work_m[2])).id
            model.geom_rgba[geom] = UNSET_RGBA


def _material_for(model: mujoco.MjModel, data: mujoco.MjData, geom: int, work_height_m: float) -> str:
    """By its shape: a level slab is a top, and an upright one that rises well above the work is a wall."""
    rotation = data.geom_xmat[geom].reshape(3, 3)
    if model.geom_type[geom] == PLANE:
        return FLOOR if rotation[2, 2] > 0.5 else WALL
    half_m = np.abs(rotation) @ model.geom_aabb[geom, 3:]
    if half_m[2] < 0.5 * half_m[:2].min():
        return TOP
    return WALL if half_m.max() > 0.8 and data.geom_xpos[geom, 2] + half_m[2] > work_height_m else FURNITURE
