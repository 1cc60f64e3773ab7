"""The word lists, loaded."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

Phrase = tuple[str, ...]


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def phrases(text: str) -> Iterator[Phrase]:
    for entry in text.split(","):
        pieces = (piece.split("|") for piece in re.split(r"[{}]", entry))
        yield from (tuple("".join(choice).split()) for choice in product(*pieces))


def words(text: str) -> list[str]:
    return [" ".join(phrase) for phrase in phrases(text)]


_THINGS = table("things")
NUMBERS, ORDINALS, COLOURS, GENERIC, PACKAGING, AREAS = (
    words(_THINGS[key]) for key in ("numbers", "ordinals", "colours", "generic", "packaging", "areas")
)
MARKS, COMPARTMENTS, SHELVING, STRUCTURAL = (
    words(_THINGS[key]) for key in ("marks", "compartments", "shelving", "structural")
)
GRAMMATICAL = frozenset(
    word
    for kind, meanings in table("lexicon").items()
    if kind != "VERB"
    for text in meanings.values()
    for phrase in phrases(text)
    for word in phrase
)
KINDS, PURPOSES = ({word: words(text) for word, text in _THINGS[key].items()} for key in ("kinds", "purposes"))
LIKELIEST: dict[str, str] = _THINGS["likeliest"]
HUES = {word: colour for colour, text in _THINGS["hues"].items() for word in words(text)}
SAME = {"".join(each): tuple(usual.split()) for usual, text in _THINGS["same"].items() for each in phrases(text)}
SIDES = ("left", "right", "front", "back", "top", "bottom")
PLACES = (*SIDES, "middle", "near", "far")
SIZES = ("big", "small", "tall", "short", "long", "heavy", "light", "pale", "dark")
ADJECTIVES = frozenset((*COLOURS, *PLACES, *SIZES, *ORDINALS))


def singular(word: str) -> str:
    if word in _THINGS["irregular"]:
        return str(_THINGS["irregular"][word])
    if word.endswith(("ches", "shes", "xes", "sses", "toes", "goes")):
        return word[:-2]
    if word.endswith("ries"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us")) else word


def split(text: str) -> list[str]:
    """The words and numbers of a name or a sentence, be it in snake case or camel case. Marks stand alone."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text.replace("’", "'"))  # noqa: RUF001
    spaced = re.sub(r"(?<=[^\W\d])\.(?=\d)", " ", spaced)  # as in Blender's `Cube.001`
    spaced = re.sub(r"(?i)\b(is|are|do|does|should|must|could|would)n'?t\b|\b(can)'t\b", r"\1\2 not", spaced)
    return re.findall(r"'(?:s|t|d)\b|\d+(?:\.\d+)?|[^\W\d_]+|[^\w\s#'\"`*“”/-]", spaced.casefold())


def usual(said: list[str], compounds: dict[str, Phrase] = SAME) -> list[str]:
    """In the singular, and with one word for each meaning. It does not matter where a compound is split."""
    result = list[str]()
    at = 0
    while at < len(said):
        for length in range(min(3, len(said) - at), 0, -1):
            key = singular(joined := "".join(said[at : at + length]))
            if (found := compounds.get(joined) or compounds.get(key)) or length == 1:
                result = [*result, *(found or [key])]
                at = at + length
                break
    return result
