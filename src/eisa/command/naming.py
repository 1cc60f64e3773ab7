"""What each thing may be called: by its name's words, its colour and its shape."""

import colorsys
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from eisa.command.vocabulary import (
    ADJECTIVES,
    AREAS,
    COLOURS,
    GENERIC,
    HUES,
    KINDS,
    NUMBERS,
    PACKAGING,
    SAME,
    split,
    usual,
)
from eisa.layout.layout import Layout
from eisa.layout.listing import listing
from eisa.layout.thing import Thing

# Degrees of hue: where a colour is plainly meant, and where it may be.
HUE_RANGES = {
    "red": ((-15, 14), (-25, 20)),
    "orange": ((14, 42), (10, 48)),
    "yellow": ((42, 68), (38, 75)),
    "green": ((68, 168), (62, 185)),
    "cyan": ((168, 195), (160, 205)),
    "blue": ((195, 255), (175, 268)),
    "purple": ((255, 305), (245, 325)),
    "pink": ((305, 345), (290, 355)),
}
VESSELS = tuple(word for word in PACKAGING if word not in ("bar", "roll", "set", "pair"))
EXACT, LOOSE, SHAPED, NO_MATCH = range(4)  # how well a noun fits


def colours_of(rgb: tuple[float, ...]) -> tuple[str, set[str]]:
    """Its plain name, and all that someone might call it."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb[:3])
    if value < 0.2 or saturation < 0.15:
        shade = "black" if value < 0.25 else "white" if value > 0.82 else "grey"
        return shade, {shade, *["white"] * (value > 0.72), *["black"] * (value < 0.35)}
    plain, loose = (
        [name for name, ranges in HUE_RANGES.items() if (hue * 360 - ranges[k][0]) % 360 < ranges[k][1] - ranges[k][0]]
        for k in range(2)
    )
    if "orange" in loose and (value < 0.7 or saturation < 0.5):
        plain = ["brown"]
    elif plain == ["red"] and saturation < 0.5 and value > 0.7:
        plain = ["pink"]
    return plain[0], {*plain, *loose}


def coloured_listing(layout: Layout, name: str) -> dict[str, Any]:
    return listing(layout, name) | {"colour": colours_of(layout[name].info.rgba)[0]}


def shapes_of(thing: Thing) -> set[str]:
    if len(thing.info.shapes) != 1:
        return {"container"} if thing.hollow else set()
    kind, (least, middle, most) = thing.info.shapes[0].kind, sorted(thing.size_m)
    flat = {"flat"} if least < middle / 4 else set()
    if kind == "box":
        return {"cuboid", "rectangular", *flat} | ({"cube", "square"} if most < 1.3 * least else set())
    if kind == "cylinder":
        return {"round", "disc" if flat else "cylinder", *flat}
    return {"ball", "round"} if kind == "sphere" else set()


@dataclass(frozen=True)
class Name:
    """`noun` says what it is, and `context` has the words of what it is part of."""

    words: tuple[str, ...]
    noun: str
    context: frozenset[str]
    colours: frozenset[str]  # the plain ones
    tints: frozenset[str]  # and all that may be meant


class Names:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._compounds = layout, dict(SAME)
        own = {name: [word for word in split(name) if word.isalnum()] for name in layout.things}
        self._numbered = {
            word for said in own.values() for word, label in pairwise(said) if label.lstrip("0") in ("1", "one")
        }
        for said in own.values():  # so that "night stand" and "nightstand" find each other
            runs = [[word] for word in said if len(word) > 5] + [said[k : k + 2] for k in range(len(said) - 1)]
            for run in (run for run in runs if all(len(word) > 1 and word.isalpha() for word in run)):
                self._compounds.setdefault("".join(run), tuple(usual(run)))
        words = {name: self.usual(said) for name, said in own.items()}
        self.of = {name: self._name(layout[name], words) for name in words}
        self.plurals = {
            name
            for name, said in own.items()
            if any(word.endswith("s") and word[:-1] == self.of[name].noun for word in said)
        }
        self.words = {word for each in (*own.values(), *words.values()) for word in each}
        self.nouns = {each.noun for each in self.of.values()}

    def usual(self, said: list[str] | tuple[str, ...]) -> list[str]:
        """A number after a word is a label: "cube two"."""
        labelled = [
            str(NUMBERS.index(word)) if before and word in NUMBERS[1:] and self._labels(before, word) else word
            for before, word in pairwise(["", *said])
        ]
        return [word.lstrip("0") or word if word.isdigit() else word for word in usual(labelled, self._compounds)]

    def fit(self, noun: str, others: list[str], entity: str) -> int:
        """`others` are the words said with it."""
        name, thing = self.of[entity], self._layout[entity]
        if (
            noun == name.noun
            or (noun in GENERIC and noun not in self.nouns)
            or (not noun_like(noun) and noun not in self.nouns)
        ):
            return EXACT
        packed = (noun in PACKAGING and name.noun in others) or (
            name.noun in PACKAGING and noun in name.words and thing.loose
        )
        packed |= noun in ("container", "dispenser") and name.noun in VESSELS and not set(others).isdisjoint(name.words)
        if (
            packed
            or name.noun in KINDS.get(noun, ())
            or (name.noun in AREAS and noun in name.words[-2:] and noun not in self.nouns)
        ):
            return LOOSE
        nameless = name.noun in GENERIC or not noun_like(name.noun)
        shapes = shapes_of(thing)
        return SHAPED if noun in shapes or (nameless and noun in ("cube", "box") and "cuboid" in shapes) else NO_MATCH

    def _labels(self, before: str, number: str) -> bool:
        """ "One" is a label only after a noun that has it, and not in "the red one"."""
        return number != "one" or (noun_like(before) and usual([before]) in [usual([each]) for each in self._numbered])

    def _name(self, thing: Thing, words: dict[str, list[str]]) -> Name:
        own = words[thing.id]
        nouns = (
            [word for word in own if noun_like(word)] or [word for word in own if word == "orange"] or own or [thing.id]
        )
        stated = frozenset(word for word in own if word in COLOURS and word != nouns[-1]) or frozenset(
            HUES[word] for word in own if word in HUES
        )
        plain, loose = colours_of(thing.info.rgba)
        wholes = self._layout.manifest.lineage(thing.id)[1:]
        context = frozenset(word for whole in wholes for word in words[whole])
        return Name(tuple(own), nouns[-1], context, stated or frozenset([plain]), stated or frozenset(loose))


def noun_like(word: str) -> bool:
    return word not in ADJECTIVES and not word.isdigit() and len(word) > 1
