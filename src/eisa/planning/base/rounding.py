"""Rounds the corners of a path in x, y and heading, so that a robot on legs turns as it walks and need not stop."""

from itertools import pairwise

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.planning.base.footprint import FootprintChecker

ROUNDED_S = (2.0, 1.0, 0.5)  # of travel on each side of a corner, the first that has room
POSES = 7  # on each curve


def rounded(footprint: FootprintChecker, stops: Array) -> dict[int, Array]:
    """The ways from rest to rest, each by the index of the run that ends it. It stops where no curve has room."""
    ways = {}
    way = [stops[0]]
    for index in range(1, len(stops) - 1):
        if (curve := _curve(footprint, stops, index)) is None:
            ways[index - 1] = np.array([*way, stops[index]])
            way = [stops[index]]
        else:
            way += list(curve)
    return ways | {len(stops) - 2: np.array([*way, stops[-1]])}


def _curve(footprint: FootprintChecker, stops: Array, index: int) -> Array | None:
    """A quadratic Bezier curve round one corner. It leaves half of each run to the corner at its other end, if any."""
    chassis = footprint.chassis
    corner = stops[index]
    runs = stops[[index - 1, index + 1]] - corner
    paces = runs / (chassis.max_speed_m_s, chassis.max_speed_m_s, chassis.max_turn_rad_s)
    times_s = np.linalg.norm(paces, axis=1)
    if paces[0] @ paces[1] > 0.5 * times_s.prod():
        return None  # it goes back the way that it came
    most = [1 if index == 1 else 0.5, 1 if index == len(stops) - 2 else 0.5]
    shares = np.linspace(0, 1, POSES)[:, None]
    for span_s in ROUNDED_S:
        before, after = runs * np.minimum(most, span_s / times_s)[:, None]
        curve = corner + (1 - shares) ** 2 * before + shares**2 * after
        if not any(footprint.first_collision(start, end) for start, end in pairwise(curve) if norm(end - start)):
            return np.asarray(curve)
    return None
