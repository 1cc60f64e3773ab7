"""Free space as its maximal rectangles, the representation of the MaxRects method of bin packing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from eisa.geometry.transform import Array


class Rectangle(NamedTuple):
    """A rectangle along the axes of its plane."""

    x_min: float
    y_min: float
    x_max: float
    y_max: float

    @classmethod
    def around(cls, points: Array) -> Self:
        """The bounding rectangle of the points' first two coordinates."""
        return cls(*points.min(axis=0)[:2].tolist(), *points.max(axis=0)[:2].tolist())

    @property
    def size(self) -> tuple[float, float]:
        """Its edges along x and y."""
        return self.x_max - self.x_min, self.y_max - self.y_min

    def contains(self, other: "Rectangle") -> bool:
        """Whether the other lies within it."""
        within_x = self.x_min <= other.x_min and other.x_max <= self.x_max
        return within_x and self.y_min <= other.y_min and other.y_max <= self.y_max

    def without(self, taken: "Rectangle") -> Iterator["Rectangle"]:
        """The largest rectangles that are left of it, on each side of the other. They may overlap each other."""
        if (
            taken.x_min >= self.x_max
            or taken.x_max <= self.x_min
            or taken.y_min >= self.y_max
            or taken.y_max <= self.y_min
        ):
            yield self
            return
        sides = (
            self._replace(x_max=taken.x_min),
            self._replace(x_min=taken.x_max),
            self._replace(y_max=taken.y_min),
            self._replace(y_min=taken.y_max),
        )
        yield from (side for side in sides if min(side.size) > 0)


def free_rectangles(free: Iterable[Rectangle], taken: Iterable[Rectangle]) -> list[Rectangle]:
    """The maximal rectangles of the `free` ones that overlap none of those `taken`."""
    left = list(free)
    for occupied in taken:
        pieces = list(dict.fromkeys(piece for rectangle in left for piece in rectangle.without(occupied)))
        left = [piece for piece in pieces if not any(other != piece and other.contains(piece) for other in pieces)]
    return left
