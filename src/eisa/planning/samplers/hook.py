"""Poses of the closed fingertips behind an edge of a part, such as a drawer's front or its bar, to pull it by."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CollisionChecker
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.stage import Rejection
from eisa.planning.stroke import Stroke

BITES_M = (0.02, 0.012, 0.006, 0, -0.002, -0.004)  # of the tips' middle past the edge; leaning, a corner goes deeper
LEANS_RAD = np.radians([0, 20, 35, 50, 60])  # of the hand, toward the way that it pulls
ALONG_AN_EDGE = (0.5, 0.25, 0.75)
SHORTEST_EDGE_M = 0.02
FINGER_ROOM_M = 0.008  # behind an edge
MOST_BACK_M = 0.03
BACK_STEP_M = 0.0005
PULLED_M = 0.007  # within which the hand must catch it
SURE_M = 0.0015  # by which the hand may ride up, and still catch the edge
CLEARANCE_M = 0.0005


class Edge(NamedTuple):
    """A point on a trailing edge, with the way that it is to move, and the side that fingers come `over` it from."""

    point: Array
    direction: Array
    over: Array


def sample_hooks(
    group: GroupState, stroke: Stroke, direction: Array
) -> Iterator[Iterator[tuple[Array, Array] | Rejection]]:
    """For each edge and bite, the straight approaches that end just behind it, each with the direction of the pull.

    `group` has its jaws together. The deepest bites come first.
    """
    edges = _edges(group, stroke, direction)
    probe = group.checker(CLEARANCE_M, "hand")
    checker = group.checker().allow(group.limb.hand, group.scene.entities, CLEARANCE_M)
    for bite_m, edge in product(BITES_M, edges):
        yield _approaches(group, stroke.entity, edge, bite_m, probe, checker)


def _edges(group: GroupState, stroke: Stroke, direction: Array) -> list[Edge]:
    """The edges of the part's convex pieces that have room behind them, the leading ones first."""
    solid = group.scene.solid(stroke.entity).moved(group.state.poses[stroke.entity])
    level = (
        cross(UP, direction)
        if abs(direction[2]) < 0.95
        else cross(group.state.poses[stroke.entity].rotation[:, 0], direction)
    )
    level = level / norm(level) if norm(level) > 0.1 else np.array([0.0, 1.0, 0.0])
    upper = cross(direction, level)
    edges = []
    for over in (upper, level, -level):
        frame = np.column_stack([cross(over, direction), over, direction])
        for piece in sorted(solid.parts, key=lambda piece: -(piece.vertices @ direction).min()):
            local = piece.vertices @ frame
            low = local.min(axis=0)
            high = local.max(axis=0)
            if high[0] - low[0] < SHORTEST_EDGE_M:
                continue
            points = (frame @ (low[0] + share * (high[0] - low[0]), high[1], low[2]) for share in ALONG_AN_EDGE)
            edges += [Edge(point, direction, over) for point in points if _has_room(solid, point, direction, over)]
    return edges


def _has_room(solid: ConvexSet, point: Array, direction: Array, over: Array) -> bool:
    behind = point - np.outer((SURE_M, FINGER_ROOM_M), direction) + over * FINGER_ROOM_M
    return bool((solid.cast(behind, -over) > 2 * FINGER_ROOM_M).all())


def _approaches(
    group: GroupState, entity: str, edge: Edge, bite_m: float, probe: CollisionChecker, checker: CollisionChecker
) -> Iterator[tuple[Array, Array] | Rejection]:
    jaws = group.limb.jaws
    gap_m = group.state.gaps_m[group.resource]
    tip = np.array([0, jaws.at(jaws.middles_m, gap_m), jaws.at(jaws.tip_depths_m, gap_m)])
    along = cross(edge.over, edge.direction)
    along = along if along @ group.tool.rotation[:, 1] >= 0 else -along
    for lean_rad, closing in product(LEANS_RAD, (along, -along)):
        approach = -np.cos(lean_rad) * edge.over - np.sin(lean_rad) * edge.direction
        rotation = np.column_stack([cross(closing, approach), closing, approach])
        at_edge = Transform(edge.point - edge.over * bite_m - rotation @ tip, rotation)
        if (tool := _behind(group, entity, at_edge, edge, probe)) is None:
            continue
        try:
            yield group.approach(tool, -approach, STANDOFFS_M[1:], checker), edge.direction
        except Failure as failure:
            yield Rejection(failure, rank=failure.error.code == Code.OUT_OF_REACH)


def _behind(
    group: GroupState, entity: str, at_edge: Transform, edge: Edge, probe: CollisionChecker
) -> Transform | None:
    """The nearest clear pose behind the edge, if a pull from there is sure to catch the part."""
    back_m = 0.0
    while hit := probe.collision_at(tool := at_edge.shifted(-edge.direction * back_m)):
        if (back_m := back_m + max(BACK_STEP_M, -hit.distance_m)) > MOST_BACK_M:
            return None
    hit = probe.collision_at(tool.shifted(edge.over * SURE_M + edge.direction * PULLED_M))
    return tool if hit and hit.distance_m < 0 and hit.obstacle in group.scene.subtree(entity) else None
