"""Demonstrations as LeRobot datasets: collecting, rendering, cutting and replaying them."""

import os
from collections.abc import Callable
from pathlib import Path

HEADER = "eisa/dataset.json"
LEDGER = "eisa/attempts.jsonl"
Progress = Callable[[str, int, int], object]  # what is being done, to how many so far, and of how many


def is_dataset(path: str | os.PathLike[str]) -> bool:
    """Whether this folder holds a dataset that `eisa collect` wrote."""
    return os.path.isfile(Path(path) / HEADER)  # noqa: PTH113 (never raises)
