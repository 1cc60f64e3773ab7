"""Datasets that several tests share."""

import hashlib
import shutil
import zipfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import eisa

ARCHIVE = "eisa/episodes/chunk-000/file-000.zip"
RECIPE = {"robot": "ur5e", "fps": 30, "seed": 7}


@cache
def _collected(base):
    return eisa.collect("pick_place", episodes=5, out=base / "five", workers=1, **RECIPE).folder


def five(factory):
    """A copy, to do with as one likes."""
    return shutil.copytree(_collected(factory.getbasetemp()), factory.mktemp("dataset") / "five")


def contents(folder):
    files = (each for each in sorted(folder.rglob("*")) if each.is_file())
    return {str(each.relative_to(folder)): hashlib.sha256(each.read_bytes()).hexdigest() for each in files}


@contextmanager
def unpacked(folder, member):
    """A member of the first pack of notes and states as a file, which is put back as it is left."""
    with zipfile.ZipFile(folder / ARCHIVE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with TemporaryDirectory() as scratch:
        (file := Path(scratch, member)).write_bytes(members[member])
        yield file
        members[member] = file.read_bytes()
    with zipfile.ZipFile(folder / ARCHIVE, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
