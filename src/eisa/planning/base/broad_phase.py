"""The broad phase of a base's collision checks: most poses on a floor are far from everything."""

import math
from collections.abc import Sequence

import numpy as np

from eisa.geometry.convex import Polytope
from eisa.geometry.transform import Array


class BroadPhase:
    """The bounding boxes of some parts, as seen from above. An infinite `reach_m` leaves no pose clear."""

    def __init__(self, parts: Sequence[Polytope], reach_m: float) -> None:
        self._reach_m = reach_m
        self._low = np.reshape([part.vertices[:, :2].min(axis=0) for part in parts], (-1, 2))
        self._high = np.reshape([part.vertices[:, :2].max(axis=0) for part in parts], (-1, 2))

    def is_clear(self, pose: Array) -> bool:
        """Whether each box is out of reach from a pose's x and y."""
        outside_m = np.maximum(np.maximum(self._low - pose[:2], pose[:2] - self._high), 0)
        return bool(np.hypot(*outside_m.T).min(initial=math.inf) > self._reach_m)
