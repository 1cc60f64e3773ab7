"""Narrows things down by the phrases after their noun, in each way that those can be attached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from eisa.command.grounding.ambiguity import Ambiguous
from eisa.command.grounding.attributes import CLEARLY_M
from eisa.command.grounding.names import noun_like
from eisa.command.grounding.roles import LOOSE, PLACE, Role
from eisa.command.grounding.spatial import is_at, located
from eisa.command.parse.parser import Group, Phrase
from eisa.command.vocabulary import PLACES, SIZES
from eisa.isa.errors import Code, Failure

if TYPE_CHECKING:
    from eisa.command.grounding.references import ReferenceResolver


@dataclass
class Narrowing:
    """`noun` is that of the things, for which "one" stands in their phrases. `failures` say why a way led nowhere."""

    resolver: "ReferenceResolver"
    noun: str
    failures: list[Failure] = field(default_factory=list)

    def ways(self, found: list[str], phrases: Sequence[Phrase]) -> Iterator[tuple[list[str], list[str]]]:
        """For each: what is left, and the adjectives that the phrases amount to."""
        if not phrases:
            yield found, []
            return
        phrase = phrases[0]
        resolver = self.resolver
        if not phrase.groups:
            if not phrase.words and not self._may_describe(phrase, found):
                return
            resolver.hear(phrase.text)
            said = resolver.names.usual(phrase.words) or [resolver.side(phrase.relation)]
            yield from ((left, [*said, *more]) for left, more in self.ways(found, phrases[1:]))
            return
        for end in range(len(phrases), 0, -1):
            mentions = resolver.mentions
            noun = resolver.mentions.noun
            try:
                mentions.noun = "" if phrase.relation == "except" else self.noun or noun
                left = self._by(phrase, phrases[1:end], found)
                left = _without(phrase, found, left) if phrase.negated else left
            except Failure as failure:
                self.failures += [failure] * (end == 1 or isinstance(failure, Ambiguous))
                continue
            finally:
                mentions.noun = noun
            rest = phrases[end:]
            echo = phrase.relation == "with" and rest and _is_echo(rest[0])
            if echo:
                resolver.hear(rest[0].text)
            yield from self.ways(left, rest[1:] if echo else rest) if left else ()

    def _may_describe(self, place: Phrase, found: list[str]) -> bool:
        """Where the things do not differ that way, any comparison is true. So they must really be at that place."""
        layout = self.resolver.layout
        side = self.resolver.side(place.relation)
        if side not in PLACES:
            return False
        centers = np.array([layout[name].center for name in found])
        way = {"near": "front", "far": "back"}.get(side, side)
        spread_m = np.ptp(centers, axis=0).max() if way == "middle" else np.ptp(centers @ layout.axis(way))
        if spread_m > CLEARLY_M or not all(layout[name].seen for name in found):
            return True
        return not place.text.startswith(("toward", "closer", "away")) and is_at(way, found[0], layout)

    def _by(self, phrase: Phrase, own: Sequence[Phrase], found: list[str]) -> list[str]:
        """`own` describe the phrase's last noun."""
        resolver = self.resolver
        relation = phrase.relation
        groups = list(phrase.groups)
        if relation == "except":
            return self._except(groups, own, found)
        if relation in SIZES:
            return resolver.describer.exceeding(relation, found, resolver.things(groups[0], own))
        words = resolver.names.usual(groups[0].names[0]) if len(groups[0].names) == 1 else []
        if len(words) > 1 and words[-1] in PLACES and not resolver.possible(replace(groups[0], count=None), (), LOOSE):
            if words[-1] in ("near", "far"):
                raise Failure(Code.PHRASE, f"cannot honour {(word := groups[0].names[0][-1])!r} there", word=word)
            resolver.hear(*groups[0].names[0])
            relation = words[-1]
            groups[0] = replace(groups[0], names=(tuple(words[:-1]),))  # "from table center"
        others = [self._referents(each, own if each is groups[-1] else ()) for each in groups]
        resolver.describer.centers([*found, *(name for each in others for name in each)])
        placed = located(relation, found, others, resolver.layout, resolver.mentions.put, phrase.within)
        if relation == "of" and self.noun != resolver.noun_in(groups[0]):  # "the top layer of the drawer"
            placed = [name for name in found if name in placed or name in others[0]]
        return placed or [
            name for name in found if relation == "of" and any(self._is_part(name, other) for other in others[0])
        ]

    def _referents(self, group: Group, phrases: Sequence[Phrase]) -> list[str]:
        return (self.resolver.things if len(group.names) > 1 else self.resolver.candidates)(group, phrases, PLACE)

    def _except(self, groups: list[Group], own: Sequence[Phrase], found: list[str]) -> list[str]:
        among = Role(lambda _, name: name in found, "is not among those meant, so it cannot be an exception")
        left_out = list[str]()
        for group in groups:
            bare = group.names and not group.determiner and not any(map(noun_like, group.names[-1]))  # "not red"
            meant = replace(group, determiner="all") if bare else group
            left_out += self.resolver.things(meant, own if group is groups[-1] else (), among)
        return [name for name in found if name not in left_out]

    def _is_part(self, part: str, whole: str) -> bool:
        """For a scene in which `cabinet_top_drawer` is no child of `cabinet`."""
        names = self.resolver.names.of
        return part != whole and set(names[whole].words) <= set(names[part].words)


def _is_echo(phrase: Phrase) -> bool:
    """As at the end of "the mug with the bead in it"."""
    return phrase.relation in ("in", "on") and [each.pronoun for each in phrase.groups] == ["it"]


def _without(phrase: Phrase, found: list[str], excluded: list[str]) -> list[str]:
    """A negation is true of nearly anything, so one that rules nothing out may have been said of something else."""
    if not excluded and (len(found) < 2 or phrase.relation == "with"):
        cause = f"cannot honour {phrase.text!r} there; say it right after what it describes, or say 'except'"
        raise Failure(Code.PHRASE, cause, word=phrase.text)
    return [name for name in found if name not in excluded]
