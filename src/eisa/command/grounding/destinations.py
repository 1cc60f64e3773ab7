"""Grounds the prepositional phrases that say where objects go."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import PLACE, Role
from eisa.command.parse.parser import NounGroup, Phrase
from eisa.geometry.transform import UP
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import surface_beside
from eisa.scene_graph.goals import SIDES
from eisa.scene_graph.graph import HEADINGS, SceneGraph

RELATIONS = {side: relation for relation, side in SIDES.items()}
RESTS = {"on": "on", "onto": "on", "in": "inside", "into": "inside"}
LEADS = (
    *RESTS,
    *RELATIONS,
    "to",
    "at",
    "next_to",
    "between",
    "middle",
    "under",
    "over",
    "own_left",
    "own_right",
    *HEADINGS,
)
ROOMY = Role(
    lambda scene, name: (
        name in scene.things and (scene[name].hollow or bool(scene.moving_parts(name)) or not scene[name].loose)
    ),
    "is no container",
)
VESSEL = PLACE._replace(prefers=lambda scene, name: _has_mouth(scene, name))  # "the container" is no sealed carton
SUPPORT = PLACE._replace(prefers=lambda scene, name: _is_top_drawer(scene, name))  # all have the same top


class Destination(NamedTuple):
    """A grounded place. `relation` is a preposition's meaning, `side` a part of the target, `surface` the support.

    `atop` says that "on top of" was said, and not just "on".
    """

    relation: str
    targets: list[str]
    side: str = ""
    surface: str = ""
    atop: bool = False

    def turned(self, side: str) -> "Destination | None":
        """The same destination on another side, or None if it has no side to change."""
        own = self.side or self.relation
        if not self.targets or own not in RELATIONS or own == side or side not in RELATIONS:
            return None
        return self._replace(side=side) if self.side else self._replace(relation=side)


def destinations(
    resolver: ReferenceResolver, phrases: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """Each reading of the phrases as a destination. Raises `Failure` if there is none."""
    first = phrases[0]
    rest = phrases[1:]
    if not first.groups:
        yield from _sideways(resolver, first, rest)
        return
    if first.text.startswith("toward") and first.relation == "to":
        raise _too_far(first.text.split()[0])
    refined = [*_refined(resolver, first, rest, besides), *_beside_on_a_side(resolver, first, rest, besides)]
    try:
        targets = _targets(resolver, first, rest, besides)
    except Failure:
        if not refined:
            raise
        yield from refined
        return
    # Where the second phrase does not tell one such place from another, it says where on that place.
    yield from (apt := [each for each in refined if not each.side or resolver.scene[each.targets[0]].wide])
    if not apt:
        _check_landmark(resolver, first, rest, besides)
        yield from _sides(resolver.scene, first, targets)


def _too_far(word: str) -> Failure:
    return cannot_honor(word, "no goal keeps a distance; name a place, such as 'on the left side of the table'")


def _sideways(resolver: ReferenceResolver, phrase: Phrase, rest: Sequence[Phrase]) -> Iterator[Destination]:
    """The readings of a side with no landmark. After "left of the plate", "on the right" is of the plate too."""
    side = resolver.side(phrase.relation)
    said = phrase.text.split()
    latest = resolver.mentions.latest
    if extreme := [word for word in said if word in ("far", "closest", "nearest", "farthest", "furthest")]:
        raise _too_far(extreme[0])
    resolver.mark_used(phrase.text)
    if rest or side not in (*RELATIONS, *HEADINGS):
        cause = f"{phrase.text!r} does not say where; name a thing, as in 'in the middle of the table'"
        raise Failure(Code.PHRASE, f"cannot honor {rest[0].text!r} after {phrase.text!r}" if rest else cause)
    stays = said[0] in ("on", "at", "in") or "side" in said
    if latest and latest.object:
        before = Destination(SIDES.get(latest.relation, "to"), [latest.object], latest.side, latest.surface)
        if turned := before.turned(side):
            yield turned
            if stays:
                return
    yield Destination("there" if stays else "moved", [], side)


def _check_landmark(resolver: ReferenceResolver, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]) -> None:
    """Raises `Failure` for "on the shelf left of the banana" if that is not on it, since it asks for a spot there."""
    if not rest or rest[0].relative or not rest[0].groups or rest[0].relation not in (*RELATIONS, "next_to", "between"):
        return
    try:
        places = _targets(resolver, first, (), besides)
        marks = _targets(resolver, rest[0], rest[1:], besides)
    except Failure:
        return
    scene = resolver.scene
    choice = first.groups[0].determiner == "any"
    if not choice and all(scene[name].wide for name in places) and all(scene[name].loose for name in marks):
        cause = f"cannot honor {rest[0].text!r}: {marks[0]!r} is not on {places[0]!r}"
        raise Failure(Code.UNSATISFIED, cause, word=rest[0].text)


def _sides(scene: SceneGraph, phrase: Phrase, targets: list[str]) -> Iterator[Destination]:
    """The readings of a phrase with a landmark: "at the back of" is part of what has room, or behind what has none."""
    said = phrase.text.split()
    roomy = all(_has_room(scene, name) for name in targets)
    upon = said[0] == "on" and "side" in said and all(scene[name].wide for name in targets)
    within = phrase.relation in RELATIONS and (phrase.within or upon)
    if within:
        inward = said[0] in ("in", "into")
        holds = all(_holds(scene, name) if inward else scene[name].hollow for name in targets)
        yield Destination("in" if holds else "on", targets, phrase.relation)
    if not within or not (roomy or {"half", "part", "onto"} & {*said}):
        yield Destination(phrase.relation, targets, atop=_says_top(phrase))


def _says_top(phrase: Phrase) -> bool:
    """Whether it says "on top of the shelf" or "on the shelf's top", and not "on the top shelf"."""
    preposition, _, _ = phrase.text.partition(f" {phrase.groups[0].text}")
    ending = phrase.groups[0].text.removesuffix(" surface").split()[-1]
    said = {*preposition.split(), ending}
    return RESTS.get(phrase.relation) == "on" and not said.isdisjoint(("top", "ontop", "atop"))


def _has_room(scene: SceneGraph, name: str) -> bool:
    return scene[name].wide or _holds(scene, name)


def _holds(scene: SceneGraph, name: str) -> bool:
    return any(scene[each].hollow for each in (name, *scene.moving_parts(name)))


def _targets(resolver: ReferenceResolver, phrase: Phrase, own: Sequence[Phrase], besides: Sequence[str]) -> list[str]:
    role = ROOMY if RESTS.get(phrase.relation) == "inside" and _is_vague(resolver, phrase.groups[0]) else PLACE
    if RESTS.get(phrase.relation) == "on":
        role = SUPPORT
    elif role is PLACE and RESTS.get(phrase.relation) == "inside":
        role = VESSEL
    mentions = resolver.mentions
    found = list[str]()
    for group in phrase.groups:
        described = own if group is phrase.groups[-1] else ()
        noun = mentions.noun
        mentions.noun = mentions.place or ("" if role is ROOMY else noun)
        try:
            found += resolver.things(group, described, role, besides)
        except Failure:
            mentions.noun = "" if role is ROOMY else noun
            found += resolver.things(group, described, role, besides)
    drawers = RESTS.get(phrase.relation) == "on" and all(resolver.scene[name].info.kind == "drawer" for name in found)
    return found[:1] if drawers and len({resolver.scene.root(name) for name in found}) == 1 else found


def _has_mouth(scene: SceneGraph, name: str) -> bool:
    thing = scene[name]
    if not thing.hollow or not thing.loose:
        return True
    return bool(
        thing.solid.cast(np.array([*thing.center[:2], thing.high[2] + 1e-3]), -UP)[0] > thing.high[2] - thing.center[2]
    )


def _is_top_drawer(scene: SceneGraph, name: str) -> bool:
    drawers = [part for part in scene.moving_parts(scene.root(name)) if scene[part].info.kind == "drawer"]
    return name == max(drawers, key=lambda drawer: scene[drawer].center[2], default=None)


def _is_vague(resolver: ReferenceResolver, group: NounGroup) -> bool:
    return not group.names or resolver.matcher.noun_of(resolver.names.lemmatize(group.names[-1])) == "one"


def _refined(
    resolver: ReferenceResolver, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """The readings in which a second phrase says where on the first: "on the table, next to the plate"."""
    for at in (at for at, each in enumerate(rest) if first.relation in (*RESTS, "to") and not each.relative):
        try:
            (surface,) = _targets(resolver, first, rest[:at], besides)
            where = rest[at]
            bare = not where.groups and at + 1 == len(rest) and "far" not in where.text.split()
            if bare and (side := resolver.side(where.relation)) in (*RELATIONS, "middle"):
                resolver.mark_used(where.text)
                yield Destination(first.relation, [surface], side)
            elif where.groups and where.relation in (*RELATIONS, "next_to", "between"):
                others = _targets(resolver, where, rest[at + 1 :], besides)
                if all(_is_upon(resolver, name, surface) for name in others):
                    put = resolver.mentions.put
                    defaults = {put.get(name) or surface_beside(name, resolver.scene) for name in others}
                    yield Destination(where.relation, others, surface="" if defaults == {surface} else surface)
        except (Failure, ValueError):
            continue


def _beside_on_a_side(
    resolver: ReferenceResolver, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """The reading of "next to the plate, on the right" in which the side is the plate's, if there is only one plate."""
    if first.relation == "next_to" and len(rest) == 1 and not rest[0].groups and not rest[0].relative:
        side = resolver.side(rest[0].relation)
        with suppress(Failure):
            if side in ("left", "right") and len(targets := _targets(resolver, first, (), besides)) == 1:
                resolver.mark_used(rest[0].text)
                yield Destination(side, targets)


def _is_upon(resolver: ReferenceResolver, name: str, surface: str) -> bool:
    scene = resolver.scene
    put = resolver.mentions.put
    if name in put:
        return put[name] == surface
    return surface in (*scene.beneath(name), surface_beside(name, scene))
