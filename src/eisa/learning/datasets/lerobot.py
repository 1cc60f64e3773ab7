"""LeRobot v3's `meta` folder. All of it follows from the ledger, so it can be written anew at any time."""

import json
from typing import Any

from eisa.learning.datasets.demonstration import DONE, OPCODE, SEGMENT, SUCCESS
from eisa.learning.datasets.episode_index import append_to_index, write_index
from eisa.learning.datasets.episode_packing import pack_episodes
from eisa.learning.datasets.format import CHUNK, DATA, INFO, VIDEO
from eisa.learning.datasets.language_columns import LANGUAGE_FEATURES
from eisa.learning.datasets.packs import DATA_FILE_MB, VIDEO_FILE_MB
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.statistics import ColumnStats, Stats, pixel_stats, sampled
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.tables import COUNTERS, parquet, rows_table
from eisa.learning.datasets.video import stream_info
from eisa.learning.datasets.video_packing import pack_videos

SAMPLED_VIDEOS = 20
SCALARS = {SEGMENT: "int64", OPCODE: "string", SUCCESS: "bool", DONE: "bool"}
SCALARS |= {key: "float32" if key == "timestamp" else "int64" for key in COUNTERS}
# Without this the loader takes a task's row number for its text.
TASK_AS_INDEX = {
    "index_columns": ["task"],
    "columns": [
        {"name": name, "field_name": name, "pandas_type": pandas, "numpy_type": numpy, "metadata": None}
        for name, pandas, numpy in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}


def publish(store: Store, *, newest: bool = False) -> None:
    """Packs the episodes and writes LeRobot's metadata. With `newest`, it writes only what the last episode changed.

    The loader refuses a dataset that lacks a video, so a camera is listed once each episode has its own.
    """
    if not (count := len(store.episodes)):
        return
    cameras = [] if newest else store.header.cameras
    keys = [camera.key for camera in cameras if all(store.has_video(index, camera.key) for index in range(count))]
    tasks: list[dict[str, object]] = [{"task_index": index, "task": task} for task, index in store.tasks.items()]
    store.write("meta/tasks.parquet", parquet(rows_table(tasks, {"pandas": json.dumps(TASK_AS_INDEX)})))
    if newest:
        append_to_index(store)
        pack_episodes(store, full_only=True)
    else:
        pack_episodes(store)
        for camera in cameras:
            pack_videos(store, camera.key)
        store.apply_features()
        write_index(store)
        store.stats = ColumnStats()  # the features may have changed
    store.write("meta/stats.json", json.dumps(_dataset_stats(store, keys), indent=2).encode())
    store.write(INFO, json.dumps(info_of(store, keys), indent=2).encode())


def _dataset_stats(store: Store, video_keys: list[str]) -> dict[str, Stats]:
    """The statistics of the whole dataset. It reads the frames only of episodes that are not yet counted."""
    count = len(store.episodes)
    for index in range(store.stats.episodes, count):
        store.stats.add(store.columns(index))
    stats = store.stats.result()
    for key in video_keys:
        pictures = (
            picture
            for index in range(0, count, count // SAMPLED_VIDEOS + 1)
            for picture in sampled(store.pictures(index, key), store.episode(index).length)
        )
        stats[key] = pixel_stats(pictures, store.starts[-1])
    return stats


def info_of(dataset: Dataset, video_keys: list[str]) -> dict[str, Any]:
    """The contents of `meta/info.json`, with these of the videos among the features."""
    header = dataset.header
    fps = dataset.header.recipe.fps
    count = len(dataset.episodes)
    features: dict[str, Any] = {
        key: {"dtype": "float32", "shape": [len(names)], "names": names} for key, names in header.features.items()
    }
    for camera in (camera for camera in header.cameras if camera.key in video_keys):
        features[camera.key] = {
            "dtype": "video",
            "shape": list(camera.shape),
            "names": ["height", "width", "channels"],
            "info": stream_info(camera, fps),
        }
    scalars = SCALARS | (LANGUAGE_FEATURES if header.subtasks else {})
    return {
        "codebase_version": "v3.0",
        "robot_type": header.robot_type or header.recipe.robot,
        "fps": fps,
        "total_episodes": count,
        "total_frames": dataset.starts[-1],
        "total_tasks": len(dataset.tasks),
        "chunks_size": CHUNK,
        "data_files_size_in_mb": DATA_FILE_MB,
        "video_files_size_in_mb": VIDEO_FILE_MB,
        "splits": {"train": f"0:{count}"},
        "data_path": DATA,
        "video_path": VIDEO if video_keys else None,
        "features": features | {key: {"dtype": dtype, "shape": [1], "names": None} for key, dtype in scalars.items()},
    }
