"""Writes a file whole or not at all, and turns a fault of the disk's into an input error."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eisa.isa.errors import Code, InputError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns an `OSError` within the block into an `InputError` that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", code=Code.FILE, file=path) from None


def write_whole(file: Path, content: bytes) -> None:
    """Writes a file atomically. A link is followed, and a device or a pipe is written directly."""
    with writing(file):
        if file.exists() and not file.is_file():
            file.write_bytes(content)
            return
        target = Path(os.path.realpath(file))
        with partial_beside(target) as partial:
            partial.write_bytes(content)
            partial.replace(target)


@contextmanager
def partial_beside(file: Path) -> Iterator[Path]:
    """A temporary name in the file's folder. What still has that name at the end is removed."""
    partial = file.with_name(f".eisa-{secrets.token_hex(4)}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)
