"""The failures of grounding: a phrase that has several referents, has none, or cannot be honored."""

from collections.abc import Sequence
from itertools import pairwise

from eisa.command.grounding.attributes import NEGATIONS, AttributeMatcher
from eisa.command.grounding.roles import Role
from eisa.command.vocabulary import GENERIC, UNITS
from eisa.isa.base import suggest
from eisa.isa.errors import Code, Failure

MEASURES = {
    "distances": "no goal keeps a distance; say it without one",
    "times": "no goal keeps a time; say it without one",
    "angles": "say the angle in degrees",
}


class Ambiguous(Failure):
    """The failure of a phrase that has several referents or readings. An answer stored under `key` settles it."""

    def __init__(self, key: object, what: str, options: Sequence[str]) -> None:
        super().__init__(Code.AMBIGUOUS, f"{what} may mean {' or '.join(options)}; say which", candidates=list(options))
        self.key = key
        self.question = f"Which is meant by {what}?"
        self.options = list(options)


def cannot_honor(word: str, reason: str) -> Failure:
    """The refusal of a word that no goal or constraint expresses. `reason` ends with the remedy."""
    return Failure(Code.PHRASE, f"cannot honor {word!r}: {reason}", word=word)


def no_referent(text: str, words: list[str], role: Role, matcher: AttributeMatcher) -> Failure:
    """The failure for a noun phrase that no object fits, down to the word at fault."""
    scene = matcher.scene
    noun = matcher.noun_of(words)

    def named(words: list[str]) -> list[str]:
        return matcher.matching(words, scene.nameable)[0]

    if unfit := [name for name in named(words) if not role.admits(scene, name)]:
        return Failure(Code.PARAMETER, f"{unfit[0]!r} {role.lacks}", entity=unfit[0])
    for number, unit in pairwise(words):
        if number[0].isdigit() and unit in UNITS:
            return cannot_honor(f"{number} {unit}", MEASURES[UNITS[unit]])
    if noun not in GENERIC and (alike := named([noun])):
        adjectives = (word for word in words if word not in (noun, *NEGATIONS))
        odd = next((word for word in adjectives if not matcher.matching([word, noun], alike)[0]), None)
        cause = f"no {noun} is known to be {odd!r}" if odd else f"no {noun} is left to be {text!r}"
        return Failure(Code.UNKNOWN_NAME, f"{cause}; there is {listed(alike)}", candidates=alike)
    begun = (end for end in range(len(words) - 1, 0, -1) if words[end - 1] in matcher.names.nouns)
    if end := next((end for end in begun if named(words[:end])), 0):
        return Failure(Code.UNKNOWN_NAME, f"cannot honor {' '.join(words[end:])!r} in {text!r}", name=text)
    hint = suggest("_".join(words), scene.things)
    return Failure(Code.UNKNOWN_NAME, f"nothing in the scene is {text!r}; {hint}", name=text)


def listed(names: Sequence[str]) -> str:
    """Names for a message: the first eight, and how many more there are."""
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
