"""How low and how high each geom reaches."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.scene.shapes import KINDS, hull_vertices


def height_ranges(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[Array, Array]:
    """The lowest and highest z of each geom, exact for convex shapes. A plane counts as the point at its origin."""
    lows = data.geom_xpos[:, 2].tolist()
    highs = data.geom_xpos[:, 2].tolist()
    rows = zip(model.geom_type.tolist(), data.geom_xmat[:, 6:].tolist(), model.geom_size.tolist(), strict=True)
    for geom, (kind, up, size) in enumerate(rows):
        if KINDS.get(kind) == "hull":
            heights = hull_vertices(model, model.geom_dataid[geom]) @ up
            below = -heights.min()
            above = heights.max()
        else:
            below = above = _reach(KINDS.get(kind), up, size)
        lows[geom] -= below
        highs[geom] += above
    return np.array(lows), np.array(highs)


def _reach(kind: str | None, direction: list[float], size: list[float]) -> float:
    (x, y, z) = direction
    (a, b, c) = size
    match kind:
        case "box":
            return abs(x) * a + abs(y) * b + abs(z) * c
        case "cylinder":
            return math.hypot(x, y) * a + abs(z) * b
        case "capsule":
            return a + abs(z) * b
        case "sphere":
            return a
        case "ellipsoid":
            return math.hypot(x * a, y * b, z * c)
    return 0.0
