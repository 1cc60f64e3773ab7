"""From a thing and its destination to the objective for it."""

import numpy as np

from eisa.command.grounding.destinations import RELATIONS, RESTS, Destination
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.regions import compartment_at, in_region, own_region, region_beside, region_under, shelf_of
from eisa.command.vocabulary import SHELVING
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import surface_beside
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

LEVELS = ("layer", "level", "tier")
SHALLOW = 0.16  # of its width: things go on a dish that is no deeper, and not in it
STRIDE_M = 0.1  # how far "to the left" is


def objective(resolver: ReferenceResolver, subject: str, destination: Destination, key: object) -> GoalPredicate:
    """For one of the destination's targets, or two if it is `between`."""
    layout = resolver.layout
    (relation, targets, side, surface, atop, level) = destination
    if relation == "moved":
        point = _expected(resolver, subject) + STRIDE_M * layout.axis(side)
        return GoalPredicate("moved", subject, side=side, point_m=tuple(point))
    if relation == "there":
        if subject in resolver.mentions.put or not (below := surface_beside(subject, layout)):
            raise Failure(Code.PHRASE, f"say on the {side} of what")
        return GoalPredicate("inside" if layout[below].hollow else "on", subject, below, side=side)
    if region := next((name for name in targets if name in layout.regions), None):
        if side or relation not in (*RESTS, "to", "at", "middle"):
            raise Failure(
                Code.PHRASE, f"{region!r} is a region: a thing can go in it, and not beside it or a side of it"
            )
        return in_region(layout, subject, region)
    if relation == "between":
        if len(targets) != 2:
            raise Failure(Code.PHRASE, f"'between' takes two things, and not {', '.join(targets)}")
        return GoalPredicate("between", subject, targets[0], targets[1], surface=surface)
    target = layout[targets[0]]
    if relation == "under":
        shelving = resolver.names.of[target.id].noun in SHELVING
        if not target.loose and (region := region_under(layout, target.id, shelving=shelving)):
            return in_region(layout, subject, region)
        if not target.loose:
            raise Failure(Code.PHRASE, f"cannot put anything under {target.id!r}; say what it is to rest on")
        return GoalPredicate("on", target.id, subject)
    if relation == "middle" or (
        relation in RELATIONS and (target.id in layout.beneath(subject) or target.support is None) and target.wide
    ):
        return GoalPredicate("inside" if target.hollow else "on", subject, target.id, side=relation)
    if relation in RELATIONS or relation == "next_to":
        beside = GoalPredicate(RELATIONS.get(relation, relation), subject, target.id, surface=surface)
        return beside._replace(region=region_beside(layout, resolver.names, beside))
    rests = RESTS.get(relation) or _natural(layout, subject, target.id)
    place = _proper(resolver, rests, target.id, key)
    if atop and would_sink_into(layout, subject, place):
        raise Failure(Code.PHRASE, f"{place!r} is open at the top, so {subject!r} cannot be on top of it; say 'in'")
    shelved = rests == "on" and not atop and resolver.names.of[place].noun in SHELVING
    if not side and (
        region := (shelved and shelf_of(layout, resolver.names, place, level)) or own_region(layout, place, rests)
    ):
        return in_region(layout, subject, region)
    levels = [part for part in layout.manifest.welded(place)[1:] if resolver.names.of[part].noun in LEVELS]
    if shelved and len(levels) > 1:
        place = resolver.one_of([*levels, place], ("level", key), f"on {place!r}")
    if side and rests == "inside" and (region := compartment_at(layout, resolver.names, place, side)):
        return in_region(layout, subject, region)
    return GoalPredicate(rests, subject, place, side=side)


def _expected(resolver: ReferenceResolver, name: str) -> Array:
    """Where it is by this point of the command."""
    layout = resolver.layout
    sent = resolver.mentions.sent
    goals = [sent[each] for each in (name, *layout.beneath(name)) if each in sent and sent[each].relation != "holding"]
    if not goals:
        return layout[name].center
    if goals[0].subject == name and goals[0].relation in ("moved", "pushed"):
        return np.array(goals[0].point_m)
    raise Failure(Code.PHRASE, f"cannot shift {name!r} from a spot that is yet to be chosen; name where it is to end")


def would_sink_into(layout: SceneGraph, subject: str, target: str) -> bool:
    """Whether it is smaller than the target's mouth, and would end wholly below the rim."""
    thing = layout[subject]
    holder = layout[target]
    if not holder.hollow or 2 * thing.radius_m > (holder.high - holder.low)[:2].min():
        return False
    depth_m = holder.solid.cast(np.array([*holder.center[:2], holder.high[2]]), -UP)[0]
    return bool(depth_m > thing.high[2] - thing.low[2])


def _natural(layout: SceneGraph, subject: str, target: str) -> str:
    """What "to" means."""
    thing = layout[target]
    if layout.moving_parts(target) != layout.controls(target):
        return "inside"
    if thing.hollow:
        extent_m = thing.high - thing.low
        return "inside" if extent_m[2] > SHALLOW * extent_m[:2].min() else "on"
    small = thing.radius_m < 1.5 * layout[subject].radius_m or thing.info.person
    return "next_to" if small and (thing.loose or thing.info.person) else "on"


def _proper(resolver: ReferenceResolver, relation: str, target: str, key: object) -> str:
    """What goes in a chest goes in its drawer, and what goes on a drawer goes on its chest."""
    layout = resolver.layout
    if relation == "on":
        return (layout[target].info.parent or target) if layout.travel(target) and layout[target].hollow else target
    drawers = [name for name in layout.moving_parts(target) if layout[name].hollow]
    return resolver.one_of(drawers, ("part", key), f"inside {target!r}") if drawers else target
