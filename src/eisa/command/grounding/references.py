"""From a noun phrase to the things that it means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eisa.command.grounding.ambiguity import Ambiguous
from eisa.command.grounding.anaphora import Mentions
from eisa.command.grounding.attributes import STATES, Describer
from eisa.command.grounding.modifiers import Narrowing
from eisa.command.grounding.names import Names, noun_like
from eisa.command.grounding.roles import ANYTHING, HANDLED, LOOSE, PLACE, Role
from eisa.command.grounding.unknown_name import listed, nothing_is
from eisa.command.parse.compounds import TOWERS, simplified
from eisa.command.parse.parser import Group, Phrase
from eisa.command.vocabulary import GENERIC, KINDS, PLACES, SIZES, singular
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.graph import SceneGraph

MOST_PHRASES = 6  # after one noun
FLIPPED = {"left": "right", "right": "left"}


class ReferenceResolver:
    """`spared` things come last in a free choice. What the command says to leave alone is `excepted` from plurals.

    `heard` are the words of the present clause that have been used to find a thing or a place.
    """

    def __init__(self, layout: SceneGraph, answers: Mapping[object, str], spared: frozenset[str]) -> None:
        self.layout = layout
        self.names = Names(layout)
        self.answers = answers
        self.spared = spared
        self.describer = Describer(layout, self.names)
        self.mentions = Mentions()
        self.excepted = frozenset[str]()
        self.heard = set[str]()

    def hear(self, *texts: str) -> None:
        self.heard.update(word for text in texts for word in text.split())

    def things(
        self, group: Group, phrases: Sequence[Phrase], role: Role = ANYTHING, besides: Sequence[str] = ()
    ) -> list[str]:
        """All that are meant. `besides` take another part in the same clause."""
        if len(group.names) > 1 and (
            group.apart or self._plural(group, []) or not self.possible(group, phrases, role, besides)
        ):
            noun = self.describer.noun_of(list(group.names[-1]))
            names = [name if noun in name or noun == "one" else (*name, noun) for name in group.names]
            singles = (
                replace(group, names=(name,), count=None, at=group.at + index) for index, name in enumerate(names)
            )
            return [*dict.fromkeys(name for each in singles for name in self.things(each, phrases, role, besides))]
        said = " ".join([group.text, *(each.text for each in phrases)])
        group, phrases = simplified(group, phrases, self.names, self.heard)
        found = self.candidates(group, phrases, role, besides)
        self.mentions.noun = self.noun_in(group) or self.mentions.noun
        uncounted = replace(group, determiner="", count=None)
        if group.determiner == "both" and len(found) == 1 and not self._plural(uncounted, found):
            return found  # "both the cup and the can"
        self._check_count(group, found)
        if (group.count and not group.exact) or group.determiner in ("any", "another") or group.pronoun == "something":
            found = found if group.count else self.describer.plainest(self._words(group), found)
            chosen = sorted(found, key=lambda name: self._handiness(name, besides))[: group.count or 1]
            self.mentions.peers |= dict.fromkeys(chosen, found)
            return chosen
        if group.count or self._plural(group, found):
            return [name for name in found if group.count or name not in self.excepted] or found
        found = [name for name in found if name in self.layout.held and role is LOOSE and not group.pronoun] or found
        found = self._called_so(group, found) or found
        known = [name for name in found if [name] in self.mentions.recent and not group.pronoun]
        found = known if len(known) == 1 else self.describer.plainest(self._words(group), found)
        apt = [name for name in found if role.prefers(self.layout, name) and not known and not group.pronoun]
        return [self.one_of(apt if len(apt) == 1 else found, group.at, repr(said))]

    @staticmethod
    def _called_so(group: Group, found: Sequence[str]) -> list[str]:
        """The thing whose id is the very word, if the others fit only by a synonym."""
        word = "_".join(each for name in group.names for each in name)
        literal = [name for name in found if word in name.casefold()]
        return literal if [name.casefold() for name in literal] == [word] else []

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
        group, phrases = simplified(group, phrases, self.names, self.heard)
        found, comparing, plural = self._named(group, role, besides)
        readings = list[list[str]]()
        narrowing = Narrowing(self, self.noun_in(group))
        for narrowed, adjectives in narrowing.ways(found, phrases):
            words = [*comparing, *adjectives]
            noun = ["one"] * all(word in STATES or not noun_like(word) for word in adjectives)  # "that is empty"
            fitting, comparing_too = (
                self.describer.matching(words + noun, narrowed) if adjectives else (narrowed, words)
            )
            if chosen := self.describer.compared(comparing_too, fitting, plural, group.count):
                readings.append(chosen)
        if not readings:
            said = " ".join([group.text, *(each.text for each in phrases)])
            untrue = Failure(Code.UNKNOWN_NAME, f"nothing fits {said!r}: that is not true of {listed(found)}")
            raise (*narrowing.failures, untrue)[0]
        if plural and any(set(each) != set(readings[0]) for each in readings):
            options = {" and ".join(each): each for each in readings}
            return options[self.one_of(list(options), ("reading", group.at), repr(group.text))]
        return [*dict.fromkeys(name for each in readings for name in each)]

    def possible(self, group: Group, phrases: Sequence[Phrase], role: Role, besides: Sequence[str] = ()) -> bool:
        try:
            return bool(self.candidates(group, phrases, role, besides))
        except Failure:
            return False

    def noun_in(self, group: Group) -> str:
        """Nothing for a pronoun, or for a word such as "thing"."""
        return "" if (noun := self.describer.noun_of(self._words(group))) in GENERIC else noun

    def side(self, place: str) -> str:
        """ "Your left" is the robot's, wherever the speaker stands."""
        faces = self.layout.view[:, 0] @ self.layout.base.rotation[:, 0] < 0
        return FLIPPED[place[4:]] if place.startswith("own_") and faces else place.removeprefix("own_")

    def _words(self, group: Group) -> list[str]:
        return [word for name in group.names for word in self.names.usual(name)]

    def _check_count(self, group: Group, found: list[str]) -> None:
        count, exact = (group.count, group.exact) if group.among in (None, len(found)) else (group.among, True)
        if count is not None and (not 0 < count <= len(found) or (exact and len(found) > count)):
            there = "is 1" if len(found) == 1 else f"are {len(found)}"
            cause = f"{group.text!r} asks for {count}, and there {there}: {listed(found)}"
            raise Failure(Code.AMBIGUOUS, cause, candidates=found)
        if group.determiner == "any" and count is None and len(found) > 1 and self._plural(group, found):
            raise Failure(Code.AMBIGUOUS, f"{group.text!r} does not say how many", candidates=found)

    def _plural(self, group: Group, found: list[str]) -> bool:
        if (
            group.determiner in ("all", "both")
            or (group.count or 0) > 1
            or group.pronoun in ("them", "everything", "rest")
        ):
            return True
        noun = self.describer.noun_of([word for name in group.names for word in name])
        many = (
            singular(noun) != noun or noun in ("stuff", "cutlery") or (noun in TOWERS and noun not in self.names.nouns)
        )
        return many and not (found and self.names.plurals.issuperset(found))

    def _named(self, group: Group, role: Role, besides: Sequence[str]) -> tuple[list[str], list[str], bool]:
        """Those that its own words fit, the words that compare them, and whether several are meant."""
        layout = self.layout
        mentions = self.mentions
        self.hear(*([group.text] if group.pronoun else map(" ".join, group.names)))
        if group.pronoun in ("it", "them"):
            return mentions.antecedent(group, role, besides, layout, self.names), [], group.pronoun == "them"
        if group.pronoun == "me":
            if not (people := layout.people):
                raise Failure(Code.UNKNOWN_NAME, f"the scene has no person to be {group.text!r}")
            return people, [], False
        fresh = "other" in self._words(group) or group.determiner == "another" or group.pronoun == "rest"
        words = self._completed(group)
        vague = self.describer.noun_of(words) in GENERIC and role.admits in (
            each.admits for each in (LOOSE, HANDLED, ANYTHING, PLACE)
        )
        taken = {*besides, *(name for each in mentions.recent for name in each if fresh)}
        pool = [name for name in layout.nameable if name not in taken and (layout[name].loose or not vague)]
        if fresh and group.pronoun != "everything" and {*self._words(group)} <= {"other", "one"} and mentions.recent:
            peers = mentions.peers.get(mentions.recent[0][0], ()) if "else" not in group.text else ()
            pool = [name for name in pool if name in peers] or pool  # "one of the red cubes, and the other"
        found, comparing = self.describer.matching(words, (name for name in pool if role.admits(layout, name)))
        if not found and vague and role.admits in (ANYTHING.admits, PLACE.admits):
            found, comparing = self.describer.matching(words, (name for name in layout.things if name not in taken))
        if not found:
            if named := [name for name in self.describer.matching(words, besides)[0] if not fresh and not vague]:
                raise Failure(Code.CONTRADICTION, f"{named[0]!r} cannot go on, in or beside itself")
            raise nothing_is(group.text, words, role, self.describer)
        return found, comparing, self._plural(group, found)

    def _completed(self, group: Group) -> list[str]:
        """Its words, with the noun that it leaves out."""
        words = [word for word in self._words(group) if word not in ("other", "matching")]
        if words and words[-1] in TOWERS and words[-1] not in self.names.nouns:
            words = ["stacked", *words[:-1]] if len(words) > 1 else ["stacked", "thing"]
        noun = self.describer.noun_of(words)
        last = words[-1] if words else ""
        adverb = last in (*PLACES, *SIZES) and last != "top" and noun in words[:-1]  # "move the cube closer"
        if adverb and not any({noun, last} <= {*name.words} for name in self.names.of.values()):
            word = group.names[-1][-1]
            raise Failure(Code.PHRASE, f"cannot honour {word!r} in {group.text!r}; say where it is to go", word=word)
        if noun == "one" and self.mentions.noun and (not group.pronoun or group.text == "the others"):
            return [*(word for word in words if word != "one"), self.mentions.noun]
        if noun == "one" and last in KINDS["fruit"]:  # "the orange" is no colour
            cause = f"nothing in the scene is {group.text!r}; for the colour, say 'the {last} one'"
            raise Failure(Code.UNKNOWN_NAME, cause, name=group.text)
        return words

    def _handiness(self, name: str, besides: Sequence[str]) -> tuple[object, ...]:
        layout = self.layout
        there = any(layout.is_on(name, each) or layout.is_within(name, each) for each in besides)
        return (
            name in self.spared or name in self.excepted,
            name not in layout.held,
            there or name in self.mentions.put,
            len(layout.supported_objects(name)),
            norm(layout[name].center - layout.base.position),
        )
