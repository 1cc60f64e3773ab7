"""Which parts of the picture a seed varies."""

import re
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field

from eisa.isa.base import Model, suggest
from eisa.isa.errors import InputError

USUAL_DISTRACTORS = 6
MOST_DISTRACTORS = 20
PARTS = ("colors", "textures", "room", "lights", "shadows", "cameras", "own-cameras", "distractors")


class Randomization(Model):
    """What varies; by default, nothing. `cameras` leaves a model's `own_cameras` alone. `distractors` is the most."""

    colors: bool = False
    textures: bool = False
    room: bool = False
    lights: bool = False
    shadows: bool = False
    cameras: bool = False
    own_cameras: bool = False
    distractors: Annotated[int, Field(ge=0, le=MOST_DISTRACTORS)] = 0

    @classmethod
    def usual(cls, *, bundled: bool, textured: bool) -> Self:
        """The default for a scene. A user's scene gets no distractors, and keeps its look if it has textures."""
        parts = ["lights", "shadows", "cameras"]
        parts += ["colors", "textures", "room"] if bundled or not textured else []
        return cls().changed([*parts, "distractors"] if bundled else parts)

    @property
    def words(self) -> tuple[str, ...]:
        """The words that turn on just what it varies."""
        flags = (key.replace("_", "-") for key, value in self if value is True)
        return (*flags, *[f"distractors={self.distractors}"] * bool(self.distractors))

    def changed(self, words: Iterable[str]) -> Self:
        """This after each word in turn: `all`, `none`, a part, `no-` and a part, or `distractors=N`."""
        fields = dict(self)
        for word in (word.strip() for text in words for word in text.split(",")):
            fields |= _meaning(word)
        return self.model_validate(fields)


def _meaning(word: str) -> dict[str, int]:
    if counted := re.fullmatch(r"distractors=(\d{1,9})", word):
        if int(counted[1]) > MOST_DISTRACTORS:
            raise InputError(f"{counted[1]} distractors are too many; the most is {MOST_DISTRACTORS}", path="randomize")
        return {"distractors": int(counted[1])}
    part = word.removeprefix("no-")
    if word not in ("all", "none") and part not in PARTS:
        hint = suggest(part, [*PARTS, "all", "none"])
        raise InputError(f"{word!r} is nothing that can be randomized; {hint}", path="randomize")
    on = word != "none" and word == part
    parts = PARTS if word in ("all", "none") else (part,)
    return {each.replace("-", "_"): on * USUAL_DISTRACTORS if each == "distractors" else on for each in parts}
