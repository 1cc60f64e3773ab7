"""From a noun phrase to the things that it means."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eisa.command.describing import Describer
from eisa.command.locating import located
from eisa.command.naming import Names
from eisa.command.syntax import Group, Phrase
from eisa.command.vocabulary import GENERIC, PACKAGING, PLACES, singular
from eisa.geometry.transform import norm
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure
from eisa.layout.layout import Layout

MOST_PHRASES = 6  # after one noun
TOWERS = ("tower", "stack", "pile")
FLIPPED = {"left": "right", "right": "left"}


class Role(NamedTuple):
    """What a thing must be in order to take part. `lacks` ends the message for one that is not."""

    admits: Callable[[Layout, str], bool]
    lacks: str = ""


ANYTHING = Role(lambda layout, name: True)
LOOSE = Role(lambda layout, name: layout[name].loose, "is fixed, and cannot be moved")
JOINTED = Role(lambda layout, name: bool(layout.moving_parts(name)), "has no slide or hinge")
HANDLED = Role(lambda layout, name: layout[name].loose or bool(layout.travel(name)), LOOSE.lacks)


class Ambiguous(Failure):
    """An answer under `key` settles it."""

    def __init__(self, key: object, what: str, options: Sequence[str]) -> None:
        super().__init__(Code.AMBIGUOUS, f"{what} may mean {' or '.join(options)}; say which", candidates=list(options))
        self.key, self.question, self.options = key, f"Which is meant by {what}?", list(options)


@dataclass
class Mentions:
    """What the command has said so far. `recent` has the latest first, and `put` where each thing is to go.

    "One" stands for `noun`, which is that of the last thing handled, or for `place`, that of its destination.
    """

    recent: list[list[str]] = field(default_factory=list)
    put: dict[str, str] = field(default_factory=dict)
    noun: str = ""
    place: str = ""


class Referrer:
    """`spared` things are left out wherever a choice is free."""

    def __init__(self, layout: Layout, answers: Mapping[object, str], spared: frozenset[str]) -> None:
        self.layout, self.names, self.answers, self.spared = layout, Names(layout), answers, spared
        self.describer, self.mentions = Describer(layout, self.names), Mentions()

    def things(
        self, group: Group, phrases: Sequence[Phrase], role: Role = ANYTHING, besides: Sequence[str] = ()
    ) -> list[str]:
        """All that are meant. `besides` take another part in the same clause."""
        if len(group.names) > 1 and (
            group.apart or self._plural(group, []) or not self._possible(group, phrases, role, besides)
        ):
            noun = self.describer.noun_of(list(group.names[-1]))
            names = [name if noun in name or noun == "one" else (*name, noun) for name in group.names]
            singles = (
                replace(group, names=(name,), count=None, at=group.at + index) for index, name in enumerate(names)
            )
            return [*dict.fromkeys(name for each in singles for name in self.things(each, phrases, role, besides))]
        found = self.candidates(group, phrases, role, besides)
        words = [word for name in group.names for word in self.names.usual(name)]
        if words and (noun := self.describer.noun_of(words)) not in GENERIC:
            self.mentions.noun = noun
        if (
            group.determiner == "both"
            and len(found) == 1
            and not self._plural(replace(group, determiner="", count=None), found)
        ):
            return found  # "both the cup and the can"
        if group.count is not None and (
            len(found) < group.count or (group.exact and len(found) > group.count) or not group.count
        ):
            there = "is 1" if len(found) == 1 else f"are {len(found)}"
            cause = f"{group.text!r} asks for {group.count}, and there {there}: {_listed(found)}"
            raise Failure(Code.AMBIGUOUS, cause, candidates=found)
        if group.determiner == "any" and group.count is None and len(found) > 1 and self._plural(group, found):
            raise Failure(Code.AMBIGUOUS, f"{group.text!r} does not say how many", candidates=found)
        if (group.count and not group.exact) or group.determiner in ("any", "another") or group.pronoun == "something":
            found = found if group.count else self.describer.plainest(words, found)
            return sorted(found, key=lambda name: self._handiness(name, besides))[: group.count or 1]
        if group.count or self._plural(group, found):
            return found
        found = [name for name in found if name in self.layout.held and role is LOOSE] or found
        known = [name for name in found if [name] in self.mentions.recent and not group.pronoun]
        found = known if len(known) == 1 else found
        return [
            self.one_of(
                self.describer.plainest(words, found),
                group.at,
                repr(" ".join([group.text, *(each.text for each in phrases)])),
            )
        ]

    def one_of(self, found: Sequence[str], key: object, what: str) -> str:
        if len(found) > 1 and self.answers.get(key) not in found:
            raise Ambiguous(key, what, found)
        return self.answers[key] if len(found) > 1 else found[0]

    def candidates(
        self, group: Group, phrases: Sequence[Phrase], role: Role = ANYTHING, besides: Sequence[str] = ()
    ) -> list[str]:
        """All that fit, however the phrases are attached. Raises if there is none."""
        if len(phrases) > MOST_PHRASES:
            raise Failure(Code.PHRASE, f"{group.text!r} has over {MOST_PHRASES} phrases after it; say it more simply")
        group, phrases = self._compounded(group, list(phrases))
        found, comparing, plural = self._named(group, role, besides)
        readings, failures = list[list[str]](), list[Failure]()
        for narrowed, adjectives in self._narrowed(found, phrases, group, failures):
            fitting = self.describer.matching(adjectives, narrowed) if adjectives else (narrowed, [])
            if chosen := self.describer.compared([*comparing, *fitting[1]], fitting[0], plural):
                readings.append(chosen)
        if not readings:
            said = " ".join([group.text, *(each.text for each in phrases)])
            raise (
                failures[0]
                if failures
                else Failure(Code.UNKNOWN_NAME, f"nothing fits {said!r}: that is not true of {_listed(found)}")
            )
        if plural and any(set(each) != set(readings[0]) for each in readings):
            options = {" and ".join(each): each for each in readings}
            return options[self.one_of(list(options), ("reading", group.at), repr(group.text))]
        return [*dict.fromkeys(name for each in readings for name in each)]

    def _possible(self, group: Group, phrases: Sequence[Phrase], role: Role, besides: Sequence[str]) -> bool:
        try:
            return bool(self.candidates(group, phrases, role, besides))
        except Failure:
            return False

    def _plural(self, group: Group, found: list[str]) -> bool:
        if (
            group.determiner in ("all", "both")
            or (group.count or 0) > 1
            or group.pronoun in ("them", "everything", "rest")
        ):
            return True
        said = [word for name in group.names for word in name]
        noun = self.describer.noun_of(said)
        many = (
            singular(noun) != noun or noun in ("stuff", "cutlery") or (noun in TOWERS and noun not in self.names.nouns)
        )
        return many and not (found and self.names.plurals.issuperset(found))

    def _compounded(self, group: Group, phrases: list[Phrase]) -> tuple[Group, list[Phrase]]:
        """ "A bottle of wine" is a wine bottle, "a tower of cubes" a cube tower, and "the drawer handle" the drawer."""
        if group.pronoun == "rest" and phrases and phrases[0].relation == "of":
            return phrases[0].groups[0].described("other"), phrases[1:]
        if len(group.names) != 1:
            return group, phrases
        (*before, noun), nouns = group.names[0], self.names.nouns
        if phrases and phrases[0].relation == "of" and len((inner := phrases[0].groups[0]).names) == 1:
            if noun in ("handle", "knob") and noun not in nouns:
                return self._compounded(inner, phrases[1:])
            if (singular(noun) in PACKAGING and not inner.determiner) or noun in TOWERS:
                whole = (*before, *inner.names[0], noun)
                return replace(group, names=(whole,), text=f"{group.text} {phrases[0].text}"), phrases[1:]
        return replace(group, names=(tuple(before),)) if before and noun in (
            "handle",
            "knob",
        ) and noun not in nouns else group, phrases

    def _named(self, group: Group, role: Role, besides: Sequence[str]) -> tuple[list[str], list[str], bool]:
        layout, mentions = self.layout, self.mentions
        if group.pronoun in ("it", "them"):
            return self._antecedent(group, role, besides), [], group.pronoun == "them"
        if group.pronoun == "me":
            if not (people := [name for name in layout.things if layout[name].info.person]):
                raise Failure(Code.UNKNOWN_NAME, f"the scene has no person to be {group.text!r}")
            return people, [], False
        words = [word for name in group.names for word in self.names.usual(name)]
        fresh = "other" in words or group.determiner == "another" or group.pronoun == "rest"
        words = [word for word in words if word not in ("other", "matching")]
        if words and words[-1] in TOWERS and words[-1] not in self.names.nouns:
            words = ["stacked", *words[:-1]] if len(words) > 1 else ["stacked", "thing"]
        noun = self.describer.noun_of(words)
        if noun == "one" and mentions.noun and (not group.pronoun or group.text == "the others"):
            words = [*(word for word in words if word != "one"), mentions.noun]
        vague = self.describer.noun_of(words) in GENERIC and role in (LOOSE, HANDLED, ANYTHING)
        taken = {*besides, *(name for each in mentions.recent for name in each if fresh)}
        pool = [name for name in layout.things if name not in taken and (layout[name].loose or not vague)]
        found, comparing = self.describer.matching(words, (name for name in pool if role.admits(layout, name)))
        if not found and vague and role is ANYTHING:
            found, comparing = self.describer.matching(words, (name for name in layout.things if name not in taken))
        if not found:
            if named := [name for name in self.describer.matching(words, besides)[0] if not fresh and not vague]:
                raise Failure(Code.CONTRADICTION, f"{named[0]!r} cannot go on, in or beside itself")
            raise self._nothing(group, words, role)
        if vague:
            found = [name for name in found if name not in self.spared] or found
        return found, comparing, self._plural(group, found)

    def _antecedent(self, group: Group, role: Role, besides: Sequence[str]) -> list[str]:
        for names in (*self.mentions.recent, list(self.layout.held)):
            fits = all(role.admits(self.layout, name) and name not in besides for name in names)
            if (
                names
                and fits
                and ((len(names) > 1 or names[0] in self.names.plurals) if group.pronoun == "them" else len(names) == 1)
            ):
                holder = self.mentions.put.get(names[0], "") if len(names) == 1 and role in (LOOSE, HANDLED) else ""
                return [*names, *[holder] * bool(holder and self.layout[holder].loose and holder not in besides)]
        raise Failure(Code.UNKNOWN_NAME, f"nothing that was said before can be {group.text!r}")

    def _narrowed(
        self, found: list[str], phrases: Sequence[Phrase], group: Group, failures: list[Failure]
    ) -> Iterator[tuple[list[str], list[str]]]:
        """For each way to attach the phrases: what is left, and the adjectives that they amount to."""
        if not phrases:
            yield found, []
            return
        phrase = phrases[0]
        if not phrase.groups:
            said = self.names.usual(phrase.words) or [self.side(phrase.relation)]
            yield from ((left, [*said, *more]) for left, more in self._narrowed(found, phrases[1:], group, failures))
            return
        for end in range(len(phrases), 0, -1):
            try:
                left = self._by(phrase, phrases[1:end], found)
            except Failure as failure:
                failures += [failure] * (end == 1 or isinstance(failure, Ambiguous))
                continue
            rest = phrases[end:]
            echo = phrase.relation == "with" and rest and rest[0].groups and rest[0].groups[0].pronoun == "it"
            yield from self._narrowed(left, rest[1:] if echo else rest, group, failures) if left else ()

    def _by(self, phrase: Phrase, own: Sequence[Phrase], found: list[str]) -> list[str]:
        """`own` describe the phrase's last noun."""
        relation, groups = phrase.relation, list(phrase.groups)
        if relation == "except":
            return self._except(groups, own, found)
        words = self.names.usual(groups[0].names[0]) if len(groups[0].names) == 1 else []
        if (
            len(words) > 1 and words[-1] in PLACES and not self._possible(replace(groups[0], count=None), (), LOOSE, ())
        ):  # "from table center"
            relation, groups[0] = words[-1], replace(groups[0], names=(tuple(words[:-1]),))
        others = [self._referents(each, own if each is groups[-1] else ()) for each in groups]
        self.describer.centers([*found, *(name for each in others for name in each)])
        by_name = [
            name
            for name in found
            if relation == "of" and any(_part_by_name(self.names, name, other) for other in others[0])
        ]
        return located(relation, found, others, self.layout, self.mentions.put) or by_name

    def _referents(self, group: Group, phrases: Sequence[Phrase]) -> list[str]:
        return self.things(group, phrases) if len(group.names) > 1 else self.candidates(group, phrases)

    def _except(self, groups: list[Group], own: Sequence[Phrase], found: list[str]) -> list[str]:
        among = Role(lambda _, name: name in found, "is not among those meant, so it cannot be an exception")
        noun, self.mentions.noun = self.mentions.noun, ""
        left_out = [name for each in groups for name in self.things(each, own if each is groups[-1] else (), among)]
        self.mentions.noun = noun
        return [name for name in found if name not in left_out]

    def side(self, place: str) -> str:
        """ "Your left" is the robot's, wherever the speaker stands."""
        faces = self.layout.view[:, 0] @ self.layout.base.rotation[:, 0] < 0
        return FLIPPED[place[4:]] if place.startswith("own_") and faces else place.removeprefix("own_")

    def _handiness(self, name: str, besides: Sequence[str]) -> tuple[object, ...]:
        layout = self.layout
        there = any(layout.is_on(name, each) or layout.is_within(name, each) for each in besides)
        away_m = norm(layout[name].center - layout.base.position)
        return (
            name in self.spared,
            name not in layout.held,
            there or name in self.mentions.put,
            len(layout.riders(name)),
            away_m,
        )

    def _nothing(self, group: Group, words: list[str], role: Role) -> Failure:
        layout, noun = self.layout, self.describer.noun_of(words)
        if unfit := [
            name for name in self.describer.matching(words, layout.things)[0] if not role.admits(layout, name)
        ]:
            return Failure(Code.PARAMETER, f"{unfit[0]!r} {role.lacks}", entity=unfit[0])
        if noun not in GENERIC and (alike := self.describer.matching([noun], layout.things)[0]):
            odd = next(
                (word for word in words if word != noun and not self.describer.matching([word, noun], alike)[0]), None
            )
            cause = f"no {noun} is known to be {odd!r}" if odd else f"no {noun} is left to be {group.text!r}"
            return Failure(Code.UNKNOWN_NAME, f"{cause}; there is {_listed(alike)}", candidates=alike)
        begun = (end for end in range(len(words) - 1, 0, -1) if words[end - 1] in self.names.nouns)
        if end := next((end for end in begun if self.describer.matching(words[:end], layout.things)[0]), 0):
            return Failure(
                Code.UNKNOWN_NAME, f"cannot honour {' '.join(words[end:])!r} in {group.text!r}", name=group.text
            )
        hint = suggest("_".join(words), layout.things)
        return Failure(Code.UNKNOWN_NAME, f"nothing in the scene is {group.text!r}; {hint}", name=group.text)


def _part_by_name(names: Names, part: str, whole: str) -> bool:
    """For a scene in which `cabinet_top_drawer` is no child of `cabinet`."""
    return part != whole and set(names.of[whole].words) <= set(names.of[part].words)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
