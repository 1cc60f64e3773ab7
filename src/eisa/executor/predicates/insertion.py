"""The evidence that one entity is inserted into another, or over it."""

from eisa.executor.predicates.measurement import at_least
from eisa.executor.predicates.relations import at_rest, let_go
from eisa.executor.world_model import WorldModel
from eisa.geometry.fits import fits, least_engagement_m
from eisa.isa.events import Measurement

DEPTH_ERROR_M = 0.0005  # as contacts give


def engaged_with(world: WorldModel, entity: str, mate: str, depth_m: float | None = None) -> list[Measurement]:
    """Measures how far a shaft of one is within a hole of the other, against `depth_m` or half of what it could be."""
    found = fits(world.scene.solid(entity), world.scene.solid(mate))
    if not found:
        return [at_least(f"ways in which it fits {mate}", 0, 1)]
    pose = world.poses[mate].inverse() @ world.poses[entity]
    distinct = {(fit.hole, fit.shaft): fit for fit in found}.values()
    options = [
        (fit.engagement_m(pose), least_engagement_m(fit, found) if depth_m is None else depth_m - DEPTH_ERROR_M)
        for fit in distinct
    ]
    engagement_m, least_m = max(options, key=lambda option: (option[0] >= option[1], option[0]))
    return [at_least("engagement", engagement_m, max(least_m, DEPTH_ERROR_M), "m")]


def inserted_into(world: WorldModel, entity: str, mate: str, depth_m: float | None = None) -> list[Measurement]:
    """Measures whether the entity is engaged with its mate, released and at rest."""
    return engaged_with(world, entity, mate, depth_m) + let_go(world, entity) + at_rest(world, entity)


MATED = {each.__name__: each for each in (engaged_with, inserted_into)}
