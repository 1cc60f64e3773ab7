"""Emergency stops that nobody has reset, a small file for each."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal
from uuid import uuid4

from pydantic import AwareDatetime, ValidationError

from eisa.isa.base import Model

PREFIX = "eisa-emergency-stop-"


class StopRecord(Model):
    """A recorded emergency stop. A robot and its simulation have the same id, and are stopped separately."""

    format_version: Literal[1] = 1
    robot: str
    simulated: bool
    reason: str
    since: AwareDatetime

    def __str__(self) -> str:
        robot = f"the simulated {self.robot}" if self.simulated else self.robot
        return f"{robot} was stopped at {self.since:%Y-%m-%d %H:%M:%S %Z} ({self.reason})"


def recorded_stops(folder: Path) -> dict[Path, StopRecord | None]:
    """The stops in a folder, by file. One that cannot be read is None: it may be any robot's, so stops all."""
    found: dict[Path, StopRecord | None] = {}
    for file in sorted(folder.glob(f"{PREFIX}*.json")):
        try:
            found[file] = StopRecord.model_validate_json(file.read_bytes())
        except FileNotFoundError:  # it has just been reset
            continue
        except (OSError, ValidationError):
            found[file] = None
    return found


class HeldRecord:
    """A record, with a shared lock for each process that it stops. The last of them to be reset removes it."""

    def __init__(self, file: Path, stream: IO[bytes]) -> None:
        self.file = file
        self._stream = stream
        fcntl.flock(stream, fcntl.LOCK_SH)

    @classmethod
    def write(cls, folder: Path, record: StopRecord) -> "HeldRecord":
        """Writes a record, atomically and durably, and holds it."""
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        file = folder / f"{PREFIX}{uuid4().hex}.json"
        draft = file.with_suffix(".draft")
        try:
            with draft.open("xb") as stream:
                stream.write(record.model_dump_json().encode())
                stream.flush()
                _make_durable(stream.fileno())
            held = cls(file, draft.open("rb"))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _make_durable(descriptor)
        finally:
            os.close(descriptor)
        return held

    @property
    def is_on_disk(self) -> bool:
        """Whether the file that is held still has its name."""
        try:
            return os.path.samestat(self.file.stat(), os.fstat(self._stream.fileno()))
        except OSError:
            return False

    def release(self) -> None:
        """Gives up the lock, and removes the record unless another process holds it."""
        with self._stream, suppress(BlockingIOError):
            fcntl.flock(self._stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.file.unlink(missing_ok=True)

    def close(self) -> None:
        """Leaves the record for the next process."""
        self._stream.close()


@contextmanager
def taken_for_removal(file: Path) -> Iterator[None]:
    """Locks a record exclusively. Raises `BlockingIOError` while it stops a running process."""
    with ExitStack() as stack:
        with suppress(FileNotFoundError, PermissionError, IsADirectoryError):  # then no process has opened it either
            fcntl.flock(stack.enter_context(file.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _make_durable(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
