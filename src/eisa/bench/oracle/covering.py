"""Whether a lid closes a container, judged by rays in the simulator's own geometry."""

from itertools import product

import numpy as np

from eisa.bench.oracle.physics import Record
from eisa.bench.oracle.shapes import SIDES, UP, Array, corners, ray_m

GRID = 15
UNDER_RIM_M = 0.012
MOST_OPEN = 0.08  # of the mouth
MOST_GAP_M = 0.015  # between the rim and the lid's lowest point


def covers(record: Record, lid: str, container: str) -> bool:
    """Whether the lid rests on the container, and is over nearly all points that have its walls round them."""
    model = record.model
    walls = record.geoms(container)
    hull = corners(model, record.data, walls)
    low = hull.min(axis=0)
    high = hull.max(axis=0)

    def meets(geoms: Array, origin: Array, direction: Array) -> bool:
        return ray_m(model, record.data, geoms, origin, direction) >= 0

    grid = np.array(list(product(*np.linspace(low[:2], high[:2], GRID).T, [high[2] - UNDER_RIM_M])))
    mouth = [at for at in grid if all(meets(walls, at, side) for side in SIDES) and not meets(walls, at, UP)]
    cover = record.geoms(lid)
    open_count = sum(not meets(cover, at, UP) for at in mouth)
    is_seated = corners(model, record.data, cover)[:, 2].min() < high[2] + MOST_GAP_M
    return bool(mouth and open_count <= MOST_OPEN * len(mouth) and is_seated and record.on(lid, container))
