"""One entity where it was seen."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, ConvexSet
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.world import EntityInfo

WIDE_M = 0.4  # a support wider than this has room for whatever is put on it


@dataclass(frozen=True, eq=False)
class SceneObject:
    """`shape` is in its own frame. It rests directly on `support`, and may be within `container` besides.

    One that has not been `seen` has a pose that means nothing.
    """

    info: EntityInfo
    shape: ConvexSet
    pose: Transform
    seen: bool = True
    support: str | None = None
    container: str | None = None

    @property
    def id(self) -> str:
        return self.info.id

    @property
    def loose(self) -> bool:
        return self.info.mobility == "movable"

    @cached_property
    def solid(self) -> ConvexSet:
        return self.shape.moved(self.pose)

    @cached_property
    def corners(self) -> Array:
        """In the world. Of a thing with nothing solid, just its origin."""
        return self.pose.apply(self.shape.vertices if self.shape.parts else np.zeros((1, 3)))

    @cached_property
    def low(self) -> Array:
        return np.asarray(self.corners.min(axis=0))

    @cached_property
    def high(self) -> Array:
        return np.asarray(self.corners.max(axis=0))

    @cached_property
    def center(self) -> Array:
        return (self.low + self.high) / 2

    @cached_property
    def size_m(self) -> Array:
        """Along its own axes."""
        return np.asarray(np.ptp(self.shape.vertices, axis=0)) if self.shape.parts else np.zeros(3)

    @cached_property
    def radius_m(self) -> float:
        """Seen from above."""
        return float(np.linalg.norm((self.corners - self.center)[:, :2], axis=1).max())

    @property
    def wide(self) -> bool:
        return bool((self.high - self.low)[:2].max() > WIDE_M)

    def reach_m(self, direction: Array) -> float:
        """From its centre to its outermost point that way."""
        return float(((self.corners - self.center) @ direction).max())

    def gap_m(self, other: "SceneObject") -> float:
        """Between the boxes round the two."""
        return float(np.linalg.norm(np.maximum(0, np.maximum(self.low - other.high, other.low - self.high))))

    @cached_property
    def hollow(self) -> bool:
        """Whether it has a floor with walls round it."""
        if len(self.shape.parts) < 4:
            return False
        shares = np.array(list(product((0.25, 0.5, 0.75), (0.25, 0.5, 0.75), [1.01])))
        origins = self.low + shares * (self.high - self.low)
        enter = self.solid.spans(origins, -UP).enter
        rows, parts = np.nonzero(np.isfinite(enter))
        above = origins[rows] - UP * (enter[rows, parts, None] - SUNK_M)
        free = above[self.solid.cast(above, UP) > 0]
        return bool(len(free) and (self.solid.encloses(free) >= WALLED).any())

    def holds_within(self, other: "SceneObject") -> bool:
        if len(self.shape.parts) < 4:
            return False
        sunk = np.array([*other.center[:2], other.low[2] + SUNK_M])
        if not ((self.low < sunk).all() and (sunk < self.high).all() and self.hollow):
            return False
        return bool(0 < self.solid.cast(sunk, -UP)[0] < np.inf and self.solid.encloses(sunk[None])[0] >= WALLED)

    def shifted(self, offset: Array) -> Self:
        return replace(self, pose=self.pose.shifted(offset))
