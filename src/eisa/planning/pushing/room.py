"""The room that a slider has at each spot: its configuration space in the plane, as distance fields on a grid."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull

from eisa.geometry.support import Body
from eisa.geometry.transform import Array
from eisa.planning.pushing.slider import Slider

Mask = NDArray[np.bool_]
CELL_M = 0.002
MOST_CELLS = 300_000  # a wider map has larger cells
STEP_M = 0.004  # up or down, which a slider gets over
LEAST_MARGIN_M = 0.005  # of its center of mass from the edge of its support
AMPLE_M = 0.03  # more room than this makes no difference
GAP_M = 0.01  # between two supports, which it slides across


class RoomMap:
    """How far the slider, as it is now turned, could stray from each spot between the corners `low` and `high`.

    That is the distance to an obstacle or to the edge of its support, and negative where it cannot be.
    """

    def __init__(self, slider: Slider, low: Array, high: Array) -> None:
        self.slider = slider
        self.cell_m = CELL_M * max(1, math.ceil(math.sqrt(np.prod(high - low) / MOST_CELLS) / CELL_M))
        first = np.floor((low - AMPLE_M) / self.cell_m)
        last = np.ceil((high + AMPLE_M) / self.cell_m)
        self.xs, self.ys = (np.arange(start, end + 1) * self.cell_m for start, end in zip(first, last, strict=True))

    def read(self, field: Array, spots: Array) -> Array:
        """A field's value at each spot."""
        cells = np.rint((spots - (self.xs[0], self.ys[0])) / self.cell_m).astype(int)
        return np.asarray(field[cells[..., 0].clip(0, len(self.xs) - 1), cells[..., 1].clip(0, len(self.ys) - 1)])

    @cached_property
    def room_m(self) -> Array:
        """The field of its room, at the level where it stands."""
        if self.slider.slides:
            return self.clearance_m
        return np.minimum(self.clearance_m, self.margin_m - LEAST_MARGIN_M)

    @cached_property
    def clearance_m(self) -> Array:
        """The field of its distance from obstacles."""
        return self._clearance_m(self.slider.bottom_m)

    @cached_property
    def margin_m(self) -> Array:
        """The field of the distance of its center of mass within the edge of its support."""
        return self._signed_m(self._bridged(self._borne(self.slider.bottom_m), min(GAP_M, self._half_width_m)))

    def room_over_m(self, floor_m: float) -> Array:
        """The field of its room on a way that leaves its support for a lower floor."""
        borne = self._borne(self.slider.bottom_m) | self._borne(floor_m)
        return np.minimum(self.clearance_m, self._signed_m(self._bridged(borne, self._half_width_m)) - LEAST_MARGIN_M)

    def room_on_m(self, floor_m: float) -> Array:
        """The field of its room once it has dropped to a lower floor."""
        return np.minimum(self._clearance_m(floor_m), self._signed_m(self._borne(floor_m)) - LEAST_MARGIN_M)

    @cached_property
    def _half_width_m(self) -> float:
        return -float(ConvexHull(self.slider.body.corners[:, :2] - self.slider.spot).equations[:, 2].max())

    def _clearance_m(self, floor_m: float) -> Array:
        """An obstacle is the Minkowski sum of the slider's mirrored outline and of what is at its height."""
        slider = self.slider
        outline = _hull(slider.corners[:, :2] - slider.spot)
        step_m = min(STEP_M, (slider.body.high[2] - slider.bottom_m) / 2)
        sections = self._sections(slider.others.values(), floor_m + step_m, slider.corners[:, 2].max())
        return -self._signed_m(self._filled((section[:, None] - outline).reshape(-1, 2) for section in sections))

    def _borne(self, level_m: float) -> Mask:
        return self._filled(self._sections(self.slider.others.values(), level_m - STEP_M, level_m + STEP_M))

    def _sections(self, bodies: Iterable[Body], low_m: float, high_m: float) -> Iterable[Array]:
        """The outline from above of each convex part's share between two heights, if that is near the map."""
        reach_m = np.linalg.norm(self.slider.corners[:, :2] - self.slider.spot, axis=1).max()
        low = (self.xs[0] - reach_m, self.ys[0] - reach_m, low_m)
        high = (self.xs[-1] + reach_m, self.ys[-1] + reach_m, high_m)
        for body in (body for body in bodies if (body.high > low).all() and (body.low < high).all()):
            for vertices in (body.pose.apply(part.vertices) for part in body.shape.parts):
                if (vertices.max(axis=0) > low).all() and (vertices.min(axis=0) < high).all():
                    yield _hull(_between(vertices, low_m, high_m)[:, :2])

    def _filled(self, polygons: Iterable[Array]) -> Mask:
        """The cells whose centers are within the convex hull of any of these sets of points."""
        mask = np.zeros((len(self.xs), len(self.ys)), bool)
        for points in polygons:
            rows = slice(*np.searchsorted(self.xs, (points[:, 0].min(), points[:, 0].max())))
            along_x, along_y, offsets = ConvexHull(points, qhull_options="QJ").equations.T
            # Each edge bounds y from above or from below, so a row of cells needs only the tightest bounds.
            bounds = -(offsets + np.outer(self.xs[rows], along_x)) / np.where(along_y == 0, 1e-12, along_y)
            least = bounds[:, along_y < 0].max(axis=1, initial=-np.inf)
            most = bounds[:, along_y >= 0].min(axis=1, initial=np.inf)
            mask[rows] |= (least[:, None] <= self.ys) & (self.ys <= most[:, None])
        return mask

    def _bridged(self, mask: Mask, gap_m: float) -> Mask:
        """The mask with its gaps up to this width filled in."""
        size = 2 * round(gap_m / self.cell_m / 2) + 1
        return np.asarray(ndimage.minimum_filter(ndimage.maximum_filter(mask, size), size))

    def _signed_m(self, mask: Mask) -> Array:
        """Each cell's distance from the mask's outline: positive within it."""
        if mask.all() or not mask.any():
            return np.where(mask, 1.0, -1.0)
        within = ndimage.distance_transform_edt(mask) - 0.5
        return np.asarray(np.where(mask, within, 0.5 - ndimage.distance_transform_edt(~mask)) * self.cell_m)


def _hull(points: Array) -> Array:
    return np.asarray(points[ConvexHull(points, qhull_options="QJ").vertices])


def _between(vertices: Array, low_m: float, high_m: float) -> Array:
    """Points whose convex hull is the share of a convex part between two heights."""
    heights_m = vertices[:, 2]
    points = [vertices[(low_m <= heights_m) & (heights_m <= high_m)]]
    for level_m in (low_m, high_m):
        below = vertices[heights_m < level_m][:, None]
        above = vertices[heights_m > level_m]
        shares = (level_m - below[..., 2]) / (above[:, 2] - below[..., 2])
        points.append((below + shares[..., None] * (above - below)).reshape(-1, 3))
    return np.vstack(points)
