"""Implicit destinations: where objects go when no place is named, as with "away", "there", "back" and "out"."""

from dataclasses import replace

from eisa.command.grounding.destinations import LEADS
from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause, NounGroup, Part, Phrase
from eisa.command.semantics.arguments import VerbArguments
from eisa.command.semantics.delivery_verbs import delivered
from eisa.command.semantics.manner import posture_asked
from eisa.command.semantics.mating_verbs import container_for_lid
from eisa.geometry.support import OBSERVED_GAP_M
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import RESTING, GoalPredicate
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.mating import is_engaged, mates_of


def matches(resolver: ReferenceResolver, clause: Clause) -> bool:
    """Whether each object is to go to a place that matches its color or shape."""
    names = (name for part in clause.parts for each in part.phrases for group in each.groups for name in group.names)
    by_attribute = "colour" in clause.adverbs or "shape" in clause.adverbs
    return by_attribute or any("matching" in resolver.names.lemmatize(name) for name in names)


def with_implied(resolver: ReferenceResolver, clause: Clause) -> Clause:
    """The clause with a phrase for the destination that one word implies: "there", "inside", "on top", "away"."""
    adverbs = clause.adverbs
    parts = clause.parts or [Part(None, ())]
    last = parts[-1].phrases
    discards = clause.verb.sense == "throw" or "away" in adverbs  # it ends in something, never on it
    led = any(each.relation in (("in", "into", "to") if discards else LEADS) and each.groups for each in last)
    mentions = resolver.mentions
    places = (name for name, *_ in mentions.recent if not resolver.scene[name].loose or name in mentions.put.values())
    if last and last[-1].relation == "top" and not led:
        resolver.mark_used(last[-1].text)
        implied = Phrase("onto", last[-1].text, (NounGroup("it", -2, pronoun="it"),))
        last = last[:-1]
    elif "there" in adverbs and (place := next(places, None)):
        mentions.recent.insert(1, [place])
        resolver.mark_used(adverbs["there"])
        implied = Phrase("to", adverbs["there"], (NounGroup(place, -2, (resolver.names.of[place].verbatim,)),))
    elif not led and clause.verb.sense == "plug":
        implied = Phrase("into", "in the socket", (NounGroup("the socket", -2, (("socket",),)),))
    elif "on" in adverbs and not led and (pot := container_for_lid(resolver, parts[-1])):
        resolver.mark_used("on")
        implied = Phrase("onto", "on it", (NounGroup(pot, -2, (resolver.names.of[pot].verbatim,)),))
    elif not led and ("in" in adverbs or (clause.verb.sense in ("insert", "store") and _just_opened(resolver))):
        implied = Phrase("into", "in it", (NounGroup("it", -2, pronoun="it"),))
    elif "on" in adverbs and not led:
        resolver.mark_used("on")
        implied = Phrase("onto", "on it", (NounGroup("it", -2, pronoun="it"),))
    elif not led and clause.verb.sense == "throw":
        implied = Phrase("into", "in the trash", (NounGroup("the trash", -2, (("trash",),)),))
    elif not led and ("away" in adverbs or clause.verb.meaning == "sort"):
        noun = "containers" if clause.verb.meaning == "sort" else "container"
        implied = Phrase("into", f"in the {noun}", (NounGroup(f"the {noun}", -2, ((noun,),)),))
    elif led and matches(resolver, clause):  # "the matching bin" is chosen from all of them
        implied = replace(last[-1], groups=tuple(replace(group, determiner="all") for group in last[-1].groups))
        last = last[:-1]
    else:
        return clause
    return replace(clause, parts=[*parts[:-1], Part(parts[-1].group, (*last, implied))])


def _just_opened(resolver: ReferenceResolver) -> bool:
    latest = resolver.mentions.latest
    return latest is not None and latest.relation == "open"


