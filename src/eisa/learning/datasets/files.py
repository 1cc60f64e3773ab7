"""A dataset's files: each is written whole or not at all, and a damaged one is bad input."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from eisa._util.documents.writer import writing
from eisa.isa.errors import Code, InputError

T = TypeVar("T")
PARTIAL = "eisa/partial"
# What NumPy, Arrow and pydantic raise for a file that is not as it was written.
DAMAGE = (OSError, ValueError, TypeError, LookupError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
RESTORE = "restore it, or run the same `eisa collect` with another folder, which makes the same episodes"


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Turns what a damaged file raises within the block into an `InputError` that names it."""
    try:
        yield
    except DAMAGE as fault:
        cause = getattr(fault, "strerror", None) or str(fault).partition("\n")[0]
        raise InputError(f"is missing or damaged ({cause}); {RESTORE}", code=Code.FILE, file=file) from None


def replace_files(root: Path, contents: Mapping[Path, bytes]) -> None:
    """Puts files in place, in order, once all of them are on the disk. So a full disk changes none."""
    partials = {root / name: root / f"{PARTIAL}{number or ''}" for number, name in enumerate(contents)}
    try:
        for (file, partial), content in zip(partials.items(), contents.values(), strict=True):
            with writing(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                partial.unlink(missing_ok=True)  # one that a kill left may since have been linked into a copy
                with partial.open("xb") as stream:
                    stream.write(content)
                    stream.flush()
                    os.fsync(stream.fileno())
        for file, partial in partials.items():
            with writing(file):
                partial.replace(file)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink(missing_ok=True)


def sync_folders(files: Iterable[Path]) -> None:
    """Makes these files' names outlast a power cut, on a file system that can."""
    for folder in {file.parent for file in files}:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def remove_files(files: Iterable[Path]) -> None:
    """Removes files, and each folder that this leaves empty."""
    folders = set()
    for file in files:
        with writing(file):
            file.unlink(missing_ok=True)
        folders.add(file.parent)
    for folder in folders:
        with suppress(OSError):
            os.removedirs(folder)


def archive(members: Mapping[str, bytes]) -> bytes:
    """A ZIP file of these members, whose bytes do not depend on the time."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
        for name, member in members.items():
            packed.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


class OpenFiles(Generic[T]):
    """Keeps the last file of each folder open, so that a pack's index is parsed once for all its episodes."""

    def __init__(self, open_file: Callable[[Path], T]) -> None:
        self._open_file = open_file
        self._kept = dict[Path, tuple[object, T]]()

    def __getitem__(self, file: Path) -> T:
        status = file.stat()
        version = file, status.st_ino, status.st_size, status.st_mtime_ns
        series = file.parent.parent
        if series not in self._kept or self._kept[series][0] != version:
            self._kept[series] = version, self._open_file(file)
        return self._kept[series][1]
