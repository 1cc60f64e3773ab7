"""The verbs that work a mechanism or a tool, or move the robot itself."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, JOINTED, LOOSE, Role
from eisa.command.parse.parser import Clause, Group, Part, Phrase
from eisa.command.semantics.arguments import errands
from eisa.command.semantics.delivery_verbs import recipient
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate

Readings = Iterator[list[GoalPredicate]]
FEW = 3  # things that are taken out of a container one by one; more are poured
WIPERS = ("sponge", "cloth", "towel", "eraser", "brush")
RACKS = ("rack", "hook", "peg", "rail")
CONTENTS = ("content", "water", "liquid", "drink", "everything")  # beads stand for any of these
DRINKS = ("juice", "milk", "coffee", "tea")  # and for these only in a container of that name
HANGS = ("on", "onto", "from", "in", "over")
VESSEL = Role(lambda layout, name: layout[name].loose and layout[name].hollow, "is no container that can be lifted")


def _parts(resolver: ReferenceResolver, clause: Clause, state: str = "") -> list[str]:
    """The moving parts that are meant. Of several, that is the only one that does not have `state` yet."""
    layout = resolver.layout
    parts = list[str]()
    role = JOINTED._replace(prefers=lambda _, name: bool(state) and layout.state(name) != state)
    (errand,), *_ = errands(resolver, clause, role, ())
    for name in errand.things:
        own = [name] if layout.travel(name) else layout.moving_parts(name)
        own = [part for part in own if not state or part not in layout.controls(name)] or own  # a door, not a dial
        known = [each for each in own if [each] in resolver.mentions.recent]
        apt = known or [each for each in own if role.prefers(layout, each)]
        parts.append(resolver.one_of(apt if len(apt) == 1 else own, ("part", name), f"the moving part of {name!r}"))
    return parts


def open_or_close(resolver: ReferenceResolver, clause: Clause) -> Readings:
    state = "open" if clause.verb.meaning == "open" else "closed"
    yield [GoalPredicate(state, name) for name in _parts(resolver, clause, state)]


def pull(resolver: ReferenceResolver, clause: Clause) -> Readings:
    state = "closed" if "closed" in clause.adverbs else "open"
    yield [GoalPredicate(state, name) for name in _parts(resolver, clause, state)]


def press(resolver: ReferenceResolver, clause: Clause) -> Readings:
    on = clause.parts[0].phrases if clause.parts and not clause.parts[0].group else ()
    if on and on[0].relation == "on":
        clause = replace(clause, parts=[Part(on[0].groups[0], on[1:]), *clause.parts[1:]])
    yield [GoalPredicate("pressed", name) for name in _parts(resolver, clause)]


def pushed_in(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """A drawer is pushed shut, and a button pressed. Nothing, if it names neither."""
    layout = resolver.layout
    state = "open" if {"open", "out"} & clause.adverbs.keys() else "closed"
    try:
        parts = _parts(resolver, clause, state * (state in clause.adverbs))
    except Failure as failure:
        if failure.error.code == Code.AMBIGUOUS:
            raise
        return []
    return [
        GoalPredicate(state if layout[name].info.handle or layout[name].hollow else "pressed", name) for name in parts
    ]


def slid(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """ "Slide the door to the left", by the way that it opens. Nothing, if that is not what it says."""
    layout = resolver.layout
    phrases = clause.parts[0].phrases if len(clause.parts) == 1 else ()
    if (
        len(phrases) == 1
        and not phrases[0].groups
        and (side := resolver.side(phrases[0].relation)) in ("left", "right")
    ):
        with suppress(Failure, ValueError):
            (name,) = _parts(resolver, replace(clause, parts=[Part(clause.parts[0].group, ())]))
            if (travel := layout.travel(name)) and travel.joint.kind == "slide":
                resolver.hear(phrases[0].text)
                along = travel.sign * layout[name].pose.rotation @ np.array(travel.joint.axis) @ layout.axis(side)
                return [GoalPredicate("open" if along > 0 else "closed", name)] * bool(abs(along) > 0.7)
    return []


def pour(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """ "Pour the cup into the bowl", "pour the beads from the cup into the bowl", "fill the bowl from the cup"."""
    part = _only(clause)
    what = part.group
    phrases = list(part.phrases)
    if clause.verb.meaning == "fill" and what:
        contents = phrases.pop(0).groups[0] if phrases and phrases[0].relation == "with" else None
        phrases.append(Phrase("into", "", (what,)))
        what = contents
    into = next(
        (
            at
            for at, each in enumerate(phrases)
            if each.relation in ("into", "in", "to", "onto", "over") and each.groups
        ),
        None,
    )
    if into is None:
        raise Failure(Code.PHRASE, "say what it is to be poured into")
    source = next(
        (at for at, each in enumerate(phrases) if each.relation in ("from", "off", "with", "of") and each.groups), None
    )
    where = phrases[into].groups[0], phrases[into + 1 : source if (source or 0) > into else None]
    if source is None:
        fresh = "other" in where[0].text.split()
        target = "" if fresh else _one(resolver, *where, ANYTHING)
        vessel = _vessel(resolver, what, phrases[:into], target)
    else:
        vessel = _one(
            resolver, phrases[source].groups[0], phrases[source + 1 : into if into > source else None], VESSEL
        )
        if _vessel(resolver, what, phrases[: min(source, into)], "", vessel) != vessel:
            raise Failure(
                Code.UNSATISFIED, f"{what and what.text!r} is not all that {vessel!r} holds, and a pour takes all"
            )
    target = resolver.one_of(resolver.things(*where, ANYTHING, [vessel]), "target", repr(where[0].text))
    resolver.mentions.emptied = [target] * (clause.verb.meaning == "fill")
    yield [GoalPredicate("poured", vessel, target)]


def _vessel(
    resolver: ReferenceResolver, what: Group | None, phrases: list[Phrase], target: str, known: str | None = None
) -> str:
    """That which is named, or that which holds just what is named."""
    layout = resolver.layout
    words = [word for name in what.names for word in resolver.names.usual(name)] if what else []
    stuff = words[0] if len(words) == 1 and words[0] not in resolver.names.nouns else ""
    if what is None or what.pronoun == "everything" or stuff in (*CONTENTS, *DRINKS):
        resolver.hear(what.text if what else "")
        if phrases:
            raise Failure(Code.PHRASE, f"cannot honour {phrases[0].text!r}; say what to pour from")
        full = [
            name for name in layout.things if VESSEL.admits(layout, name) and layout.contents(name) and name != target
        ]
        if stuff in DRINKS:
            full = [name for name in ([known] if known else full) if stuff in resolver.names.of[name].words]
            if not full:
                cause = (
                    f"cannot honour {stuff!r}: no container is known to hold that; name the one that is to be poured"
                )
                raise Failure(Code.PHRASE, cause, word=stuff)
        if not known and not full:
            raise Failure(Code.UNSATISFIED, "no container holds anything to pour")
        return known or resolver.one_of(full, "vessel", "the container to pour from")
    things = resolver.things(what, phrases, LOOSE, [target] * bool(target))
    things = [name for name in things if known is None or layout.is_within(name, known)] or things
    holder = layout[things[0]].container
    if holder and VESSEL.admits(layout, holder) and set(things) == set(layout.contents(holder)):
        return holder
    if len(things) > 1 or not VESSEL.admits(layout, things[0]):
        raise Failure(
            Code.PARAMETER, f"{what.text!r} is neither a container that can be lifted, nor all that one holds"
        )
    return things[0]


def wipe(resolver: ReferenceResolver, clause: Clause) -> Readings:
    part = _only(clause)
    if swept := [each.text for each in part.phrases if each.relation == "off"]:
        cause = f"cannot {clause.verb.text} a thing {swept[0]!r}; say 'take' to remove it, or name the surface to wipe"
        raise Failure(Code.PHRASE, cause, word=swept[0])
    using = next((at for at, each in enumerate(part.phrases) if each.relation == "with"), len(part.phrases))
    if using < len(part.phrases):
        tool = _one(resolver, part.phrases[using].groups[0], part.phrases[using + 1 :], LOOSE)
    else:
        tool = _of_kind(resolver, WIPERS, "to wipe with")
    (errand,), *_ = errands(
        resolver,
        replace(clause, parts=[Part(part.group, part.phrases[:using])]),
        Role(lambda _, name: name != tool),
        (),
    )
    yield [GoalPredicate("wiped", name, tool) for name in errand.things]


def hang(resolver: ReferenceResolver, clause: Clause) -> Readings:
    readings = errands(resolver, clause, LOOSE, HANGS)
    for reading in [each for each in readings if each[-1].destination] or readings:
        if any(where and (where.side or where.relation not in HANGS) for _, where, _ in reading):
            word = clause.parts[-1].phrases[-1].text if clause.parts[-1].phrases else clause.verb.text
            raise Failure(Code.PHRASE, f"cannot honour {word!r}: name only what it is to hang on", word=word)
        yield [
            GoalPredicate(
                "hanging_from",
                name,
                resolver.one_of(where.targets, "rack", "the place to hang it")
                if where
                else _of_kind(resolver, RACKS, "to hang it on"),
            )
            for things, where, _ in reading
            for name in things
        ]


def go(resolver: ReferenceResolver, clause: Clause) -> Readings:
    people = resolver.layout.people
    if not clause.parts and "here" in clause.adverbs and (people or "back" not in clause.adverbs):
        yield [GoalPredicate("at", recipient(resolver, clause, people))]
        return
    if not clause.parts and "back" in clause.adverbs:
        yield [GoalPredicate("returned", point_m=tuple(resolver.layout.base.position))]
        return
    objectives = []
    for part in clause.parts or [_only(clause)]:
        group = part.group
        phrases = part.phrases
        if group is None and phrases[0].groups and phrases[0].relation in ("to", "next_to", "at"):
            group = phrases[0].groups[0]
            phrases = phrases[1:]
        if group is None:
            raise Failure(Code.PHRASE, f"cannot go {phrases[0].text!r}; say 'go to' and name a thing")
        objectives.append(GoalPredicate("at", _one(resolver, group, phrases, ANYTHING)))
    yield objectives


def find(resolver: ReferenceResolver, clause: Clause) -> Readings:
    if clause.verb.meaning == "survey" and not clause.parts:
        yield [GoalPredicate("seen")]
        return
    for (errand,) in errands(resolver, clause, ANYTHING, ()):
        yield [GoalPredicate("seen", name) for name in errand.things]


def _only(clause: Clause) -> Part:
    if len(clause.parts) != 1:
        raise Failure(
            Code.PHRASE,
            f"say what to {clause.verb.text}" if not clause.parts else f"say {clause.verb.text!r} once for each thing",
        )
    return clause.parts[0]


def _one(resolver: ReferenceResolver, group: Group, phrases: list[Phrase] | tuple[Phrase, ...], role: Role) -> str:
    return resolver.one_of(resolver.things(group, phrases, role), ("one", group.at), repr(group.text))


def _of_kind(resolver: ReferenceResolver, nouns: tuple[str, ...], purpose: str) -> str:
    found = [name for name, each in resolver.names.of.items() if each.noun in nouns]
    if not (wholes := [name for name in found if resolver.layout[name].info.parent not in found]):
        raise Failure(Code.UNKNOWN_NAME, f"the scene has no {' or '.join(nouns[:2])} {purpose}; name something")
    return resolver.one_of(wholes, purpose, f"the thing {purpose}")
