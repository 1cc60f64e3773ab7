"""Points from which a base goes through the middle of a gap between two obstacles."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.planning.base.footprint import FootprintChecker

NARROWEST_M = 0.3
TIE_M = 0.01
MOST_TRIED = 40
MOST_DOORWAYS = 8


class Rectangle(NamedTuple):
    """The outline of an obstacle's part. The columns of `axes` are its directions, along which it has two bounds."""

    axes: Array
    low: Array
    high: Array

    def corners(self, room_m: float = 0.0) -> Array:
        """Its corners in the world, or those of one that is larger by this much on each side."""
        x0, y0 = self.low - room_m
        x1, y1 = self.high + room_m
        return np.asarray(np.array([[x0, y0], [x0, y1], [x1, y0], [x1, y1]]) @ self.axes.T)

    def nearest(self, points: Array) -> Array:
        """Its nearest point to each of these."""
        return np.asarray(np.clip(points @ self.axes, self.low, self.high) @ self.axes.T)


def doorways(footprint: FootprintChecker, outlines: Sequence[Rectangle], goal: Array) -> Iterator[Array]:
    """A point with room to turn on each side of each gap that the robot fits, forward or sideways."""
    gaps = {
        tuple(middle.round(1)): (middle, way) for middle, way in _gaps(outlines, 2 * footprint.radius_m + NARROWEST_M)
    }
    nearest = sorted(gaps.values(), key=lambda gap: norm(gap[0] - footprint.start[:2]) + norm(gap[0] - goal[:2]))

    def fits(gap: tuple[Array, Array]) -> bool:
        heading = math.atan2(*gap[1][::-1])
        return any(not footprint.collision(np.array([*gap[0], heading + turn])) for turn in (0, math.pi / 2))

    for middle, way in islice(filter(fits, nearest[:MOST_TRIED]), MOST_DOORWAYS):
        yield from (middle + side * (footprint.radius_m + NARROWEST_M) * way for side in (-1, 1))


def _gaps(outlines: Sequence[Rectangle], widest_m: float) -> Iterator[tuple[Array, Array]]:
    """The middle of each gap between the corners of one outline and another outline, and the direction through it."""
    corners = np.reshape([each.corners() for each in outlines], (-1, 4, 2))
    for outline in outlines:
        across = outline.nearest(corners) - corners
        widths_m = np.linalg.norm(across, axis=2)
        least_m = widths_m.min(axis=1)
        for index in np.flatnonzero((least_m > NARROWEST_M) & (least_m < widest_m)):
            facing = widths_m[index] < least_m[index] + TIE_M
            span = across[index, widths_m[index].argmin()]
            facing &= across[index] @ span > 0  # and not the corners of a bar that lies across the outline
            yield corners[index, facing].mean(axis=0) + span / 2, span[::-1] * (1, -1) / norm(span)
