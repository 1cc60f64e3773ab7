"""Placement: from an object and its destination to a goal predicate."""

import numpy as np

from eisa.command.grounding.destinations import RELATIONS, RESTS, Destination
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.regions import compartment_at, in_region, own_region, region_beside, region_under, shelf_of
from eisa.command.vocabulary import RESTED_ON, SHELVING
from eisa.geometry.support import FEWEST_HOLLOW_PARTS, THIN
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import surface_beside
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

LEVELS = ("layer", "level", "tier")
SHALLOW = 0.16  # of its width: things go on a dish that is no deeper, and not in it
STRIDE_M = 0.1  # how far "to the left" is


def placement_goal(resolver: ReferenceResolver, subject: str, destination: Destination, key: object) -> GoalPredicate:
    """The goal that puts an object at a destination, which has one target at most, or two for `between`."""
    scene = resolver.scene
    relation, targets, side, surface, *_ = destination
    if relation == "moved":
        point = _expected(resolver, subject) + STRIDE_M * scene.axis(side)
        return GoalPredicate("moved", subject, side=side, point_m=tuple(point))
    if relation == "there":
        if subject in resolver.mentions.put or not (below := surface_beside(subject, scene)):
            raise Failure(Code.PHRASE, f"say on the {side} of what")
        return GoalPredicate("inside" if scene[below].hollow else "on", subject, below, side=side)
    if region := next((name for name in targets if name in scene.regions), None):
        if side or relation not in (*RESTS, "to", "at", "middle"):
            cause = f"{region!r} is a region: a thing can go in it, and not beside it or a side of it"
            raise Failure(Code.PHRASE, cause)
        return in_region(scene, subject, region)
    if relation == "between":
        if len(targets) != 2:
            raise Failure(Code.PHRASE, f"'between' takes two things, and not {', '.join(targets)}")
        return GoalPredicate("between", subject, targets[0], targets[1], surface=surface)
    target = scene[targets[0]]
    if relation == "under":
        return _under(resolver, subject, target.id)
    is_surface = target.wide and (target.id in scene.beneath(subject) or target.support is None)
    if relation == "middle" or (relation in RELATIONS and is_surface):
        holds = target.hollow and not _is_rested_on(resolver, subject, target.id)
        return GoalPredicate("inside" if holds else "on", subject, target.id, side=relation)
    if relation in RELATIONS or relation == "next_to":
        beside = GoalPredicate(RELATIONS.get(relation, relation), subject, target.id, surface=surface)
        return beside._replace(region=region_beside(scene, resolver.names, beside))
    return _on_or_inside(resolver, subject, destination, key)


def _under(resolver: ReferenceResolver, subject: str, target: str) -> GoalPredicate:
    scene = resolver.scene
    if scene[target].loose:
        return GoalPredicate("on", target, subject)
    if region := region_under(scene, target, shelving=resolver.names.of[target].noun in SHELVING):
        return in_region(scene, subject, region)
    raise Failure(Code.PHRASE, f"cannot put anything under {target!r}; say what it is to rest on")


def _on_or_inside(resolver: ReferenceResolver, subject: str, destination: Destination, key: object) -> GoalPredicate:
    scene = resolver.scene
    names = resolver.names
    relation, (target, *_), side, _, atop = destination
    rests = {**RESTS, "over": "on"}.get(relation) or _meaning_of_to(scene, subject, target)
    if rests == "inside" and _is_rested_on(resolver, subject, target):
        rests = "on"
    place = _receiving_part(resolver, rests, target, key)
    if atop and would_sink_into(scene, subject, place):
        raise Failure(Code.PHRASE, f"{place!r} is open at the top, so {subject!r} cannot be on top of it; say 'in'")
    shelved = rests == "on" and not atop and names.of[place].noun in SHELVING
    if not side and (region := (shelved and shelf_of(scene, place)) or own_region(scene, place, rests)):
        return in_region(scene, subject, region)
    levels = [part for part in scene.manifest.welded(place)[1:] if names.of[part].noun in LEVELS]
    if shelved and len(levels) > 1:
        place = resolver.one_of([*levels, place], ("level", key), f"on {place!r}")
    if side and rests == "inside" and (region := compartment_at(scene, names, place, side)):
        return in_region(scene, subject, region)
    return GoalPredicate(rests, subject, place, side=side)


def _is_rested_on(resolver: ReferenceResolver, subject: str, target: str) -> bool:
    """Whether "in" means on it, as with a plate or a rack that has no walls."""
    scene = resolver.scene
    walled = own_region(scene, target, "inside") or _meaning_of_to(scene, subject, target) == "inside"
    return resolver.names.of[target].noun in RESTED_ON and not walled and not _goes_on_edge(resolver, subject, target)


def _goes_on_edge(resolver: ReferenceResolver, subject: str, target: str) -> bool:
    """Whether it is as thin as a plate, and the target is a rack of several bars."""
    least_m, middle_m, _ = sorted(resolver.scene[subject].size_m)
    has_bars = len(resolver.scene[target].shape.parts) >= FEWEST_HOLLOW_PARTS
    return resolver.names.of[target].noun == "rack" and has_bars and bool(least_m < THIN * middle_m)


def _expected(resolver: ReferenceResolver, name: str) -> Array:
    """An object's position by this point of the command."""
    scene = resolver.scene
    sent = resolver.mentions.sent
    goals = [sent[each] for each in (name, *scene.beneath(name)) if each in sent and sent[each].relation != "holding"]
    if not goals:
        return scene[name].center
    if goals[0].subject == name and goals[0].relation in ("moved", "pushed"):
        return np.array(goals[0].point_m)
    raise Failure(Code.PHRASE, f"cannot shift {name!r} from a spot that is yet to be chosen; name where it is to end")


def would_sink_into(scene: SceneGraph, subject: str, target: str) -> bool:
    """Whether it is smaller than the target's mouth, and would end wholly below the rim."""
    thing = scene[subject]
    holder = scene[target]
    if not holder.hollow or 2 * thing.radius_m > (holder.high - holder.low)[:2].min():
        return False
    depth_m = holder.solid.cast(np.array([*holder.center[:2], holder.high[2]]), -UP)[0]
    return bool(depth_m > thing.high[2] - thing.low[2])


def _meaning_of_to(scene: SceneGraph, subject: str, target: str) -> str:
    """The relation that "to" means for this target."""
    thing = scene[target]
    if scene.moving_parts(target) != scene.controls(target):
        return "inside"
    if thing.hollow:
        extent_m = thing.high - thing.low
        return "inside" if extent_m[2] > SHALLOW * extent_m[:2].min() else "on"
    small = thing.radius_m < 1.5 * scene[subject].radius_m or thing.info.person
    return "next_to" if small and (thing.loose or thing.info.person) else "on"


def _receiving_part(resolver: ReferenceResolver, relation: str, target: str, key: object) -> str:
    """The part that takes the object: what goes in a chest goes in its drawer, and on a drawer on its chest."""
    scene = resolver.scene
    if relation == "on":
        return (scene[target].info.parent or target) if scene.travel(target) and scene[target].hollow else target
    drawers = [name for name in scene.moving_parts(target) if scene[name].hollow]
    return resolver.one_of(drawers, ("part", key), f"inside {target!r}") if drawers else target
