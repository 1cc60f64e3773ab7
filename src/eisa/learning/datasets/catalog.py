"""A dataset's header, ledger and table of packs."""

import json
import os
from contextlib import suppress
from itertools import product
from pathlib import Path

from eisa._util.documents import read_document
from eisa.deployment.sources import Assets
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import HEADER, LEDGER, is_dataset
from eisa.learning.datasets.files import RESTORE, reading
from eisa.learning.datasets.format import (
    DATA,
    EPISODE_ARCHIVE,
    INFO,
    NOTES,
    PACKS,
    READ_VERSIONS,
    STATES,
    Attempt,
    Episode,
    Header,
    place,
)
from eisa.learning.datasets.packs import Packs, Slot, slot_of


class Catalog:
    """What a dataset holds and where. Raises `InputError` if it has lost a file or a line of its ledger.

    `episodes` are the attempts that have one, and `starts` the index of each one's first frame, and of the next.
    `tasks` gives each task's text its index.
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
        self.tasks = dict[str, int]()
        self.packs = self._read_packs()
        self._committed = 0
        told = 0
        with suppress(OSError, ValueError, LookupError, TypeError):  # it is written anew in any case
            told = int(json.loads((path / INFO).read_bytes())["total_episodes"])
        with reading(path / LEDGER), (path / LEDGER).open("rb") as ledger:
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

    def slot(self, index: int) -> Slot:
        """Where an episode's frames, notes and states are."""
        if not slot_of(self.packs.episodes, index).is_packed:
            self.packs = self._read_packs()  # a writer may have packed it since
        return slot_of(self.packs.episodes, index)

    def _read_packs(self) -> Packs:
        with reading(file := self.path / PACKS):
            has_packs = (self.path / place(EPISODE_ARCHIVE, 0)).exists() and not (self.path / place(NOTES, 0)).exists()
            return Packs.model_validate_json(file.read_bytes()) if has_packs or file.exists() else Packs()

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
        count = len(self.episodes)
        ends = (0, *self.packs.episodes)
        if max(told, ends[-1]) > count:
            raise InputError(f"has lost lines; {RESTORE}", code=Code.FILE, file=self.path / LEDGER)
        packed = product(range(len(ends) - 1), (DATA, EPISODE_ARCHIVE))
        for number, pattern in (*packed, *product(range(ends[-1], count), (DATA, NOTES, STATES))):
            if not (file := self.path / place(pattern, number)).is_file():
                raise InputError(f"is missing; {RESTORE}", code=Code.FILE, file=file)

    def _note(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        if attempt.episode:
            self.episodes.append(attempt)
            self.starts.append(self.starts[-1] + attempt.episode.length)
            self.tasks.setdefault(attempt.episode.task, len(self.tasks))
