"""A region at its owner's pose: its outline from above, and the heights at which an object rests in it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array, Transform
from eisa.isa.world import Region

UNEVEN_M = 0.015  # by which a region's floor may be lower or higher than where it was probed


@dataclass(frozen=True, eq=False)
class Footprint:
    """A region's outline and floor in the world. Each row of `edges` is an outward normal in x and y, and an offset."""

    corners: Array
    edges: Array
    floor: Array

    @classmethod
    def of(cls, region: Region, owner: Transform) -> Self:
        """The footprint of a region whose owner is at this pose."""
        corners = owner.apply(_vertices(region))
        return cls(corners, ConvexHull(corners[:, :2]).equations, owner.apply(np.array(region.floor_m)))

    @property
    def middle(self) -> Array:
        """The center of its outline, at the height of the floor."""
        return np.append(self.corners[:, :2].mean(axis=0), self.floor[2])

    def outside_m(self, points: Array) -> Array:
        """Seen from above, how far each point is beyond the outline: negative within."""
        return np.asarray((points[..., :2] @ self.edges[:, :2].T + self.edges[:, 2]).max(axis=-1))

    def off_level_m(self, heights_m: Array | float) -> Array:
        """How far an underside at each height is below the floor, or above the region's top: negative between."""
        top_m = max(self.corners[:, 2].max(), self.floor[2] + UNEVEN_M)
        return np.asarray(np.maximum(self.floor[2] - UNEVEN_M - heights_m, heights_m - top_m))

    def holds(self, center: Array, lowest_m: float) -> bool:
        """Whether a thing with this center of mass and underside is in the region."""
        return bool(self.outside_m(center) <= 0 and self.off_level_m(lowest_m) <= 0)


@lru_cache(maxsize=64)
def _vertices(region: Region) -> Array:
    return ConvexSet.of([region.shape]).vertices
