"""Where things go when no place is named: "away", "there", "back", "out"."""

from dataclasses import replace

from eisa.command.grounding.destinations import LEADS
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause, Group, Part, Phrase
from eisa.command.semantics.arguments import VerbArguments
from eisa.command.semantics.delivery_verbs import delivered
from eisa.command.semantics.manner import posture_asked
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate


def matches(resolver: ReferenceResolver, clause: Clause) -> bool:
    names = (name for part in clause.parts for each in part.phrases for group in each.groups for name in group.names)
    return bool({"colour", "shape"} & clause.adverbs.keys()) or any(
        "matching" in resolver.names.usual(name) for name in names
    )


def with_implied(resolver: ReferenceResolver, clause: Clause) -> Clause:
    """Spells out a destination that a single word stands for: "there", "inside", "on top", "away"."""
    adverbs = clause.adverbs
    parts = clause.parts or [Part(None, ())]
    last = parts[-1].phrases
    discards = clause.verb.sense == "throw" or "away" in adverbs  # it ends in something, never on it
    led = any(each.relation in (("in", "into", "to") if discards else LEADS) and each.groups for each in last)
    if last and last[-1].relation == "top" and not led:
        resolver.hear(last[-1].text)
        implied = Phrase("onto", last[-1].text, (Group("it", -2, pronoun="it"),))
        last = last[:-1]
    elif "there" in adverbs and (
        place := next(
            (
                each[0]
                for each in resolver.mentions.recent
                if not resolver.layout[each[0]].loose or each[0] in resolver.mentions.put.values()
            ),
            None,
        )
    ):
        resolver.mentions.recent.insert(1, [place])
        resolver.hear(adverbs["there"])
        implied = Phrase("to", adverbs["there"], (Group(place, -2, (resolver.names.of[place].verbatim,)),))
    elif "in" in adverbs and not led:
        implied = Phrase("into", adverbs["in"], (Group("it", -2, pronoun="it"),))
    elif not led and clause.verb.sense == "throw":
        implied = Phrase("into", "in the trash", (Group("the trash", -2, (("trash",),)),))
    elif not led and ("away" in adverbs or clause.verb.meaning == "sort"):
        noun = "containers" if clause.verb.meaning == "sort" else "container"
        implied = Phrase("into", f"in the {noun}", (Group(f"the {noun}", -2, ((noun,),)),))
    elif led and matches(resolver, clause):  # "the matching bin" is chosen from all of them
        implied = replace(last[-1], groups=tuple(replace(each, determiner="all") for each in last[-1].groups))
        last = last[:-1]
    else:
        return clause
    return replace(clause, parts=[*parts[:-1], Part(parts[-1].group, (*last, implied))])


def nowhere(resolver: ReferenceResolver, clause: Clause, errand: VerbArguments) -> list[GoalPredicate]:
    """For an errand with no destination."""
    layout = resolver.layout
    adverbs = clause.adverbs
    sense = clause.verb.sense
    things = errand.things
    if "here" in adverbs or sense == "give":
        return delivered(resolver, clause, things, layout.people)
    if sense == "fetch":
        back = GoalPredicate("returned", point_m=tuple(layout.base.position))
        return [*(GoalPredicate("holding", name) for name in things), back]
    lifts = sense in ("pick", "lift")
    off = any(each.relation == "off" for part in clause.parts for each in part.phrases)
    if (off or {"off", "out"} & adverbs.keys() or sense in ("remove", "clear")) and not lifts:
        return [_removed(resolver, name, errand.sources) for name in things]
    if "back" in adverbs and not (lifts and "up" in adverbs):
        return [_as_it_was(resolver, name) for name in things]
    if clause.verb.meaning == "put" and posture_asked(clause):  # "stand it up"
        return [_where_it_is(resolver, name) for name in things]
    if clause.verb.meaning == "take" and "away" not in adverbs and "down" not in adverbs:
        return [GoalPredicate("holding", name) for name in things]
    if "down" in adverbs and (
        idle := [name for name in things if name not in (*layout.held, *resolver.mentions.in_hand)]
    ):
        if clause.verb.meaning == "take":
            return [_removed(resolver, name, errand.sources) for name in things]
        raise Failure(Code.PHRASE, f"cannot honour 'down': {idle[0]!r} is not held; say where it goes", word="down")
    if "down" in adverbs or clause.verb.meaning == "release":
        return [GoalPredicate("off", name) for name in things if layout[name].loose]  # a handle is always let go
    raise Failure(Code.PHRASE, f"say where {', '.join(things)} is to go")


def _removed(resolver: ReferenceResolver, name: str, sources: list[str]) -> GoalPredicate:
    """From where it is by this point of the command."""
    layout = resolver.layout
    mentions = resolver.mentions
    if not layout[name].loose:
        raise Failure(Code.PARAMETER, f"{name!r} cannot be taken off; say whether it is to be opened", entity=name)
    if name in mentions.put:
        place = mentions.put[name]
        said = mentions.put[name] in sources
        if sources and not said:
            raise Failure(Code.UNSATISFIED, f"by then {name!r} is to be at {place!r}, and not {sources[0]!r}")
    else:
        under = [each for each in sources if each in layout.beneath(name) or layout.is_within(name, each)]
        place = (*under, layout[name].container or layout[name].support or "")[0]
        said = bool(under)
    goal = GoalPredicate("off", name, place)
    surface = place and layout[place].wide and not layout[place].hollow
    if surface and (not said or len(layout.beneath(place)) < 2):  # or it would end on the floor
        mentions.unfinished.add(goal)
    return goal


def _where_it_is(resolver: ReferenceResolver, name: str) -> GoalPredicate:
    """By this point of the command. What is in the hand is set down."""
    thing = resolver.layout[name]
    mentions = resolver.mentions
    if name in (*resolver.layout.held, *mentions.in_hand):
        return GoalPredicate("off", name)
    if name in mentions.sent:
        return mentions.sent[name]
    if not (place := thing.container or thing.support):
        raise Failure(Code.PHRASE, f"say where {name} is to go")
    return GoalPredicate("inside" if thing.container else "on", name, place)


def _as_it_was(resolver: ReferenceResolver, name: str) -> GoalPredicate:
    layout = resolver.layout
    thing = resolver.layout[name]
    if name not in (*resolver.mentions.sent, *resolver.mentions.in_hand) or not (
        place := thing.container or thing.support
    ):
        cause = f"cannot honour 'back': where {name!r} was before is not known; name a place, or say 'backward'"
        raise Failure(Code.PHRASE, cause, word="back")
    point_m = tuple(thing.center) if layout[place].wide else ()
    return GoalPredicate("inside" if thing.container else "on", name, place, point_m=point_m)
