"""The extent of an entity's shapes. Without `eisa.geometry`, so that checking a file never loads numpy."""

from collections.abc import Iterable, Sequence
from itertools import product

from eisa.isa.world import Shape

Vector = tuple[float, ...]


def cross(a: Sequence[float], b: Sequence[float]) -> Vector:
    """The cross product of two 3-vectors."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _placed(point: Sequence[float], shape: Shape) -> Vector:
    *axis, w = shape.pose.quaternion_xyzw
    once = cross(axis, point)
    terms = zip(shape.pose.position_m, point, once, cross(axis, once), strict=True)
    return tuple(origin + own + 2 * (w * first + second) for origin, own, first, second in terms)


def bounds(shapes: Iterable[Shape]) -> tuple[Vector, Vector]:
    """The lowest and highest corner of the shapes' bounding box, in their entity's frame. With none, the origin."""
    points = [
        _placed(point, shape)
        for shape in shapes
        for point in shape.vertices_m or product(*((-half, half) for half in shape.half_size_m))
    ]
    axes = list(zip(*points or [(0.0, 0.0, 0.0)], strict=True))
    return tuple(map(min, axes)), tuple(map(max, axes))


def middle(shapes: Iterable[Shape]) -> Vector:
    """The center of the shapes' bounding box."""
    return tuple((low + high) / 2 for low, high in zip(*bounds(shapes), strict=True))
