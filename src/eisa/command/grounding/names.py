"""The words that refer to each object: those of its name, its color and its shape."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from eisa.command.grounding.colors import color_terms
from eisa.command.llm.scene_listing import listing
from eisa.command.vocabulary import (
    ADJECTIVES,
    AREAS,
    BOARDS,
    COLORS,
    COMPARTMENTS,
    GENERIC,
    GRAMMATICAL,
    HUES,
    KINDS,
    LEVEL_WORDS,
    MARKS,
    NUMBERS,
    PACKAGING,
    PACKED,
    SAME,
    STRUCTURAL,
    lemmatize,
    split,
)
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.scene_object import SceneObject

VESSELS = tuple(
    word for word in PACKAGING if word not in ("bar", "roll", "set", "pair", "stick", "slab", "block", "cube")
)
HOLLOWS = ("vessel", "receptacle")
EXACT, LOOSE, SHAPED, NO_MATCH = range(4)  # how well a noun fits


def colored_listing(scene: SceneGraph, name: str) -> dict[str, Any]:
    """The facts about one object or region, with an object's color."""
    color = {} if name in scene.regions else {"colour": color_terms(scene[name].info.rgba)[0]}
    return listing(scene, name) | color


def shapes_of(thing: SceneObject) -> set[str]:
    """The shape words that fit an object, such as "cube", "round" or "flat"."""
    if len(thing.info.shapes) != 1:
        return {"container"} if thing.hollow else set()
    kind = thing.info.shapes[0].kind
    (least, middle, most) = sorted(thing.size_m)
    flat = {"flat"} if least < middle / 4 else set()
    if kind == "box":
        return {"cuboid", "rectangular", *flat} | ({"cube", "square"} if most < 1.3 * least else set())
    if kind == "cylinder":
        return {"round", "disc" if flat else "cylinder", *flat}
    return {"ball", "round"} if kind == "sphere" else set()


@dataclass(frozen=True)
class Name:
    """The words for one object. `noun` says what it is, and `context` has the words of what it is part of.

    Where its name says nothing, as `link_1` does, it also answers to `aliases`. `verbatim` has all the words of its id.
    """

    words: tuple[str, ...]
    noun: str
    context: frozenset[str]
    colors: frozenset[str]  # the plain ones
    tints: frozenset[str]  # and all that may be meant
    aliases: frozenset[str]
    verbatim: tuple[str, ...]


