"""From the phrases that say where things go to the places that they mean."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import PLACE, Role
from eisa.command.parse.parser import Group, Phrase
from eisa.command.vocabulary import ORDINALS, usual
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.areas import surface_beside
from eisa.scene_graph.goals import SIDES
from eisa.scene_graph.graph import HEADINGS, SceneGraph

RELATIONS = {side: relation for relation, side in SIDES.items()}
RESTS = {"on": "on", "onto": "on", "in": "inside", "into": "inside"}
LEADS = (*RESTS, *RELATIONS, "to", "at", "next_to", "between", "middle", "under", "own_left", "own_right", *HEADINGS)
ROOMY = Role(
    lambda layout, name: (
        name in layout.things and (layout[name].hollow or bool(layout.moving_parts(name)) or not layout[name].loose)
    ),
    "is no container",
)
SUPPORT = PLACE._replace(prefers=lambda layout, name: _is_top_drawer(layout, name))  # all have the same top


class Destination(NamedTuple):
    """`relation` is a preposition's meaning, and `side` a part of the target. `surface` is for what goes beside it.

    `atop` says that "on top of" was said, and not just "on". `level` is a word such as the "bottom" of "bottom shelf".
    """

    relation: str
    targets: list[str]
    side: str = ""
    surface: str = ""
    atop: bool = False
    level: str = ""

    def turned(self, side: str) -> "Destination | None":
        """The same with another side, if it has one."""
        own = self.side or self.relation
        if not self.targets or own not in RELATIONS or own == side or side not in RELATIONS:
            return None
        return self._replace(side=side) if self.side else self._replace(relation=side)


def destinations(
    resolver: ReferenceResolver, phrases: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """Each way to read the phrases, of which the first leads somewhere. Raises if there is none."""
    first = phrases[0]
    rest = phrases[1:]
    if not first.groups:
        yield from _sideways(resolver, first, rest)
        return
    if first.text.startswith("toward"):
        raise too_far(first.text.split()[0])
    refined = list(_refined(resolver, first, rest, besides))
    try:
        targets = _targets(resolver, first, rest, besides)
    except Failure:
        if not refined:
            raise
        yield from refined
        return
    # Where the second phrase does not tell one such place from another, it says where on that place.
    yield from (apt := [each for each in refined if not each.side or resolver.layout[each.targets[0]].wide])
    if not apt:
        _check_telling(resolver, first, rest, besides)
        yield from _sides(resolver.layout, first, targets)


def too_far(word: str) -> Failure:
    cause = f"cannot honour {word!r}: no goal keeps a distance; name a place, such as 'on the left side of the table'"
    return Failure(Code.PHRASE, cause, word=word)


def _sideways(resolver: ReferenceResolver, phrase: Phrase, rest: Sequence[Phrase]) -> Iterator[Destination]:
    """A side of nothing that is named. After "left of the plate", "on the right" is of the plate too."""
    side = resolver.side(phrase.relation)
    said = phrase.text.split()
    latest = resolver.mentions.latest
    if extreme := [word for word in said if word in ("far", "closest", "nearest", "farthest", "furthest")]:
        raise too_far(extreme[0])
    resolver.hear(phrase.text)
    if rest or side not in (*RELATIONS, *HEADINGS):
        cause = f"{phrase.text!r} does not say where; name a thing, as in 'in the middle of the table'"
        raise Failure(Code.PHRASE, f"cannot honour {rest[0].text!r} after {phrase.text!r}" if rest else cause)
    stays = said[0] in ("on", "at", "in") or "side" in said
    if latest and latest.object:
        before = Destination(SIDES.get(latest.relation, "to"), [latest.object], latest.side, latest.surface)
        if turned := before.turned(side):
            yield turned
            if stays:
                return
    yield Destination("there" if stays else "moved", [], side)


def _check_telling(resolver: ReferenceResolver, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]) -> None:
    """Nobody tells the only shelf by a banana. "On the shelf left of the banana" asks for a spot, or is mistaken."""
    if not rest or rest[0].relative or not rest[0].groups or rest[0].relation not in (*RELATIONS, "next_to", "between"):
        return
    try:
        places = _targets(resolver, first, (), besides)
        marks = _targets(resolver, rest[0], rest[1:], besides)
    except Failure:
        return
    layout = resolver.layout
    choice = first.groups[0].determiner == "any"
    if not choice and all(layout[name].wide for name in places) and all(layout[name].loose for name in marks):
        cause = f"cannot honour {rest[0].text!r}: {marks[0]!r} is not on {places[0]!r}"
        raise Failure(Code.UNSATISFIED, cause, word=rest[0].text)


def _sides(layout: SceneGraph, phrase: Phrase, targets: list[str]) -> Iterator[Destination]:
    """ "At the back of" is a part of what has room, and may be behind what has none."""
    said = phrase.text.split()
    roomy = all(_has_room(layout, name) for name in targets)
    upon = said[0] == "on" and "side" in said and all(layout[name].wide for name in targets)
    within = phrase.relation in RELATIONS and (phrase.within or upon)
    if within:
        inward = said[0] in ("in", "into")
        holds = all(_holds(layout, name) if inward else layout[name].hollow for name in targets)
        yield Destination("in" if holds else "on", targets, phrase.relation)
    if not within or not (roomy or {"half", "part", "onto"} & {*said}):
        yield Destination(phrase.relation, targets, atop=_says_top(phrase), level=_level(phrase))


def _says_top(phrase: Phrase) -> bool:
    """As in "on top of the shelf" and "on the shelf's top", but not "on the top shelf"."""
    preposition, _, _ = phrase.text.partition(f" {phrase.groups[0].text}")
    ending = phrase.groups[0].text.removesuffix(" surface").split()[-1]
    return RESTS.get(phrase.relation) == "on" and not {"top", "ontop", "atop"}.isdisjoint(
        [*preposition.split(), ending]
    )


def _level(phrase: Phrase) -> str:
    words = usual([word for name in phrase.groups[0].names for word in name])
    return next((word for word in words if word in ("bottom", "middle", *ORDINALS)), "")


def _has_room(layout: SceneGraph, name: str) -> bool:
    return layout[name].wide or _holds(layout, name)


def _holds(layout: SceneGraph, name: str) -> bool:
    return any(layout[each].hollow for each in (name, *layout.moving_parts(name)))


def _targets(resolver: ReferenceResolver, phrase: Phrase, own: Sequence[Phrase], besides: Sequence[str]) -> list[str]:
    role = ROOMY if RESTS.get(phrase.relation) == "inside" and _is_vague(resolver, phrase.groups[0]) else PLACE
    if RESTS.get(phrase.relation) == "on":
        role = SUPPORT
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
    return found


def _is_top_drawer(layout: SceneGraph, name: str) -> bool:
    drawers = [part for part in layout.moving_parts(layout.root(name)) if layout[part].info.kind == "drawer"]
    return name == max(drawers, key=lambda drawer: layout[drawer].center[2], default=None)


def _is_vague(resolver: ReferenceResolver, group: Group) -> bool:
    return not group.names or resolver.describer.noun_of(resolver.names.usual(group.names[-1])) == "one"


def _refined(
    resolver: ReferenceResolver, first: Phrase, rest: Sequence[Phrase], besides: Sequence[str]
) -> Iterator[Destination]:
    """ "On the table, next to the plate": the second phrase says where on the first."""
    for at in (at for at, each in enumerate(rest) if first.relation in (*RESTS, "to") and not each.relative):
        try:
            (surface,) = _targets(resolver, first, rest[:at], besides)
            where = rest[at]
            if (
                not where.groups
                and at + 1 == len(rest)
                and "far" not in where.text.split()
                and (side := resolver.side(where.relation)) in (*RELATIONS, "middle")
            ):
                resolver.hear(where.text)
                yield Destination(first.relation, [surface], side)
            elif where.groups and where.relation in (*RELATIONS, "next_to", "between"):
                others = _targets(resolver, where, rest[at + 1 :], besides)
                if all(_is_upon(resolver, name, surface) for name in others):
                    usual = {
                        resolver.mentions.put.get(name) or surface_beside(name, resolver.layout) for name in others
                    }
                    yield Destination(where.relation, others, surface="" if usual == {surface} else surface)
        except (Failure, ValueError):
            continue


def _is_upon(resolver: ReferenceResolver, name: str, surface: str) -> bool:
    layout = resolver.layout
    put = resolver.mentions.put
    if name in put:
        return put[name] == surface
    return surface in (*layout.beneath(name), surface_beside(name, layout))
