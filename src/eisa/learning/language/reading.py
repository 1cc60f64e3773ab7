"""Reads a wording back with the command front end, in an episode's scene."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from eisa.command.grounding.names import noun_like
from eisa.command.interpret import interpret
from eisa.command.parse.parser import parse
from eisa.command.semantics.prohibitions import forbids
from eisa.command.vocabulary import ADJECTIVES, COLORS, GENERIC, KINDS, PACKAGING, SAME, split
from eisa.isa.errors import Code, Failure
from eisa.learning.language.descriptions import Describer
from eisa.scene_graph.goals import Intent

NOUNS = frozenset((*KINDS, *(word for kinds in KINDS.values() for word in kinds), *PACKAGING, *GENERIC))
KNOWN = NOUNS | ADJECTIVES | {word for words in SAME.values() for word in words} | {"the", "a", "an", "and"}
QUOTED = re.compile(r"'([^']+)'")
ARROWS = "\u2190"  # the first block of symbols; the degree sign comes before it
EMOJI_CATEGORIES = ("So", "Sk", "Mn")  # pictographs, skin tones and variation selectors


class Reading(NamedTuple):
    """What a wording asks for, or else why it is `untrue` of the scene. One that cannot be read has neither."""

    intent: Intent | None = None
    untrue: str = ""


def read(text: str, describer: Describer) -> Reading:
    """The reading of a wording. A word that the front end does not know proves nothing against it."""
    text = _without_emoji(text)
    for color, noun in pairwise(describer.names.lemmatize(split(text))):
        if color in COLORS and noun_like(noun) and describer.rules_out(color, noun):
            return Reading(untrue=f"no {noun} is {color} in this episode's pictures")
    try:
        return Reading(interpret(text, describer.scene))
    except Failure as failure:
        return Reading(untrue=str(failure) if _is_refuted(failure, text, describer) else "")


def _without_emoji(text: str) -> str:
    """The text without pictographs, which say nothing of the goals and would make it unreadable."""
    return "".join(each for each in text if each < ARROWS or unicodedata.category(each) not in EMOJI_CATEGORIES)


def _is_refuted(failure: Failure, text: str, describer: Describer) -> bool:
    """Whether the front end understood the words, and found that they fit nothing in the scene, or too much.

    One that it refuses for what it asks of an object, and for no word of its own, was understood too.
    """
    if failure.error.code in (Code.AMBIGUOUS, Code.CONTRADICTION, Code.PARAMETER):
        return True
    if failure.error.code != Code.UNKNOWN_NAME:
        blames_object = not describer.scene.things.keys().isdisjoint(QUOTED.findall(str(failure)))
        return (blames_object and "word" not in failure.error.details) or _only_forbids(text, describer)
    blamed = QUOTED.search(str(failure))
    words = describer.names.lemmatize(split(blamed[1] if blamed else text))
    return str(failure).startswith("nothing fits") or all(
        word in KNOWN or word in describer.names.words for word in words
    )


def _only_forbids(text: str, describer: Describer) -> bool:
    try:
        return all(map(forbids, parse(text, describer.names.words, describer.names.nouns)))
    except Failure:
        return False
