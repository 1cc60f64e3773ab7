"""LeRobot v2.1, with a file for each episode, and with what GR00T needs besides. Videos are copied, not encoded."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import Arrays
from eisa.learning.datasets.episode_index import episode_video_stats
from eisa.learning.datasets.format import CHUNK, INFO
from eisa.learning.datasets.lerobot import info_of
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.statistics import ColumnStats, column_stats
from eisa.learning.datasets.subtasks import SUBTASK
from eisa.learning.datasets.tables import frames_table, parquet
from eisa.learning.datasets.video import stream_info
from eisa.learning.exports.export import Written
from eisa.learning.exports.modality import SUBTASK_INDEX, modality
from eisa.learning.exports.source import whole_dataset

DATA = "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet"
VIDEO = "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4"
EPISODE_STATS = ("min", "max", "mean", "std", "count")
DATASET_STATS = ("min", "max", "mean", "std", "q01", "q99")  # GR00T slices each by component, so no count
OTHER_VIDEOS = "meta/other_videos.json"
UNLISTED = f"v2.1's loaders take each video for color, so depth and segmentation are listed only in {OTHER_VIDEOS}"
ONLY_V3 = ("data_files_size_in_mb", "video_files_size_in_mb")


def write(source: Path, out: Path, on_progress: Progress) -> Written:
    """Writes the folder."""
    dataset = whole_dataset(source)
    header = dataset.header
    colored = [camera for camera in header.cameras if camera.modality == "rgb"]
    info = _info(dataset, [camera.key for camera in colored])
    tasks = dict(dataset.tasks)
    totals = ColumnStats()
    for index in range(count := len(dataset.episodes)):
        notes, columns, _ = dataset.episode_data(index)
        if header.subtasks:
            columns[SUBTASK_INDEX] = np.array([tasks.setdefault(text, len(tasks)) for text in columns[SUBTASK]])
        _append(out / "meta/episodes.jsonl", _episode(dataset, index, notes, columns))
        columns = {key: column for key, column in header.published(columns).items() if key in info["features"]}
        table = frames_table(columns, info["fps"], index, dataset.starts[index], tasks[dataset.episode(index).task])
        _write(out / _place(DATA, index), parquet(table.select(list(columns))))
        for camera in header.cameras:
            _write(out / _place(VIDEO, index, camera.key), dataset.video(index, camera.key))
        stats = column_stats(columns) | {each.key: episode_video_stats(dataset, index, each.key) for each in colored}
        _append(out / "meta/episodes_stats.jsonl", {"episode_index": index, "stats": _only(stats, EPISODE_STATS)})
        totals.add(columns)
        on_progress("exporting", index + 1, count)
    for task, number in tasks.items():
        _append(out / "meta/tasks.jsonl", {"task_index": number, "task": task})
    documents = {
        INFO: info | {"total_tasks": len(tasks)},
        "meta/stats.json": _only(totals.result(), DATASET_STATS),
        "meta/modality.json": modality(header, colored),
    }
    if others := {each.key: stream_info(each, info["fps"]) for each in header.cameras if each not in colored}:
        documents[OTHER_VIDEOS] = {"video_path": VIDEO, "videos": others}
    for name, document in documents.items():
        _write(out / name, json.dumps(document, indent=2).encode())
    return Written(count, dataset.starts[-1], (UNLISTED,) if others else ())


def _info(dataset: Dataset, video_keys: list[str]) -> dict[str, Any]:
    info = {key: value for key, value in info_of(dataset, video_keys).items() if key not in ONLY_V3}
    features = {key: feature for key, feature in info["features"].items() if feature["dtype"] != "language"}
    if dataset.header.subtasks:
        features[SUBTASK_INDEX] = {"dtype": "int64", "shape": [1], "names": None}
    return info | {
        "codebase_version": "v2.1",
        "total_videos": len(video_keys) * len(dataset.episodes),
        "total_chunks": -(-len(dataset.episodes) // CHUNK),
        "data_path": DATA,
        "video_path": VIDEO if video_keys else None,
        "features": features,
    }


def _episode(dataset: Dataset, index: int, notes: Notes, columns: Arrays) -> dict[str, Any]:
    episode = dataset.episode(index)
    row = {"episode_index": index, "tasks": [episode.task], "length": episode.length, "seed": notes.seed}
    row["success"] = dataset.episodes[index].status == "succeeded"
    if dataset.header.subtasks:
        row["sub_tasks"] = list(_steps(columns[SUBTASK].tolist()))
    if any(camera.modality == "segmentation" for camera in dataset.header.cameras):
        row["segmentation_labels"] = notes.segmentation_labels
    return row


def _steps(texts: list[str]) -> Iterator[dict[str, Any]]:
    """Each run of frames with one text."""
    start = 0
    for text, run in groupby(texts):
        end = start + len(list(run))
        yield {"start": start, "end": end, "text": text}
        start = end


def _only(stats: dict[str, dict[str, Any]], names: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    return {key: {name: each[name] for name in names} for key, each in stats.items()}


def _place(pattern: str, index: int, video_key: str = "") -> str:
    return pattern.format(episode_chunk=index // CHUNK, episode_index=index, video_key=video_key)


def _write(file: Path, content: bytes, mode: str = "wb") -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open(mode) as stream:
        stream.write(content)


def _append(file: Path, row: dict[str, Any]) -> None:
    _write(file, json.dumps(row).encode() + b"\n", "ab")
