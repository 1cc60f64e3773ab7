"""Argument structure: splits what follows a verb into objects and destinations, in each way that fits the scene."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from eisa.command.grounding.anaphora import Mentions
from eisa.command.grounding.destinations import Destination, destinations
from eisa.command.grounding.errors import Ambiguous
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.grounding.roles import Role
from eisa.command.parse.parser import Clause, NounGroup, Part, Phrase
from eisa.isa.errors import Code, Failure

DIRECTED = ("to", "into", "onto")  # these never describe
ALONE = frozenset(("here", "back", "down", "off", "out"))  # with one of these, no destination is needed
MAX_READINGS = 16
IT = NounGroup("it", -1, pronoun="it")


class VerbArguments(NamedTuple):
    """The objects that a verb acts on, where they go, and the `sources` that they were said to come out of or off."""

    things: list[str]
    destination: Destination | None
    sources: list[str]


def parse_arguments(
    resolver: ReferenceResolver, clause: Clause, role: Role, leads: Sequence[str]
) -> list[list[VerbArguments]]:
    """Each reading of a verb's arguments that fits the scene. `leads` are the prepositions that begin a destination."""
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
        phrases = " ".join(phrase.text for phrase in part.phrases)
        failures.append(Failure(Code.PHRASE, f"cannot honor {phrases!r} with {clause.verb.text!r}"))
        if not (readings := further[:MAX_READINGS]):
            raise next((failure for failure in failures if isinstance(failure, Ambiguous)), failures[0])
    resolver.mentions = said
    return [_shared(_sided(reading), "too" in clause.adverbs) for reading in readings]


def _after(said: Mentions, before: list[VerbArguments], part: Part, resolver: ReferenceResolver) -> Mentions:
    """The discourse state with the earlier arguments of the same clause as its latest mentions."""
    own = [each.things for each in reversed(before)] if part.group and part.group.pronoun not in ("it", "them") else []
    if not before:
        return replace(said, recent=list(said.recent))
    things, where, _ = before[-1]
    place = resolver.names.of[where.targets[0]].noun if where and where.targets else said.place
    if where and len(where.targets) == 1 and any("other" in each.text.split() for each in part.phrases):
        own = [*own, where.targets]  # "on the left plate, and the cup on the other plate"
    return replace(said, recent=[*own, *said.recent], noun=resolver.names.of[things[0]].noun, place=place, latest=None)


def _splits(part: Part, leads: Sequence[str]) -> list[int]:
    """The indices of the phrases at which the destination may begin. One past the last phrase means none."""
    phrases = part.phrases
    directed = (at for at, phrase in enumerate(phrases) if _is_directed(phrase, leads))
    last = next(directed, len(phrases))
    return [at for at in range(last + 1) if at == len(phrases) or _may_lead(phrases[at], leads)]


def _is_directed(phrase: Phrase, leads: Sequence[str]) -> bool:
    return phrase.result or (phrase.relation in DIRECTED and phrase.relation in leads)


def _may_lead(phrase: Phrase, leads: Sequence[str]) -> bool:
    """Whether a phrase may begin a destination. "From the left" says where an object is, and never where it goes."""
    source = phrase.text.startswith("from ") and "from" not in leads
    return (phrase.relation in leads or (phrase.result and bool(leads))) and not phrase.relative and not source


def _read(
    resolver: ReferenceResolver, part: Part, split: int, role: Role, before: list[VerbArguments]
) -> Iterator[list[VerbArguments]]:
    own = list(part.phrases[:split])
    after = list(part.phrases[split:])
    stray = next((at for at, each in enumerate(after) if at and each.relation in ("except", "from", "off")), len(after))
    own = own + after[stray:]
    after = after[:stray]  # "in the bin, except the red one"
    if part.group is None and before and after:  # "on the plate and in the bin"
        for place in destinations(resolver, after, before[-1].things):
            yield [*before, before[-1]._replace(destination=place)]
        return
    group = part.group or IT
    noun = resolver.mentions.noun
    if group is IT and not resolver.mentions.recent and not resolver.scene.held:
        raise Failure(Code.PHRASE, "the command does not say what is to be handled")
    free = (
        group.determiner in ("any", "another", "all")
        or group.count
        or group.pronoun not in ("", "it", "them")
        or _leads_by_name(after, group)
    )
    if after:
        subjects = [] if free else _unless_ambiguous(resolver, group, own, role)
    else:
        subjects = resolver.things(group, own, role)
    for destination in destinations(resolver, after, subjects) if after else [None]:
        targets = destination.targets if destination else []
        resolver.mentions.noun = noun
        if destination and _one_each(group, after):
            things = resolver.things(replace(group, count=len(targets)), own, role, targets)
            spots = (destination._replace(targets=[target]) for target in targets)
            yield before + [VerbArguments([name], spot, []) for name, spot in zip(things, spots, strict=True)]
            continue
        things = resolver.things(group, own, role, [] if subjects else targets)
        sources = [
            name
            for at, each in enumerate(own)
            if each.relation in ("from", "off")
            for name in _sources(resolver, each, own[at + 1 :])
        ]
        yield [*before, VerbArguments(things, destination, sources)]


def _one_each(group: NounGroup, after: list[Phrase]) -> bool:
    """Whether the reading is distributive, as in "a cube in each bin"."""
    one = not group.exact and (group.count == 1 or group.text.split()[0] in ("a", "an"))
    universal = any(target.text.startswith(("each", "every ")) for target in after[0].groups)
    return one and universal and after[0].relation != "between"


def _leads_by_name(after: list[Phrase], group: NounGroup) -> bool:
    """Whether the target is grounded first, as in "the cubes on the red cube" but not "the cube on the other cube"."""
    others = [group for phrase in after[:1] for group in phrase.groups]
    named = others and not any(
        each.pronoun or each.determiner in ("any", "another") or "other" in each.text.split() for each in others
    )
    return bool(named and not group.pronoun and group.names[-1][-1].endswith("s"))


def _unless_ambiguous(resolver: ReferenceResolver, group: NounGroup, own: list[Phrase], role: Role) -> list[str]:
    """The referents, or none if they are ambiguous, since the destination may yet rule one out."""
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
    """Gives a bare side its neighbor's landmark, as in "the cup left of the plate and the can on the right"."""
    sided = list(reading)
    for at, arguments in enumerate(reading):
        if (bare := arguments.destination) and not bare.targets:
            near = (each.destination for each in (*sided[:at][-1:], *reading[at + 1 :][:1]) if each.destination)
            turned = filter(None, (neighbor.turned(bare.side) for neighbor in near))
            sided[at] = arguments._replace(destination=next(turned, bare))
    return sided


def _shared(reading: list[VerbArguments], too: bool) -> list[VerbArguments]:
    """Shares a destination among conjuncts: "the cup and the can in the bin". After "too" it is the one before."""
    joined: list[VerbArguments] = []
    for arguments in reading:
        if joined and joined[-1].destination is None:
            things, _, sources = joined.pop()
            things = [*dict.fromkeys(things + arguments.things)]
            arguments = VerbArguments(things, arguments.destination, sources + arguments.sources)
        joined.append(arguments)
    if too and len(joined) > 1 and joined[-1].destination is None:
        joined[-1] = joined[-1]._replace(destination=joined[-2].destination)
    return joined
