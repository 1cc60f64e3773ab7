"""Where served executors keep their traces, and which of them are removed to make room."""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from eisa._util.documents.writer import writing
from eisa.deployment.sources import ASSETS, Assets
from eisa.isa.errors import Failure
from eisa.transport.wire import TraceListing, TransportCode

TRACES = "eisa-traces"
MOST_BYTES = 2**30
MOST_FILES = 20_000
START = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{8}")
PART = re.compile(r"\d{8,}-\d{4,}\.mcap")


class TraceFolder:
    """The traces of one start of a server, in `path`, which is locked until `close`."""

    def __init__(self, parent: Path) -> None:
        self._root = parent / TRACES
        self.path = self._root / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid4().hex[:8]}"
        self._held = ExitStack()
        with writing(self.path):
            parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._root.mkdir(exist_ok=True, mode=0o700)
            with _locked(self._root):  # or another process could take the new folder for an abandoned one
                self.path.mkdir(mode=0o700)
                self._held.enter_context(_locked(self.path))
        self.make_room()

    def close(self) -> None:
        """Unlocks the folder, so that its traces may be removed to make room."""
        self._held.close()
        self.make_room()

    def name(self, number: int) -> str:
        """The name of this start's nth trace, as `START/NUMBER`."""
        return f"{self.path.name}/{number:08d}"

    def file(self, name: str, part: int) -> Path:
        """The file of one part of a trace."""
        return self._root / f"{name}-{part:04d}.mcap"

    def listing(self, name: str) -> TraceListing:
        """The files of a trace. The oldest parts of a very long one may be gone."""
        start = (self._root / name).parent
        files = start.glob(f"{Path(name).name}-*.mcap")
        parts = sorted((file.name for file in files), key=lambda part: (len(part), part))
        if not parts:
            raise _removed(name)
        inputs = sorted(f"{ASSETS}/{each.name}" for each in Assets(start).files())
        return TraceListing(name=name, parts=tuple(parts), inputs=tuple(inputs))

    def read(self, name: str, file: str) -> bytes:
        """The contents of a file, which must be in that trace's listing."""
        listing = self.listing(name)
        if file not in (*listing.parts, *listing.inputs):
            raise Failure(TransportCode.NO_TRACE, f"the trace {name} has no such file")
        try:
            return (self._root / listing.start / file).read_bytes()
        except FileNotFoundError:
            raise _removed(name) from None

    def make_room(self) -> None:
        """Removes the oldest files until the rest fit, and the folder of each ended start that has no trace left."""
        with suppress(OSError), _locked(self._root):  # it is tried again later
            starts = [each for each in self._root.iterdir() if START.fullmatch(each.name)]
            parts = {start: sorted(each for each in start.iterdir() if PART.fullmatch(each.name)) for start in starts}
            inputs = {start: sum(each.stat().st_size for each in Assets(start).files()) for start in starts}
            ended = {start for start in starts if _has_ended(start)}
            stats = {file: file.stat() for files in parts.values() for file in files}
            left = {start: len(files) for start, files in parts.items()}

            used = sum(stat.st_size for stat in stats.values()) + sum(inputs[start] for start in starts if left[start])
            count = len(stats)
            for file in sorted(stats, key=lambda each: (stats[each].st_mtime_ns, each)):
                start = file.parent
                if used <= MOST_BYTES and count <= MOST_FILES:
                    break
                if start not in ended and file == parts[start][-1]:  # it may be open
                    continue
                file.unlink()
                left[start] -= 1
                count -= 1
                used -= stats[file].st_size + (0 if left[start] else inputs[start])
            for start in ended:
                if not left[start]:
                    shutil.rmtree(start)


def _removed(name: str) -> Failure:
    cause = f"the trace {name} is gone: only the newest {MOST_BYTES // 2**20:,} MiB and {MOST_FILES:,} files are kept"
    return Failure(TransportCode.NO_TRACE, cause)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)


def _has_ended(start: Path) -> bool:
    with suppress(BlockingIOError), _locked(start, fcntl.LOCK_NB):
        return True
    return False
