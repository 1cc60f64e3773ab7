"""Large source files, kept beside a trace or in a dataset, each under the digest of its content."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eisa._util.caches import cache_folder
from eisa._util.documents.file_scan import scan
from eisa._util.documents.writer import write_whole, writing

ASSETS = "inputs"
DIGEST = "[0-9a-f]{64}"


@dataclass(frozen=True)
class Assets:
    """A content-addressed store, in the folder `inputs` of `parent`.

    Runs of one scene share their disk space, by hard links to one read-only copy in the user's cache.
    """

    parent: Path

    def file(self, digest: str) -> Path:
        """The path of the asset with this digest, whether or not it is there."""
        return self.parent / ASSETS / digest

    def files(self) -> Iterator[Path]:
        """The paths of all the assets."""
        return (each for each in self.parent.glob(f"{ASSETS}/*") if re.fullmatch(DIGEST, each.name))

    def holds(self, digest: str) -> bool:
        """Whether the asset is there and undamaged."""
        return _has_digest(self.file(digest), digest)

    def put(self, content: bytes) -> str:
        """Stores bytes, and returns their digest."""
        digest = hashlib.sha256(content).hexdigest()
        if not self._link(digest):
            write_whole(self.file(digest), content)
            _share(self.file(digest))
        return digest

    def put_file(self, source: Path) -> str:
        """Stores a file, and returns its digest. Raises `OSError` if it cannot be read."""
        digest = scan(source).digest
        return digest if self._link(digest) else self.put(source.read_bytes())

    def _link(self, digest: str) -> bool:
        """Whether the file is here now, without a copy having been made."""
        if self.holds(digest):
            return True
        file = self.file(digest)
        shared = cache_folder(ASSETS) / digest
        with writing(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
        with suppress(OSError):  # it is not cached, or is on another file system
            if _has_digest(shared, digest):
                os.link(shared, file)
                return True
        return False


def forget_unused() -> None:
    """Removes from the cache what no run or dataset holds any more."""
    with suppress(OSError):
        for entry in os.scandir(cache_folder(ASSETS)):
            if entry.stat().st_nlink == 1:
                Path(entry.path).unlink()


def _share(file: Path) -> None:
    with suppress(OSError):  # which costs only space
        file.chmod(file.stat().st_mode & ~0o222)
        (shared := cache_folder(ASSETS) / file.name).parent.mkdir(parents=True, exist_ok=True)
        shared.unlink(missing_ok=True)
        os.link(file, shared)


def _has_digest(file: Path, digest: str) -> bool:
    with suppress(OSError):
        return scan(file).digest == digest
    return False
