"""Packs loose episodes: their frames into Parquet files, and their notes and states into ZIP files.

Where a pack ends follows from the ledger alone, so a dataset has the same bytes however often it was stopped. A pack
is made as soon as it is full, so no loose episode that LeRobot was told of ever follows one that is being packed.
"""

from collections.abc import Iterator

from eisa.learning.datasets import packs
from eisa.learning.datasets.episode_index import index_with_pack
from eisa.learning.datasets.files import archive, remove_files
from eisa.learning.datasets.format import DATA, EPISODE_ARCHIVE, NOTES, STATES, member, numbered_files, place
from eisa.learning.datasets.store import Store

# What a Parquet file takes at most.
VALUE_BYTES = 6  # for a component of a vector, with its index in the column's dictionary
SCALAR_BYTES = 64  # for a frame's counters and labels
EPISODE_BYTES = 8192  # for a row group's headers


def pack_episodes(store: Store, *, full_only: bool = False) -> None:
    """Packs the loose episodes. With `full_only`, those that do not yet fill a pack stay loose."""
    if not store.header.packed:
        return
    if not full_only:
        _remove_packed(store)  # which a kill may have left
    for number, episodes in list(_due(store, full_only)):
        sidecars = {member(kind, index): store.sidecar(kind, index) for index in episodes for kind in (NOTES, STATES)}
        files = {place(EPISODE_ARCHIVE, number): archive(sidecars), place(DATA, number): store.frames_file(episodes)}
        ends = (*store.packs.episodes[:number], episodes.stop)
        store.write_packs(files | index_with_pack(store, number, episodes), episodes=ends)
        _remove_packed(store)


def _due(store: Store, full_only: bool) -> Iterator[tuple[int, range]]:
    """The number and the episodes of each pack to write. The first may be the last one so far, grown."""
    held = packs.ranges(store.packs.episodes)
    number = len(held)
    first = packed = held[-1].stop if held else 0
    if held and not _is_full(store, held[-1]):
        number -= 1
        first = held[-1].start
    for end in range(packed + 1, len(store.episodes) + 1):
        if _is_full(store, range(first, end)) or (end == len(store.episodes) and not full_only):
            yield number, range(first, end)
            number += 1
            first = end


def _is_full(store: Store, episodes: range) -> bool:
    """Whether one more episode like the last would take these over the limit, if they compress poorly."""
    frame_bytes = VALUE_BYTES * sum(map(len, store.header.names.values())) + SCALAR_BYTES
    frames = store.starts[episodes.stop] - store.starts[episodes.start] + store.episode(episodes[-1]).length
    size = frames * frame_bytes + (len(episodes) + 1) * EPISODE_BYTES
    return episodes.stop % packs.MOST_EPISODES == 0 or size > packs.DATA_FILE_MB * packs.MB


def _remove_packed(store: Store) -> None:
    """Removes the loose files of the episodes that are in packs."""
    if ends := store.packs.episodes:
        for pattern, lowest in ((DATA, len(ends)), (NOTES, 0), (STATES, 0)):
            files = numbered_files(store.path, pattern)
            remove_files(file for number, file in files.items() if lowest <= number < ends[-1])
