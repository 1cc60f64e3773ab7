"""A dataset's folder. A file is whole or absent, and an episode exists once its line is in the ledger."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Self

import numpy as np

from eisa._util.documents.journal import open_journal
from eisa._util.documents.writer import writing
from eisa.api.trace_start import VERSIONS
from eisa.deployment.sources import Assets, Snapshot
from eisa.executor.learned.spaces import ENVIRONMENT
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import HEADER, LEDGER, is_dataset
from eisa.learning.datasets.demonstration import Arrays, EpisodeData
from eisa.learning.datasets.files import PARTIAL, reading, remove_files, replace_files, sync_folders
from eisa.learning.datasets.format import (
    DATA,
    LOOSE_VIDEO,
    NOTES,
    PACKS,
    STATES,
    VIDEO,
    VIDEO_ARCHIVE,
    VIDEO_STATS,
    Attempt,
    Header,
    numbered_files,
    place,
)
from eisa.learning.datasets.language_columns import with_language
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.recipe import Recipe
from eisa.learning.datasets.statistics import ColumnStats
from eisa.learning.datasets.tables import Table, frames_table, parquet, width_of


class Store(Dataset):
    """A dataset that this process alone writes. `stats` cover the episodes that have been published."""

    def __init__(self, path: Path, ledger: IO[bytes]) -> None:
        self._ledger = ledger
        self.stats = ColumnStats()
        super().__init__(path)
        ledger.truncate(self._committed)

    @classmethod
    @contextmanager
    def open(cls, path: Path, header: Header | None = None) -> Iterator[Self]:
        """Locks a dataset. With a `header`, a new or empty folder becomes one, and another recipe is refused."""
        with writing(path):
            if header and not is_dataset(path):
                _make_room(path)
            else:
                Dataset(path)  # which raises for a folder that is not sound
            try:
                ledger = open_journal(path / LEDGER)
            except BlockingIOError:
                cause = "is being written by another process; wait for it"
                raise InputError(cause, code=Code.FILE, file=path) from None
        with ledger:
            if header and not os.fstat(ledger.fileno()).st_size:
                replace_files(path, {Path(HEADER): header.model_dump_json(indent=2).encode()})
            store = cls(path, ledger)
            if header:
                store._check_same(header)
            yield store

    def amend(self, **fields: object) -> None:
        """Changes these fields of the header, on the disk too."""
        if (header := self.header.model_copy(update=fields)) != self.header:
            self.write(HEADER, header.model_dump_json(indent=2).encode())
            self.header = header

    def cameras_with(self, cameras: Iterable[CameraConfig]) -> tuple[CameraConfig, ...]:
        """The dataset's cameras and these. Raises `InputError` if two have one name."""
        known = {camera.name: camera for camera in self.header.cameras}
        for camera in cameras:
            if known.setdefault(camera.name, camera) != camera:
                cause = f"already has another camera {camera.name!r}"
                remedy = "give this one a name of its own, in a file, or name another folder"
                raise InputError(f"{cause}; {remedy}", code=Code.FILE, file=self.path)
        return tuple(known.values())

    def keep(self, snapshot: Snapshot, assets: Assets) -> None:
        """Copies a snapshot's large files in, unless the dataset has the whole of another one already."""
        own = self.header.snapshot
        if own and all(map(self.assets.holds, own.assets)):
            return
        for digest in filter(assets.holds, snapshot.assets):
            with reading(assets.file(digest)):
                self.assets.put_file(assets.file(digest))
        self.amend(snapshot=snapshot)

    def apply_features(self) -> None:
        """Writes anew each file of frames whose object poses, or lack of them, are not as the header says."""
        for slot, group in groupby(range(len(self.episodes)), self.slot):
            with reading(file := self.path / place(DATA, slot.number)):
                width = width_of(file, ENVIRONMENT)
            if width != len(self.header.features.get(ENVIRONMENT, ())):
                if not slot.is_packed:  # format 1 has the poses only among the frames
                    self._write_states(slot.first, self.episode_data(slot.first))
                self.write(place(DATA, slot.number), self.frames_file(group))

    def frames_file(self, episodes: Iterable[int]) -> bytes:
        """A Parquet file of these episodes, with the features that the header now has."""
        return parquet(
            self._table(index, self.episode(index).task, self.episode_data(index).columns) for index in episodes
        )

    def add(self, attempt: Attempt, data: EpisodeData | None) -> None:
        """Writes an attempt's episode, if it has one, and then commits it to the ledger."""
        if attempt.episode and data:
            index = len(self.episodes)
            self.write(place(NOTES, index), data.notes.model_dump_json(exclude_none=True).encode())
            self._write_states(index, data)
            self.write(place(DATA, index), parquet(self._table(index, attempt.episode.task, data.columns)))
        line = attempt.model_dump_json(exclude_none=True).encode() + b"\n"
        with writing(self.path / LEDGER):
            rest = line
            while rest:
                rest = rest[self._ledger.write(rest) :]
            os.fsync(self._ledger.fileno())
        self._note(attempt)

    def write(self, name: str | Path, content: bytes) -> None:
        """Writes one file of the dataset, atomically and durably."""
        replace_files(self.path, {Path(name): content})

    def write_packs(self, files: Mapping[Path, bytes], **ends: object) -> None:
        """Writes packs, and last these fields of the table of packs. The loose files can then go."""
        packs = self.packs.model_copy(update=ends)
        contents = {**files, Path(PACKS): packs.model_dump_json().encode()}
        replace_files(self.path, contents)
        sync_folders(self.path / name for name in contents)
        self.packs = packs

    def discard_videos(self, video_key: str) -> None:
        """Removes all videos of a key, and their statistics."""
        if video_key in self.packs.videos:
            self.write_packs({}, videos={key: ends for key, ends in self.packs.videos.items() if key != video_key})
        for pattern in (VIDEO, LOOSE_VIDEO, VIDEO_STATS, VIDEO_ARCHIVE):
            remove_files(numbered_files(self.path, pattern, video_key).values())

    def _write_states(self, index: int, data: EpisodeData) -> None:
        poses = {key: column for key, column in data.columns.items() if key == ENVIRONMENT and column.size}
        np.savez_compressed(states := io.BytesIO(), allow_pickle=False, **data.states, **poses)
        self.write(place(STATES, index), states.getvalue())

    def _table(self, index: int, task: str, columns: Arrays) -> Table:
        given = self.header.published(columns)
        task_index = self.tasks.get(task, len(self.tasks))
        table = frames_table(given, self.header.recipe.fps, index, self.starts[index], task_index)
        return with_language(table) if self.header.subtasks else table

    def _check_same(self, header: Header) -> None:
        """Refuses another recipe. Another version of eisa is named first, since it changes the digests."""
        stored = self.header.recipe
        recipe = header.recipe
        if not (difference := stored.difference(recipe) or self.header.changed_sources(header)):
            return
        cause = f"was made with {difference}; give the same settings to go on, or name another folder"
        if not (stored.cut or recipe.cut) and (version := self._other_version(recipe)):
            next_seed = (stored.seed + len(self.attempts)) % 2**32
            cause = (
                f"was collected by another version of eisa ({version}), whose episodes are not mixed with this one's. "
                f"It still replays, renders and cuts; for more, name another folder and give --seed {next_seed}"
            )
        raise InputError(cause, code=Code.FILE, file=self.path)

    def _other_version(self, recipe: Recipe) -> str | None:
        if self.episodes and (release := self.episode_data(0).notes.versions.get("eisa")) != VERSIONS["eisa"]:
            return f"{release}, not {VERSIONS['eisa']}"
        if (loader := self.header.recipe.loader_version) != recipe.loader_version:
            return f"with loader version {loader}, not {recipe.loader_version}"
        return None


def _make_room(path: Path) -> None:
    """Checks that a folder is new or empty, but for what a kill left of an earlier start, and prepares it."""
    own = {path / name for name in (LEDGER, PARTIAL, Path(LEDGER).parent)}
    found = path.rglob("*") if path.exists() and any(path.iterdir()) else ()
    if any(each not in own or (each == path / LEDGER and each.stat().st_size) for each in found):
        raise InputError(
            "is not empty, and is no dataset to go on with; name another folder", code=Code.FILE, file=path
        )
    (path / LEDGER).parent.mkdir(parents=True, exist_ok=True)
