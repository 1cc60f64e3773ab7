"""The figures by which LeRobot normalises each feature, gathered in memory that does not grow with the dataset."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.learning.datasets.demonstration import Arrays

if TYPE_CHECKING:
    from eisa.learning.datasets.store import Dataset

Figures = dict[str, list[Any]]  # of one feature, by name
QUANTILES = (1, 10, 50, 90, 99)
FIGURES = ("min", "max", "mean", "std", *(f"q{share:02d}" for share in QUANTILES), "count")
LEAST_SPAN = 0.1  # of a component's range, which a pair of quantiles must span
SAMPLED_ROWS = 20_000  # for the quantiles
SAMPLED_VIDEOS = 20
SAMPLED_FRAMES = 10
SAMPLED_SIDE = 32
CHANNELS = (3, 1, 1)


class Summary:
    """Takes rows in blocks. For the quantiles it keeps every `stride`th, and doubles that to stay within `most_kept`.

    Sums are about the first row, so that they lose no digits.
    """

    def __init__(self, most_kept: float = np.inf) -> None:
        self._most_kept = most_kept
        self._stride = 1
        self._count = 0
        self._kept = list[Array]()

    def add(self, rows: Array) -> None:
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

    def figures(self, shape: tuple[int, ...] = (-1,)) -> Figures:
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


def _widen(figures: dict[str, Array], pair: tuple[str, str], wider: tuple[str, str]) -> None:
    """A normaliser divides by a pair's span, which is nearly zero for a value that changes in few frames."""
    is_narrow = figures[pair[1]] - figures[pair[0]] < LEAST_SPAN * (figures["max"] - figures["min"])
    for own, other in zip(pair, wider, strict=True):
        figures[own] = np.where(is_narrow, figures[other], figures[own])


class ColumnSummaries:
    """Of each numeric column, over the `episodes` that have been added."""

    def __init__(self) -> None:
        self.episodes = 0
        self._summaries = dict[str, Summary]()

    def add(self, columns: Arrays) -> None:
        for key, column in columns.items():
            if column.dtype.kind in "biuf":
                rows = column.reshape(len(column), -1).astype(float)
                self._summaries.setdefault(key, Summary(SAMPLED_ROWS)).add(rows)
        self.episodes += 1

    def figures(self) -> dict[str, Figures]:
        return {key: summary.figures() for key, summary in self._summaries.items()}


def column_figures(episodes: Iterable[Arrays]) -> dict[str, Figures]:
    summaries = ColumnSummaries()
    for columns in episodes:
        summaries.add(columns)
    return summaries.figures()


def video_figures(pictures: Iterable[Picture], frames: int) -> Figures:
    """Of a sample of one video, which stands for all its `frames`."""
    return _pixel_figures(_sample(pictures, frames), frames)


def statistics(dataset: "Dataset", summaries: ColumnSummaries, video_keys: Iterable[str]) -> dict[str, Figures]:
    """Of the whole dataset. It reads the frames only of the episodes that `summaries` lack, and adds them."""
    count = len(dataset.episodes)
    frames = dataset.starts[-1]
    for index in range(summaries.episodes, count):
        summaries.add(dataset.columns(index))
    found = summaries.figures()
    for key in video_keys:
        pictures = (
            picture
            for index in range(0, count, count // SAMPLED_VIDEOS + 1)
            for picture in _sample(dataset.pictures(index, key), dataset.episode(index).length)
        )
        found[key] = _pixel_figures(pictures, frames)
    return found


def _sample(pictures: Iterable[Picture], frames: int) -> Iterator[Picture]:
    return (picture for index, picture in enumerate(pictures) if index % (frames // SAMPLED_FRAMES + 1) == 0)


def _pixel_figures(pictures: Iterable[Picture], frames: int) -> Figures:
    summary = Summary()
    for picture in pictures:
        stride = max(1, max(picture.shape) // SAMPLED_SIDE)
        summary.add(picture[::stride, ::stride].reshape(-1, 3) / 255)
    return summary.figures(CHANNELS) | {"count": [frames]}
