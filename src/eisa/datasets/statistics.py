"""The figures by which LeRobot normalises each feature, gathered in memory that does not grow with the dataset."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from eisa.datasets.demonstration import OPCODE
from eisa.datasets.format import VIDEO, place
from eisa.datasets.store import Dataset
from eisa.datasets.video import decode
from eisa.geometry.transform import Array

QUANTILES = (1, 10, 50, 90, 99)
SAMPLED_ROWS = 20_000  # for the quantiles
SAMPLED_VIDEOS, SAMPLED_FRAMES, SAMPLED_SIDE = 20, 10, 32


class Summary:
    """Takes rows in blocks, and keeps every `stride`th. Sums are about the first row, so that they lose no digits."""

    def __init__(self, stride: int = 1) -> None:
        self._stride, self._count, self._kept = stride, 0, list[Array]()

    def add(self, rows: Array) -> None:
        if not self._count:
            self._origin = self._low = self._high = rows[0]
            self._sum = self._squares = 0 * rows[0]
        offsets = rows - self._origin
        self._sum, self._squares = self._sum + offsets.sum(axis=0), self._squares + np.square(offsets).sum(axis=0)
        self._low, self._high = np.minimum(self._low, rows.min(axis=0)), np.maximum(self._high, rows.max(axis=0))
        if len(kept := rows[-self._count % self._stride :: self._stride]):
            self._kept.append(kept.astype(np.float32))
        self._count += len(rows)

    def figures(self, shape: tuple[int, ...] = (-1,)) -> dict[str, Any]:
        mean = self._sum / self._count
        found = {
            "min": self._low,
            "max": self._high,
            "mean": self._origin + mean,
            "std": np.sqrt(np.maximum(self._squares / self._count - mean**2, 0)),
        }
        quantiles = np.percentile(np.concatenate(self._kept), QUANTILES, axis=0)
        found |= {f"q{share:02d}": row for share, row in zip(QUANTILES, quantiles, strict=True)}
        return {key: row.reshape(shape).tolist() for key, row in found.items()} | {"count": [self._count]}


def statistics(dataset: Dataset, video_keys: Iterable[str]) -> dict[str, Any]:
    summaries, count = dict[str, Summary](), len(dataset.episodes)
    for index in range(count):
        for key, column in dataset.columns(index).items():
            if key != OPCODE:
                summary = summaries.setdefault(key, Summary(dataset.starts[-1] // SAMPLED_ROWS + 1))
                summary.add(column.reshape(len(column), -1).astype(float))
    found = {key: summary.figures() for key, summary in summaries.items()}
    for key in video_keys:
        summary = Summary()
        for index in range(0, count, count // SAMPLED_VIDEOS + 1):
            pictures = decode(dataset.path / place(VIDEO, index, key))
            for picture in islice(pictures, 0, None, dataset.episode(index).length // SAMPLED_FRAMES + 1):
                stride = max(picture.shape) // SAMPLED_SIDE
                summary.add(picture[::stride, ::stride].reshape(-1, 3) / 255)
        found[key] = summary.figures((3, 1, 1)) | {"count": [dataset.starts[-1]]}
    return found