class Names:
    """The names of all the objects and regions of a scene graph."""

    def __init__(self, scene: SceneGraph) -> None:
        self._layout = scene
        self._compounds = dict(SAME)
        self._with_boards = {region.owner for region in scene.regions.values() if region.board}
        things = {name: scene[name] for name in scene.nameable}
        own = {name: _words(thing.info.called or name) for name, thing in things.items()}
        self._numbered = {
            word for said in own.values() for word, label in pairwise(said) if label.lstrip("0") in ("1", "one")
        }
        for said in own.values():  # so that "night stand" and "nightstand" find each other
            runs = [[word] for word in said if len(word) > 5] + [said[k : k + 2] for k in range(len(said) - 1)]
            for run in (run for run in runs if all(len(word) > 1 and word.isalpha() for word in run)):
                self._compounds.setdefault("".join(run), tuple(lemmatize(run)))
        self.of: dict[str, Name] = {}
        # Wholes come before their parts, and things before regions: each is named with the earlier ones in mind.
        for name in sorted(things, key=lambda name: (name in scene.regions, len(scene.manifest.lineage(name)))):
            self.of[name] = self._name(things[name], self.lemmatize(own[name]))
        self.of = {name: self.of[name] for name in things}
        self.plurals = {name for name, said in own.items() if self.of[name].noun + "s" in said}
        self.words = set[str]()
        for name, said in own.items():
            words = {*said, *self.of[name].words, *self.of[name].aliases}
            self.words |= words - GRAMMATICAL if name in scene.regions else words  # as in `next_to_plate_region`
        self.nouns = {name.noun for name in self.of.values()} | {thing.info.kind for thing in things.values()} - {""}
        self._wholes = {(name.noun, entity) for entity, name in self.of.items() if not things[entity].info.parent}

    def lemmatize(self, said: list[str] | tuple[str, ...]) -> list[str]:
        """Lemmatizes words, with the scene's own compounds. A number after a word is a label: "cube two"."""
        labeled = [
            str(NUMBERS.index(word)) if before and word in NUMBERS[1:] and self._labels(before, word) else word
            for before, word in pairwise(["", *said])
        ]
        return [word.lstrip("0") or word if word.isdigit() else word for word in lemmatize(labeled, self._compounds)]

    def fit(self, noun: str, others: list[str], entity: str) -> int:
        """How well a noun names it, from `EXACT` to `NO_MATCH`. `others` are the words said with the noun."""
        if entity in self._layout.regions:
            return self._region_fit(noun, others, entity)
        name = self.of[entity]
        thing = self._layout[entity]
        if noun == name.noun:
            placed = bool(thing.info.shapes) and not name.context.isdisjoint(others)  # "the stove's plate"
            return SHAPED if self._is_incidental(entity) and not placed else EXACT
        if (noun in GENERIC or not noun_like(noun)) and noun not in self.nouns:
            return EXACT
        packed = noun in PACKAGING and name.noun in others
        packed |= name.noun in PACKAGING and name.noun != "cube" and noun in name.words and thing.loose
        packed |= noun in ("container", "dispenser") and name.noun in VESSELS and not set(others).isdisjoint(name.words)
        if (
            packed
            or noun == thing.info.kind
            or not {name.noun, thing.info.kind}.isdisjoint(KINDS.get(noun, ()))
            or noun in name.aliases
            or (name.noun in AREAS and noun in name.words[-2:] and noun not in self.nouns)
        ):
            return SHAPED if self._is_incidental(entity) else LOOSE
        shapes = shapes_of(thing)
        boxy = _is_uninformative(name.noun) and noun in ("cube", "box") and "cuboid" in shapes
        contained = name.noun in PACKED.get(noun, ()) and thing.loose
        tiered = noun in BOARDS and entity in self._with_boards and not set(others).isdisjoint(LEVEL_WORDS)
        hollow = noun in HOLLOWS and thing.hollow
        return SHAPED if noun in shapes or boxy or contained or tiered or hollow else NO_MATCH

    def _region_fit(self, noun: str, others: list[str], region_id: str) -> int:
        """How well a noun names a region, which is never what it is named after: `plate_region` is no plate."""
        name = self.of[region_id]
        region = self._layout.manifest.region_by_id[region_id]
        if region.board:  # which is named by its id, or else through its owner
            return EXACT if noun == name.noun and name.words[-1] in others else NO_MATCH
        if noun in (name.noun, "one") or (noun in COMPARTMENTS and (region.enclosed or region.covered)):
            return EXACT
        marked = any(word in MARKS for word in name.words[-2:] if word in (noun, *KINDS.get(noun, ())))
        return LOOSE if noun in (*AREAS, "space") or marked else NO_MATCH

    def _is_incidental(self, entity: str) -> bool:
        """Whether it is a fixed part that is mere decoration, or that shares its noun with another thing."""
        info = self._layout[entity].info
        root = self._layout.root(entity)
        if not info.parent or info.mobility != "fixed":
            return False
        return not info.shapes or any(noun == self.of[entity].noun and whole != root for noun, whole in self._wholes)

    def _labels(self, before: str, number: str) -> bool:
        """Whether a number is a label. "One" is only after a noun that is numbered, and not in "the red one"."""
        numbered = (lemmatize([word]) for word in self._numbered)
        return number != "one" or (noun_like(before) and lemmatize([before]) in numbered)

    def _name(self, thing: SceneObject, verbatim: list[str]) -> Name:
        info = thing.info
        wholes = [self.of[whole] for whole in self._layout.manifest.lineage(thing.id)[1:]]
        words = _without_suffix(verbatim, is_part=bool(wholes))
        nouns = [word for word in words if noun_like(word)] or [word for word in words if word == "orange"]
        noun = (nouns or words or [thing.id])[-1]
        if thing.id in self._layout.regions:
            of_a_thing = any(name.noun == noun for other, name in self.of.items() if other in self._layout.things)
            noun = "region" if of_a_thing or _is_uninformative(noun) else noun
        elif info.kind and (_is_uninformative(noun) or any(noun == whole.noun for whole in wholes)):
            noun = info.kind
        labels = [word for label in info.labels for word in lemmatize(_words(label))] if _is_uninformative(noun) else []
        stated = frozenset(word for word in words if word in COLORS and word != noun)
        stated = stated or frozenset(HUES[word] for word in words if word in HUES)
        plain, loose = color_terms(info.rgba)
        loose |= {color_terms(accent)[0] for accent in info.accents_rgb}
        return Name(
            words=tuple(words),
            noun=noun,
            context=frozenset(word for whole in wholes for word in whole.words),
            colors=stated or frozenset([plain]),
            tints=stated or frozenset(loose),
            aliases=frozenset(word for word in labels if not _is_uninformative(word) and word not in GRAMMATICAL),
            verbatim=tuple(verbatim),
        )


def noun_like(word: str) -> bool:
    """Whether a word can be a noun: it is no adjective, number or single letter."""
    return word not in ADJECTIVES and not word.isdigit() and len(word) > 1


def _words(name: str) -> list[str]:
    return [word for word in split(name) if word.isalnum()]


def _is_uninformative(noun: str) -> bool:
    """Whether a name with this noun says nothing of what the thing is."""
    return noun in GENERIC or noun in STRUCTURAL or not noun_like(noun)


def _without_suffix(words: list[str], *, is_part: bool) -> list[str]:
    """The words less what an exporter adds after the noun, as in `plate_1_main`. The base of a whole is that whole."""
    suffixes = (*STRUCTURAL, *(() if is_part else ("base",)))
    telling = [at for at, word in enumerate(words) if noun_like(word) and word not in suffixes]
    if not telling:
        return words
    return [word for at, word in enumerate(words) if at <= telling[-1] or word not in suffixes]
