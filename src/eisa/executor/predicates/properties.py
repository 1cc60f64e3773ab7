"""The measurable properties of an entity."""

import math

from eisa.executor.predicates.measurement import UnknownError
from eisa.executor.predicates.relations import twist
from eisa.executor.world_model import WorldModel
from eisa.geometry.posture import standing_axes
from eisa.geometry.transform import UP, norm
from eisa.isa.quantities import Angle, AngularSpeed, Length, Mass, Quantity, Speed
from eisa.isa.world import Manifest

JOINT = "joint/"  # then a joint's name
OWN: dict[str, type[Quantity]] = {
    "speed": Speed,
    "angular_speed": AngularSpeed,
    "tilt": Angle,
    "lean": Angle,
    "mass": Mass,
}


def properties(manifest: Manifest, entity: str) -> dict[str, type[Quantity]]:
    """The keys of an entity's properties, each with its dimension."""
    joints = (joint for name in manifest.subtree(entity) for joint in manifest.by_id[name].joints)
    return OWN | {JOINT + joint.name: Length if joint.kind == "slide" else Angle for joint in joints}


def measure(world: WorldModel, entity: str, key: str) -> Quantity:
    """A property's value. Speeds are those of the fastest part.

    `tilt` is the angle of the z axis from upright, and `lean` the angle from standing on its base.
    """
    if key.startswith(JOINT):
        parts = (world.scene.entities[name] for name in world.scene.subtree(entity))
        part = next(part.id for part in parts if any(key == JOINT + joint.name for joint in part.joints))
        if part not in world.now.poses:
            raise UnknownError(f"{part!r} is not in sight")
        return properties(world.assembly.manifest, entity)[key](world.now.scene_joints[key.removeprefix(JOINT)])
    if key == "mass":
        return Mass(world.scene.entities[entity].mass_kg)
    if key in ("tilt", "lean"):
        center = world.scene.entities[entity].center_of_mass_m
        ups = standing_axes(world.scene.solid(entity), center) if key == "lean" else UP[None]
        return Angle(math.acos(min(1, (ups @ world.poses[entity].rotation[2]).max(initial=-1))))
    return OWN[key](max(norm(twist(world, part)[key == "angular_speed"]) for part in world.scene.subtree(entity)))
