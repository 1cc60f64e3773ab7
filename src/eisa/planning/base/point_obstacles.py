"""Things that a base's cameras have seen but not located, as columns that stand on the floor."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from eisa.geometry.transform import Array
from eisa.planning.collision import ALLOWANCE_M, Collision


class Patch(NamedTuple):
    """The points seen of one thing, in the world's frame, and the height up to which it may reach."""

    points: Array
    top_m: float


class Clutter:
    """Checks a base against patches. `spheres` contain the robot and its load at the base pose `start`.

    It keeps `berth_m` from each patch, or as much as it has at the start.
    """

    def __init__(self, patches: Mapping[str, Patch], spheres: Array, start: Array, berth_m: float) -> None:
        self._patches = patches
        discs = np.column_stack([_in_base(spheres[:, :2], start), spheres[:, 3]])
        self._discs = {name: discs[spheres[:, 2] - spheres[:, 3] < each.top_m] for name, each in patches.items()}
        self._reach_m = float((np.linalg.norm(discs[:, :2], axis=1) + discs[:, 2]).max()) + berth_m
        self._required_m = {name: min(berth_m, self._distance_m(name, start) - ALLOWANCE_M) for name in patches}

    def collision(self, spot: Array) -> Collision | None:
        """The patch that the robot would hit at this base pose."""
        for name, required_m in self._required_m.items():
            if (distance_m := self._distance_m(name, spot)) < required_m:
                return Collision("the robot", name, distance_m)
        return None

    def _distance_m(self, name: str, spot: Array) -> float:
        """Infinity for a patch that is out of the robot's reach, however it turns."""
        points = _in_base(self._patches[name].points[:, :2], spot)
        discs = self._discs[name]
        points = points[np.hypot(*points.T) < self._reach_m]
        return float((cdist(points, discs[:, :2]) - discs[:, 2]).min(initial=math.inf))


def _in_base(points: Array, spot: Array) -> Array:
    cos = math.cos(spot[2])
    sin = math.sin(spot[2])
    return np.asarray((points - spot[:2]) @ np.array([[cos, -sin], [sin, cos]]))
