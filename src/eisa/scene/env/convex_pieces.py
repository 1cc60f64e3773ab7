"""A rigid object's primitive or mesh as the convex geoms that make it up, checked for scale."""

import math
from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code
from eisa.meshes import COLLISION_GROUP, VISUAL_GROUP, Visual, add_visual, convex_parts, read_surface, read_visuals
from eisa.scene.env.objects import Bin, Cube, Cylinder, Mesh, Rigid, Sphere
from eisa.scene.env.schema import Environment

Kind = mujoco.mjtGeom
SMALLEST_M = 0.004
LARGEST_MOVABLE_M = 1.5
LARGEST_FIXED_M = 10.0
UNITS = {"millimeters": 0.001, "centimeters": 0.01}


@dataclass(frozen=True)
class Piece:
    """One geom of an object: its volume, and the arguments of `add_geom`."""

    volume_m3: float
    geom: dict[str, Any]


def outer_size(shape: Cube | Cylinder | Sphere | Bin) -> Array:
    """The edges of a primitive's bounding box."""
    if isinstance(shape, Cube | Bin):
        return np.array(shape.size)
    diameter = 2 * shape.radius
    return np.array([diameter, diameter, shape.height if isinstance(shape, Cylinder) else diameter])


def primitive_pieces(shape: Cube | Cylinder | Sphere | Bin, scale: Array) -> list[Piece]:
    """The geoms of a scaled primitive. Raises `ValueError` for a scale that the shape cannot take."""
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
            geom = {"type": Kind.mjGEOM_CYLINDER, "size": (radius, height / 2, 0)}
            return [Piece(math.pi * radius**2 * height, geom)]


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


def check_scale(extents: Array, scale: Array, *, movable: bool) -> None:
    """Catches a shape that is not in meters. Its `ValueError` continues a sentence after the shape's name."""
    longest = (extents * scale).max()
    largest = LARGEST_MOVABLE_M if movable else LARGEST_FIXED_M
    if SMALLEST_M <= longest <= largest:
        return
    guesses = {"meters": 1, **UNITS}.items()
    fitting = [(unit, k) for unit, k in guesses if SMALLEST_M * 2 <= extents.max() * k <= largest]
    remedy = "; ".join(f"if it is in {unit}, set body_scale: [{k}, {k}, {k}]" for unit, k in fitting)
    size = " x ".join(f"{each:.3g}" for each in extents * scale)
    raise ValueError(
        f"measures {size} m, and the longest side of a {'movable' if movable else 'fixed'} object must be "
        f"{SMALLEST_M} to {largest:g} m; {remedy or 'set body_scale so that it is in meters'}"
    )


def mesh_pieces(env: Environment, item: Rigid, shape: Mesh, spec: mujoco.MjSpec, scale: Array) -> list[Piece]:
    """A mesh's collision geoms, then its visual ones: in the file's materials, unless the object is given a color."""
    where = ("shape", "fpath")
    file = env.asset(item.uid, where, shape.fpath)
    max_parts = 1 if shape.collision.approximation == "convex_hull" else shape.collision.max_hulls
    try:
        surface = read_surface(file, env.loader_version)
        check_scale(np.ptp(surface.vertices, axis=0), scale, movable=item.body_type == "dynamic")
        is_plain = item.rgba or file.suffix.lower() == ".stl" or env.loader_version < 2
        visuals = [] if is_plain else read_visuals(file)
        if not any(visual.rgba for visual in visuals):
            visuals = [Visual(surface.vertices, surface.faces)]
        if surface.is_flat:
            parts = convex_parts(surface.scaled(scale).thickened(), max_parts)
            part_scale = np.ones(3)
        else:
            parts = convex_parts(surface, max_parts)
            part_scale = scale
    except ValueError as error:
        raise env.error(item.uid, where, f"{file.name} {error}", Code.SCENE) from None

    pieces = []
    for index, part in enumerate(parts):
        mesh = spec.add_mesh(name=f"{item.uid}/hull_{index}", uservert=(part.vertices * part_scale).ravel())
        geom = {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": mesh.name, "group": COLLISION_GROUP}
        pieces.append(Piece(part.volume * float(part_scale.prod()), geom))
    for visual in visuals:
        geom = add_visual(spec, f"{item.uid}/look", replace(visual, vertices=visual.vertices * scale))
        pieces.append(Piece(0, geom | {"group": VISUAL_GROUP}))
    return pieces
