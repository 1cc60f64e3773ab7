"""The word lists of `lexicon.toml` and `things.toml`, with the tokenizer and the lemmatizer."""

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
    """The TOML file of this name beside this module."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def phrases(text: str) -> Iterator[Phrase]:
    """The phrases of a comma-separated list, as tuples of words. `{a|b}` stands for each alternative."""
    for entry in text.split(","):
        pieces = (piece.split("|") for piece in re.split(r"[{}]", entry))
        yield from (tuple("".join(choice).split()) for choice in product(*pieces))


def words(text: str) -> list[str]:
    """The phrases of a comma-separated list, as strings."""
    return [" ".join(phrase) for phrase in phrases(text)]


_THINGS = table("things")
NUMBERS, ORDINALS, COLORS, GENERIC, PACKAGING, AREAS = (
    words(_THINGS[key]) for key in ("numbers", "ordinals", "colours", "generic", "packaging", "areas")
)
MARKS, COMPARTMENTS, SHELVING, STRUCTURAL, RESTED_ON, MATERIALS = (
    words(_THINGS[key]) for key in ("marks", "compartments", "shelving", "structural", "rests", "materials")
)
LIDS, PEGS, HOOKS, HOLES, BOARDS = (words(_THINGS[key]) for key in ("lids", "pegs", "hooks", "holes", "boards"))
UNITS = {unit: kind for kind in ("distances", "times", "angles") for unit in words(_THINGS[kind])}
GRAMMATICAL = frozenset(
    word
    for kind, meanings in table("lexicon").items()
    if kind not in ("VERB", "FILLER", "OPENER", "RESULT", "GLUE")
    for text in meanings.values()
    for phrase in phrases(text)
    for word in phrase
    if word not in AREAS
)
KINDS, PURPOSES, TYPICAL, PACKED = (
    {word: words(text) for word, text in _THINGS[key].items()} for key in ("kinds", "purposes", "typical", "packed")
)
LIKELIEST: dict[str, str] = _THINGS["likeliest"]
HUES = {word: color for color, text in _THINGS["hues"].items() for word in words(text)}
SAME = {"".join(each): tuple(lemma.split()) for lemma, text in _THINGS["same"].items() for each in phrases(text)}
SIDES = ("left", "right", "front", "back", "top", "bottom")
LEVEL_WORDS = ("top", "middle", "bottom")
PLACES = (*SIDES, "middle", "near", "far")
SIZES = ("big", "small", "tall", "short", "long", "heavy", "light", "pale", "dark")
ADJECTIVES = frozenset((*COLORS, *PLACES, *SIZES, *ORDINALS))


def singular(word: str) -> str:
    """The singular of a noun."""
    if word in _THINGS["irregular"]:
        return str(_THINGS["irregular"][word])
    if word.endswith(("ches", "shes", "xes", "sses", "toes", "goes")):
        return word[:-2]
    if word.endswith("ries"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us")) else word


def split(text: str) -> list[str]:
    """Tokenizes a sentence, or a name in snake case or camel case. Each punctuation mark is a token."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text.replace("’", "'"))  # noqa: RUF001
    spaced = re.sub(r"(?<=[^\W\d])\.(?=\d)", " ", spaced)  # as in Blender's `Cube.001`
    spaced = re.sub(r"(?i)\b(is|are|do|does|should|must|could|would)n'?t\b|\b(can)'t\b", r"\1\2 not", spaced)
    spaced = re.sub(r"\((.*?)\)", r", \1,", spaced)  # an aside
    return re.findall(r"'(?:s|t|d)\b|\d+(?:\.\d+)?|[^\W\d_]+|[^\w\s#'\"`*“”/-]", spaced.casefold())


def lemmatize(said: list[str], compounds: dict[str, Phrase] = SAME) -> list[str]:
    """Lemmatizes words: singular, with one word for each set of synonyms, wherever a compound was split."""
    result = list[str]()
    at = 0
    while at < len(said):
        for length in range(min(3, len(said) - at), 0, -1):
            key = singular(joined := "".join(said[at : at + length]))
            if (found := compounds.get(joined) or compounds.get(key)) or length == 1:
                result += found or [key]
                at += length
                break
    return result
