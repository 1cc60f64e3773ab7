"""A dataset's folder. A file is whole or absent, and an episode exists once its line is in the ledger."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import IO, Self

import numpy as np

from eisa._util.documents import read_document
from eisa._util.documents.journal import open_journal
from eisa._util.documents.writer import writing
from eisa.api.trace_start import VERSIONS
from eisa.deployment.sources import Assets, Snapshot
from eisa.executor.learned.spaces import ENVIRONMENT
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import HEADER, LEDGER, is_dataset
from eisa.learning.datasets.demonstration import Arrays, EpisodeData
from eisa.learning.datasets.format import (
    DATA,
    INFO,
    NOTES,
    READ_VERSIONS,
    STATES,
    VIDEO,
    Attempt,
    Episode,
    Header,
    place,
)
from eisa.learning.datasets.integrity import check_columns, check_notes, check_states
from eisa.learning.datasets.notes import Notes
from eisa.learning.datasets.recipe import Recipe
from eisa.learning.datasets.statistics import ColumnStats
from eisa.learning.datasets.tables import columns_of, frames_table, has_column, parquet
from eisa.learning.datasets.video import damaged_video, decode

PARTIAL = "eisa/partial"
# What NumPy, Arrow and pydantic raise for a file that is not as it was written.
DAMAGE = (OSError, ValueError, TypeError, LookupError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
RESTORE = "restore it, or run the same `eisa collect` with another folder, which makes the same episodes"


class Dataset:
    """A dataset, opened for reading.

    `episodes` are the attempts that have one, and `starts` the index of each one's first frame, and of the next.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = Path(path)
        if not is_dataset(path):
            raise InputError("is no dataset that `eisa collect` wrote", code=Code.FILE, file=path)
        document = read_document(path / HEADER)
        if isinstance(document.data, dict) and (version := document.data.get("format_version")) not in READ_VERSIONS:
            cause = f"the dataset has format {version!r}, and this eisa reads up to {READ_VERSIONS[-1]}; upgrade eisa"
            raise document.error(("format_version",), cause, Code.VERSION)
        self.header = document.parse(Header).upgraded()
        self.assets = Assets((path / HEADER).parent)
        self.attempts = list[Attempt]()
        self.episodes = list[Attempt]()
        self.starts = [0]
        self._committed = 0
        told = 0
        with suppress(OSError, ValueError, LookupError, TypeError):  # it is written anew in any case
            told = int(json.loads((path / INFO).read_bytes())["total_episodes"])
        with _reading(path / LEDGER), (path / LEDGER).open("rb") as ledger:
            for number, line in enumerate(ledger, 1):
                if line.endswith(b"\n"):  # a kill may have torn the last
                    self._committed += len(line)
                    if line.strip():
                        self._note(self._parsed(line, number))
        self._check_whole(told)

    def episode(self, index: int) -> Episode:
        """The task and length of the episode with this index."""
        episode = self.episodes[index].episode
        assert episode
        return episode

    def columns(self, index: int) -> Arrays:
        """An episode's columns as LeRobot reads them."""
        with _reading(file := self.path / place(DATA, index)):
            check_columns(columns := columns_of(file), self.header, self.episode(index).length)
            return columns

    def episode_data(self, index: int) -> EpisodeData:
        """All that is stored of an episode. Its columns have the object poses, even if LeRobot is not given them."""
        columns = self.columns(index)
        length = self.episode(index).length
        with _reading(file := self.path / place(NOTES, index)):
            check_notes(notes := Notes.model_validate_json(file.read_bytes()), self.episodes[index].seed, length)
        with _reading(file := self.path / place(STATES, index)), np.load(file) as archive:
            states = dict(archive)
            if (poses := states.pop(ENVIRONMENT, None)) is not None:
                columns.setdefault(ENVIRONMENT, poses)
            check_states(states, columns.get(ENVIRONMENT), self.header, length)
        order = [key for key in self.header.names if key in columns]
        return EpisodeData(notes, {key: columns[key] for key in (*order, *columns)}, states)

    def pictures(self, index: int, video_key: str) -> Iterator[Picture]:
        """An episode's video. Raises `InputError` at its end unless it had a picture for each frame."""
        file = self.path / place(VIDEO, index, video_key)
        count = 0
        length = self.episode(index).length
        for picture in decode(file):
            count += 1
            yield picture
        if count != length:
            raise damaged_video(file, f"it has {count} pictures for {length} frames")

    def lacking_videos(self, index: int) -> list[CameraConfig]:
        """The cameras that have no video of this episode."""
        return [camera for camera in self.header.cameras if not self.has_video(index, camera.key)]

    def has_video(self, index: int, video_key: str) -> bool:
        """Whether this video of the episode has been rendered."""
        return (self.path / place(VIDEO, index, video_key)).is_file()

    def _parsed(self, line: bytes, number: int) -> Attempt:
        recipe = self.header.recipe
        with suppress(ValueError):
            attempt = Attempt.model_validate_json(line)
            if recipe.cut or attempt.seed == (recipe.seed + len(self.attempts)) % 2**32:
                return attempt
        raise InputError(
            f"is not the next seed's line; {RESTORE}", code=Code.FILE, file=self.path / LEDGER, line=number
        )

    def _check_whole(self, told: int) -> None:
        """Checks that no file is missing, and that the ledger has each episode that LeRobot was `told` of."""
        if told > (count := len(self.episodes)):
            raise InputError(f"has lost lines; {RESTORE}", code=Code.FILE, file=self.path / LEDGER)
        for index, pattern in product(range(count), (DATA, NOTES, STATES)):
            if not (file := self.path / place(pattern, index)).is_file():
                raise InputError(f"is missing; {RESTORE}", code=Code.FILE, file=file)

    def _note(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        if attempt.episode:
            self.episodes.append(attempt)
            self.starts.append(self.starts[-1] + attempt.episode.length)


class Store(Dataset):
    """A dataset that this process alone writes.

    `tasks` gives each task's text its index, and `stats` cover the episodes that have been published.
    """

    def __init__(self, path: Path, ledger: IO[bytes]) -> None:
        self._ledger = ledger
        self.tasks = dict[str, int]()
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
                _replace(path, HEADER, header.model_dump_json(indent=2).encode())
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
            with _reading(assets.file(digest)):
                self.assets.put_file(assets.file(digest))
        self.amend(snapshot=snapshot)

    def apply_features(self) -> None:
        """Writes anew each episode that has the object poses in LeRobot's files and should not, or the reverse."""
        for index in range(len(self.episodes)):
            with _reading(file := self.path / place(DATA, index)):
                has_poses = has_column(file, ENVIRONMENT)
            if has_poses != (ENVIRONMENT in self.header.features):
                self._write_arrays(index, self.episode_data(index), self.tasks[self.episode(index).task])

    def add(self, attempt: Attempt, data: EpisodeData | None) -> None:
        """Writes an attempt's episode, if it has one, and then commits it to the ledger."""
        if attempt.episode and data:
            index = len(self.episodes)
            self.write(place(NOTES, index), data.notes.model_dump_json(exclude_none=True).encode())
            self._write_arrays(index, data, self.tasks.get(attempt.episode.task, len(self.tasks)))
        line = attempt.model_dump_json(exclude_none=True).encode() + b"\n"
        with writing(self.path / LEDGER):
            rest = line
            while rest:
                rest = rest[self._ledger.write(rest) :]
            os.fsync(self._ledger.fileno())
        self._note(attempt)

    def write(self, name: str | Path, content: bytes) -> None:
        """Writes one file of the dataset, atomically and durably."""
        _replace(self.path, name, content)

    def _write_arrays(self, index: int, data: EpisodeData, task: int) -> None:
        """Writes the states and then the frames, so that the object poses are always in one of the two."""
        poses = {key: column for key, column in data.columns.items() if key == ENVIRONMENT and column.size}
        np.savez_compressed(states := io.BytesIO(), allow_pickle=False, **data.states, **poses)
        self.write(place(STATES, index), states.getvalue())
        features = self.header.features
        columns = {key: column for key, column in data.columns.items() if key != ENVIRONMENT or key in features}
        table = frames_table(columns, self.header.recipe.fps, index, self.starts[index], task)
        self.write(place(DATA, index), parquet(table))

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

    def _note(self, attempt: Attempt) -> None:
        super()._note(attempt)
        if attempt.episode:
            self.tasks.setdefault(attempt.episode.task, len(self.tasks))


def _make_room(path: Path) -> None:
    """Checks that a folder is new or empty, but for what a kill left of an earlier start, and prepares it."""
    own = {path / name for name in (LEDGER, PARTIAL, Path(LEDGER).parent)}
    found = path.rglob("*") if path.exists() and any(path.iterdir()) else ()
    if any(each not in own or (each == path / LEDGER and each.stat().st_size) for each in found):
        raise InputError(
            "is not empty, and is no dataset to go on with; name another folder", code=Code.FILE, file=path
        )
    (path / LEDGER).parent.mkdir(parents=True, exist_ok=True)


def _replace(root: Path, name: str | Path, content: bytes) -> None:
    file = root / name
    partial = root / PARTIAL
    with writing(file):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)  # one that a kill left may since have been linked into a copy
            with partial.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as fault:
        cause = getattr(fault, "strerror", None) or str(fault).partition("\n")[0]
        raise InputError(f"is missing or damaged ({cause}); {RESTORE}", code=Code.FILE, file=file) from None
