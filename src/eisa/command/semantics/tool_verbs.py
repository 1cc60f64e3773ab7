"""The verbs that work a mechanism or a tool, or move the robot itself."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import ANYTHING, JOINTED, LOOSE, Role
from eisa.command.parse.parser import Clause, NounGroup, Part, Phrase
from eisa.command.semantics.arguments import parse_arguments
from eisa.command.semantics.delivery_verbs import recipient
from eisa.geometry.transform import Array, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph

Readings = Iterator[list[GoalPredicate]]
ALONG = 0.6  # the cosine from which a part moves in a direction
FEW = 3  # things that are taken out of a container one by one; more are poured
WIPERS = ("sponge", "cloth", "towel", "eraser", "brush")
NAIL_M = 0.2  # the longest part that is struck
HAMMERS = ("hammer", "mallet")
RACKS = ("rack", "hook", "peg", "rail")
CONTENTS = ("content", "water", "liquid", "drink", "everything")  # beads stand for any of these
DRINKS = ("juice", "milk", "coffee", "tea")  # and for these only in a container of that name
HANGS = ("on", "onto", "from", "in", "over")
VESSEL = Role(lambda scene, name: scene[name].loose and scene[name].hollow, "is no container that can be lifted")


def _parts(resolver: ReferenceResolver, clause: Clause, state: str = "") -> list[str]:
    """The moving parts that are meant. Of several, that is the only one that does not have `state` yet."""
    scene = resolver.scene
    parts = list[str]()
    role = JOINTED._replace(prefers=lambda _, name: bool(state) and scene.state(name) != state)
    (arguments,), *_ = parse_arguments(resolver, _without_handle(clause), role, ())
    for name in arguments.things:
        own = [name] if scene.travel(name) else scene.moving_parts(name)
        own = [part for part in own if not state or part not in scene.controls(name)] or own  # a door, not a dial
        known = [each for each in own if [each] in resolver.mentions.recent]
        apt = known or [each for each in own if role.prefers(scene, each)]
        parts.append(resolver.one_of(apt if len(apt) == 1 else own, ("part", name), f"the moving part of {name!r}"))
    return parts


def _without_handle(clause: Clause) -> Clause:
    """The clause less "by its handle", which is how whatever has one is opened."""

    def says_handle(phrase: Phrase) -> bool:
        by = phrase.relation == "with" or phrase.text.startswith("by ")
        return by and not phrase.negated and [group.names for group in phrase.groups] == [(("handle",),)]

    if clause.verb.meaning not in ("open", "pull"):
        return clause
    parts = [Part(part.group, tuple(each for each in part.phrases if not says_handle(each))) for part in clause.parts]
    return replace(clause, parts=parts)


def open_or_close(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "open", "close" and "pull", which opens unless it is "pull shut"."""
    shuts = clause.verb.meaning == "close" or (clause.verb.meaning == "pull" and "closed" in clause.adverbs)
    state = "closed" if shuts else "open"
    yield [GoalPredicate(state, name) for name in _parts(resolver, clause, state)]


