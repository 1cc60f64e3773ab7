"""Placements that pack a container: into a corner of the free floor, so that most of that is left in one piece."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.convex import SUNK_M, unit_circle
from eisa.geometry.rectangles import Rectangle, free_rectangles
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Failure
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.placement import sample_placements
from eisa.planning.samplers.stable_poses import heading_of, rest_rotations, rest_ways_up
from eisa.planning.samplers.support_points import support_points
from eisa.planning.state import AttachedObject

GAPS_M = (0.004, 0.012, 0.02)  # to a wall or a neighbor: for the error in setting down, and then for a finger too
MOST_SPOTS = 60
ROOMY = 8  # a floor of this many times the area that is wanted is not worth packing


def sample_packed_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """For a container that more is to go into. One that is nearly full offers the middle of each gap that is left."""
    container = destination.support
    if not container or not destination.enclosed or destination.positions or destination.region:
        return
    scene = group.scene
    poses = group.state.poses
    contents = [name for name in scene.supported_objects(container, poses) if name not in group.carried]
    if not contents and not destination.room_for:
        return
    rotations = rest_rotations(group, load, destination, rest_ways_up(group, load, destination)[0])[:4]
    if not (points := support_points(group, load, replace(destination, room_for=0), rotations[0])):
        return
    frame = Transform(points[0], rotation_about(UP, heading_of(poses[container].rotation)))
    if (floor := _floor(group, container, frame)) is None:
        return
    taken = [Rectangle.around((frame.inverse() @ poses[name]).apply(scene.solid(name).vertices)) for name in contents]
    outlines = [scene.solid(load.entity).vertices @ rotation.T @ frame.rotation for rotation in rotations]
    wanted = sum(
        math.prod(each.size) for each in (*taken, *[Rectangle.around(outlines[0])] * (1 + destination.room_for))
    )
    if math.prod(floor.size) > ROOMY * wanted:
        return
    free = free_rectangles([floor], taken)
    spots = [
        (cost, np.array([*corner, 0]) - outline.min(axis=0), rotation)
        for outline, rotation in zip(outlines, rotations, strict=True)
        for cost, corner in _spots(free, Rectangle.around(outline).size, leaves_room=destination.room_for > 0)
    ]
    for _, origin, rotation in sorted(spots, key=lambda spot: round(spot[0], 6))[: MOST_SPOTS * len(rotations)]:
        exactly = replace(destination, positions=(frame.apply(origin),), rotation=rotation)
        with suppress(Failure):
            yield next(sample_placements(group, load, exactly))


def _floor(group: GroupState, container: str, frame: Transform) -> Rectangle | None:
    """A rectangle within the container's walls, in a frame on its floor. None if the floor is not level that far."""
    solid = group.scene.solid(container).moved(frame.inverse() @ group.state.poses[container])
    origin = UP * SUNK_M
    x_max, y_max, x_back, y_back = solid.cast(origin, unit_circle(4)).tolist()
    if not math.isfinite(x_max + y_max + x_back + y_back):
        return None
    middle = origin + np.array([x_max - x_back, y_max - y_back, 0]) / 2
    to_corners = np.array(list(product((-1, 1), (-1, 1), (0,)))) * (x_max + x_back, y_max + y_back, 0) / 2
    corners = middle + to_corners * min(1, solid.cast(middle, to_corners).min())  # a round wall cuts them off
    depths_m = solid.cast(middle + 0.8 * (corners - middle), -UP)
    return Rectangle.around(corners) if np.abs(depths_m - SUNK_M).max() < 0.002 else None


def _spots(
    free: list[Rectangle], size: tuple[float, float], *, leaves_room: bool
) -> Iterator[tuple[float, tuple[float, float]]]:
    """The lowest corner of each spot for an outline of this size, with its cost."""
    corners = dict[tuple[float, float], float]()
    for room in free:
        spare_x, spare_y = np.subtract(room.size, size).tolist()
        if min(spare_x, spare_y) < GAPS_M[0]:
            continue
        if not leaves_room:
            corners[room.x_min + spare_x / 2, room.y_min + spare_y / 2] = -min(spare_x, spare_y)
            continue
        for x, y in product(room.x_min + _offsets_m(spare_x), room.y_min + _offsets_m(spare_y)):
            left = free_rectangles(free, [Rectangle(x, y, x + size[0], y + size[1])])
            corners[round(x, 4), round(y, 4)] = -max(map(_worth, left), default=0) - 0.1 * sum(map(_worth, left))
    return ((cost, corner) for corner, cost in corners.items())


def _offsets_m(spare_m: float) -> Array:
    """Along one edge of a free rectangle: each of the gaps from either end, or the middle for want of room."""
    gaps_m = np.minimum(GAPS_M, spare_m / 2)
    return np.unique([*gaps_m, *(spare_m - gaps_m)])


def _worth(room: Rectangle) -> float:
    """Its area, but less for a narrow one, which few things fit."""
    return math.prod(room.size) * math.sqrt(min(room.size) / max(room.size))
