"""Reads a wording back with the command front end, in an episode's scene."""

import re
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


class Reading(NamedTuple):
    """What a wording asks for, or else why it is `untrue` of the scene. One that cannot be read has neither."""

    intent: Intent | None = None
    untrue: str = ""


def read(text: str, describer: Describer) -> Reading:
    """The reading of a wording. A word that the front end does not know proves nothing against it."""
    for color, noun in pairwise(describer.names.lemmatize(split(text))):
        if color in COLORS and noun_like(noun) and describer.rules_out(color, noun):
            return Reading(untrue=f"no {noun} is {color} in this episode's pictures")
    try:
        return Reading(interpret(text, describer.scene))
    except Failure as failure:
        return Reading(untrue=str(failure) if _is_refuted(failure, text, describer) else "")


def _is_refuted(failure: Failure, text: str, describer: Describer) -> bool:
    """Whether the front end understood the words, and found that they fit nothing in the scene, or too much."""
    if failure.error.code in (Code.AMBIGUOUS, Code.CONTRADICTION, Code.PARAMETER):
        return True
    if failure.error.code != Code.UNKNOWN_NAME:
        return _only_forbids(text, describer)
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
