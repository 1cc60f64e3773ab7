"""What each verb asks for. A verb takes the adverbs that it honours, and any that is left over is refused."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from eisa.command import arranging, workings
from eisa.command.destinations import LEADS, RELATIONS, Destination
from eisa.command.errands import DIRECTED, Errand, errands
from eisa.command.reference import ANYTHING, HANDLED, LOOSE, Referrer
from eisa.command.syntax import Clause, Group, Part, Phrase
from eisa.isa.errors import Code, Failure
from eisa.layout.objectives import Objective

Readings = Iterator[list[Objective]]
Verb = Callable[[Referrer, Clause], Readings]
THROWING, FETCHING = ("throw", "toss", "discard", "dispose of"), ("fetch", "bring", "retrieve", "give", "hand", "pass")


def _put(referrer: Referrer, clause: Clause) -> Readings:
    text, parts = clause.verb.text, clause.parts
    if text.startswith("mov") and parts and not parts[0].group and parts[0].phrases[0].groups:
        yield from workings.go(referrer, clause)
    elif text in ("clear", "tidy") and not _names_loose(referrer, clause):
        yield from _empty(referrer, clause)
    elif "together" in clause.adverbs:
        yield from _stack(referrer, clause)
    elif text.startswith("mov") and (sliding := workings.slid(referrer, clause)):
        yield sliding
    else:
        yield from _moved(referrer, clause, errands(referrer, _with_implied(referrer, clause), LOOSE, LEADS))


def _take(referrer: Referrer, clause: Clause) -> Readings:
    yield from _moved(referrer, clause, errands(referrer, clause, HANDLED, DIRECTED))


def _moved(referrer: Referrer, clause: Clause, readings: list[list[Errand]]) -> Readings:
    sorting, failure = clause.verb.meaning == "sort" or _matches(referrer, clause), None
    for reading in sorted(readings, key=lambda each: each[-1].destination is None):
        try:
            objectives = [
                each
                for index, errand in enumerate(reading)
                for each in (
                    arranging.spread(
                        referrer,
                        _with_base_only(referrer, errand),
                        clause.adverbs,
                        sorting=sorting,
                        key=(id(clause.verb), index),
                    )
                    if errand.destination
                    else _nowhere(referrer, clause, errand)
                )
            ]
        except Failure as raised:
            failure = failure or raised
            continue
        readings = []
        yield objectives
    if readings and failure:
        raise failure


def _matches(referrer: Referrer, clause: Clause) -> bool:
    names = (name for part in clause.parts for each in part.phrases for group in each.groups for name in group.names)
    return bool({"colour", "shape"} & clause.adverbs.keys()) or any(
        "matching" in referrer.names.usual(name) for name in names
    )


def _with_base_only(referrer: Referrer, errand: Errand) -> Errand:
    """Of a stack that the command has just made, or of a tray and what it has put in it, only the lowest is sent."""
    put = referrer.mentions.put
    return errand._replace(things=[name for name in errand.things if put.get(name) not in errand.things])


def _nowhere(referrer: Referrer, clause: Clause, errand: Errand) -> list[Objective]:
    layout, adverbs, text, things = referrer.layout, clause.adverbs, clause.verb.text, errand.things
    if "here" in adverbs or text in FETCHING:
        people = [name for name in layout.things if layout[name].info.person and "here" in adverbs]
        there = (
            Objective("at", referrer.one_of(people, "me", "'me'"))
            if people
            else Objective("returned", point_m=tuple(layout.base.position))
        )
        return [*(Objective("holding", name) for name in things), there]
    leaves = (
        {"off", "out"} & adverbs.keys()
        or text in ("remove", "clear")
        or any(each.relation == "off" for part in clause.parts for each in part.phrases)
    )
    if leaves and text not in ("pick", "lift", "raise", "grab"):
        under = {
            name: next(
                (each for each in errand.sources if each in layout.beneath(name) or layout.is_within(name, each)), None
            )
            for name in things
        }
        return [
            Objective("off", name, source or layout[name].container or layout[name].support or "")
            for name, source in under.items()
        ]
    if clause.verb.meaning == "take" and "away" not in adverbs and "down" not in adverbs:
        return [Objective("holding", name) for name in things]
    if "back" in adverbs and all(layout[name].support for name in things):
        return [_as_it_was(referrer, name) for name in things]
    if "down" in adverbs or clause.verb.meaning == "release":
        return [Objective("off", name) for name in things if layout[name].loose]  # a handle is always let go
    raise Failure(Code.PHRASE, f"say where {', '.join(things)} is to go")


def _as_it_was(referrer: Referrer, name: str) -> Objective:
    thing = referrer.layout[name]
    place = thing.container or thing.support or ""
    return Objective(
        "inside" if thing.container else "on",
        name,
        place,
        point_m=tuple(thing.center) if referrer.layout[place].wide else (),
    )


def _with_implied(referrer: Referrer, clause: Clause) -> Clause:
    """Spells out a destination that a single word stands for: "there", "inside", "on top", "away"."""
    adverbs, parts = clause.adverbs, clause.parts or [Part(None, ())]
    last = parts[-1].phrases
    discards = clause.verb.text in THROWING or "away" in adverbs  # it ends in something, never on it
    led = any(each.relation in (("in", "into", "to") if discards else LEADS) and each.groups for each in last)
    if last and last[-1].relation == "top" and not led:
        implied, last = Phrase("onto", last[-1].text, (Group("it", -2, pronoun="it"),)), last[:-1]
    elif "there" in adverbs and (
        place := next(
            (
                each[0]
                for each in referrer.mentions.recent
                if not referrer.layout[each[0]].loose or each[0] in referrer.mentions.put.values()
            ),
            None,
        )
    ):
        referrer.mentions.recent.insert(1, [place])
        implied = Phrase("to", adverbs.pop("there"), (Group(place, -2, (referrer.names.of[place].words,)),))
    elif "in" in adverbs and not led:
        implied = Phrase("into", adverbs["in"], (Group("it", -2, pronoun="it"),))
    elif not led and clause.verb.text in THROWING:
        implied = Phrase("into", "in the trash", (Group("the trash", -2, (("trash",),)),))
    elif not led and ("away" in adverbs or clause.verb.meaning == "sort"):
        noun = "containers" if clause.verb.meaning == "sort" else "container"
        implied = Phrase("into", f"in the {noun}", (Group(f"the {noun}", -2, ((noun,),)),))
    elif led and _matches(referrer, clause):  # "the matching bin" is chosen from all of them
        implied, last = (
            replace(last[-1], groups=tuple(replace(each, determiner="all") for each in last[-1].groups)),
            last[:-1],
        )
    else:
        return clause
    return replace(clause, parts=[*parts[:-1], Part(parts[-1].group, (*last, implied))])


def _names_loose(referrer: Referrer, clause: Clause) -> bool:
    try:
        (errand,), *_ = errands(
            referrer, replace(clause, parts=[Part(each.group, ()) for each in clause.parts[:1]]), LOOSE, ()
        )
    except Failure:
        return False
    return len(errand.things) > 1 or not referrer.layout.resting_on(errand.things[0])


def _empty(referrer: Referrer, clause: Clause) -> Readings:
    layout = referrer.layout
    for reading in errands(referrer, clause, ANYTHING, DIRECTED):
        objectives = list[Objective]()
        for (holders, destination, _), holder in ((errand, name) for errand in reading for name in errand.things):
            targets = destination.targets if destination else []
            things = [
                name
                for name in layout.contents(holder) or layout.resting_on(holder)
                if name not in (*targets, *holders)
            ]
            if not things:
                raise Failure(Code.UNSATISFIED, f"nothing is in or on {holder!r}")
            if destination and layout[holder].loose and layout[holder].hollow and len(things) > workings.FEW:
                objectives.append(Objective("poured", holder, targets[0]))
            elif destination:
                objectives += arranging.spread(referrer, Errand(things, destination, []), {}, sorting=False, key=holder)
            elif layout[holder].wide and not layout[holder].hollow:
                raise Failure(Code.PHRASE, f"say where the things on {holder!r} are to go")
            else:
                objectives += [Objective("off", name, holder) for name in things]
        yield objectives


def _stack(referrer: Referrer, clause: Clause) -> Readings:
    clause, ends = arranging.without_tower(clause)
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    if len(phrases) > 1 and all(each.relation in ("on", "onto") and each.groups for each in phrases):  # "a on b on c"
        groups = [each.groups[0] for each in phrases]
        chain = [
            Part(upper, (phrase,)) for upper, phrase in zip([clause.parts[0].group, *groups], phrases, strict=False)
        ]
        clause = replace(clause, parts=chain)
    listed = len(clause.parts) > 1 or any(each.group and len(each.group.names) > 1 for each in clause.parts)
    readings = errands(referrer, clause, LOOSE, LEADS)
    for reading in [each for each in readings if each[-1].destination] or readings:
        yield [each for errand in reading for each in arranging.tower(referrer, errand, clause.adverbs, ends, listed)]


def _unstack(referrer: Referrer, clause: Clause) -> Readings:
    for (errand,) in errands(referrer, clause, LOOSE, ()):
        yield arranging.unstacked(referrer, errand.things)


def _sort(referrer: Referrer, clause: Clause) -> Readings:
    parts = clause.parts
    if len(parts) > 1 and parts[0].phrases and not any(each.phrases for each in parts[1:]):  # "into a and b"
        *own, into = parts[0].phrases
        groups = (*into.groups, *(each.group for each in parts[1:] if each.group))
        clause = replace(clause, parts=[Part(parts[0].group, (*own, replace(into, groups=groups)))])
    yield from _moved(referrer, clause, errands(referrer, _with_implied(referrer, clause), LOOSE, LEADS))


def _swap(referrer: Referrer, clause: Clause) -> Readings:
    first = clause.parts[0] if clause.parts else Part(None, ())
    if len(clause.parts) == 1 and len(first.phrases) == 1 and first.phrases[0].relation == "with":
        clause = replace(clause, parts=[Part(first.group, ()), Part(first.phrases[0].groups[0], ())])
    for (errand,) in errands(referrer, clause, LOOSE, ()):
        yield arranging.swapped(referrer, errand.things)


def _push(referrer: Referrer, clause: Clause) -> Readings:
    if worked := workings.slid(referrer, clause) or workings.pushed_in(referrer, clause):
        yield worked
        return
    for reading in errands(referrer, clause, LOOSE, LEADS):
        if all(errand.destination for errand in reading):
            yield [
                _pushed(referrer, name, errand.destination)
                for errand in reading
                for name in errand.things
                if errand.destination
            ]


def _pushed(referrer: Referrer, name: str, destination: Destination) -> Objective:
    (goal,) = arranging.spread(referrer, Errand([name], destination, []), {}, sorting=False, key=name)
    layout = referrer.layout
    if goal.relation == "moved":
        return goal._replace(relation="pushed")
    level = (
        goal.object and abs(layout[goal.object].high[2] - layout[name].low[2]) < 0.003 and not layout[goal.object].wide
    )
    if not level or destination.relation in (*RELATIONS, "next_to", "between"):
        raise Failure(
            Code.PHRASE, f"can push {name!r} only to a side, or onto a mark on its surface; say 'put' to have it lifted"
        )
    return Objective("pushed", name, goal.object, point_m=tuple(layout[goal.object].pose.position))


PLACING = ("up", "down", "back", "over", "out", "off", "away", "in", "here", "colour", "shape", "paired")
# Each with the adverbs that it honours.
VERBS: dict[str, tuple[Verb, tuple[str, ...]]] = {
    "put": (_put, (*PLACING, "together")),
    "take": (_take, PLACING),
    "release": (_take, ()),
    "stack": (_stack, ("up", "together", "falling", "rising", "upward", "downward")),
    "unstack": (_unstack, ()),
    "sort": (_sort, ("out", "colour", "shape")),
    "swap": (_swap, ("over",)),
    "empty": (_empty, ("out",)),
    "push": (_push, ("in", "open", "closed", "down", "over")),
    "pull": (workings.pull, ("out", "open", "closed")),
    "open": (workings.open_or_close, ("up",)),
    "close": (workings.open_or_close, ("up",)),
    "press": (workings.press, ("down",)),
    "pour": (workings.pour, ("out",)),
    "fill": (workings.pour, ("up",)),
    "wipe": (workings.wipe, ("down", "off", "up")),
    "hang": (workings.hang, ("up", "back")),
    "go": (workings.go, ("back", "over", "up", "here")),
    "find": (workings.find, ()),
    "survey": (workings.find, ()),
}
