"""What every disturbance is: a script that looks, acts, and yields the seconds until it wants to go on."""

from collections.abc import Generator, Sequence
from random import Random
from typing import TypedDict

from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError

KINDS = ("shove", "tug", "block", "person", "topple", "jostle", "any")
POLL_S = 0.02
NEXT_STEP = 0.0
Script = Generator[float, None, None]


class Disturbance(TypedDict):
    """A disturbance's log entry. `end_s` is None while it lasts. `figures` are measurements, named with units."""

    kind: str
    entity: str
    start_s: float
    end_s: float | None
    figures: dict[str, float | bool]


def random_stream(purpose: str, seed: int) -> Random:
    """A random stream for one purpose, so that adding a kind does not change another's samples."""
    return Random(f"{purpose} {seed}")


def chosen(kinds: Sequence[str], seed: int) -> list[str]:
    """Each of these kinds once, in a fixed order. For `any` the seed picks one of those that fit every task."""
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"there is no disturbance {kind!r}; {suggest(kind, KINDS)}", code=Code.UNKNOWN_NAME)
    wanted = {random_stream("any", seed).choice(KINDS[:4]) if kind == "any" else kind for kind in kinds}
    return [kind for kind in KINDS if kind in wanted]
