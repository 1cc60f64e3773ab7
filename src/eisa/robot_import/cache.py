"""Imported robots, kept on disk by content: an import takes seconds."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import mujoco

import eisa
from eisa._util.caches import cache_folder
from eisa._util.documents.writer import writing

MODEL = "model.xml"
ROBOT_FILE = "robot.yaml"


def cached_import(content: bytes, write: Callable[[Path], None]) -> Path:
    """The robot file for this content. If the cache lacks it, `write` puts it and its model into an empty folder."""
    folder = _cache_folder() / hashlib.sha256(_code_key() + content).hexdigest()[:32]
    if not (folder / ROBOT_FILE).is_file():
        with writing(folder), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (made := Path(scratch) / "robot").mkdir()
            write(made)
            if not (folder / ROBOT_FILE).is_file():
                shutil.rmtree(folder, ignore_errors=True)  # what a cleaner left of it
            try:
                made.rename(folder)
            except OSError:
                if not (folder / ROBOT_FILE).is_file():  # or another process was first, with the same
                    raise
    return folder / ROBOT_FILE


@cache
def _code_key() -> bytes:
    """A digest of the importer's source, since a version number would not change with an edit."""
    package = Path(eisa.__file__).parent
    files = [file for part in ("robot_import", "model") for file in sorted(package.glob(f"{part}/*.py"))]
    versions = f"{eisa.__version__} {mujoco.__version__}".encode()
    return hashlib.sha256(versions + b"".join(file.read_bytes() for file in files)).digest()


def _cache_folder() -> Path:
    """The user's cache of robots, or a temporary one for this process if that cannot be written."""
    folder = cache_folder("robots")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else Path(_scratch().name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="eisa-")
