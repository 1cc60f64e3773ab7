"""Spots for a mobile base from which its arm has something before it."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np

from eisa.geometry.convex import unit_circle
from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.planning.base.footprint import FootprintChecker, turn_rad
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT
from eisa.planning.samplers.stable_poses import heading_of
from eisa.planning.samplers.support_points import WIDE_M
from eisa.robots.mobile_base import MobileBase

HEADINGS = 24
REACHES = 5
INSET_M = 0.15  # from the edge of something wide, where the work on it may be
APART_M = 0.1
APART_RAD = 0.3


def sample_base_poses(
    group: GroupState, floor: FootprintChecker, chassis: MobileBase, point: Array, entity: str | None
) -> Iterator[Array]:
    """Those that are free, best first: a short reach, square with the entity, and near where it stands now."""
    points = [point[:2]]
    square = 0.0
    if entity:
        pose = group.state.poses[entity]
        corners = pose.apply(group.scene.solid(entity).vertices)
        square = heading_of(pose.rotation)
        if len(corners) and np.ptp(corners[:, :2], axis=0).max() > WIDE_M and entity not in group.scene.movable:
            ways = unit_circle(4) @ rotation_about(UP, square).T
            points += [(point + way * max(0, ((corners - point) @ way).max() - INSET_M))[:2] for way in ways]
    near, far = np.array(chassis.work_spots_m)
    options = []
    for (index, at), share, step in product(enumerate(points), np.linspace(0, 1, REACHES), range(HEADINGS)):
        heading = square + 2 * math.pi * step / HEADINGS
        spot = np.array([*at - rotation_about(UP, heading)[:2, :2] @ (near + share * (far - near)), heading])
        way_m = norm((spot - floor.start)[:2]) + 0.1 * abs(turn_rad(floor.start[2], heading))
        options.append((0.25 * way_m + share + 0.4 * bool(step % (HEADINGS // 4)) + 0.5 * bool(index), spot))
    given: list[Array] = []
    for _, spot in sorted(options, key=lambda option: round(option[0], 6)):
        if not alike(spot, given) and not floor.collision(spot):
            given.append(spot)
            yield spot


def alike(spot: Array, others: Iterable[Array]) -> bool:
    return any(norm((spot - each)[:2]) < APART_M and abs(turn_rad(spot[2], each[2])) < APART_RAD for each in others)


def reach_from_somewhere(group: GroupState) -> Callable[[Transform], bool]:
    """Whether the arm could hold its tool so, with its base free to go anywhere. Only height and tilt decide that."""
    handy = np.array([*group.scene.assembly.robot.body.workspace_center_m[:2], 0])
    known = dict[bytes, bool]()

    def reaches(tool: Transform) -> bool:
        if (key := np.append(tool.rotation[2] / 4, tool.position[2]).round(2).tobytes()) not in known:
            facing = tool.rotation[:, 2] if abs(tool.rotation[2, 2]) < 0.95 else handy
            turned = rotation_about(UP, math.atan2(facing[1], facing[0]) - math.atan2(handy[1], handy[0]))
            arm = group.arm.mounted(
                Transform(np.array([*(tool.position - turned @ handy)[:2], group.base.position[2]]), turned)
            )
            known[key] = any(
                miss < EXACT for _, miss in arm.solutions(tool, group.joints, slack_rad=group.constraints.slack_rad / 4)
            )
        return known[key]

    return reaches
