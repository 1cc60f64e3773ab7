"""Datasets that several tests share."""

import hashlib
import shutil
from functools import cache

import eisa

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