def without_destination(resolver: ReferenceResolver, clause: Clause, arguments: VerbArguments) -> list[GoalPredicate]:
    """The goals of a verb that has no destination, such as "fetch", "pick up", "take off" or "put back"."""
    scene = resolver.scene
    adverbs = clause.adverbs
    sense = clause.verb.sense
    things = arguments.things
    if "here" in adverbs or sense == "give":
        return delivered(resolver, clause, things, scene.people)
    if sense == "fetch":
        back = GoalPredicate("returned", point_m=tuple(scene.base.position))
        return [*(GoalPredicate("holding", name) for name in things), back]
    latest = resolver.mentions.latest
    likewise = clause.verb.meaning == "put" and (adverbs.keys() == {"too"} or (sense == "add" and not adverbs))
    if likewise and latest and latest.relation in RESTING and not latest.point_m:
        return [latest._replace(subject=name) for name in things]
    lifts = sense in ("pick", "lift")
    off = any(phrase.relation == "off" for part in clause.parts for phrase in part.phrases)
    if (off or {"off", "out"} & adverbs.keys() or sense in ("remove", "clear")) and not lifts:
        return [_removed(resolver, name, arguments.sources) for name in things]
    if sense == "turn":
        return [_where_it_is(resolver, name) for name in things]
    if "back" in adverbs and not (lifts and "up" in adverbs):
        return [_as_it_was(resolver, name) for name in things]
    if clause.verb.meaning == "put" and posture_asked(clause):  # "stand it up"
        return [_where_it_is(resolver, name) for name in things]
    if clause.verb.meaning == "take" and "away" not in adverbs and "down" not in adverbs:
        return [GoalPredicate("holding", name) for name in things]
    idle = [name for name in things if name not in (*scene.held, *resolver.mentions.in_hand)]
    if "down" in adverbs and idle:
        if clause.verb.meaning == "take":
            return [_removed(resolver, name, arguments.sources) for name in things]
        raise Failure(Code.PHRASE, f"cannot honor 'down': {idle[0]!r} is not held; say where it goes", word="down")
    if "down" in adverbs or clause.verb.meaning == "release":
        return [GoalPredicate("off", name) for name in things if scene[name].loose]  # a handle is always let go
    raise Failure(Code.PHRASE, f"say where {', '.join(things)} is to go")


def _removed(resolver: ReferenceResolver, name: str, sources: list[str]) -> GoalPredicate:
    """The goal that takes an object off, or out of, where it is by this point of the command."""
    scene = resolver.scene
    mentions = resolver.mentions
    if not scene[name].loose:
        raise Failure(Code.PARAMETER, f"{name!r} cannot be taken off; say whether it is to be opened", entity=name)
    if name in mentions.put:
        place = mentions.put[name]
        said = mentions.put[name] in sources
        if sources and not said:
            raise Failure(Code.UNSATISFIED, f"by then {name!r} is to be at {place!r}, and not {sources[0]!r}")
    else:
        under = [each for each in sources if each in scene.beneath(name) or scene.is_within(name, each)]
        under = under or [each for each in sources if each in scene.things and is_engaged(scene[name], scene[each])]
        place = under[0] if under else _holder_of(scene, name)
        said = bool(under)
    goal = GoalPredicate("off", name, place)
    surface = place and scene[place].wide and not scene[place].hollow
    if surface and (not said or len(scene.beneath(place)) < 2):  # or it would end on the floor
        mentions.unfinished.add(goal)
    return goal


def _holder_of(scene: SceneGraph, name: str) -> str:
    """What an object is in, is plugged into, rests on or hangs from. Nothing if it is in the hand or not seen."""
    thing = scene[name]
    if name in scene.held or not thing.seen:
        return ""
    if holder := thing.container or next(iter(mates_of(name, scene)), thing.support):
        return holder
    own = (name, *scene.supported_objects(name))
    others = [other for other in scene.things.values() if other.id not in own and other.seen and other.shape.parts]
    if near := [other for other in others if thing.gap_m(other) < OBSERVED_GAP_M]:
        return min(near, key=lambda other: (thing.gap_m(other), other.bulk_m3)).id
    raise Failure(Code.UNSATISFIED, f"cannot tell what {name!r} is to come off; say where it is to go", entity=name)


def _where_it_is(resolver: ReferenceResolver, name: str) -> GoalPredicate:
    """The goal that keeps an object where it is by this point of the command, or sets it down if it is held."""
    thing = resolver.scene[name]
    mentions = resolver.mentions
    if name in (*resolver.scene.held, *mentions.in_hand):
        return GoalPredicate("off", name)
    if name in mentions.sent:
        return mentions.sent[name]._replace(orientation=None)
    if not (place := thing.container or thing.support):
        raise Failure(Code.PHRASE, f"say where {name} is to go")
    return GoalPredicate("inside" if thing.container else "on", name, place)


def _as_it_was(resolver: ReferenceResolver, name: str) -> GoalPredicate:
    thing = resolver.scene[name]
    place = thing.container or thing.support
    if not place or name not in (*resolver.mentions.sent, *resolver.mentions.in_hand):
        raise cannot_honor("back", f"where {name!r} was before is not known; name a place, or say 'backward'")
    point_m = tuple(thing.center) if resolver.scene[place].wide else ()
    return GoalPredicate("inside" if thing.container else "on", name, place, point_m=point_m)
