"""The mouth of a container that stands open, and how well another body covers it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eisa.geometry.convex import SUNK_M, ConvexSet, unit_circle
from eisa.geometry.transform import UP, Array, box_center

DIRECTIONS = 24
LEVELS_APART_M = 0.002
INTO_WALL_M = 0.0005
RINGS = (0.3, 0.6, 0.9)  # shares of the way to the wall, at which a cover is sought
SUNK_COVER_M = 0.03  # how far below the rim a cover may sit, as on a ledge
OFF_FLOOR_M = 0.003
COVERED = 0.95  # of the mouth
SEATED_M = 0.008  # the most by which a cover's edge is above the rim


@dataclass(frozen=True, eq=False)
class Mouth:
    """The highest level at which a solid has walls all round an opening. `rim` has points of the walls' inner edge."""

    center: Array
    rim: Array
    floor_m: float  # the height of what is under its center

    @classmethod
    def of(cls, solid: ConvexSet, center_of_mass: Array) -> Self | None:
        """The mouth of a solid of the world, or None if it has none. A handle may put either start off the opening."""
        if not solid.parts:
            return None
        heights_m = solid.vertices[:, 2]
        levels_m = np.arange(heights_m.max() - LEVELS_APART_M / 2, heights_m.min() + SUNK_M, -LEVELS_APART_M)
        for start in (center_of_mass, box_center(solid.vertices)):
            points = np.column_stack([np.tile(start[:2], (len(levels_m), 1)), levels_m])
            points = points[np.isinf(solid.cast(points, UP))]
            if len(points) and (walled := solid.encloses(points) == 1).any():
                return cls._around(solid, points[walled.argmax()])
        return None

    @classmethod
    def _around(cls, solid: ConvexSet, point: Array) -> Self:
        directions = unit_circle(DIRECTIONS)
        for _ in range(4):  # each round moves to the middle of the chords through the last point
            reaches_m = solid.cast(point, directions)
            opposite_m = np.roll(reaches_m, DIRECTIONS // 2)
            paired = np.isfinite(reaches_m) & np.isfinite(opposite_m)
            point = point + (reaches_m[paired] - opposite_m[paired]) @ directions[paired] / paired.sum()
        reaches_m = solid.cast(point, directions)
        met = np.isfinite(reaches_m)
        rim = point + directions[met] * (reaches_m[met, None] + INTO_WALL_M)
        return cls(point, rim, float(point[2] - solid.cast(point, -UP)[0]))

    def gaps_m(self, cover: ConvexSet, rings: tuple[float, ...] = RINGS) -> Array:
        """How far above the rim a solid of the world begins, on rings within the mouth: infinity where it is open."""
        points = np.vstack([self.center + share * (self.rim - self.center) for share in rings])
        return cover.cast(points - UP * SUNK_COVER_M, UP) - SUNK_COVER_M

    def covered_share(self, cover: ConvexSet) -> float:
        """The share of the opening that a solid of the world is over. What has fallen to the floor is over none."""
        if cover.vertices[:, 2].min(initial=np.inf) < self.floor_m + OFF_FLOOR_M:
            return 0.0
        return float(np.isfinite(self.gaps_m(cover)).mean())

    def edge_gap_m(self, cover: ConvexSet) -> float:
        """The widest gap between the rim and what covers it."""
        gaps_m = self.gaps_m(cover, RINGS[-1:])
        return float(gaps_m[np.isfinite(gaps_m)].max(initial=0))


def widths_m(points: Array) -> Array:
    """How far these points spread, along level directions all round."""
    return np.asarray(np.ptp(points @ unit_circle(DIRECTIONS).T, axis=0))
