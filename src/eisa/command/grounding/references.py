"""Reference resolution: from a noun phrase, with the phrases that modify it, to the objects that it refers to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eisa.command.grounding.anaphora import Mentions
from eisa.command.grounding.attributes import MARGIN_M, STATES, AttributeMatcher
from eisa.command.grounding.errors import Ambiguous, cannot_honor, listed, no_referent
from eisa.command.grounding.levels import check_told_apart, level_meant
from eisa.command.grounding.names import Names, noun_like
from eisa.command.grounding.regions import levels_of
from eisa.command.grounding.roles import ANYTHING, HANDLED, LOOSE, PLACE, Role
from eisa.command.grounding.spatial import is_at, located
from eisa.command.parse.compounds import TOWERS, simplified
from eisa.command.parse.parser import NounGroup, Phrase
from eisa.command.vocabulary import GENERIC, KINDS, MATERIALS, ORDINALS, PLACES, SIZES, singular
from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.graph import SceneGraph

MAX_PHRASES = 6  # after one noun
COMPARATIVES = ("closer", "nearer", "farther", "further", "far")
FLIPPED = {"left": "right", "right": "left"}


class ReferenceResolver:
    """Grounds the noun phrases of one command in a scene graph.

    `protected` objects come last in a free choice. What the command says to leave alone is `excepted` from plurals.
    `used_words` are the words of the present clause that have been used to find an object or a place.
    """

    def __init__(self, scene: SceneGraph, answers: Mapping[object, str], protected: frozenset[str]) -> None:
        self.scene = scene
        self.names = Names(scene)
        self.answers = answers
        self.protected = protected
        self.matcher = AttributeMatcher(scene, self.names)
        self.mentions = Mentions()
        self.excepted = frozenset[str]()
        self.used_words = set[str]()

    def mark_used(self, *texts: str) -> None:
        """Records that the words of these texts have been used."""
        self.used_words.update(word for text in texts for word in text.split())

    def things(
        self, group: NounGroup, phrases: Sequence[Phrase], role: Role = ANYTHING, besides: Sequence[str] = ()
    ) -> list[str]:
        """The referents of a noun phrase. `besides` are objects that have another role in the same clause."""
        if len(group.names) > 1 and (
            group.apart or self._plural(group, []) or not self.possible(group, phrases, role, besides)
        ):
            noun = self.matcher.noun_of(list(group.names[-1]))
            names = [name if noun in name or noun == "one" else (*name, noun) for name in group.names]
            singles = (replace(group, names=(name,), count=None, at=at) for at, name in enumerate(names, group.at))
            return [*dict.fromkeys(name for each in singles for name in self.things(each, phrases, role, besides))]
        said = " ".join([group.text, *(phrase.text for phrase in phrases)])
        group, phrases = simplified(group, phrases, self.names, self.used_words)
        found = self.candidates(group, phrases, role, besides)
        self.mentions.noun = self.noun_in(group) or self.mentions.noun
        uncounted = replace(group, determiner="", count=None)
        if group.determiner == "both" and len(found) == 1 and not self._plural(uncounted, found):
            return found  # "both the cup and the can"
        self._check_count(group, found)
        if (group.count and not group.exact) or group.determiner in ("any", "another") or group.pronoun == "something":
            found = found if group.count else self.matcher.plainest(self._words(group), found)
            chosen = sorted(found, key=lambda name: self._choice_cost(name, besides))[: group.count or 1]
            self.mentions.peers |= dict.fromkeys(chosen, found)
            return chosen
        if group.count or self._plural(group, found):
            return [name for name in found if group.count or name not in self.excepted] or found
        found = [name for name in found if name in self.scene.held and role is LOOSE and not group.pronoun] or found
        found = self._called_so(group, found) or found
        found = self._without_parts(found)
        known = [name for name in found if [name] in self.mentions.recent and not group.pronoun]
        found = known if len(known) == 1 else self.matcher.plainest(self._words(group), found)
        apt = [name for name in found if role.prefers(self.scene, name) and not known and not group.pronoun]
        return [self.one_of(apt if len(apt) == 1 else found, group.at, repr(said))]

    def _without_parts(self, found: Sequence[str]) -> list[str]:
        """Leaves out the parts of a loose thing that fits too: "the coat" is not its panel `coat_front`."""
        scene = self.scene
        wholes = {name for name in found if name in scene.things and scene[name].loose}
        return [name for name in found if name in wholes or name not in scene.things or scene.root(name) not in wholes]

    @staticmethod
    def _called_so(group: NounGroup, found: Sequence[str]) -> list[str]:
        """The thing whose id is the very word, if the others fit only by a synonym."""
        word = "_".join(each for name in group.names for each in name)
        literal = [name for name in found if word in name.casefold()]
        return literal if [name.casefold() for name in literal] == [word] else []

    def one_of(self, found: Sequence[str], key: object, what: str) -> str:
        """The only candidate, or the one that the answer under `key` chose. Otherwise raises `Ambiguous`."""
        if len(found) > 1 and self.answers.get(key) not in found:
            raise Ambiguous(key, what, found)
        return self.answers[key] if len(found) > 1 else found[0]

    def candidates(
        self, group: NounGroup, phrases: Sequence[Phrase], role: Role = ANYTHING, besides: Sequence[str] = ()
    ) -> list[str]:
        """All the objects that fit a noun phrase, however its phrases are attached. Raises `Failure` if none does."""
        if len(phrases) > MAX_PHRASES:
            raise Failure(Code.PHRASE, f"{group.text!r} has over {MAX_PHRASES} phrases after it; say it more simply")
        group, phrases = simplified(group, phrases, self.names, self.used_words)
        found, comparing, plural = self._named(group, role, besides)
        readings = list[list[str]]()
        attachment = _Attachment(self, self.noun_in(group))
        for narrowed, adjectives in attachment.readings(found, phrases):
            words = [*comparing, *adjectives]
            noun = ["one"] * all(
                word in (*STATES, *MATERIALS) or not noun_like(word) for word in adjectives
            )  # "that is empty"
            fitting, ranking = self.matcher.matching(words + noun, narrowed) if adjectives else (narrowed, words)
            if chosen := self._ranked(group, ranking, fitting, role, plural=plural):
                readings.append(chosen)
        if not readings:
            said = " ".join([group.text, *(phrase.text for phrase in phrases)])
            untrue = Failure(Code.UNKNOWN_NAME, f"nothing fits {said!r}: that is not true of {listed(found)}")
            raise (*attachment.failures, untrue)[0]
        if plural and any(set(reading) != set(readings[0]) for reading in readings):
            options = {" and ".join(reading): reading for reading in readings}
            return options[self.one_of(list(options), ("reading", group.at), repr(group.text))]
        return [*dict.fromkeys(name for reading in readings for name in reading)]

    def possible(self, group: NounGroup, phrases: Sequence[Phrase], role: Role, besides: Sequence[str] = ()) -> bool:
        """Whether any object fits the noun phrase."""
        try:
            return bool(self.candidates(group, phrases, role, besides))
        except Failure:
            return False

    def noun_in(self, group: NounGroup) -> str:
        """The head noun of a group, or "" for a pronoun or a generic word such as "thing"."""
        return "" if (noun := self.matcher.noun_of(self._words(group))) in GENERIC else noun

    def side(self, place: str) -> str:
        """A side from the speaker's viewpoint. "Your left" is the robot's, wherever the speaker stands."""
        faces = self.scene.view[:, 0] @ self.scene.base.rotation[:, 0] < 0
        return FLIPPED[place[4:]] if place.startswith("own_") and faces else place.removeprefix("own_")

    def _ranked(self, group: NounGroup, ranking: list[str], found: list[str], role: Role, *, plural: bool) -> list[str]:
        """What the words that compare select: some of `found`, or else a level of one."""
        *before, last = self._words(group) or [""]
        is_surface = last == "top" and self.matcher.noun_of(before) != "one"  # "the table top"
        is_place = role.admits in (PLACE.admits, ANYTHING.admits) or not any(self.scene[name].loose for name in found)
        vertical = ("top", "bottom") if is_place and not is_surface else ()
        said = [word for word in ranking if word in (*before, *vertical, *ORDINALS)]
        if level := level_meant(self.matcher, said, found):
            if not role.admits(self.scene, level):
                raise Failure(Code.PARAMETER, f"{level!r} {role.lacks}", entity=level)
            return [level]
        chosen = self.matcher.compared(ranking, found, plural, group.count)
        if chosen and len(found) == 1:
            check_told_apart(self.matcher, said, found[0], is_place=is_place and not self.scene.travel(found[0]))
        return chosen

    def _words(self, group: NounGroup) -> list[str]:
        return [word for name in group.names for word in self.names.lemmatize(name)]

    def _check_count(self, group: NounGroup, found: list[str]) -> None:
        count, exact = (group.count, group.exact) if group.among in (None, len(found)) else (group.among, True)
        if count is not None and (not 0 < count <= len(found) or (exact and len(found) > count)):
            there = "is 1" if len(found) == 1 else f"are {len(found)}"
            cause = f"{group.text!r} asks for {count}, and there {there}: {listed(found)}"
            raise Failure(Code.AMBIGUOUS, cause, candidates=found)
        if group.determiner == "any" and count is None and len(found) > 1 and self._plural(group, found):
            raise Failure(Code.AMBIGUOUS, f"{group.text!r} does not say how many", candidates=found)

    def _plural(self, group: NounGroup, found: list[str]) -> bool:
        collective = group.determiner in ("all", "both") or group.pronoun in ("them", "everything", "rest")
        if collective or (group.count or 0) > 1:
            return True
        noun = self.matcher.noun_of([word for name in group.names for word in name])
        mass_noun = noun in ("stuff", "cutlery") or (noun in TOWERS and noun not in self.names.nouns)
        many = singular(noun) != noun or mass_noun
        return many and not (found and self.names.plurals.issuperset(found))

    def _named(self, group: NounGroup, role: Role, besides: Sequence[str]) -> tuple[list[str], list[str], bool]:
        """The objects that a group's own words fit, the words that compare them, and whether several are meant."""
        scene = self.scene
        mentions = self.mentions
        self.mark_used(*([group.text] if group.pronoun else map(" ".join, group.names)))
        if group.pronoun in ("it", "them"):
            return mentions.antecedent(group, role, besides, scene, self.names), [], group.pronoun == "them"
        if group.pronoun == "me":
            if not (people := scene.people):
                raise Failure(Code.UNKNOWN_NAME, f"the scene has no person to be {group.text!r}")
            return people, [], False
        fresh = "other" in self._words(group) or group.determiner == "another" or group.pronoun == "rest"
        words = self._completed(group)
        unselective = role.admits in (LOOSE.admits, HANDLED.admits, ANYTHING.admits, PLACE.admits)
        vague = unselective and self.matcher.noun_of(words) in GENERIC
        taken = {*besides, *(name for each in mentions.recent for name in each if fresh)}
        pool = [name for name in scene.nameable if name not in taken and (scene[name].loose or not vague)]
        if fresh and group.pronoun != "everything" and {*self._words(group)} <= {"other", "one"} and mentions.recent:
            peers = mentions.peers.get(mentions.recent[0][0], ()) if "else" not in group.text else ()
            pool = [name for name in pool if name in peers] or pool  # "one of the red cubes, and the other"
        found, comparing = self.matcher.matching(words, (name for name in pool if role.admits(scene, name)))
        if not found and vague and role.admits in (ANYTHING.admits, PLACE.admits):
            found, comparing = self.matcher.matching(words, (name for name in scene.things if name not in taken))
        if not found:
            if named := [name for name in self.matcher.matching(words, besides)[0] if not fresh and not vague]:
                raise Failure(Code.CONTRADICTION, f"{named[0]!r} cannot go on, in or beside itself")
            raise no_referent(group.text, words, role, self.matcher)
        return found, comparing, self._plural(group, found)

    def _completed(self, group: NounGroup) -> list[str]:
        """A group's words, with the noun that it leaves out."""
        words = [word for word in self._words(group) if word not in ("other", "matching")]
        if words and words[-1] in TOWERS and words[-1] not in self.names.nouns:
            words = ["stacked", *words[:-1]] if len(words) > 1 else ["stacked", "thing"]
        noun = self.matcher.noun_of(words)
        last = words[-1] if words else ""
        adverb = last in (*PLACES, *SIZES) and last != "top" and noun in words[:-1]  # "move the cube closer"
        if adverb and not any({noun, last} <= {*name.words} for name in self.names.of.values()):
            word = group.names[-1][-1]
            raise Failure(Code.PHRASE, f"cannot honor {word!r} in {group.text!r}; say where it is to go", word=word)
        if noun == "one" and self.mentions.noun and (not group.pronoun or group.text == "the others"):
            return [*(word for word in words if word != "one"), self.mentions.noun]
        if noun == "one" and last in KINDS["fruit"]:  # "the orange" is no color
            cause = f"nothing in the scene is {group.text!r}; for the color, say 'the {last} one'"
            raise Failure(Code.UNKNOWN_NAME, cause, name=group.text)
        return words

    def _choice_cost(self, name: str, besides: Sequence[str]) -> tuple[object, ...]:
        scene = self.scene
        there = any(scene.is_on(name, each) or scene.is_within(name, each) for each in besides)
        return (
            name in self.protected or name in self.excepted,
            name not in scene.held,
            there or name in self.mentions.put,
            len(scene.supported_objects(name)),
            norm(scene[name].center - scene.base.position),
        )


