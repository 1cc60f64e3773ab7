"""Which file holds which episode.

An episode is first written *loose*, in files numbered as it is. Later it moves to a *pack*, a file of consecutive
episodes. Packs are numbered from 0, so no pack's number is above its first episode's, and the files' names sort in the
order of their frames, which LeRobot's loader needs.
"""

from bisect import bisect_right
from itertools import pairwise
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from eisa.isa.base import Count, Model
from eisa.learning.datasets.format import CHUNK

DATA_FILE_MB = 100  # LeRobot's own limits
VIDEO_FILE_MB = 200
MB = 2**20
MOST_EPISODES = CHUNK  # a pack ends at each multiple, since its index is parsed whenever a loader opens it


def _rising(ends: tuple[int, ...]) -> tuple[int, ...]:
    if not all(ranges(ends)):
        raise ValueError("each pack must end after the one before it")
    return ends


Ends = Annotated[tuple[Count, ...], AfterValidator(_rising)]  # for each pack, the episode after its last


class Packs(Model):
    """The contents of `eisa/packs.json`: the packs of frames, notes and states, and those of each video key."""

    episodes: Ends = ()
    videos: dict[str, Ends] = {}  # noqa: RUF012 (pydantic copies it)


class Slot(NamedTuple):
    """Where an episode is: the number of its file, and the first episode in that file."""

    number: int
    first: int
    is_packed: bool


def slot_of(ends: tuple[int, ...], episode: int) -> Slot:
    """The file of an episode, among packs with these ends."""
    number = bisect_right(ends, episode)
    if number == len(ends):
        return Slot(episode, episode, is_packed=False)
    return Slot(number, ends[number - 1] if number else 0, is_packed=True)


def ranges(ends: tuple[int, ...]) -> list[range]:
    """The episodes of each pack."""
    return [range(first, end) for first, end in pairwise((0, *ends))]
