"""The statistics by which LeRobot normalizes each feature, gathered in memory that does not grow with the dataset."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eisa.geometry.transform import Array
from eisa.hardware.sim.rgb_renderer import Picture

Stats = dict[str, list[Any]]  # of one feature, by name
QUANTILES = (1, 10, 50, 90, 99)
STAT_NAMES = ("min", "max", "mean", "std", *(f"q{share:02d}" for share in QUANTILES), "count")
LEAST_SPAN = 0.1  # of a component's range, which a pair of quantiles must span
SAMPLED_ROWS = 20_000  # for the quantiles
SAMPLED_FRAMES = 10
SAMPLED_SIDE = 32
CHANNELS = (-1, 1, 1)  # the shape of a video's statistics


class RunningStats:
    """Running statistics of rows. For the quantiles it keeps every nth, and doubles n to stay within `most_kept`.

    Sums are about the first row, so that they lose no digits.
    """

    def __init__(self, most_kept: float = np.inf) -> None:
        self._most_kept = most_kept
        self._stride = 1
        self._count = 0
        self._kept = list[Array]()

    def add(self, rows: Array) -> None:
        """Counts a block of rows."""
        if not self._count:
            self._origin = self._low = self._high = rows[0]
            self._sum = self._squares = 0 * rows[0]
        offsets = rows - self._origin
        self._sum = self._sum + offsets.sum(axis=0)
        self._squares = self._squares + np.square(offsets).sum(axis=0)
        self._low = np.minimum(self._low, rows.min(axis=0))
        self._high = np.maximum(self._high, rows.max(axis=0))
        if len(kept := rows[-self._count % self._stride :: self._stride]):
            self._kept.append(kept.astype(np.float32))
        self._count += len(rows)
        while self._count > self._most_kept * self._stride:
            self._kept = [np.concatenate(self._kept)[::2]]
            self._stride *= 2

    def result(self, shape: tuple[int, ...] = (-1,)) -> Stats:
        """The statistics so far, each as nested lists of this shape."""
        mean = self._sum / self._count
        found = {
            "min": self._low,
            "max": self._high,
            "mean": self._origin + mean,
            "std": np.sqrt(np.maximum(self._squares / self._count - mean**2, 0)),
        }
        self._kept = [np.concatenate(self._kept)]
        ordered = np.sort(self._kept[0].T.copy())  # sorting whole rows first is faster than percentile's own selection
        quantiles = np.percentile(ordered, QUANTILES, axis=1)
        found |= {f"q{share:02d}": row for share, row in zip(QUANTILES, quantiles, strict=True)}
        _widen(found, ("q01", "q99"), ("min", "max"))
        _widen(found, ("q10", "q90"), ("q01", "q99"))
        return {key: row.reshape(shape).tolist() for key, row in found.items()} | {"count": [self._count]}


def _widen(stats: dict[str, Array], pair: tuple[str, str], wider: tuple[str, str]) -> None:
    """Replaces a narrow pair of quantiles by a wider pair, since a normalizer divides by their span."""
    is_narrow = stats[pair[1]] - stats[pair[0]] < LEAST_SPAN * (stats["max"] - stats["min"])
    for own, other in zip(pair, wider, strict=True):
        stats[own] = np.where(is_narrow, stats[other], stats[own])


class ColumnStats:
    """Running statistics of each numeric column, over the `episodes` that have been added."""

    def __init__(self) -> None:
        self.episodes = 0
        self._columns = dict[str, RunningStats]()

    def add(self, columns: Mapping[str, NDArray[Any]]) -> None:
        """Counts one episode."""
        for key, column in columns.items():
            if column.dtype.kind in "biuf":
                rows = column.reshape(len(column), -1).astype(float)
                self._columns.setdefault(key, RunningStats(SAMPLED_ROWS)).add(rows)
        self.episodes += 1

    def result(self) -> dict[str, Stats]:
        """The statistics so far, by column."""
        return {key: running.result() for key, running in self._columns.items()}


def column_stats(columns: Mapping[str, NDArray[Any]]) -> dict[str, Stats]:
    """The statistics of one episode's numeric columns."""
    stats = ColumnStats()
    stats.add(columns)
    return stats.result()


def video_stats(pictures: Iterable[Picture], frames: int) -> Stats:
    """The statistics of a sample of one video, which stands for all its `frames`."""
    return pixel_stats(sampled(pictures, frames), frames)


def sampled(pictures: Iterable[Picture], frames: int) -> Iterator[Picture]:
    """About `SAMPLED_FRAMES` evenly spaced pictures of a video."""
    return (picture for index, picture in enumerate(pictures) if index % (frames // SAMPLED_FRAMES + 1) == 0)


def pixel_stats(pictures: Iterable[Picture], frames: int) -> Stats:
    """The statistics of each channel, in meters or from 0 to 1, which stand for this many frames."""
    running = RunningStats()
    for picture in pictures:
        stride = max(1, max(picture.shape) // SAMPLED_SIDE)
        rows = picture[::stride, ::stride].reshape(-1, picture.shape[2]).astype(float)
        running.add(rows / 255 if picture.dtype == np.uint8 else rows)
    return running.result(CHANNELS) | {"count": [frames]}
