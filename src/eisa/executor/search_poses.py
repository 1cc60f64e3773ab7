"""Next-best-view for a mobile base: where to stand, to look for something that the wrist camera has not found."""

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from eisa.executor.next_best_view import outlooks, wrist_camera
from eisa.executor.pose_tracker import SearchHistory
from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.base.footprint import FootprintChecker
from eisa.planning.base.treads import FLOOR_M
from eisa.planning.group import GroupState
from eisa.planning.samplers.base_pose import alike, sample_base_poses
from eisa.planning.samplers.stable_poses import heading_of
from eisa.robots.description import Camera
from eisa.robots.mobile_base import MobileBase

GRID_M = 0.07
MOST_ACROSS = 40  # between the places where a thing may lie, and their number along one side
IN_FRAME = 0.6  # the share of an image's width and height that counts, since the hand hides some of the rest
STANDS_APART_M = 0.1
STANDS_AT_A_LEAD = 2
HALVED_AT_M = 4.0  # a base pose this far off is worth half as much as one that shows the same from here


def search_base_poses(entity: str, history: SearchHistory, floor: FootprintChecker) -> Iterator[Array]:
    """Base poses by the entity's last detection, or else where most would be seen of the places not yet searched."""
    group = floor.group
    chassis = floor.chassis
    if not (camera := wrist_camera(group.scene.assembly, group.resource)):
        raise Failure(Code.VIEWPOINT_UNREACHABLE, "the robot has no camera that it can move", entity=entity)
    tallest_m, tallest = history.tallest
    if not (pattern := [group.base.inverse() @ eye for eye in outlooks(group, camera, tallest_m)]):
        cause = (
            f"the arm cannot raise its camera over {tallest!r}, which is unseen and may stand {tallest_m:.2f} m high"
        )
        raise Failure(Code.VIEWPOINT_UNREACHABLE, cause, entity=entity, height_m=tallest_m)
    reach_m = max(map(norm, np.array(chassis.work_spots_m))) + STANDS_APART_M
    lead = history.lead
    if lead is not None and sum(norm(stand[:2] - lead[:2]) < reach_m for stand in history.stands) < STANDS_AT_A_LEAD:
        yield from (spot for spot in sample_base_poses(floor, lead, None) if not alike(spot, history.stands))
    solids = [solid for name, solid in floor.obstacles.items() if name not in group.scene.subtree(entity)]
    places = _places(group, floor, entity, solids)
    places = places[~_shown(places, history.eyes, camera, solids)]
    options = []
    for spot in _around(group, floor, chassis, entity, places):
        eyes = [floor.placed(spot) @ eye for eye in pattern]
        if not alike(spot, history.stands) and (count := _shown(places, eyes, camera, solids).sum()):
            options.append((count / (HALVED_AT_M + norm((spot - floor.start)[:2])), spot))
    if not options:
        cause = f"{entity!r} was not found from {len(history.stands)} base poses, and no other would show more"
        raise Failure(Code.NOT_FOUND, cause, entity=entity, stands=len(history.stands))
    yield from (spot for _, spot in sorted(options, key=lambda option: -round(option[0], 6)))


def _tops(group: GroupState, floor: FootprintChecker, entity: str) -> Iterator[tuple[ConvexSet, float, Array, Array]]:
    """All else that stands on the floor, with its heading, and the corners of its outline in axes turned by that."""
    for name, solid in floor.obstacles.items():
        if name not in group.scene.subtree(entity) | group.scene.people:
            heading = heading_of(group.state.poses[name].rotation)
            corners = solid.vertices @ rotation_about(UP, heading)
            yield solid, heading, corners.min(axis=0), corners.max(axis=0)


def _places(group: GroupState, floor: FootprintChecker, entity: str, solids: list[ConvexSet]) -> Array:
    """Where the thing's middle may be, if it lies on top of something known."""
    places = [np.empty((0, 3))]
    half_m = np.ptp(group.scene.solid(entity).vertices, axis=0).min() / 2
    for solid, heading, low, high in _tops(group, floor, entity):
        counts = np.clip(np.round((high - low)[:2] / GRID_M), 1, MOST_ACROSS)
        shares = np.array([(*each, 1) for each in product(*((np.arange(count) + 0.5) / count for count in counts))])
        above = (low + shares * (high - low) + UP) @ rotation_about(UP, heading).T
        drops_m = solid.cast(above, -UP)
        places.append(above[np.isfinite(drops_m)] - np.outer(drops_m[np.isfinite(drops_m)] - half_m - FLOOR_M, UP))
    every = np.concatenate(places)
    return every[np.all([solid.cast(every, UP) > 0 for solid in solids], axis=0)] if solids else every


def _around(
    group: GroupState, floor: FootprintChecker, chassis: MobileBase, entity: str, places: Array
) -> Iterator[Array]:
    """Along each side of whatever bears one of the places, as close as the robot fits, with its arm toward it."""
    near, far = np.array(chassis.work_spots_m)
    reach_m = norm(far)
    bearing = math.atan2(*(far - near)[::-1])
    for solid, heading, low, high in _tops(group, floor, entity):
        if not np.isfinite(solid.cast(places, -UP)).any():
            continue
        for quarter in range(4):
            axes = rotation_about(UP, facing := heading + quarter * math.pi / 2)
            middle = rotation_about(UP, heading) @ (low + high) / 2
            half = np.roll((high - low)[:2], quarter) / 2
            for along_m in np.linspace(-half[1], half[1], min(MOST_ACROSS, round(half[1] / STANDS_APART_M) + 2)):
                offsets = ([-half[0] - back_m, along_m, 0] for back_m in np.arange(0, reach_m, STANDS_APART_M / 2))
                spots = (np.array([*(middle + axes @ offset)[:2], facing - bearing]) for offset in offsets)
                free = (spot for spot in spots if not floor.collision(spot))
                if next(free, None) is not None and (roomy := next(free, None)) is not None:
                    yield roomy  # the closest leaves no room to turn


def _shown(places: Array, eyes: Iterable[Transform], camera: Camera, solids: list[ConvexSet]) -> NDArray[np.bool_]:
    """Whether each place is in the picture of one of these cameras, with nothing known in between."""
    shown = np.zeros(len(places), bool)
    spread = IN_FRAME * np.tan(np.array(camera.fov_rad) / 2)
    for eye in eyes:
        local = eye.inverse().apply(places)
        framed = (np.abs(local[:, :2]) < local[:, 2:] * spread).all(axis=1) & (local[:, 2] < camera.range_m[1])
        rows = np.flatnonzero(framed & ~shown)
        for solid in solids:
            rows = rows[solid.cast(places[rows], eye.position - places[rows]) > 1] if len(rows) else rows
        shown[rows] = True
    return shown
