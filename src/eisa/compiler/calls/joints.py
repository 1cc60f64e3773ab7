"""Finds the mechanism that a call's argument means."""

from typing import Any

from eisa.compiler.calls.lowerer import Lowerer
from eisa.isa.articulation import JointRange
from eisa.isa.world import EntityInfo


def mechanism(lowerer: Lowerer[Any], key: str) -> EntityInfo:
    """What an argument names: a mechanism, the one that it holds, or the one that it is fixed to."""
    named = lowerer.entity(key)
    names = lowerer.context.names
    if named.mobility == "mechanism":
        return named
    below = [each for each in names.subtree(named) if each.mobility == "mechanism"]
    found = below or [each for each in names.lineage(named) if each.mobility == "mechanism"][:1]
    if not found:
        raise lowerer.error(key, f"{named.id!r} is no mechanism: it has no slide or hinge, nor has any part of it")
    if len(found) > 1:
        choices = " or ".join(repr(each.id) for each in found)
        raise lowerer.error(key, f"{named.id!r} has {len(found)} moving parts; name {choices}")
    return found[0]


def travel_of(lowerer: Lowerer[Any], key: str) -> JointRange:
    entity = mechanism(lowerer, key)
    if len(entity.joints) != 1:
        cause = f"{entity.id!r} has {len(entity.joints)} joints, and {lowerer.call_id} works a mechanism with one"
        raise lowerer.error(key, cause)
    return JointRange(entity, entity.joints[0])
