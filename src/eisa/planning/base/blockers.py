"""Explains a blocked base: the least set of obstacles without which there would be a path."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.planning.base.footprint import FootprintChecker
from eisa.planning.base.path import no_path, plan_base_path
from eisa.planning.collision import Collision
from eisa.planning.joint_path import SEARCH_CHECKS

CHECKS = SEARCH_CHECKS // 8  # for each search that only serves to explain
MOST_SEARCHES = 16  # for each goal


def blockage(footprint: FootprintChecker, goals: Sequence[Array]) -> Failure | None:
    """Why there is no path to the goal that is easiest to free, or None if no things are to blame."""
    suspects = sorted({*footprint.obstacles, *footprint.patches}, key=lambda name: (*_bulk(footprint, name), name))
    best: tuple[int, Array, list[Collision]] | None = None
    for goal in goals:
        if hits := _blockers(footprint, goal, suspects):
            rank = suspects.index(hits[0].obstacle)
            best = best if best and best[0] <= rank else (rank, goal, hits)
            if not _bulk(footprint, hits[0].obstacle)[0]:
                break
    if best is None:
        return None
    _, goal, hits = best
    names = " and ".join(repr(hit.obstacle) for hit in hits)
    return hits[0].failure(Code.SEARCH_EXHAUSTED, f"{no_path(goal)}: it is shut by {names}; on the way past")


def _bulk(footprint: FootprintChecker, name: str) -> tuple[bool, float]:
    """Whether it is fixed, and its length on the floor. A vase is blamed before a crate, and that before a wall."""
    if name in footprint.patches:
        return False, float(np.ptp(footprint.patches[name].points[:, :2], axis=0).max())
    length_m = float(np.ptp(footprint.obstacles[name].vertices[:, :2], axis=0).max())
    return footprint.group.scene.entities[name].mobility == "fixed", length_m


def _blockers(footprint: FootprintChecker, goal: Array, suspects: list[str]) -> list[Collision]:
    """Takes all away and puts it back from the end of the list, leaving out each thing that would block the path."""
    blockers: dict[str, Collision] = {}
    way = _way_without(footprint, goal, suspects)
    for _ in range(MOST_SEARCHES if way else 0):
        assert way
        hits = _hits(footprint, way, blockers)
        if not (met := [index for index, name in enumerate(suspects) if name in hits]):
            return list(blockers.values())
        name = suspects[met[-1]]
        suspects = suspects[: met[-1]]
        if detour := _way_without(footprint, goal, [*suspects, *blockers]):
            way = detour
        else:
            blockers[name] = hits[name]
    return []


def _hits(footprint: FootprintChecker, way: list[Array], besides: Collection[str]) -> dict[str, Collision]:
    """Each thing that the path runs into."""
    hits: dict[str, Collision] = {}
    while True:
        rest = footprint.without({*besides, *hits})
        hit = next(filter(None, (rest.first_collision(start, end) for start, end in pairwise(way))), None)
        if hit is None or hit.obstacle in hits:
            return hits
        hits[hit.obstacle] = hit


def _way_without(footprint: FootprintChecker, goal: Array, names: Collection[str]) -> list[Array] | None:
    try:
        return plan_base_path(footprint.without(names), goal, CHECKS)
    except Failure:
        return None
