"""Reads a dataset's episodes, from their packs or their loose files."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from eisa.executor.learned.spaces import ENVIRONMENT
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.learning.datasets.catalog import Catalog
from eisa.learning.datasets.demonstration import Arrays, EpisodeData
from eisa.learning.datasets.files import DAMAGE, OpenFiles, reading
from eisa.learning.datasets.format import (
    DATA,
    EPISODE_ARCHIVE,
    LOOSE_VIDEO,
    NOTES,
    STATES,
    VIDEO,
    VIDEO_ARCHIVE,
    VIDEO_STATS,
    member,
    place,
)
from eisa.learning.datasets.integrity import check_columns, check_notes, check_states
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.packs import Slot, slot_of
from eisa.learning.datasets.remux import VIDEO_DAMAGE, split_video
from eisa.learning.datasets.tables import FramesFile
from eisa.learning.datasets.video import damaged_video, pictures_in


class Dataset(Catalog):
    """A dataset, opened for reading."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        self._frames = OpenFiles(FramesFile)
        self._archives = OpenFiles(ZipFile)

    def columns(self, index: int) -> Arrays:
        """An episode's columns as LeRobot reads them."""
        slot = self.slot(index)
        length = self.episode(index).length
        with reading(file := self.path / place(DATA, slot.number)):
            columns = self._frames[file].columns(self.starts[index] - self.starts[slot.first], length)
            check_columns(columns, self.header, index, length)
            return columns

    def episode_data(self, index: int) -> EpisodeData:
        """All that is stored of an episode. Its columns have the object poses, even if LeRobot is not given them."""
        columns = self.columns(index)
        length = self.episode(index).length
        with reading(self._sidecar_file(NOTES, index)):
            notes = Notes.model_validate_json(self.sidecar(NOTES, index))
            check_notes(notes, self.episodes[index].seed, length)
        with reading(self._sidecar_file(STATES, index)), np.load(io.BytesIO(self.sidecar(STATES, index))) as arrays:
            states = dict(arrays)
            if (poses := states.pop(ENVIRONMENT, None)) is not None:
                columns.setdefault(ENVIRONMENT, poses)
            if ENVIRONMENT in columns:  # without any padding
                columns[ENVIRONMENT] = columns[ENVIRONMENT][:, : len(self.header.names.get(ENVIRONMENT, ()))]
            check_states(states, columns.get(ENVIRONMENT), self.header, length)
        order = [key for key in self.header.names if key in columns]
        return EpisodeData(notes, {key: columns[key] for key in (*order, *columns)}, states)

    def sidecar(self, pattern: str, index: int) -> bytes:
        """An episode's `NOTES` or `STATES`, as they are stored."""
        with reading(file := self._sidecar_file(pattern, index)):
            return self._archives[file].read(member(pattern, index)) if file.suffix == ".zip" else file.read_bytes()

    def pictures(self, index: int, video_key: str) -> Iterator[Picture]:
        """An episode's video. Raises `InputError` at its end unless it had a picture for each frame."""
        video = self.video(index, video_key)
        file = self.video_file(index, video_key)
        count = 0
        length = self.episode(index).length
        with suppress(*VIDEO_DAMAGE):
            for picture in pictures_in(io.BytesIO(video)):
                count += 1
                yield picture
        if count != length:
            raise damaged_video(file, f"it has {count} pictures for {length} frames")

    def video(self, index: int, video_key: str) -> bytes:
        """An episode's video as an MP4 file of its own."""
        if not self.has_video(index, video_key):
            self.packs = self._read_packs()  # a writer may have packed it since
        (video,) = self.videos(range(index, index + 1), video_key)
        return video

    def videos(self, episodes: range, video_key: str) -> Iterator[bytes]:
        """As `video`, for consecutive episodes, with each pack opened once."""
        slots = [self.video_slot(index, video_key) for index in episodes]
        for slot, group in groupby(episodes, lambda index: slots[index - episodes.start]):
            own = list(group)
            file = self.video_file(own[0], video_key)
            first_frame = self.starts[own[0]] - self.starts[slot.first]
            lengths = [self.episode(index).length for index in own]
            try:
                with file.open("rb") as source:
                    yield from split_video(source, self.header.recipe.fps, first_frame, lengths)
            except VIDEO_DAMAGE as fault:
                raise damaged_video(file, getattr(fault, "strerror", None) or str(fault)) from None

    def video_slot(self, index: int, video_key: str) -> Slot:
        """Where an episode's video is. One that was rendered again, since its pack was lost, is loose."""
        is_loose = (self.path / self.loose_video(index, video_key)).is_file()
        return slot_of(() if is_loose else self.packs.videos.get(video_key, ()), index)

    def video_file(self, index: int, video_key: str) -> Path:
        """The file that has an episode's video, or should."""
        slot = self.video_slot(index, video_key)
        name = place(VIDEO, slot.number, video_key) if slot.is_packed else self.loose_video(index, video_key)
        return self.path / name

    def loose_video(self, index: int, video_key: str) -> Path:
        """The name of an episode's video until it is packed."""
        return place(LOOSE_VIDEO if self.header.packed else VIDEO, index, video_key)

    def kept_video_stats(self, index: int, video_key: str) -> bytes | None:
        """The JSON of a video's statistics, unless it is lost."""
        with suppress(OSError):
            return (self.path / place(VIDEO_STATS, index, video_key)).read_bytes()
        slot = slot_of(self.packs.videos.get(video_key, ()), index)
        with suppress(*DAMAGE):
            file = self.path / place(VIDEO_ARCHIVE, slot.number, video_key)
            return self._archives[file].read(member(VIDEO_STATS, index))
        return None

    def lacking_videos(self, index: int) -> list[CameraConfig]:
        """The cameras that have no video of this episode."""
        return [camera for camera in self.header.cameras if not self.has_video(index, camera.key)]

    def has_video(self, index: int, video_key: str) -> bool:
        """Whether this video of the episode has been rendered."""
        return self.video_file(index, video_key).is_file()

    def _sidecar_file(self, pattern: str, index: int) -> Path:
        slot = self.slot(index)
        return self.path / place(EPISODE_ARCHIVE if slot.is_packed else pattern, slot.number)
