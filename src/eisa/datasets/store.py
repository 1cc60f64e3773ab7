"""A dataset's folder. A file is whole or absent, and an episode exists once its line is in the ledger."""

import fcntl
import io
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import IO, Self

import numpy as np

from eisa.api.folder import writing
from eisa.api.tracing import VERSIONS
from eisa.datasets import HEADER, LEDGER, is_dataset
from eisa.datasets.demonstration import OWN_COLUMNS, Arrays, Take
from eisa.datasets.format import (
    DATA,
    FORMAT_VERSION,
    INFO,
    NOTES,
    STATES,
    Attempt,
    Episode,
    Header,
    Notes,
    Recipe,
    place,
)
from eisa.datasets.tables import columns_of, frames_table, parquet
from eisa.documents import read_document
from eisa.isa.errors import Code, InputError

PARTIAL = "eisa/partial"
RESTORE = "restore it, or run the same `eisa collect` with another folder, which makes the same episodes"


class Dataset:
    """`episodes` are the attempts that have one, and `starts` the index of each one's first frame, and of the next."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = Path(path)
        if not is_dataset(path):
            raise InputError("is no dataset that `eisa collect` wrote", code=Code.FILE, file=path)
        document = read_document(path / HEADER)
        if isinstance(document.data, dict) and (version := document.data.get("format_version")) != FORMAT_VERSION:
            cause = f"the dataset has format {version!r}, and this eisa reads {FORMAT_VERSION}; upgrade eisa"
            raise document.error(("format_version",), cause, Code.VERSION)
        self.header, self.attempts, self.episodes = document.parse(Header), list[Attempt](), list[Attempt]()
        self.starts, self._committed, told = [0], 0, 0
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
        episode = self.episodes[index].episode
        assert episode
        return episode

    def columns(self, index: int) -> Arrays:
        with _reading(file := self.path / place(DATA, index)):
            columns, length = columns_of(file), self.episode(index).length
            for key in (*(key for key, names in self.header.names.items() if names), *OWN_COLUMNS):
                if len(columns.get(key, ())) != length:
                    raise ValueError(f"it lacks the {length} rows of {key!r} that the ledger tells of")
            return columns

    def take(self, index: int) -> Take:
        with _reading(file := self.path / place(NOTES, index)):
            if (notes := Notes.model_validate_json(file.read_bytes())).seed != self.episodes[index].seed:
                raise ValueError(f"it has seed {notes.seed}, and the ledger {self.episodes[index].seed}")
        with _reading(file := self.path / place(STATES, index)), np.load(file) as states:
            return Take(notes, self.columns(index), dict(states))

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
        """LeRobot is `told` of an episode only after the ledger is."""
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
    """A dataset that this process alone writes. `tasks` gives each text its index."""

    def __init__(self, path: Path, ledger: IO[bytes]) -> None:
        self._ledger, self.tasks = ledger, dict[str, int]()
        super().__init__(path)
        ledger.truncate(self._committed)

    @classmethod
    @contextmanager
    def open(cls, path: Path, header: Header | None = None) -> Iterator[Self]:
        """With a `header`, a new or empty folder becomes a dataset. Another recipe than the stored one is refused."""
        with writing(path):
            if header and not is_dataset(path):
                _make_room(path)
            else:
                Dataset(path)  # which raises for a folder that is not sound
            ledger = (path / LEDGER).open("ab", buffering=0)
        with ledger:
            try:
                fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    "is being written by another process; wait for it", code=Code.FILE, file=path
                ) from None
            if header and not os.fstat(ledger.fileno()).st_size:
                _replace(path, HEADER, header.model_dump_json(indent=2).encode())
            store = cls(path, ledger)
            if header:
                store._check_recipe(header.recipe)
            yield store

    def amend(self, **fields: object) -> None:
        if (header := self.header.model_copy(update=fields)) != self.header:
            self.write(HEADER, header.model_dump_json(indent=2).encode())
            self.header = header

    def add(self, attempt: Attempt, take: Take | None) -> None:
        if attempt.episode and take:
            index, task = len(self.episodes), self.tasks.get(attempt.episode.task, len(self.tasks))
            np.savez_compressed(states := io.BytesIO(), allow_pickle=False, **take.states)
            self.write(place(STATES, index), states.getvalue())
            self.write(place(NOTES, index), take.notes.model_dump_json(exclude_none=True).encode())
            table = frames_table(take.columns, self.header.recipe.fps, index, self.starts[-1], task)
            self.write(place(DATA, index), parquet(table))
        line = attempt.model_dump_json(exclude_none=True).encode() + b"\n"
        with writing(self.path / LEDGER):
            rest = line
            while rest:
                rest = rest[self._ledger.write(rest) :]
            os.fsync(self._ledger.fileno())
        self._note(attempt)

    def write(self, name: str | Path, content: bytes) -> None:
        _replace(self.path, name, content)

    def _check_recipe(self, recipe: Recipe) -> None:
        """Another version of eisa changes the digests of the same files, so it is named before they are."""
        stored = self.header.recipe
        if not (difference := stored.difference(recipe)):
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
        if self.episodes and (release := self.take(0).notes.versions.get("eisa")) != VERSIONS["eisa"]:
            return f"{release}, not {VERSIONS['eisa']}"
        if (loader := self.header.recipe.loader_version) != recipe.loader_version:
            return f"with loader version {loader}, not {recipe.loader_version}"
        return None

    def _note(self, attempt: Attempt) -> None:
        super()._note(attempt)
        if attempt.episode:
            self.tasks.setdefault(attempt.episode.task, len(self.tasks))


def _make_room(path: Path) -> None:
    """What a kill left of an earlier beginning is no obstacle."""
    own = {path / name for name in (LEDGER, PARTIAL, Path(LEDGER).parent)}
    found = path.rglob("*") if path.exists() and any(path.iterdir()) else ()
    if any(each not in own or (each == path / LEDGER and each.stat().st_size) for each in found):
        raise InputError(
            "is not empty, and is no dataset to go on with; name another folder", code=Code.FILE, file=path
        )
    (path / LEDGER).parent.mkdir(parents=True, exist_ok=True)


def _replace(root: Path, name: str | Path, content: bytes) -> None:
    file, partial = root / name, root / PARTIAL
    with writing(file):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as stream:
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
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as fault:
        cause = getattr(fault, "strerror", None) or str(fault).splitlines()[0]
        raise InputError(f"is missing or damaged ({cause}); {RESTORE}", code=Code.FILE, file=file) from None
