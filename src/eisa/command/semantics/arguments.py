"""Splits what a verb governs into errands: these things, to there. The scene decides between the readings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from eisa.command.grounding.ambiguity import Ambiguous
from eisa.command.grounding.anaphora import Mentions
from eisa.command.grounding.destinations import Destination, destinations
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import Role
from eisa.command.parse.parser import Clause, Group, Part, Phrase
from eisa.isa.errors import Code, Failure

DIRECTED = ("to", "into", "onto")  # these never describe
ALONE = frozenset(("here", "back", "down", "off", "out"))  # with one of these, no destination is needed
MOST_READINGS = 16
IT = Group("it", -1, pronoun="it")


class VerbArguments(NamedTuple):
    """`sources` are where the things were said to come out of, or off."""

    things: list[str]
    destination: Destination | None
    sources: list[str]


def errands(resolver: ReferenceResolver, clause: Clause, role: Role, leads: Sequence[str]) -> list[list[VerbArguments]]:
    """Each reading that fits the scene. `leads` are the prepositions that may begin a destination."""
    readings = [list[VerbArguments]()]
    said = resolver.mentions
    for part in clause.parts or [Part(None, ())]:
        further = list[list[VerbArguments]]()
        failures = list[Failure]()
        for before in readings:
            for split in _splits(part, leads):
                resolver.mentions = _after(said, before, part, resolver)
                try:
                    further += _read(resolver, part, split, role, before)
                except Failure as failure:
                    failures.append(failure)
        whole = not ALONE.isdisjoint(clause.adverbs) or (clause.parts and part is not clause.parts[-1])
        if failures and not whole and not any(each[-1].destination for each in further) and leads is not DIRECTED:
            further = []  # it was surely meant as a destination
        failures.append(
            Failure(
                Code.PHRASE, f"cannot honour {' '.join(each.text for each in part.phrases)!r} with {clause.verb.text!r}"
            )
        )
        if not (readings := further[:MOST_READINGS]):
            raise next((each for each in failures if isinstance(each, Ambiguous)), failures[0])
    resolver.mentions = said
    return [_shared(_sided(each), "too" in clause.adverbs) for each in readings]


def _after(said: Mentions, before: list[VerbArguments], part: Part, resolver: ReferenceResolver) -> Mentions:
    """With the errands of the same clause as the latest mentions."""
    own = [each.things for each in reversed(before)] if part.group and part.group.pronoun not in ("it", "them") else []
    if not before:
        return replace(said, recent=list(said.recent))
    things, where, _ = before[-1]
    place = resolver.names.of[where.targets[0]].noun if where and where.targets else said.place
    return replace(said, recent=[*own, *said.recent], noun=resolver.names.of[things[0]].noun, place=place, latest=None)


def _splits(part: Part, leads: Sequence[str]) -> list[int]:
    """Where the destination may begin. The last is with none."""
    phrases = part.phrases
    last = next(
        (at for at, each in enumerate(phrases) if each.relation in DIRECTED and each.relation in leads), len(phrases)
    )
    return [at for at in range(last + 1) if at == len(phrases) or _may_lead(phrases[at], leads)]


def _may_lead(phrase: Phrase, leads: Sequence[str]) -> bool:
    """ "From the left" says where a thing is, and never where it goes."""
    source = phrase.text.startswith("from ") and "from" not in leads
    return phrase.relation in leads and not phrase.relative and not source


def _read(
    resolver: ReferenceResolver, part: Part, split: int, role: Role, before: list[VerbArguments]
) -> Iterator[list[VerbArguments]]:
    own = list(part.phrases[:split])
    after = list(part.phrases[split:])
    stray = next((at for at, each in enumerate(after) if at and each.relation in ("except", "from", "off")), len(after))
    own = own + after[stray:]
    after = after[:stray]  # "in the bin, except the red one"
    if part.group is None and before and after:  # "on the plate and in the bin"
        yield from (
            [*before, before[-1]._replace(destination=each)]
            for each in destinations(resolver, after, before[-1].things)
        )
        return
    group = part.group or IT
    noun = resolver.mentions.noun
    if group is IT and not resolver.mentions.recent and not resolver.layout.held:
        raise Failure(Code.PHRASE, "the command does not say what is to be handled")
    free = (
        group.determiner in ("any", "another", "all")
        or group.count
        or group.pronoun not in ("", "it", "them")
        or _leads_by_name(after, group)
    )
    subjects = (
        []
        if free and after
        else resolver.things(group, own, role)
        if not after
        else _quietly(resolver, group, own, role)
    )
    for destination in destinations(resolver, after, subjects) if after else [None]:
        targets = destination.targets if destination else []
        resolver.mentions.noun = noun
        if destination and _one_each(group, after):
            things = resolver.things(replace(group, count=len(targets)), own, role, targets)
            pairs = zip(things, targets, strict=True)
            yield [
                *before,
                *(VerbArguments([name], destination._replace(targets=[place]), []) for name, place in pairs),
            ]
            continue
        things = resolver.things(group, own, role, [] if subjects else targets)
        sources = [
            name
            for at, each in enumerate(own)
            if each.relation in ("from", "off")
            for name in _sources(resolver, each, own[at + 1 :])
        ]
        yield [*before, VerbArguments(things, destination, sources)]


def _one_each(group: Group, after: list[Phrase]) -> bool:
    """ "A cube in each bin"."""
    one = not group.exact and (group.count == 1 or group.text.split()[0] in ("a", "an"))
    return (
        one
        and after[0].relation != "between"
        and any(each.text.startswith(("each", "every ")) for each in after[0].groups)
    )


def _leads_by_name(after: list[Phrase], group: Group) -> bool:
    """In "the cubes on the red cube" the target is left out. In "the cube on the other cube" the subject is."""
    others = [each for phrase in after[:1] for each in phrase.groups]
    named = others and not any(
        each.pronoun or each.determiner in ("any", "another") or "other" in each.text.split() for each in others
    )
    return bool(named and not group.pronoun and group.names[-1][-1].endswith("s"))


def _quietly(resolver: ReferenceResolver, group: Group, own: list[Phrase], role: Role) -> list[str]:
    """If it is ambiguous by itself, its destination may yet rule one out."""
    try:
        return resolver.things(group, own, role)
    except Ambiguous:
        return []


def _sources(resolver: ReferenceResolver, phrase: Phrase, after: Sequence[Phrase]) -> list[str]:
    for end in range(len(after), -1, -1):
        try:
            return resolver.candidates(replace(phrase.groups[0], count=None), after[:end]) if phrase.groups else []
        except Failure:
            continue
    return []


def _sided(reading: list[VerbArguments]) -> list[VerbArguments]:
    """In "the cup left of the plate and the can on the right", the bare side is of the plate too."""
    sided = list(reading)
    for at, errand in enumerate(reading):
        if (bare := errand.destination) and not bare.targets:
            near = (each.destination for each in (*sided[:at][-1:], *reading[at + 1 :][:1]) if each.destination)
            sided[at] = errand._replace(destination=next(filter(None, (each.turned(bare.side) for each in near)), bare))
    return sided


def _shared(reading: list[VerbArguments], too: bool) -> list[VerbArguments]:
    """ "The cup and the can in the bin": what has no destination goes with the next, or after "too" with the last."""
    joined: list[VerbArguments] = []
    for errand in reading:
        if joined and joined[-1].destination is None:
            things, _, sources = joined.pop()
            errand = VerbArguments(
                [*dict.fromkeys(things + errand.things)], errand.destination, sources + errand.sources
            )
        joined.append(errand)
    if too and len(joined) > 1 and joined[-1].destination is None:
        joined[-1] = joined[-1]._replace(destination=joined[-2].destination)
    return joined
