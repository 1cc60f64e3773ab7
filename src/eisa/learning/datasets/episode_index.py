"""LeRobot's `meta/episodes`: where each episode is, and its own statistics.

LeRobot's tools that split or delete episodes make the new dataset's statistics from these alone.
"""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from eisa.learning.datasets.format import CHUNK, PLACE, VIDEO, VIDEO_FIGURES, place
from eisa.learning.datasets.statistics import CHANNELS, FIGURES, Figures, column_figures, video_figures
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.tables import nested_lists, parquet, rows_table, with_rows

EPISODES = f"meta/episodes/{PLACE}.parquet"


def write_index(store: Store) -> None:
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


def add_video(store: Store, index: int, key: str, video: bytes, figures: Figures) -> None:
    """Its figures are kept, since to decode every video at each change of the dataset would take long."""
    store.write(place(VIDEO_FIGURES, index, key), json.dumps(figures).encode())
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
    videos = [f"videos/{shot.key}" for shot in store.header.cameras]
    for folder, number in {"data": index, "meta/episodes": index // CHUNK, **dict.fromkeys(videos, index)}.items():
        row[f"{folder}/chunk_index"], row[f"{folder}/file_index"] = divmod(number, CHUNK)
    for folder in videos:
        row[f"{folder}/from_timestamp"] = 0.0
        row[f"{folder}/to_timestamp"] = episode.length / store.header.recipe.fps
    figures = column_figures([store.columns(index)])
    figures |= {shot.key: _video_figures(store, index, shot.key) for shot in store.header.cameras}
    return row | {f"stats/{key}/{name}": each.get(name) for key, each in figures.items() for name in FIGURES}


def _video_figures(store: Store, index: int, key: str) -> Figures:
    """None for a video that is yet to be drawn. Those that were not kept, or are damaged, are measured now."""
    if not (store.path / place(VIDEO, index, key)).is_file():
        return {}
    name = place(VIDEO_FIGURES, index, key)
    frames = store.episode(index).length
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept: Figures = json.loads((store.path / name).read_bytes())
        if kept["count"] == [frames] and np.array([kept[each] for each in FIGURES[:-1]], float).shape[1:] == CHANNELS:
            return kept
    figures = video_figures(store.pictures(index, key), frames)
    store.write(name, json.dumps(figures).encode())
    return figures


def _video_types(store: Store) -> dict[str, Any]:
    """Stated, since all chunks must agree, and one whose videos are yet to be drawn has nothing to infer them from."""
    return {
        f"stats/{shot.key}/{name}": nested_lists(int, 1) if name == "count" else nested_lists(float, len(CHANNELS))
        for shot in store.header.cameras
        for name in FIGURES
    }
