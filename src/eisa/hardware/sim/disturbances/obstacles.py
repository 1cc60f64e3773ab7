"""The obstacle and the person, as mocap bodies that wait far from the robot."""

import math
from collections.abc import Sequence
from random import Random

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform
from eisa.hardware.sim.disturbances.script import chosen, random_stream
from eisa.isa.errors import Code, InputError
from eisa.scene import Scene
from eisa.scene.draft import compile_spec
from eisa.scene.ground import add_plain_geom, ground_height_m
from eisa.scene.people import mark_people

OBSTACLE = "stray_obstacle"
PERSON = "passer_by"
PARKED_M = 2.5  # from the working area
WORK_AHEAD_M = 0.5  # of the mount, where a scene names no working area
FACING_RAD = math.radians(100)  # they come from the robot's front or sides
BOX = mujoco.mjtGeom.mjGEOM_BOX
CAPSULE = mujoco.mjtGeom.mjGEOM_CAPSULE
SPHERE = mujoco.mjtGeom.mjGEOM_SPHERE
ORANGE = (0.95, 0.6, 0.1, 1)
BLUE = (0.25, 0.4, 0.7, 1)
SKIN = (0.85, 0.68, 0.55, 1)


def with_props(scene: Scene, kinds: Sequence[str], seed: int) -> Scene:
    """The scene with the entities that these disturbances need, or the same scene if they need none."""
    props = {"block": (OBSTACLE, _obstacle), "person": (PERSON, _person)}
    wanted = [props[kind] for kind in chosen(kinds, seed) if kind in props]
    if not wanted:
        return scene
    spec = scene.spec.copy()
    model, data = compile_spec(spec, scene.file)
    work = scene.work_area or (scene.mount or Transform.of()) @ Transform.of((WORK_AHEAD_M, 0, 0))
    feet = np.array([*work.position[:2], ground_height_m(model, data) or 0.0])
    for name, fill in wanted:
        if name in scene.manifest.by_id:
            raise InputError(
                f"the name {name!r} is kept for a disturbance; rename it", code=Code.SCENE, file=scene.file
            )
        random = random_stream(name, seed)
        bearing = _open_bearing(model, data, work, random)
        facing = (math.cos((bearing + math.pi) / 2), 0, 0, math.sin((bearing + math.pi) / 2))
        body = spec.worldbody.add_body(name=name, mocap=True, pos=feet + PARKED_M * _level(bearing), quat=facing)
        fill(spec, body, work.position[2] - feet[2], random)
    return scene.rebuilt(spec)


def _level(bearing: float) -> Array:
    return np.array([math.cos(bearing), math.sin(bearing), 0])


def _open_bearing(model: mujoco.MjModel, data: mujoco.MjData, work: Transform, random: Random) -> float:
    """A direction in which no wall stands, if there is one."""

    def view_m(bearing: float) -> float:
        hit_m = mujoco.mj_ray(model, data, work.position + 0.3 * UP, _level(bearing), None, 1, -1, None)
        return PARKED_M if hit_m < 0 else min(float(hit_m), PARKED_M)

    ahead = math.atan2(work.rotation[1, 0], work.rotation[0, 0])
    return max((ahead + random.uniform(-FACING_RAD, FACING_RAD) for _ in range(12)), key=view_m)


def _obstacle(spec: mujoco.MjSpec, body: mujoco.MjsBody, work_height_m: float, random: Random) -> None:
    body.pos = body.pos + (work_height_m + 0.3) * UP
    half_m = (random.uniform(0.03, 0.05), random.uniform(0.04, 0.07), random.uniform(0.015, 0.03))
    add_plain_geom(body, ORANGE, type=BOX, size=half_m)


def _person(spec: mujoco.MjSpec, body: mujoco.MjsBody, work_height_m: float, random: Random) -> None:
    """Builds a person who faces +x, with one arm out over the working area, since a table keeps the trunk away."""
    shoulders_m = random.uniform(1.35, 1.55)
    trunk = add_plain_geom(body, BLUE, type=CAPSULE, size=(0.18, 0, 0))
    trunk.fromto = (0, 0, 0.2, 0, 0, shoulders_m - 0.15)
    add_plain_geom(body, SKIN, type=SPHERE, size=(0.11, 0, 0), pos=(0, 0, shoulders_m + 0.14))
    arm = add_plain_geom(body, SKIN, type=CAPSULE, size=(0.045, 0, 0))
    arm.fromto = (0, -0.15, shoulders_m - 0.1, 0.55, 0, np.clip(work_height_m + 0.35, 0.9, 1.8))
    mark_people(spec, [body.name])
