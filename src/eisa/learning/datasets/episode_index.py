"""LeRobot's `meta/episodes`: where each episode is, and its own statistics.

LeRobot's tools that split or delete episodes make the new dataset's statistics from these alone.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from eisa.learning.datasets import packs
from eisa.learning.datasets.format import CHUNK, PLACE, VIDEO_STATS, place
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.statistics import CHANNELS, STAT_NAMES, Stats, column_stats, video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.tables import nested_lists, parquet, rows_table, with_rows, with_values
from eisa.learning.datasets.video_packing import pack_videos

EPISODES = f"meta/episodes/{PLACE}.parquet"


def write_index(store: Store) -> None:
    """Writes the whole index again."""
    for chunk in range(-(-len(store.episodes) // CHUNK)):
        _write_chunk(store, chunk)


def append_to_index(store: Store) -> None:
    """Adds the last episode, without reading the others' frames again."""
    chunk, before = divmod(len(store.episodes) - 1, CHUNK)
    row = _row(store, len(store.episodes) - 1)
    if table := with_rows(store.path / place(EPISODES, chunk), before, rows_table([row], types=_video_types(store))):
        store.write(place(EPISODES, chunk), parquet(table))
    else:
        _write_chunk(store, chunk)


def index_with_pack(store: Store, number: int, episodes: range) -> dict[Path, bytes]:
    """The file of the index that lists these episodes, if one does yet, as it is once their frames are in this pack."""
    chunk, first = divmod(episodes.start, CHUNK)
    table = with_values(store.path / place(EPISODES, chunk), first, _file_columns("data", number))
    return {place(EPISODES, chunk): parquet(table)} if table else {}


def add_video(store: Store, index: int, key: str, video: bytes, stats: Stats) -> None:
    """Writes a video and its statistics, which are kept so that no later change must decode it."""
    if index % packs.MOST_EPISODES == 0:
        pack_videos(store, key)
    store.write(place(VIDEO_STATS, index, key), json.dumps(stats).encode())
    store.write(store.loose_video(index, key), video)


def _write_chunk(store: Store, chunk: int) -> None:
    rows = [_row(store, index) for index in range(len(store.episodes))[chunk * CHUNK :][:CHUNK]]
    store.write(place(EPISODES, chunk), parquet(rows_table(rows, types=_video_types(store))))


def _row(store: Store, index: int) -> dict[str, Any]:
    attempt = store.episodes[index]
    episode = store.episode(index)
    row = {
        "episode_index": index,
        "tasks": [episode.task],
        "length": episode.length,
        "dataset_from_index": store.starts[index],
        "dataset_to_index": store.starts[index + 1],
        "seed": attempt.seed,
        "success": attempt.status == "succeeded",
    }
    row |= _file_columns("data", store.slot(index).number) | _file_columns("meta/episodes", index // CHUNK)
    for key in (camera.key for camera in store.header.cameras):
        slot = store.video_slot(index, key)
        row |= _file_columns(f"videos/{key}", slot.number)
        for name, start in (("from", store.starts[index]), ("to", store.starts[index + 1])):
            row[f"videos/{key}/{name}_timestamp"] = (start - store.starts[slot.first]) / store.header.recipe.fps
    stats = column_stats(store.columns(index))
    stats |= {camera.key: _stored_video_stats(store, index, camera.key) for camera in store.header.cameras}
    return row | {f"stats/{key}/{name}": each.get(name) for key, each in stats.items() for name in STAT_NAMES}


def _file_columns(folder: str, number: int) -> dict[str, int]:
    return {f"{folder}/chunk_index": number // CHUNK, f"{folder}/file_index": number % CHUNK}


def episode_video_stats(dataset: Dataset, index: int, key: str) -> Stats:
    """A video's statistics, which are measured now if they are lost."""
    frames = dataset.episode(index).length
    return _kept_video_stats(dataset, index, key) or video_stats(dataset.pictures(index, key), frames)


def _stored_video_stats(store: Store, index: int, key: str) -> Stats:
    """A video's statistics, which are kept again if they were lost. They are empty if it is yet to be rendered."""
    if not store.has_video(index, key):
        return {}
    if not (stats := _kept_video_stats(store, index, key)):
        stats = episode_video_stats(store, index, key)
        store.write(place(VIDEO_STATS, index, key), json.dumps(stats).encode())
    return stats


def _kept_video_stats(dataset: Dataset, index: int, key: str) -> Stats | None:
    with suppress(ValueError, LookupError, TypeError):
        kept: Stats = json.loads(dataset.kept_video_stats(index, key) or "")
        shape = np.array([kept[each] for each in STAT_NAMES[:-1]], float).shape
        if kept["count"] == [dataset.episode(index).length] and shape[2:] == CHANNELS[1:]:
            return kept
    return None


def _video_types(store: Store) -> dict[str, Any]:
    """The Arrow types of the video statistics, which a chunk without videos could not infer."""
    return {
        f"stats/{camera.key}/{name}": nested_lists(int, 1) if name == "count" else nested_lists(float, len(CHANNELS))
        for camera in store.header.cameras
        for name in STAT_NAMES
    }
