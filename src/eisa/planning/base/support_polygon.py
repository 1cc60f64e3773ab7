"""The support polygon of a mobile robot: a row for each side, with its outward normal and its offset."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from eisa.geometry.transform import Array, Transform
from eisa.robots.legs import Legged

CORNERS = np.array([[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0]]) / 2


def polygon_of_feet(legs: Legged, soles: Sequence[Transform] | None = None) -> Array:
    """What the feet span, with their soles at these poses in the base's frame, or else at the stance."""
    soles = soles or [Transform.of(leg.stance_m) for leg in legs.legs]
    outlines = [sole.apply(CORNERS * (*leg.sole_size_m, 0)) for leg, sole in zip(legs.legs, soles, strict=True)]
    return np.asarray(ConvexHull(np.vstack(outlines)[:, :2]).equations)
