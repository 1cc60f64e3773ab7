"""The properties of an entity: quantities, and the discrete state of a mechanism."""

import math

from eisa.executor.predicates.measurement import UnknownError, at_most, between
from eisa.executor.predicates.relations import twist
from eisa.executor.world_model import WorldModel
from eisa.geometry.posture import standing_axes
from eisa.geometry.transform import UP, norm
from eisa.isa.articulation import STATE, JointRange, range_of
from eisa.isa.base import LARGEST, suggest
from eisa.isa.errors import Code, Failure
from eisa.isa.events import Measurement
from eisa.isa.predicates import Property
from eisa.isa.quantities import Angle, AngularSpeed, Length, Mass, Quantity, Speed
from eisa.isa.world import Manifest

JOINT = "joint/"  # then a joint's name
NO_STATE = "ajar"  # what is read of a joint that is between its states
OWN: dict[str, type[Quantity]] = {
    "speed": Speed,
    "angular_speed": AngularSpeed,
    "tilt": Angle,
    "lean": Angle,
    "mass": Mass,
}


def properties(manifest: Manifest, entity: str) -> list[str]:
    """The keys of an entity's properties."""
    return [*_dimensions(manifest, entity), *([STATE] if range_of(manifest, entity) else [])]


def check_property(manifest: Manifest, predicate: Property) -> None:
    """Raises unless the entity has the property, and the predicate gives its dimension or one of its states."""
    entity = predicate.entity.id
    key = predicate.key
    if key not in (keys := properties(manifest, entity)):
        raise Failure(
            Code.PREDICATE, f"there is no property of {entity!r} called {key!r}; {suggest(key, keys)}", name=key
        )
    if key == STATE:
        names = [state.name for state in _range(manifest, entity).states]
        if predicate.value not in names:
            cause = f"{entity!r} has no state {predicate.value!r}; {suggest(str(predicate.value), names)}"
            raise Failure(Code.PREDICATE, cause, entity=entity)
        return
    dimension = _dimensions(manifest, entity)[key]
    if not all(isinstance(each, dimension | None) for each in (predicate.value, predicate.minimum, predicate.maximum)):
        raise Failure(Code.UNIT, f"the property {key!r} is measured in {dimension.unit()}")


def has_property(world: WorldModel, predicate: Property) -> list[Measurement]:
    """Measures a property against a predicate. A state is measured by the position of its joint."""
    entity = predicate.entity.id
    if predicate.key == STATE:
        travel = _range(world.assembly.manifest, entity)
        key = JOINT + travel.joint.name
        position = measure(world, entity, key)
        state = travel.nearest(str(predicate.value), position)
        low, high = (end if abs(end) < LARGEST else None for end in (state.low, state.high))
        return between(f"{key}, to be {state.name},", position, low, high, position.unit())
    value = measure(world, entity, predicate.key)
    if isinstance(predicate.value, Quantity):
        error = math.fabs(value - predicate.value)
        return [at_most(f"{predicate.key} error", error, predicate.tolerance or 0, value.unit())]
    return between(predicate.key, value, predicate.minimum, predicate.maximum, value.unit())


def state_of(world: WorldModel, entity: str) -> str:
    """The most particular state that a mechanism is in."""
    travel = _range(world.assembly.manifest, entity)
    return next(iter(travel.states_at(measure(world, entity, JOINT + travel.joint.name))), NO_STATE)


def _range(manifest: Manifest, entity: str) -> JointRange:
    travel = range_of(manifest, entity)
    assert travel
    return travel


def _dimensions(manifest: Manifest, entity: str) -> dict[str, type[Quantity]]:
    joints = (joint for name in manifest.subtree(entity) for joint in manifest.by_id[name].joints)
    return OWN | {JOINT + joint.name: Length if joint.kind == "slide" else Angle for joint in joints}


def measure(world: WorldModel, entity: str, key: str) -> Quantity:
    """A quantity's value. Speeds are those of the fastest part.

    `tilt` is the angle of the z axis from upright, and `lean` the angle from standing on its base.
    """
    if key.startswith(JOINT):
        parts = (world.scene.entities[name] for name in world.scene.subtree(entity))
        part = next(part.id for part in parts if any(key == JOINT + joint.name for joint in part.joints))
        if part not in world.now.poses:
            raise UnknownError(f"{part!r} is not in sight")
        return _dimensions(world.assembly.manifest, entity)[key](world.now.scene_joints[key.removeprefix(JOINT)])
    if key == "mass":
        return Mass(world.scene.entities[entity].mass_kg)
    if key in ("tilt", "lean"):
        center = world.scene.entities[entity].center_of_mass_m
        ups = standing_axes(world.scene.solid(entity), center) if key == "lean" else UP[None]
        return Angle(math.acos(min(1, (ups @ world.poses[entity].rotation[2]).max(initial=-1))))
    return OWN[key](max(norm(twist(world, part)[key == "angular_speed"]) for part in world.scene.subtree(entity)))
