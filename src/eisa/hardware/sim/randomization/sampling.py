"""Samples a seed's decor: its distractors, and its textures from a user's folders."""

import colorsys
import math
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Transform, rotation_about
from eisa.hardware.sim.randomization.decor import Decor, Distractor, MeshPart, Primitive
from eisa.hardware.sim.randomization.folders import AssetFolders, draw_readable, read_distractor, read_texture
from eisa.hardware.sim.randomization.free_space import FreeSpace
from eisa.hardware.sim.randomization.likeness import TaskObjects
from eisa.hardware.sim.randomization.settings import Randomization
from eisa.hardware.sim.randomization.shapes import FORMS
from eisa.hardware.sim.randomization.surfaces import MATERIALS
from eisa.hardware.sim.work_extent import Work
from eisa.meshes import Visual
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.entities import fresh_name

MESH_SIZE_M = (0.06, 0.12)  # its longest side
MOST_TRIES = 30  # for one that is unlike the task's objects


class _Candidate(NamedTuple):
    radius_m: float
    height_m: float
    primitives: tuple[Primitive, ...] = ()
    mesh: tuple[MeshPart, ...] = ()


def sample_decor(
    scene: Scene, robot: Robot, work: Work, randomization: Randomization, folders: AssetFolders, seed: int
) -> Decor:
    """The decor of a seed. It has fewer distractors than it may where there is no room, or all would be confusable."""
    random = Random(f"textures {seed}")
    materials = MATERIALS if randomization.textures and folders.textures else ()
    textures = tuple(draw_readable(folders.textures, read_texture, random)[1] for _ in materials)
    distractors = _distractors(scene, robot, work, randomization.distractors, folders, Random(f"distractors {seed}"))
    return Decor(distractors=tuple(distractors), textures=textures)


def _distractors(
    scene: Scene, robot: Robot, work: Work, most: int, folders: AssetFolders, random: Random
) -> list[Distractor]:
    if not most:
        return []
    space = FreeSpace(assemble(scene, robot), work)
    objects = TaskObjects(scene.manifest.by_id[name] for name in sorted(work.described(scene.manifest)))
    taken = {body.name for body in scene.spec.bodies} | set(scene.manifest.by_id)
    found = []
    for _ in range(random.randint(math.ceil(most / 3), most)):
        tries = (
            _from_file(folders, objects, random) if folders.meshes else _procedural(objects, random)
            for _ in range(MOST_TRIES)
        )
        candidate = next(filter(None, tries), None)
        if candidate and (spot := space.take(random, candidate.radius_m, candidate.height_m)) is not None:
            pose = Transform(spot, rotation_about(UP, random.uniform(0, math.tau))).to_pose()
            name = fresh_name("distractor", taken)
            found.append(Distractor(name=name, pose=pose, primitives=candidate.primitives, mesh=candidate.mesh))
    return found


def _color(random: Random) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb(random.random(), random.uniform(0.45, 0.85), random.uniform(0.45, 0.9))


def _procedural(objects: TaskObjects, random: Random) -> _Candidate | None:
    rgb = _color(random)
    form = random.choice(FORMS)(random, rgb)
    if objects.have_color(rgb) or objects.have_shape(form.primitives[0]):
        return None
    return _Candidate(form.radius_m, form.height_m, primitives=form.primitives)


def _from_file(folders: AssetFolders, objects: TaskObjects, random: Random) -> _Candidate | None:
    file, unit_visuals = draw_readable(folders.meshes, read_distractor, random)
    if objects.have_word(f"{file.parent.name} {file.stem}"):
        return None
    size_m = random.uniform(*MESH_SIZE_M)
    rgba = (*_color(random), 1)
    visuals = [replace(each, vertices=each.vertices * size_m, rgba=each.rgba or rgba) for each in unit_visuals]
    if objects.have_color(_median_color(max(visuals, key=lambda visual: len(visual.faces)))):
        return None
    points = np.vstack([visual.vertices for visual in visuals])
    radius_m = float(np.linalg.norm(points[:, :2], axis=1).max())
    return _Candidate(radius_m, float(points[:, 2].max()), mesh=tuple(map(MeshPart.of, visuals)))


def _median_color(visual: Visual) -> list[float]:
    if visual.uv is None or visual.texture is None:
        return list((visual.rgba or ())[:3])
    height, width, _ = visual.texture.shape
    uv = visual.uv[visual.faces].mean(axis=1)
    texels = visual.texture[((1 - uv[:, 1]) * height).astype(int) % height, (uv[:, 0] * width).astype(int) % width]
    return [float(channel) / 255 for channel in np.median(texels, axis=0)]
