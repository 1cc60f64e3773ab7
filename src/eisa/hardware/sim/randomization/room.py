"""A room round the scene, with cabinets and panels along its walls. It is only drawn, and out of an arm's reach."""

import colorsys
import math
from random import Random
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.hardware.sim.randomization.surfaces import FURNITURE, WALL
from eisa.hardware.sim.work_extent import start_data
from eisa.meshes import COLLISION_GROUP
from eisa.meshes.visuals import UNSET_RGBA
from eisa.model import Assembly
from eisa.scene.body_tree import lineage
from eisa.scene.ground import add_plain_geom, ground_height_m
from eisa.scene.shapes import PLANE, box_corners

HEIGHT_M = 3.0
DEEPEST_M = 0.45  # of what stands against a wall
GAP_M = (0.0, 0.6)  # between that and all that the scene has or the robot reaches
DRIVING_ROOM_M = 1.5
PIECES = (1, 3)  # against each wall
PREFIX = "eisa/room_"


def add_room(spec: mujoco.MjSpec, assembly: Assembly, seed: int, *, textured: bool) -> None:
    """Adds a room to a copy of the spec of the assembly's scene."""
    random = Random(f"room {seed}")
    data = start_data(assembly)
    low, high = _bounds(assembly, data)
    low = low - [DEEPEST_M + random.uniform(*GAP_M) for _ in range(2)]
    high = high + [DEEPEST_M + random.uniform(*GAP_M) for _ in range(2)]
    center = np.append((low + high) / 2, ground_height_m(assembly.model, data) or 0)
    half_m = (high - low) / 2
    paint = _paint(random, 0.2)
    ceiling = _Wall(spec, Transform(center + HEIGHT_M * UP, rotation_about(np.array([0, 1.0, 0]), math.pi / 2)), False)
    ceiling.add_face((half_m[1], half_m[0]), 0, (0.9, 0.9, 0.9, 1))
    for side in range(4):  # a wall's frame is at the middle of its foot, with x into the room
        rotation = rotation_about(UP, side * math.pi / 2)
        wall = _Wall(spec, Transform(center - rotation[:, 0] * half_m[side % 2], rotation), textured)
        half_width_m = half_m[1 - side % 2]
        wall.add_face((half_width_m, HEIGHT_M / 2), HEIGHT_M / 2, paint)
        wall.add_box((0.02, 2 * half_width_m, 0.1), 0, 0, (0.9, 0.9, 0.88, 1))
        slots = random.randint(*PIECES)
        for slot in range(slots):
            room_m = 2 * half_width_m / slots
            width_m = min(random.uniform(0.5, 1.4), room_m)
            along_m = -half_width_m + slot * room_m + width_m / 2 + random.uniform(0, room_m - width_m)
            _furnish(wall, random, width_m, along_m)


def lay_floor(model: mujoco.MjModel) -> None:
    """Draws the ground as far as the room's walls."""
    walls = [geom for geom in range(model.ngeom) if model.geom(geom).name.startswith(PREFIX)]
    for geom in np.flatnonzero((model.geom_type == PLANE) & (model.geom_contype | model.geom_conaffinity > 0)):
        reach_m = 1.5 * np.abs(model.geom_pos[walls, :2] - model.geom_pos[geom, :2]).max()
        model.geom_size[geom] = reach_m


class Cutaway:
    """Takes away each wall of a model's room that could stand between a camera and the scene, with its furniture."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model = model
        self._geoms = np.array([geom for geom in range(model.ngeom) if model.geom(geom).name.startswith(PREFIX)], int)
        is_face = model.geom_type[self._geoms] == PLANE
        faces = self._geoms[is_face][np.cumsum(is_face) - 1]
        self._inward = data.geom_xmat[faces, 2::3].copy()
        furniture_m = DEEPEST_M * (1 - np.abs(self._inward[:, 2]))  # the ceiling has none
        self._least_m = (self._inward * data.geom_xpos[faces]).sum(axis=1) + furniture_m

    def open_to(self, position_m: Array) -> None:
        """Hides what is in the way of a camera here, and shows the rest."""
        hidden = self._inward @ position_m <= self._least_m
        self._model.geom_group[self._geoms] = np.where(hidden, COLLISION_GROUP, 0)


def _bounds(assembly: Assembly, data: mujoco.MjData) -> tuple[Array, Array]:
    """The least and most x and y of the scene's geoms, and of all that an arm can reach."""
    model = assembly.model
    corners = [box_corners(model, data, np.flatnonzero(model.geom_type != PLANE)).reshape(-1, 3)]
    for limb in assembly.limbs.values():
        links = lineage(model, model.site_bodyid[limb.site])[:-1]
        reach_m = norm(model.site_pos[limb.site]) + sum(norm(model.body_pos[link]) for link in links)
        reach_m += DRIVING_ROOM_M if assembly.base else 0
        corners.append(data.xpos[limb.root] + np.array([[-reach_m], [reach_m]]))
    points = np.vstack(corners)[:, :2]
    return points.min(axis=0), points.max(axis=0)


def _paint(random: Random, most_saturation: float) -> tuple[float, ...]:
    return *colorsys.hsv_to_rgb(random.random(), random.uniform(0, most_saturation), random.uniform(0.45, 0.95)), 1


def _furnish(wall: "_Wall", random: Random, width_m: float, along_m: float) -> None:
    """Adds a door, or a cabinet with a panel above it."""
    paint = _paint(random, 0.45)
    if random.random() < 0.25:
        wall.add_box((0.05, min(width_m, 0.9), 2.0), along_m, 0, paint, FURNITURE)
        return
    depth_m = random.uniform(0.3, DEEPEST_M - 0.02)
    height_m = random.uniform(0.45, 1.0)
    wall.add_box((depth_m, width_m, height_m), along_m, 0, paint, random.choice([FURNITURE, ""]))
    wall.add_box((depth_m + 0.02, width_m + 0.03, 0.03), along_m, height_m, _paint(random, 0.2))
    wall.add_box((0.03, 0.6 * width_m, random.uniform(0.3, 0.7)), along_m, height_m + 0.3, _paint(random, 0.6))


class _Wall:
    """Adds what is drawn of one wall."""

    def __init__(self, spec: mujoco.MjSpec, pose: Transform, textured: bool) -> None:
        self._world = spec.worldbody
        self._pose = pose
        self._textured = textured

    def add_face(self, half_size_m: tuple[float, float], middle_m: float, rgba: tuple[float, ...]) -> None:
        """The wall itself, which is a plane, and comes before what stands against it."""
        pose = Transform(middle_m * UP, np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]]))
        self._add(pose, rgba, WALL, type=mujoco.mjtGeom.mjGEOM_PLANE, size=(*half_size_m, 100))

    def add_box(
        self, size_m: tuple[float, ...], along_m: float, foot_m: float, rgba: tuple[float, ...], material: str = ""
    ) -> None:
        """A box of this depth, width and height against the wall."""
        pose = Transform.of((size_m[0] / 2, along_m, foot_m + size_m[2] / 2))
        self._add(pose, rgba, material, type=mujoco.mjtGeom.mjGEOM_BOX, size=np.array(size_m) / 2)

    def _add(self, local: Transform, rgba: tuple[float, ...], material: str, **shape: Any) -> None:
        pose = self._pose @ local
        geom = add_plain_geom(self._world, rgba, name=f"{PREFIX}{len(self._world.geoms)}", pos=pose.position, **shape)
        geom.quat = pose.quaternion_wxyz
        geom.contype = geom.conaffinity = 0
        if material and self._textured:
            geom.material = material
            geom.rgba = UNSET_RGBA
