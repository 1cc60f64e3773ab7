"""LeRobot's `meta/episodes`: where each episode is, and its own statistics.

LeRobot's tools that split or delete episodes make the new dataset's statistics from these alone.
"""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from eisa.learning.datasets.format import CHUNK, PLACE, VIDEO, VIDEO_STATS, place
from eisa.learning.datasets.statistics import CHANNELS, STAT_NAMES, Stats, column_stats, video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.tables import nested_lists, parquet, rows_table, with_rows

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


def add_video(store: Store, index: int, key: str, video: bytes, stats: Stats) -> None:
    """Writes a video and its statistics, which are kept so that no later change must decode it."""
    store.write(place(VIDEO_STATS, index, key), json.dumps(stats).encode())
    store.write(place(VIDEO, index, key), video)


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
    videos = [f"videos/{camera.key}" for camera in store.header.cameras]
    for folder, number in {"data": index, "meta/episodes": index // CHUNK, **dict.fromkeys(videos, index)}.items():
        row[f"{folder}/chunk_index"], row[f"{folder}/file_index"] = divmod(number, CHUNK)
    for folder in videos:
        row[f"{folder}/from_timestamp"] = 0.0
        row[f"{folder}/to_timestamp"] = episode.length / store.header.recipe.fps
    stats = column_stats(store.columns(index))
    stats |= {camera.key: _stored_video_stats(store, index, camera.key) for camera in store.header.cameras}
    return row | {f"stats/{key}/{name}": each.get(name) for key, each in stats.items() for name in STAT_NAMES}


def _stored_video_stats(store: Store, index: int, key: str) -> Stats:
    """A video's statistics: empty if it is yet to be rendered, and measured now if they are lost."""
    if not store.has_video(index, key):
        return {}
    name = place(VIDEO_STATS, index, key)
    frames = store.episode(index).length
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept: Stats = json.loads((store.path / name).read_bytes())
        if (
            kept["count"] == [frames]
            and np.array([kept[each] for each in STAT_NAMES[:-1]], float).shape[1:] == CHANNELS
        ):
            return kept
    stats = video_stats(store.pictures(index, key), frames)
    store.write(name, json.dumps(stats).encode())
    return stats


def _video_types(store: Store) -> dict[str, Any]:
    """The Arrow types of the video statistics, which a chunk without videos could not infer."""
    return {
        f"stats/{camera.key}/{name}": nested_lists(int, 1) if name == "count" else nested_lists(float, len(CHANNELS))
        for camera in store.header.cameras
        for name in STAT_NAMES
    }
