"""A rigid object's shape as the convex geoms that make it up."""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.scene.env.objects import Bin, Cube, Cylinder, Sphere

Kind = mujoco.mjtGeom


@dataclass(frozen=True)
class Piece:
    """`geom` holds the arguments of `add_geom`."""

    volume_m3: float
    geom: dict[str, Any]


def outer_size(shape: Cube | Cylinder | Sphere | Bin) -> Array:
    if isinstance(shape, Cube | Bin):
        return np.array(shape.size)
    diameter = 2 * shape.radius
    return np.array([diameter, diameter, shape.height if isinstance(shape, Cylinder) else diameter])


def primitive_pieces(shape: Cube | Cylinder | Sphere | Bin, scale: Array) -> list[Piece]:
    """Raises `ValueError` for a scale that the shape cannot take."""
    x, y, z = scale.tolist()
    match shape:
        case Cube():
            return [_box(scale * shape.size / 2, np.zeros(3))]
        case Bin():
            return _bin(scale * shape.size / 2, shape.wall_thickness * min(x, y, z) / 2)
        case Sphere():
            radii = scale * shape.radius
            kind = Kind.mjGEOM_SPHERE if x == y == z else Kind.mjGEOM_ELLIPSOID
            return [Piece(4 / 3 * math.pi * float(radii.prod()), {"type": kind, "size": radii})]
        case Cylinder():
            if x != y:
                raise ValueError(f"is a cylinder scaled by {x:g} along x and {y:g} along y; make the two equal")
            radius = shape.radius * x
            height = shape.height * z
            return [
                Piece(math.pi * radius**2 * height, {"type": Kind.mjGEOM_CYLINDER, "size": (radius, height / 2, 0)})
            ]


def _box(half: Any, position: Any) -> Piece:
    return Piece(8 * math.prod(half), {"type": Kind.mjGEOM_BOX, "size": half, "pos": position})


def _bin(half: Array, half_wall: float) -> list[Piece]:
    (x, y, z) = half.tolist()
    t = half_wall
    pieces = [_box((x, y, t), (0, 0, t - z))]
    for side in (-1, 1):
        pieces.append(_box((x, t, z - t), (0, side * (y - t), t)))
        pieces.append(_box((t, y - 2 * t, z - t), (side * (x - t), 0, t)))
    return pieces
