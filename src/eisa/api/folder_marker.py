"""The file in an output folder that lists what eisa wrote there. Whoever writes the folder holds a lock on it."""

import fcntl
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from eisa._util.documents.journal import open_journal
from eisa._util.documents.writer import writing
from eisa.deployment.sources.snapshot import InnerPath
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError

MARKER = ".eisa-files.jsonl"
UNFINISHED = "unfinished"


class Entry(Model):
    """A line of the marker, which replaces an earlier one for that name. `kind` is that of the command that wrote it.

    `sha256` is the file's digest, or `unfinished` while it is written, or None if it never was.
    """

    format_version: Literal[1] = 1
    kind: str
    name: InnerPath
    sha256: str | None


def read_marker(folder: Path) -> dict[str, Entry] | None:
    """A folder's entries by name. None if it has no marker, or an empty one."""
    lines = list[bytes]()
    entries = dict[str, Entry]()
    with writing(folder), suppress(FileNotFoundError):
        lines = (folder / MARKER).read_bytes().splitlines()
    for line in lines:
        with suppress(ValueError):  # a torn line vouches for nothing
            entry = Entry.model_validate_json(line)
            entries[entry.name] = entry
    return entries if lines else None


class Marker:
    """A folder's marker, locked until `close` or the end of the process. Raises `InputError` if another holds it."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / MARKER
        with writing(folder):
            try:
                self._stream = open_journal(self._file)
            except BlockingIOError:
                cause = "is being written by another run; name another folder, or wait for it"
                raise InputError(cause, code=Code.FILE, file=folder) from None

    def add(self, entries: Iterable[Entry]) -> None:
        """Appends these entries."""
        rest = b"".join(entry.model_dump_json().encode() + b"\n" for entry in entries)
        with writing(self._file):
            while rest:
                rest = rest[self._stream.write(rest) :]

    def replace(self, entries: Iterable[Entry]) -> None:
        """Replaces all entries by these."""
        with writing(self._file):
            os.ftruncate(self._stream.fileno(), 0)
        self.add(entries)

    def close(self) -> None:
        """Releases the lock."""
        with self._stream:
            fcntl.flock(self._stream, fcntl.LOCK_UN)  # a process that was forked meanwhile shares the descriptor
