"""`eisa/overhangs`: a thing sticks out over an edge, with room for a finger under it."""

from eisa.executor.predicates.measurement import at_least
from eisa.executor.world_model import WorldModel
from eisa.geometry.overhang import overhang_of
from eisa.isa.events import Measurement
from eisa.isa.predicates import Overhangs


def overhangs(world: WorldModel, predicate: Overhangs) -> list[Measurement]:
    """Measures how far its outermost part is from what is under the rest of it."""
    scene = world.scene
    entity = predicate.entity.id
    others = scene.bodies(world.poses, without=scene.subtree(entity))
    found = overhang_of(scene.body(entity, world.poses[entity]), others)
    return [at_least("overhang", found.length_m if found else 0.0, predicate.distance, "m")]
