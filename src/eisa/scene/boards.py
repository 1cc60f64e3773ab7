"""The boards of a piece of shelving as regions, found from its shape."""

import math
from itertools import product

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.world import Region, Shape

RAYS = 12  # each way across the outline
LEAST_SHARE = 0.2  # of the outline. The top of a wall or a post is less.
LEAST_WIDTH_M = 0.05
LEAST_HEADROOM_M = 0.04
LEVEL = math.cos(math.radians(5))  # of a surface's normal
SAME_LEVEL_M = 0.01
OPEN_HEIGHT_M = 0.1  # of the region on a board that has no roof


def board_regions(owner: str, shape: ConvexSet, pose: Transform) -> list[Region]:
    """A region on each level board of an entity at this pose, from the bottom up. None unless one roofs another."""
    axis = pose.rotation[:, np.abs(pose.rotation[2]).argmin()]
    upright = Transform(pose.position, rotation_about(UP, math.atan2(axis[1], axis[0])))
    to_owner = pose.inverse() @ upright
    points, headrooms_m = _upward_surfaces(shape.moved(to_owner.inverse()))
    order = np.argsort(points[:, 2])
    regions = list[Region]()
    for level in np.split(order, np.flatnonzero(np.diff(points[order, 2]) > SAME_LEVEL_M) + 1):
        board = points[level]
        if len(board) < LEAST_SHARE * RAYS**2 or np.ptp(board[:, :2], axis=0).min() < LEAST_WIDTH_M:
            continue
        headroom_m = float(np.median(headrooms_m[level]))
        covered = math.isfinite(headroom_m)
        half_m = np.append(np.ptp(board[:, :2], axis=0), headroom_m if covered else OPEN_HEIGHT_M) / 2
        middle = (board.min(axis=0) + board.max(axis=0)) / 2
        box = to_owner @ Transform(middle + UP * half_m[2], np.eye(3))
        floor = board[np.linalg.norm(board - middle, axis=1).argmin()]
        regions.append(
            Region(
                id=f"{owner}_level_{len(regions) + 1}",
                owner=owner,
                shape=Shape(kind="box", half_size_m=tuple(half_m.tolist()), pose=box.to_pose()),
                support=owner,
                floor_m=tuple(to_owner.apply(floor).tolist()),
                covered=covered,
                board=True,
            )
        )
    return regions if len(regions) > 1 and any(region.covered for region in regions) else []


def _upward_surfaces(solid: ConvexSet) -> tuple[Array, Array]:
    """Where a grid of vertical lines meets level surfaces that have room above them, and how much room."""
    low = solid.vertices.min(axis=0)
    shares = (np.arange(RAYS) + 0.5) / RAYS
    origins = low + np.array(list(product(shares, shares, [0]))) * np.ptp(solid.vertices, axis=0)
    spans = solid.spans(origins, UP)
    lines, parts = np.nonzero(np.isfinite(spans.leave) & (spans.leave_normal[..., 2] > LEVEL))
    points = origins[lines] + UP * spans.leave[lines, parts, None]
    headrooms_m = solid.cast(points + UP * 1e-4, UP)
    roomy = headrooms_m > LEAST_HEADROOM_M
    return points[roomy], headrooms_m[roomy]
