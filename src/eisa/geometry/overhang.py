"""How far a thing that lies on a support sticks out over its edge."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from eisa.geometry.support import OBSERVED_GAP_M, Body, drops_m
from eisa.geometry.transform import Array, norm

ACROSS = 48  # samples to a side of its bounding box
FINGER_ROOM_M = 0.04  # of free air under it


class Overhang(NamedTuple):
    """The middle of the outermost part of a thing's underside, the level direction out to it, and how far out it is."""

    point: Array
    outward: Array
    length_m: float


def overhang_of(body: Body, others: Iterable[Body]) -> Overhang | None:
    """The part with room for a finger under it that is furthest from any support. None if there is no such part."""
    near = [other for other in others if body.gap_m(other) < FINGER_ROOM_M]
    underside = body.underside(ACROSS)
    level = np.column_stack([underside[:, :2], np.full(len(underside), body.low[2])])
    is_free = drops_m(level, near, OBSERVED_GAP_M) > FINGER_ROOM_M
    if is_free.all() or not is_free.any():
        return None
    spacing_m = float((body.high - body.low)[:2].max()) / (ACROSS - 1)
    lengths_m, nearest = KDTree(level[~is_free]).query(level[is_free])
    outermost = lengths_m > lengths_m.max() - spacing_m
    outward = (level[is_free] - level[~is_free][nearest]).sum(axis=0)
    point = underside[is_free][outermost].mean(axis=0)
    return Overhang(point, outward / max(norm(outward), 1e-9), float(lengths_m.max() - spacing_m / 2))
