"""A folder given as `--out`: one command writes it at a time, and replaces only what its own kind wrote before."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

from eisa._util.documents.file_scan import scan
from eisa._util.documents.writer import write_whole, writing
from eisa.api.folder_marker import MARKER, UNFINISHED, Entry, Marker, read_marker
from eisa.isa.errors import Code, InputError


class OutFolder:
    """An output folder. It refuses one in use at once, but changes nothing until `lock`, so bad input costs no run.

    A file is an earlier run's if the marker lists it, it has not been edited, and no symbolic link leads to it.
    `names` are the files that this run may write, and `inputs` those that it reads, which are never removed.
    Use it as a context, which ends the lock.
    """

    kind: ClassVar[str]

    def __init__(self, path: Path, overwrite: bool, names: Collection[str], inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self._overwrite = overwrite
        self._names = names
        self._inputs = {os.path.realpath(each) for each in inputs}
        self._marker: Marker | None = None
        self._unfinished = set[str]()
        with writing(path):
            self._check(is_used=path.exists() and any(each.name != MARKER for each in path.iterdir()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def lock(self) -> None:
        """Makes the folder this run's alone. Raises `InputError` if another has it, or has filled it meanwhile."""
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        self._marker = Marker(self.path)
        self._check(is_used=bool(read_marker(self.path)))  # other files may be this command's, as a server's state

    def clear(self) -> None:
        """Removes all of an earlier run, so that none of it can pass for this one's."""
        assert self._marker, "the folder is not locked"
        entries = self._entries()
        with writing(self.path):
            self._remove([name for name in entries if self._is_replaceable(name, entries)])
        self._marker.replace(entry for entry in entries.values() if os.path.lexists(self.path / entry.name))

    def claim(self, name: str) -> Path:
        """Where to write a file of this run's. Raises `InputError` if something else has that name."""
        assert self._marker, "the folder is not locked"
        file = self.path / name
        if name not in self._unfinished:
            if os.path.lexists(file):
                self._check_replaceable(name, self._entries())
            self._marker.add([Entry(kind=self.kind, name=name, sha256=UNFINISHED)])
            self._unfinished.add(name)
        return file

    def write(self, name: str, content: bytes) -> None:
        """Writes one file of this run's, and lists it in the marker."""
        with writing(file := self.claim(name)):
            file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, content)
        self._finish([name])

    def close(self) -> None:
        """Lists the digests of the claimed files, and releases the lock."""
        if self._marker:
            with suppress(InputError):  # on a full disk they stay listed as unfinished
                self._finish(sorted(self._unfinished))
            self._marker.close()
            self._marker = None

    def add_inputs(self, files: Iterable[Path]) -> None:
        """Adds inputs that are known once the run has loaded. Raises `InputError` if it would replace one."""
        self._inputs |= {os.path.realpath(file) for file in files}
        self._check(is_used=False)

    def is_input(self, name: str) -> bool:
        """Whether this run reads the file of that name."""
        return os.path.realpath(self.path / name) in self._inputs

    def _may_remove(self, name: str) -> bool:
        return not self.is_input(name) and not self._is_linked(name)

    def _is_linked(self, name: str) -> bool:
        """Whether it is a symbolic link or lies behind one. A run makes none, so such a file is the user's."""
        return Path(os.path.realpath(self.path / name)) != Path(os.path.realpath(self.path), name)

    def _unmarked(self) -> Iterable[str]:
        """The files that release 0.1.0, which kept no marker, is seen to have written here."""
        return ()

    def _remove(self, names: Collection[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)
        for folder in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # it holds something else
                (self.path / folder).rmdir()

    def _finish(self, names: Collection[str]) -> None:
        assert self._marker
        self._marker.add(Entry(kind=self.kind, name=name, sha256=_digest(self.path / name)) for name in names)
        self._unfinished -= set(names)

    def _entries(self) -> dict[str, Entry]:
        entries = read_marker(self.path) or {}
        if not any(entry.kind == self.kind for entry in entries.values()):
            found = {name: _digest(self.path / name) for name in self._unmarked() if name not in entries}
            entries |= {name: Entry(kind=self.kind, name=name, sha256=digest) for name, digest in found.items()}
        return entries

    def _check(self, *, is_used: bool) -> None:
        if is_used and not self._overwrite:
            raise InputError("is not empty; name another folder, or pass --overwrite", code=Code.FILE, file=self.path)
        entries = self._entries()
        for name in self._names:
            if os.path.lexists(self.path / name):
                self._check_replaceable(name, entries)

    def _check_replaceable(self, name: str, entries: dict[str, Entry]) -> None:
        if not self._is_replaceable(name, entries):
            was_written = name in entries and entries[name].sha256
            cause = "was edited since an earlier run wrote it" if was_written else "was not written by an earlier run"
            cause = "is reached through a symbolic link" if self._is_linked(name) else cause
            cause = "is an input of this run" if self.is_input(name) else cause
            message = f"{cause}, so this run may not replace it; move it, or name another folder"
            raise InputError(message, code=Code.FILE, file=self.path / name)

    def _is_replaceable(self, name: str, entries: dict[str, Entry]) -> bool:
        entry = entries.get(name)
        if entry is None or entry.kind != self.kind or entry.sha256 is None or not self._may_remove(name):
            return False
        return entry.sha256 in (UNFINISHED, _digest(self.path / name))


def _digest(file: Path) -> str | None:
    with suppress(OSError):
        return scan(file).digest if file.is_file() else None
    return None
