"""The events of `env.yaml`: the randomization and settling that are done before a run begins."""

from random import Random
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from eisa.geometry.transform import Array
from eisa.isa.base import Flag, Id, Integer, Model
from eisa.scene.env.objects import Shape
from eisa.scene.env.settings import Coordinate, Extent, Extents, Foreign, Mass, OpenModel, Vector

T = TypeVar("T")
VISUAL_WORDS = ("light", "visual", "camera", "record")  # words in the names of functions that move nothing


def _ordered(bounds: tuple[Any, Any]) -> tuple[Any, Any]:
    if np.any(np.greater(*bounds)):
        raise ValueError(f"the low end {bounds[0]} is above the high end {bounds[1]}; write [low, high]")
    return bounds


Range = Annotated[tuple[T, T], AfterValidator(_ordered)]


def sample(bounds: tuple[Any, Any], random: Random) -> Array:
    """A uniform sample from a range of numbers or of vectors."""
    low, high = np.atleast_1d(*bounds)
    return np.array([random.uniform(a, b) for a, b in zip(low.tolist(), high.tolist(), strict=True)])


class EntityCfg(Model):
    """The object that an event acts on."""

    uid: Id


class Variation(Model):
    """The parameters that every randomization has."""

    entity_cfg: EntityCfg


class PoseVariation(Variation):
    """The ranges of an object's position and rotation."""

    position_range: Range[Vector] | None = None
    rotation_range: Range[Vector] | None = None  # degrees about the world's axes
    relative_position: Flag = True
    relative_rotation: Flag = True
    clearance: Annotated[Coordinate, Field(ge=0)] = 0  # the least gap to whatever stands beside the object
    physics_update_step: Foreign = None


class ScaleVariation(Variation):
    """The range of an object's scale."""

    scale_range: Range[Extents] | Range[Extent]  # each axis by itself, or one factor for all


class InstanceVariation(Variation):
    """The shapes among which an object's is chosen."""

    shapes: Annotated[tuple[Shape, ...], Field(min_length=1, max_length=1000)]  # one takes the place of its own


class MassVariation(Variation):
    """The range of an object's mass."""

    mass_range: Range[Mass]


class ResistanceVariation(Variation):
    """The range of a part's joint resistance."""

    factor_range: Range[Extent]  # for the stiffness, damping and dry friction of each joint


class Settling(OpenModel):
    """How long objects may take to come to rest, and what happens if they do not."""

    max_steps: Annotated[Integer, Field(ge=1, le=10_000)] = 500  # of 0.01 s
    timeout_behavior: Literal["warn", "raise"] = "warn"


class AtStart(Model):
    """An event that runs once, before the robot moves."""

    mode: Literal["reset", "startup"] = "reset"


class RandomizePose(AtStart):
    """The event that varies an object's pose."""

    func: Literal["randomize_rigid_object_pose"]
    params: PoseVariation


class RandomizeScale(AtStart):
    """The event that varies an object's size."""

    func: Literal["randomize_rigid_object_scale"]
    params: ScaleVariation


class RandomizeInstance(AtStart):
    """The event that varies an object's shape."""

    func: Literal["randomize_rigid_object_instance"]
    params: InstanceVariation


class RandomizeMass(AtStart):
    """The event that varies an object's mass."""

    func: Literal["randomize_rigid_object_mass"]
    params: MassVariation


class RandomizeResistance(AtStart):
    """The event that varies a part's joints."""

    func: Literal["randomize_joint_resistance"]
    params: ResistanceVariation


class Settle(AtStart):
    """The event that simulates until all objects are at rest."""

    func: Literal["wait_for_dynamic_objects_to_settle"]
    params: Settling = Settling()


def _without_visual(events: Any) -> Any:
    """Keeps the name of an event that only changes or records the picture, so that it can be listed as unused."""

    def is_visual(event: Any) -> bool:
        return isinstance(event, dict) and any(word in str(event.get("func")).lower() for word in VISUAL_WORDS)

    if not isinstance(events, dict):
        return events
    return {name: None if is_visual(event) else event for name, event in events.items()}


Event = Annotated[
    RandomizePose | RandomizeScale | RandomizeInstance | RandomizeMass | RandomizeResistance | Settle,
    Field(discriminator="func"),
]
Events = Annotated[dict[str, Event | None], BeforeValidator(_without_visual)]
