"""A solid as it is seen along an axis: its outline, its heights, and which of it is the thick body."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array

Mask = NDArray[np.bool_]
PIXELS = 96  # across its longer side
BORDER = 2  # empty pixels round it
THICK = 0.6  # of the widest disc that fits in the outline: what is narrower is no part of the body


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The view of a solid from the +z of `frame`, whose columns are axes in the solid's own frame.

    `points` has each pixel's x and y in that frame, and `heights_m` the z of the surface there, or minus infinity.
    """

    frame: Array
    pixel_m: float
    points: Array
    heights_m: Array
    filled: bool = True  # whether holes count as part of the body, as gaps between a floor and its walls must

    @classmethod
    def of(cls, solid: ConvexSet, frame: Array) -> "Silhouette":
        """Renders the view with parallel rays."""
        corners = solid.vertices @ frame
        low = corners.min(axis=0)
        high = corners.max(axis=0)
        pixel_m = float((high - low)[:2].max() / PIXELS)
        counts = np.ceil((high - low)[:2] / pixel_m / 2).astype(int) + BORDER
        xs, ys = ((low[k] + high[k]) / 2 + np.arange(-counts[k], counts[k] + 1) * pixel_m for k in range(2))
        points = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
        above_m = high[2] + 0.01
        origins = points.reshape(-1, 2) @ frame[:, :2].T + above_m * frame[:, 2]
        return cls(frame, pixel_m, points, above_m - solid.cast(origins, -frame[:, 2]).reshape(points.shape[:2]))

    @cached_property
    def mask(self) -> Mask:
        """The pixels that the solid covers."""
        return np.isfinite(self.heights_m)

    @cached_property
    def holes(self) -> Mask:
        """The pixels that it does not cover, but surrounds."""
        return np.asarray(ndimage.binary_fill_holes(self.mask) & ~self.mask)

    @cached_property
    def body(self) -> Mask:
        """The largest piece of what a wide disc or square can cover within the outline: a morphological opening."""
        outline = self.mask | self.holes if self.filled else self.mask
        opened = np.zeros_like(outline)
        for transform in (ndimage.distance_transform_edt, ndimage.distance_transform_cdt):
            depths = transform(outline)
            radius = THICK * depths.max()
            opened |= outline & (transform(depths <= radius) <= radius + 1)
        return max(pieces(opened), key=np.count_nonzero)

    @cached_property
    def inwardness(self) -> Array:
        """How deep within the body each pixel is: 0 outside it, and 1 at the deepest."""
        depths = ndimage.distance_transform_edt(self.body)
        return np.asarray(depths / depths.max())

    @cached_property
    def center(self) -> Array:
        """The centroid of the body."""
        return np.asarray(self.points[self.body].mean(axis=0))

    @cached_property
    def radii_m(self) -> Array:
        """Each pixel's distance from the center."""
        return np.asarray(np.linalg.norm(self.points - self.center, axis=-1))

    @cached_property
    def roundness(self) -> float:
        """The share of its circumcircle that the body fills: 1 for a disc, and 0.64 for a square."""
        radius_m = np.quantile(self.radii_m[self.body], 0.99) + self.pixel_m / 2
        return float(np.count_nonzero(self.body) * self.pixel_m**2 / (np.pi * radius_m**2))


def pieces(mask: Mask) -> list[Mask]:
    """The connected components of a mask."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    return [labels == label for label in range(1, count + 1)]
