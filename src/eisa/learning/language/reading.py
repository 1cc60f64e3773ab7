"""Reads a wording back with the command front end, in an episode's scene."""

import re
from typing import NamedTuple

from eisa.command.interpret import interpret
from eisa.command.vocabulary import ADJECTIVES, GENERIC, KINDS, PACKAGING, SAME, split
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
    try:
        return Reading(interpret(text, describer.scene))
    except Failure as failure:
        return Reading(untrue=str(failure) if _is_refuted(failure, text, describer) else "")


def _is_refuted(failure: Failure, text: str, describer: Describer) -> bool:
    """Whether the front end understood the words, and found that they fit nothing in the scene, or too much."""
    if failure.error.code in (Code.AMBIGUOUS, Code.CONTRADICTION, Code.PARAMETER):
        return True
    if failure.error.code != Code.UNKNOWN_NAME:
        return False
    blamed = QUOTED.search(str(failure))
    words = describer.names.lemmatize(split(blamed[1] if blamed else text))
    return str(failure).startswith("nothing fits") or all(
        word in KNOWN or word in describer.names.words for word in words
    )