def press(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "press" and "press on". To hit a thing with a tool is to strike it."""
    if clause.verb.text.startswith(("hit", "tap")) and (with_tool := without_tool(resolver, clause))[1]:
        yield _struck(resolver, *with_tool)
        return
    on = clause.parts[0].phrases if clause.parts and not clause.parts[0].group else ()
    if on and on[0].relation == "on":
        clause = replace(clause, parts=[Part(on[0].groups[0], on[1:]), *clause.parts[1:]])
    yield [GoalPredicate("pressed", name) for name in _parts(resolver, clause)]


def strike(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "strike" and "hammer", with the tool that is named or else the scene's hammer."""
    clause, tool = without_tool(resolver, clause)
    yield _struck(resolver, clause, tool or _of_kind(resolver, HAMMERS, "to strike with"))


def _struck(resolver: ReferenceResolver, clause: Clause, tool: str) -> list[GoalPredicate]:
    parts = _parts(resolver, clause)
    if large := [name for name in parts if resolver.scene[name].size_m.max() > NAIL_M]:
        raise cannot_honor(clause.verb.text, f"only a small part such as a nail is driven in, and not {large[0]!r}")
    return [GoalPredicate("struck", name, tool=tool) for name in parts]


def without_tool(resolver: ReferenceResolver, clause: Clause) -> tuple[Clause, str]:
    """The clause less "with the stick", and that tool or "". A phrase that describes what it follows is no tool."""
    if len(clause.parts) != 1:
        return clause, ""
    group = clause.parts[0].group
    phrases = clause.parts[0].phrases
    for at, phrase in enumerate(phrases):
        if phrase.relation != "with" or phrase.relative or not phrase.text.startswith(("with ", "using ")):
            continue
        before = phrases[at - 1].groups[-1] if at and phrases[at - 1].groups else group
        may_describe = phrase.text.startswith("with ") and clause.verb.meaning not in ("cover", "close")
        describes = may_describe and before and before.names and resolver.possible(before, [phrase], ANYTHING)
        if describes or not resolver.possible(phrase.groups[0], (), LOOSE):
            continue
        end = next((k for k in range(at + 1, len(phrases)) if not phrases[k].relative), len(phrases))
        tool = _one(resolver, phrase.groups[0], phrases[at + 1 : end], LOOSE)
        return replace(clause, parts=[Part(group, (*phrases[:at], *phrases[end:]))]), tool
    return clause, ""


def pushed_in(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The goals of "push" for a drawer, which is shut, or a button, which is pressed. None if it names neither."""
    scene = resolver.scene
    state = "open" if {"open", "out"} & clause.adverbs.keys() else "closed"
    try:
        parts = _parts(resolver, clause, state if state in clause.adverbs else "")
    except Failure as failure:
        if failure.error.code == Code.AMBIGUOUS:
            raise
        return []
    return [
        GoalPredicate(state if scene[name].info.handle or scene[name].hollow else "pressed", name) for name in parts
    ]


def slid(resolver: ReferenceResolver, clause: Clause) -> list[GoalPredicate]:
    """The goal of "slide the door to the left" or "pull the lever up": the end that lies that way. Else none."""
    scene = resolver.scene
    side, said = _way_of(resolver, clause)
    if not side or (not {"open", "closed"}.isdisjoint(clause.adverbs) and side in ("top", "bottom")):
        return []
    with suppress(Failure, ValueError):
        (name,) = _parts(resolver, replace(clause, parts=[Part(clause.parts[0].group, ())]))
        kind = scene[name].info.kind
        travel = scene.travel(name)
        assert travel
        is_pressed = side == "bottom" and not (scene[name].info.handle or kind or clause.verb.sense)
        if kind == "button" or is_pressed or (travel.joint.kind == "hinge" and kind not in ("lever", "lid")):
            return []
        if abs(along := _opening_way(scene, name) @ scene.axis(side)) > ALONG:
            resolver.mark_used(said)
            ends = ("turned_on", "turned_off") if kind == "lever" else ("open", "closed")
            return [GoalPredicate(ends[bool(along < 0)], name)]
    return []


def _way_of(resolver: ReferenceResolver, clause: Clause) -> tuple[str, str]:
    """The one way in which a clause moves its one object, and the words for it. Else nothing."""
    if len(clause.parts) != 1:
        return "", ""
    phrases = clause.parts[0].phrases
    ways = [(resolver.side(each.relation), each.text) for each in phrases if not each.groups]
    vertical = {*clause.adverbs, {"lift": "up", "lower": "down"}.get(clause.verb.sense)}
    ways += [(side, word) for word, side in (("up", "top"), ("down", "bottom")) if word in vertical]
    is_way = len(ways) == 1 and ways[0][0] in (("left", "right") if phrases else ("top", "bottom"))
    return ways[0] if is_way and len(phrases) < 2 else ("", "")


def _opening_way(scene: SceneGraph, name: str) -> Array:
    """The unit vector in the world from where a part's middle is when it is shut, to where that is when it is open."""
    travel = scene.travel(name)
    thing = scene[name]
    assert travel
    axis = travel.sign * thing.pose.rotation @ np.array(travel.joint.axis)
    if travel.joint.kind == "slide":
        return np.asarray(axis)
    arm = thing.center - thing.pose.apply(np.array(travel.joint.anchor_m))
    now_rad = travel.at(scene.joints.get(travel.joint.name, travel.joint.shut_at))
    tangent = cross(axis, rotation_about(axis, min(travel.span or np.pi / 2, np.pi / 2) / 2 - now_rad) @ arm)
    return np.asarray(tangent / max(norm(tangent), 1e-9))


def pour(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goal of "pour the cup into the bowl", "pour the beads from the cup into it" or "fill it from the cup"."""
    part = _only(clause)
    what = part.group
    phrases = list(part.phrases)
    if clause.verb.meaning == "fill" and what:
        contents = phrases.pop(0).groups[0] if phrases and phrases[0].relation == "with" else None
        phrases.append(Phrase("into", "", (what,)))
        what = contents
    into = _index_of(phrases, "into", "in", "to", "onto", "over")
    if into is None and clause.verb.text.startswith("tip") and "over" in clause.adverbs:
        raise cannot_honor(f"{clause.verb.text} over", "nothing is let topple; say 'lay it down' or 'turn it over'")
    if into is None:
        raise Failure(Code.PHRASE, "say what it is to be poured into")
    source = _index_of(phrases, "from", "off", "with", "of")
    where = phrases[into].groups[0], phrases[into + 1 : source if (source or 0) > into else None]
    if source is None:
        fresh = "other" in where[0].text.split()
        target = "" if fresh else _one(resolver, *where, ANYTHING)
        vessel = _vessel(resolver, what, phrases[:into], target)
    else:
        modifiers = phrases[source + 1 : into if into > source else None]
        vessel = _one(resolver, phrases[source].groups[0], modifiers, VESSEL)
        if _vessel(resolver, what, phrases[: min(source, into)], "", vessel) != vessel:
            cause = f"{what and what.text!r} is not all that {vessel!r} holds, and a pour takes all"
            raise Failure(Code.UNSATISFIED, cause)
    target = resolver.one_of(resolver.things(*where, ANYTHING, [vessel]), "target", repr(where[0].text))
    resolver.mentions.emptied = [target] if clause.verb.meaning == "fill" else []
    yield [GoalPredicate("poured", vessel, target)]


def _index_of(phrases: list[Phrase], *relations: str) -> int | None:
    return next((at for at, phrase in enumerate(phrases) if phrase.relation in relations and phrase.groups), None)


def _vessel(
    resolver: ReferenceResolver, what: NounGroup | None, phrases: list[Phrase], target: str, known: str | None = None
) -> str:
    """The container to pour from: the one that is named, or the one that holds just what is named."""
    scene = resolver.scene
    words = [word for name in what.names for word in resolver.names.lemmatize(name)] if what else []
    stuff = words[0] if len(words) == 1 and words[0] not in resolver.names.nouns else ""
    if what is None or what.pronoun == "everything" or stuff in (*CONTENTS, *DRINKS):
        resolver.mark_used(what.text if what else "")
        if phrases:
            raise Failure(Code.PHRASE, f"cannot honor {phrases[0].text!r}; say what to pour from")
        full = [name for name in scene.things if VESSEL.admits(scene, name) and scene.contents(name) and name != target]
        if stuff in DRINKS:
            full = [name for name in ([known] if known else full) if stuff in resolver.names.of[name].words]
            if not full:
                raise cannot_honor(stuff, "no container is known to hold that; name the one that is to be poured")
        if not known and not full:
            raise Failure(Code.UNSATISFIED, "no container holds anything to pour")
        return known or resolver.one_of(full, "vessel", "the container to pour from")
    things = resolver.things(what, phrases, LOOSE, [target] if target else [])
    things = [name for name in things if known is None or scene.is_within(name, known)] or things
    holder = scene[things[0]].container
    if holder and VESSEL.admits(scene, holder) and set(things) == set(scene.contents(holder)):
        return holder
    if len(things) > 1 or not VESSEL.admits(scene, things[0]):
        cause = f"{what.text!r} is neither a container that can be lifted, nor all that one holds"
        raise Failure(Code.PARAMETER, cause)
    return things[0]


def wipe(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "wipe", with the tool that is named or else the scene's sponge, cloth or the like."""
    part = _only(clause)
    if swept := [phrase.text for phrase in part.phrases if phrase.relation == "off"]:
        cause = f"cannot {clause.verb.text} a thing {swept[0]!r}; say 'take' to remove it, or name the surface to wipe"
        raise Failure(Code.PHRASE, cause, word=swept[0])
    using = next((at for at, each in enumerate(part.phrases) if each.relation == "with"), len(part.phrases))
    if using < len(part.phrases):
        tool = _one(resolver, part.phrases[using].groups[0], part.phrases[using + 1 :], LOOSE)
    else:
        tool = _of_kind(resolver, WIPERS, "to wipe with")
    group = part.group
    phrases = part.phrases[:using]
    side = ""
    is_middle = group and [resolver.names.lemmatize(name) for name in group.names] == [["middle"]]
    if group and is_middle and phrases and phrases[0].relation == "of":
        resolver.mark_used(*group.names[0])
        group, phrases, side = phrases[0].groups[0], phrases[1:], "middle"
    surfaces = replace(clause, parts=[Part(group, phrases)])
    (arguments,), *_ = parse_arguments(resolver, surfaces, Role(lambda _, name: name != tool), ())
    yield [GoalPredicate("wiped", name, tool, side=side) for name in arguments.things]


def hang(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "hang", on the place that is named or else the scene's rack or hook."""
    readings = parse_arguments(resolver, clause, LOOSE, HANGS)
    for reading in [reading for reading in readings if reading[-1].destination] or readings:
        if any(where and (where.side or where.relation not in HANGS) for _, where, _ in reading):
            word = clause.parts[-1].phrases[-1].text if clause.parts[-1].phrases else clause.verb.text
            raise cannot_honor(word, "name only what it is to hang on")
        goals = list[GoalPredicate]()
        for things, where, _ in reading:
            if where:
                rack = resolver.one_of(where.targets, "rack", "the place to hang it")
            else:
                rack = _of_kind(resolver, RACKS, "to hang it on")
            goals += [GoalPredicate("hanging_from", name, rack) for name in things]
        yield goals


def go(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "go to", "come here" and "go back"."""
    people = resolver.scene.people
    if not clause.parts and "here" in clause.adverbs and (people or "back" not in clause.adverbs):
        yield [GoalPredicate("at", recipient(resolver, clause, people))]
        return
    if not clause.parts and "back" in clause.adverbs:
        yield [GoalPredicate("returned", point_m=tuple(resolver.scene.base.position))]
        return
    goals = []
    for part in clause.parts or [_only(clause)]:
        group = part.group
        phrases = part.phrases
        if group is None and phrases[0].groups and phrases[0].relation in ("to", "next_to", "at"):
            group = phrases[0].groups[0]
            phrases = phrases[1:]
        if group is None:
            raise Failure(Code.PHRASE, f"cannot go {phrases[0].text!r}; say 'go to' and name a thing")
        goals.append(GoalPredicate("at", _one(resolver, group, phrases, ANYTHING)))
    yield goals


def find(resolver: ReferenceResolver, clause: Clause) -> Readings:
    """The goals of "find" and "look around"."""
    if clause.verb.meaning == "survey" and not clause.parts:
        yield [GoalPredicate("seen")]
        return
    for (arguments,) in parse_arguments(resolver, clause, ANYTHING, ()):
        yield [GoalPredicate("seen", name) for name in arguments.things]


def _only(clause: Clause) -> Part:
    if len(clause.parts) != 1:
        verb = clause.verb.text
        raise Failure(Code.PHRASE, f"say {verb!r} once for each thing" if clause.parts else f"say what to {verb}")
    return clause.parts[0]


def _one(resolver: ReferenceResolver, group: NounGroup, phrases: list[Phrase] | tuple[Phrase, ...], role: Role) -> str:
    return resolver.one_of(resolver.things(group, phrases, role), ("one", group.at), repr(group.text))


def _of_kind(resolver: ReferenceResolver, nouns: tuple[str, ...], purpose: str) -> str:
    found = [name for name, each in resolver.names.of.items() if each.noun in nouns]
    if not (wholes := [name for name in found if resolver.scene[name].info.parent not in found]):
        raise Failure(Code.UNKNOWN_NAME, f"the scene has no {' or '.join(nouns[:2])} {purpose}; name something")
    return resolver.one_of(wholes, purpose, f"the thing {purpose}")
