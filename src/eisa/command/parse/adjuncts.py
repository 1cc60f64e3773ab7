"""Tags the phrases that have an open slot for a number or a part's name, which no lexicon can list.

Each becomes one word for the grammar, whose `sense` has what filled the slot.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

FRACTIONS = {"quarter": 90, "third": 120, "half": 180, "eighth": 45}
COUNTS = {"two": 2, "2": 2, "three": 3, "3": 3}
_WORD = r"(?!(?:it|one|other|the|that|this) )[a-z]+"
_FACES = r"(?:(?:is|are) )?(?:facing|pointing|pointed|turned|faces|face|points|point)"
_WITH_PART = rf"(?:with|so that|so|such that|until) (?:its|their|the) (?P<part>{_WORD}) {_FACES}"
_WITH_OWN_PART = rf"with (?:its|their) (?P<part>{_WORD})"
_WAY = (
    r"(?:(?:to|toward|towards) )?(?:the |my )?(?P<way>(?:your )?(?:left|right)|front|back|forward|backward|up|down)"
    r"(?:s|ward|wards)?(?= [,.;!]| and | then | on | onto | in | into | $)"
)
_LEAD = r"(?P<away>away from)|toward|towards|at|to"
_VIEWER = rf"(?:(?:{_LEAD}) )?(?P<way>me|us|you|yourself|the robot)"
_FACING = [
    ("PLACE", rf"{_WITH_PART} {_WAY}"),
    ("PLACE", rf"{_WITH_PART} {_VIEWER}"),
    ("PREP", rf"{_WITH_PART}(?: (?:{_LEAD}))?"),
    ("PLACE", rf"{_WITH_OWN_PART} {_WAY}"),
    ("PLACE", rf"{_WITH_OWN_PART} (?=toward|away){_VIEWER}"),
    ("PREP", rf"{_WITH_OWN_PART} (?=toward|away)(?:{_LEAD})"),
]
_POINTING = r"(?:to (?:face|point)|(?:so that|so|until) it (?:faces|points))"
_FACING += [
    ("PLACE", rf"{_POINTING} {_WAY}"),
    ("PLACE", rf"{_POINTING} {_VIEWER}"),
    ("PREP", rf"{_POINTING}(?: (?:{_LEAD}))?"),
]
_DEGREES = r"(?:(?:by|through) )?(?P<degrees>\d+(?:\.\d+)?) (?:degrees|degree|deg|°)"
_FRACTION = (
    rf"(?:(?:by|through) )?(?:(?:a )?(?P<count>a|an|one|{'|'.join(COUNTS)}) (?P<a>{'|'.join(FRACTIONS)})s?(?: of a)?"
    r"|(?P<b>half) a) turn"
)


class Adjunct(NamedTuple):
    """A phrase of `length` tokens, with its terminal and its meaning as the lexicon would give them."""

    kind: str
    meaning: str
    length: int


def adjunct_at(tokens: Sequence[str]) -> Adjunct | None:
    """The adjunct that the tokens begin with, if any.

    An `angle` has its degrees as its sense. That of a `facing` is "part,way,away", of which each may be empty.
    """
    text = " ".join(tokens[:12]) + " "
    if found := re.match(_DEGREES + "(?= )", text):
        return Adjunct("MANNER", f"angle/{found['degrees']}", len(found[0].split()))
    if found := re.match(_FRACTION + "(?= )", text):
        degrees = COUNTS.get(found["count"], 1) * FRACTIONS[found["a"] or found["b"]]
        return Adjunct("MANNER", f"angle/{degrees}", len(found[0].split()))
    for kind, pattern in _FACING:
        if found := re.match(pattern + "(?= )", text):
            said = found.groupdict()
            sense = ",".join([said.get("part") or "", said.get("way") or "", "away" * bool(said.get("away"))])
            return Adjunct(kind, f"facing/{sense}", len(found[0].split()))
    return None
