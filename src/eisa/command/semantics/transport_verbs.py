"""What each verb asks for."""

from collections.abc import Callable
from dataclasses import replace

from eisa.command.grounding.destinations import LEADS, RELATIONS, RESTS, Destination
from eisa.command.grounding.implicit_destinations import matches, nowhere, with_implied
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, HANDLED, LOOSE, Role
from eisa.command.parse.parser import Clause, Part
from eisa.command.semantics import arrangement_verbs, knob_verbs, tool_verbs
from eisa.command.semantics.arguments import DIRECTED, VerbArguments, errands
from eisa.command.semantics.delivery_verbs import delivered
from eisa.command.semantics.tool_verbs import Readings
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import area_of, surface_beside
from eisa.scene_graph.goals import SIDES, GoalPredicate

Verb = Callable[[ReferenceResolver, Clause], Readings]
FLUSH_M = 0.005  # a step that a pushed thing gets over


def _put(resolver: ReferenceResolver, clause: Clause) -> Readings:
    sense = clause.verb.sense
    parts = clause.parts
    if sense == "move" and parts and not parts[0].group and parts[0].phrases[0].groups:
        yield from tool_verbs.go(resolver, clause)
    elif sense in ("clear", "tidy") and not _names_loose(resolver, clause):
        yield from _empty(resolver, clause)
    elif "together" in clause.adverbs:
        yield from _stack(resolver, clause)
    elif sense == "move" and (sliding := tool_verbs.slid(resolver, clause)):
        yield sliding
    elif sense == "give" or "here" in clause.adverbs:  # "the can on the plate" then says which can
        yield from _moved(resolver, clause, errands(resolver, clause, LOOSE, DIRECTED))
    else:
        yield from _moved(resolver, clause, errands(resolver, with_implied(resolver, clause), LOOSE, LEADS))


def _take(resolver: ReferenceResolver, clause: Clause) -> Readings:
    where = [
        each
        for part in clause.parts
        for each in part.phrases
        if not each.relative and each.relation not in ("from", "of")
    ]
    if clause.verb.sense == "hold" and where:
        raise Failure(Code.PHRASE, f"cannot hold a thing {where[0].text!r}; say 'pick up' or 'put'", word=where[0].text)
    role = HANDLED
    latest = resolver.mentions.latest
    undoes = latest and {"inside": "out", "on": "off"}.get(latest.relation) in clause.adverbs
    if undoes and [(each.group and each.group.pronoun, each.phrases) for each in clause.parts] == [("it", ())]:
        role = Role(lambda _, name: latest is not None and name == latest.subject)  # "and take it out again"
    ways = [each.relation for each in where if not each.groups and each.text.startswith("to")]  # "take it to the left"
    leads = (*DIRECTED, *ways) if ways and clause.verb.sense != "pick" else DIRECTED
    yield from _moved(resolver, clause, errands(resolver, clause, role, leads))


