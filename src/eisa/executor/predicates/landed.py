"""`eisa/landed`: where and how an object has come to rest, against where it was to be released."""

import math

import numpy as np

from eisa.executor.memory import Moment
from eisa.executor.predicates import relations
from eisa.executor.predicates.measurement import at_most, between
from eisa.executor.world_model import WorldModel
from eisa.geometry.frames import Frames
from eisa.geometry.transform import Transform, norm
from eisa.isa.events import Measurement
from eisa.isa.goals import FALL_ERROR_M
from eisa.isa.predicates import Landed
from eisa.isa.spatial import WORLD
from eisa.planning.stability import is_rolling_shape, tilt_rad

ASIDE_M = 0.015
TILTED_RAD = math.radians(10)
ASKEW_RAD = math.radians(15)
ABOVE_M = 0.01


def landed(world: WorldModel, predicate: Landed) -> list[Measurement]:
    """Measures the object's offset, tilt and fall from its release pose, and that it is released and at rest."""
    scene = world.scene
    name = predicate.entity.id
    now = world.poses[name]
    left = world.memory.last_released(name)
    carried = _carried_since(world, name, left) if left else Transform.of()
    released = carried @ left.poses[name] if left else now
    measurements: list[Measurement] = []
    if predicate.pose:
        position, rotation = Frames(world.poses, world.base).pose(predicate.pose)
        released = Transform(position, now.rotation if rotation is None else rotation)
        released = carried @ released if predicate.pose.frame == WORLD else released
        offset = scene.center(name, {name: released}) - scene.center(name, world.poses)
        measurements.append(at_most("distance aside", norm(offset[:2]), ASIDE_M, "m"))
        if rotation is not None:
            measurements.append(
                at_most("tilt", tilt_rad(scene, name, released.rotation, now.rotation), TILTED_RAD, "rad")
            )
        if rotation is not None and not is_rolling_shape(scene, name, rotation):  # what rolls has no heading
            measurements.append(at_most("angle", now.angle_to(released), ASKEW_RAD, "rad"))
    if predicate.max_drop is not None:
        fall_m = float(scene.center(name, {name: released})[2] - scene.center(name, world.poses)[2])
        measurements += between("fall", fall_m, -ABOVE_M, predicate.max_drop + FALL_ERROR_M, "m")[::-1]
    return measurements + relations.let_go(world, name) + relations.at_rest(world, name)


def _carried_since(world: WorldModel, name: str, left: Moment) -> Transform:
    """How what now bears the thing has moved since it was let go, as a tray or a drawer does."""
    poses = world.poses
    for other, then in left.poses.items():
        if other == name or world.scene.entities[other].mobility == "fixed":
            continue
        moved = not np.allclose(poses[other].position, then.position, atol=1e-3) or poses[other].angle_to(then) > 0.01
        if moved and name in world.scene.supported_objects(other, poses):
            return poses[other] @ then.inverse()
    return Transform.of()