@dataclass
class _Attachment:
    """Filters candidates by the phrases after their noun, in each way that those can be attached.

    `noun` is the candidates' own, for which "one" stands in the phrases. `failures` say why an attachment failed.
    """

    resolver: ReferenceResolver
    noun: str
    failures: list[Failure] = field(default_factory=list)

    def readings(self, found: list[str], phrases: Sequence[Phrase]) -> Iterator[tuple[list[str], list[str]]]:
        """For each attachment, the candidates that are left and the adjectives that the phrases amount to."""
        if not phrases:
            yield found, []
            return
        phrase = phrases[0]
        resolver = self.resolver
        if phrase.result:
            return
        if not phrase.groups:
            if not phrase.words and not self._may_describe(phrase, found):
                return
            resolver.mark_used(phrase.text)
            said = resolver.names.lemmatize(phrase.words) or [resolver.side(phrase.relation)]
            if phrase.negated:
                found = _without(phrase, found, resolver.matcher.compared(said, found, plural=False, count=None))
                said = []
            yield from ((left, [*said, *more]) for left, more in self.readings(found, phrases[1:]))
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
                resolver.mark_used(rest[0].text)
            yield from self.readings(left, rest[1:] if echo else rest) if left else ()

    def _may_describe(self, place: Phrase, found: list[str]) -> bool:
        """Whether a bare place can describe them. If they do not differ that way, they must really be at that place."""
        scene = self.resolver.scene
        side = self.resolver.side(place.relation)
        if side not in PLACES:
            return False
        if side in ("top", "bottom") and any(levels_of(scene, self.resolver.names, name) for name in found):
            return True
        centers = np.array([scene[name].center for name in found])
        direction = {"near": "front", "far": "back"}.get(side, side)
        spread_m = np.ptp(centers, axis=0).max() if direction == "middle" else np.ptp(centers @ scene.axis(direction))
        if spread_m > MARGIN_M or not all(scene[name].seen for name in found):
            return True
        return not place.text.startswith(("toward", "closer", "away")) and is_at(direction, found[0], scene)

    def _by(self, phrase: Phrase, own: Sequence[Phrase], found: list[str]) -> list[str]:
        """Those of `found` that the phrase is true of. `own` are the phrases that describe its last noun."""
        resolver = self.resolver
        relation = phrase.relation
        groups = list(phrase.groups)
        if relation == "except":
            return self._except(groups, own, found)
        if len(found) < 2 and (word := next((each for each in phrase.text.split() if each in COMPARATIVES), "")):
            raise cannot_honor(word, "no goal keeps a distance, and there is nothing to compare; say where it is to go")
        if relation in SIZES:
            return resolver.matcher.exceeding(relation, found, resolver.things(groups[0], own))
        words = resolver.names.lemmatize(groups[0].names[0]) if len(groups[0].names) == 1 else []
        if len(words) > 1 and words[-1] in PLACES and not resolver.possible(replace(groups[0], count=None), (), LOOSE):
            if words[-1] in ("near", "far"):
                raise Failure(Code.PHRASE, f"cannot honor {(word := groups[0].names[0][-1])!r} there", word=word)
            resolver.mark_used(*groups[0].names[0])
            relation = "on" if words[-1] == "top" else words[-1]
            groups[0] = replace(groups[0], names=(tuple(words[:-1]),))  # "from table center"
        others = [self._referents(group, own if group is groups[-1] else ()) for group in groups]
        resolver.matcher.centers([*found, *(name for each in others for name in each)])
        side = "top" if relation == "on" and "top" in phrase.text.split(" of ")[0].split() else relation
        parts = [name for name in found if not set(resolver.scene.manifest.lineage(name)[1:]).isdisjoint(others[0])]
        if side in PLACES and len(parts) > 1 and phrase.within is not False:  # "the drawer at the bottom of the chest"
            named, comparing = resolver.matcher.matching([side, "one"], parts)
            return resolver.matcher.compared(comparing, named, plural=False, count=None)
        if relation == "on":
            others[0] = _chest_of(resolver.scene, others[0]) or others[0]
        placed = located(relation, found, others, resolver.scene, resolver.mentions.put, phrase.within)
        if relation == "of" and self.noun != resolver.noun_in(groups[0]):  # "the top layer of the drawer"
            placed = [name for name in found if name in placed or name in others[0]]
        if placed or relation != "of":
            return placed
        return [name for name in found if any(self._is_part(name, other) for other in others[0])]

    def _referents(self, group: NounGroup, phrases: Sequence[Phrase]) -> list[str]:
        return (self.resolver.things if len(group.names) > 1 else self.resolver.candidates)(group, phrases, PLACE)

    def _except(self, groups: list[NounGroup], own: Sequence[Phrase], found: list[str]) -> list[str]:
        among = Role(lambda _, name: name in found, "is not among those meant, so it cannot be an exception")
        left_out = list[str]()
        for group in groups:
            bare = group.names and not group.determiner and not any(map(noun_like, group.names[-1]))  # "not red"
            meant = replace(group, determiner="all") if bare else group
            left_out += self.resolver.things(meant, own if group is groups[-1] else (), among)
        return [name for name in found if name not in left_out]

    def _is_part(self, part: str, whole: str) -> bool:
        """Whether the names alone make it a part, as when `cabinet_top_drawer` is no child of `cabinet`."""
        names = self.resolver.names.of
        return part != whole and set(names[whole].words) <= set(names[part].words)


def _chest_of(scene: SceneGraph, names: list[str]) -> list[str]:
    """The chest that these are all the drawers of, if any."""
    drawers = len(names) > 1 and all(scene.travel(name) and scene[name].hollow for name in names)
    return [scene.root(names[0])] if drawers and set(scene.moving_parts(scene.root(names[0]))) == set(names) else []


def _is_echo(phrase: Phrase) -> bool:
    """Whether the phrase is a resumptive one, as at the end of "the mug with the bead in it"."""
    return phrase.relation in ("in", "on") and [group.pronoun for group in phrase.groups] == ["it"]


def _without(phrase: Phrase, found: list[str], excluded: list[str]) -> list[str]:
    """Applies a negated phrase. Raises `Failure` if it rules nothing out, since it may describe something else."""
    if not excluded and (len(found) < 2 or phrase.relation == "with"):
        cause = f"cannot honor {phrase.text!r} there; say it right after what it describes, or say 'except'"
        raise Failure(Code.PHRASE, cause, word=phrase.text)
    return [name for name in found if name not in excluded]