def _release(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """ "Release it in the basket" says where it is to end."""
    placed = any(phrase.relation in RESTS and not phrase.relative for part in clause.parts for phrase in part.phrases)
    return (_put if placed else _take)(resolver, clause)


def _moved(resolver: ReferenceResolver, clause: Clause, readings: list[list[VerbArguments]]) -> Readings:
    sorting = clause.verb.meaning == "sort" or matches(resolver, clause)
    failure = None
    for reading in sorted(readings, key=lambda each: each[-1].destination is None):
        try:
            objectives = [
                each
                for index, errand in enumerate(reading)
                for each in _sent(resolver, clause, errand, sorting=sorting, key=(id(clause.verb), index))
            ]
        except Failure as raised:
            failure = failure or raised
            continue
        readings = []
        yield objectives
    if readings and failure:
        raise failure


def _sent(
    resolver: ReferenceResolver, clause: Clause, errand: VerbArguments, *, sorting: bool, key: object
) -> list[GoalPredicate]:
    if not errand.destination:
        return nowhere(resolver, clause, errand)
    relation, targets = errand.destination[:2]
    if clause.verb.sense == "give" and relation == "to" and set(targets) <= set(resolver.layout.people):
        return delivered(resolver, clause, errand.things, targets)
    return arrangement_verbs.spread(
        resolver, _with_base_only(resolver, errand), clause.adverbs, sorting=sorting, key=key
    )


def _with_base_only(resolver: ReferenceResolver, errand: VerbArguments) -> VerbArguments:
    """Of a stack that the command has just made, or of a tray and what it has put in it, only the lowest is sent."""
    put = resolver.mentions.put
    return errand._replace(things=[name for name in errand.things if put.get(name) not in errand.things])


def _names_loose(resolver: ReferenceResolver, clause: Clause) -> bool:
    try:
        (errand,), *_ = errands(
            resolver, replace(clause, parts=[Part(each.group, ()) for each in clause.parts[:1]]), LOOSE, ()
        )
    except Failure:
        return False
    return len(errand.things) > 1 or not resolver.mentions.borne_by(errand.things[0], resolver.layout)


def _empty(resolver: ReferenceResolver, clause: Clause) -> Readings:
    layout = resolver.layout
    for reading in errands(resolver, clause, ANYTHING, DIRECTED):
        objectives = list[GoalPredicate]()
        for (holders, destination, _), holder in ((errand, name) for errand in reading for name in errand.things):
            targets = destination.targets if destination else []
            things = [name for name in resolver.mentions.borne_by(holder, layout) if name not in (*targets, *holders)]
            if not things:
                raise Failure(Code.UNSATISFIED, f"nothing is in or on {holder!r}")
            plain = destination and destination.relation in DIRECTED and not destination.side and len(targets) == 1
            if plain and layout[holder].loose and layout[holder].hollow and len(things) > tool_verbs.FEW:
                objectives.append(GoalPredicate("poured", holder, targets[0]))
            elif destination:
                objectives += arrangement_verbs.spread(
                    resolver, VerbArguments(things, destination, []), {}, sorting=False, key=holder
                )
            elif layout[holder].wide and not layout[holder].hollow:
                raise Failure(Code.PHRASE, f"say where the things on {holder!r} are to go")
            else:
                objectives += [GoalPredicate("off", name, holder) for name in things]
        resolver.mentions.emptied = [name for errand in reading for name in errand.things]
        yield objectives


def _stack(resolver: ReferenceResolver, clause: Clause) -> Readings:
    clause, ends = arrangement_verbs.without_tower(resolver, clause)
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    if len(phrases) > 1 and all(each.relation in ("on", "onto") and each.groups for each in phrases):  # "a on b on c"
        groups = [each.groups[0] for each in phrases]
        chain = [
            Part(upper, (phrase,)) for upper, phrase in zip([clause.parts[0].group, *groups], phrases, strict=False)
        ]
        clause = replace(clause, parts=chain)
    listed = len(clause.parts) > 1 or any(each.group and len(each.group.names) > 1 for each in clause.parts)
    readings = errands(resolver, clause, LOOSE, LEADS)
    for reading in [each for each in readings if each[-1].destination] or readings:
        yield [
            each
            for errand in reading
            for each in arrangement_verbs.tower(resolver, errand, clause.adverbs, ends, listed)
        ]


def _unstack(resolver: ReferenceResolver, clause: Clause) -> Readings:
    for (errand,) in errands(resolver, clause, LOOSE, ()):
        yield arrangement_verbs.unstacked(resolver, errand.things)


def _sort(resolver: ReferenceResolver, clause: Clause) -> Readings:
    parts = clause.parts
    if len(parts) > 1 and parts[0].phrases and not any(each.phrases for each in parts[1:]):  # "into a and b"
        *own, into = parts[0].phrases
        groups = (*into.groups, *(each.group for each in parts[1:] if each.group))
        clause = replace(clause, parts=[Part(parts[0].group, (*own, replace(into, groups=groups)))])
    yield from _moved(resolver, clause, errands(resolver, with_implied(resolver, clause), LOOSE, LEADS))


def _swap(resolver: ReferenceResolver, clause: Clause) -> Readings:
    first = clause.parts[0] if clause.parts else Part(None, ())
    if len(clause.parts) == 1 and len(first.phrases) == 1 and first.phrases[0].relation == "with":
        clause = replace(clause, parts=[Part(first.group, ()), Part(first.phrases[0].groups[0], ())])
    for (errand,) in errands(resolver, clause, LOOSE, ()):
        yield arrangement_verbs.swapped(resolver, errand.things)


def _push(resolver: ReferenceResolver, clause: Clause) -> Readings:
    if worked := tool_verbs.slid(resolver, clause) or tool_verbs.pushed_in(resolver, clause):
        yield worked
        return
    for reading in errands(resolver, clause, LOOSE, LEADS):
        if all(errand.destination for errand in reading):
            yield [
                _pushed(resolver, name, errand.destination)
                for errand in reading
                for name in errand.things
                if errand.destination
            ]


def _pushed(resolver: ReferenceResolver, name: str, destination: Destination) -> GoalPredicate:
    (goal,) = arrangement_verbs.spread(resolver, VerbArguments([name], destination, []), {}, sorting=False, key=name)
    layout = resolver.layout
    if goal.relation == "moved":
        return goal._replace(relation="pushed")
    side = SIDES.get(goal.relation, "")
    reference = goal.object if side else ""
    if goal.region and abs(layout.footprint(goal.region).floor[2] - layout[name].low[2]) < FLUSH_M:
        return GoalPredicate(
            "pushed",
            name,
            other=reference,
            side=side,
            point_m=tuple(layout.footprint(goal.region).middle),
            region=goal.region,
        )
    if (
        goal.relation in SIDES
        and (area := area_of(goal, layout))
        and surface_beside(goal.object, layout) == layout[name].support
    ):
        return GoalPredicate("pushed", name, other=reference, side=side, point_m=tuple(area.ideal))
    level = (
        goal.object
        and abs(layout[goal.object].high[2] - layout[name].low[2]) < FLUSH_M
        and not layout[goal.object].wide
    )
    if not level or destination.relation in (*RELATIONS, "next_to", "between"):
        raise Failure(
            Code.PHRASE, f"can push {name!r} only to a side, or onto a mark on its surface; say 'put' to have it lifted"
        )
    return GoalPredicate("pushed", name, goal.object, point_m=tuple(layout[goal.object].center))


VERBS: dict[str, Verb] = {
    "put": _put,
    "take": _take,
    "release": _release,
    "stack": _stack,
    "unstack": _unstack,
    "sort": _sort,
    "swap": _swap,
    "empty": _empty,
    "push": _push,
    "pull": tool_verbs.pull,
    "open": tool_verbs.open_or_close,
    "close": tool_verbs.open_or_close,
    "turn": knob_verbs.turn,
    "turn_on": knob_verbs.turn,
    "turn_off": knob_verbs.turn,
    "press": tool_verbs.press,
    "pour": tool_verbs.pour,
    "fill": tool_verbs.pour,
    "wipe": tool_verbs.wipe,
    "hang": tool_verbs.hang,
    "go": tool_verbs.go,
    "find": tool_verbs.find,
    "survey": tool_verbs.find,
}
