"""`eisa/oriented`: which way up an object is, and which way it faces."""

from collections.abc import Callable, Mapping

from eisa.executor.predicates.measurement import at_most
from eisa.executor.world_model import WorldModel
from eisa.geometry.frames import Frames
from eisa.geometry.orientation import Grounding
from eisa.geometry.transform import Transform
from eisa.isa.events import Measurement
from eisa.isa.predicates import Oriented


def oriented(
    world: WorldModel, predicate: Oriented, poses_at: Callable[[str], Mapping[str, Transform] | None]
) -> list[Measurement]:
    """Measures the entity's tilt from the asked way up, and the error of its heading if one is asked for."""
    entity = predicate.entity.id
    rotation = world.poses[entity].rotation
    grounding = Grounding(world.assembly.manifest, Frames(world.poses, world.base), world.scene.body, poses_at)
    aim = grounding.aim(predicate, entity, rotation)
    measurements = [at_most("tilt from the asked way up", aim.tilt_rad(rotation), predicate.max_tilt, "rad")]
    if aim.side is not None:
        error_rad = abs(aim.turn_rad(rotation, world.scene.center(entity, world.poses)))
        measurements.append(at_most("error of its heading", error_rad, predicate.tolerance, "rad"))
    return measurements
