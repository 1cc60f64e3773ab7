"""What every disturbance is: a script that looks, acts, and yields the seconds until it wants to go on."""

from collections.abc import Generator, Sequence
from random import Random
from typing import TypedDict

from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError

KINDS = ("shove", "tug", "block", "person", "topple", "any")
GLANCE_S = 0.02
NEXT_STEP = 0.0
Script = Generator[float, None, None]


class Disturbance(TypedDict):
    """`end_s` is None while it lasts. `figures` are measured, and have their units in their names."""

    kind: str
    entity: str
    start_s: float
    end_s: float | None
    figures: dict[str, float | bool]


def dice(purpose: str, seed: int) -> Random:
    """A stream for each purpose, so that adding one kind does not change another's draws."""
    return Random(f"{purpose} {seed}")


def chosen(kinds: Sequence[str], seed: int) -> list[str]:
    """Each kind once, in a fixed order, with the seed's pick for `any` among those that any task gives occasion for."""
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"there is no disturbance {kind!r}; {suggest(kind, KINDS)}", code=Code.UNKNOWN_NAME)
    wanted = {dice("any", seed).choice(KINDS[:4]) if kind == "any" else kind for kind in kinds}
    return [kind for kind in KINDS if kind in wanted]
