"""Which loose things keep the hand from an object, and from those in turn. It takes no IK."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from eisa.geometry.transform import UP
from eisa.isa.errors import Failure
from eisa.planning.collision import HAND_RADIUS_M
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.jaws import least_gap_m, open_pose
from eisa.planning.samplers.antipodal import sample_antipodal_grasps
from eisa.planning.samplers.protocols import GraspQuery
from eisa.planning.state import ParallelGrasp

MOST_OBJECTS = 16
MOST_GRASPS = 400  # of each object
MOST_SETS = 8  # for each object
FROM_ABOVE = math.cos(math.radians(30))
BACK_M = (0, STANDOFFS_M[-1] / 2, STANDOFFS_M[-1])  # where the hand is looked at, along its way in


def obstructions(
    group: GroupState,
    entity: str,
    grasps: Iterable[ParallelGrasp],
    suits: Callable[[ParallelGrasp], bool],
    *,
    despite_room: bool,
) -> dict[str, list[list[str]]]:
    """For the entity and for each thing in its way, the sets of things of which any one must go to free a grasp.

    An empty set says that the hand has room as it is, and no set that it never has. Of the entity's `grasps`, only
    one that `suits` counts. With `despite_room`, neither does one that is free already.
    """
    if not _has_neighbors(group, entity):
        return {}
    own = (each for each in _blocked(group, entity, grasps) if each.blockers or not despite_room)
    found = {entity: _least_sets(own, suits)}
    while len(found) < MOST_OBJECTS:
        mentioned = (name for sets in found.values() for names in sets for name in names)
        if (name := next((name for name in mentioned if name not in found), None)) is None:
            break
        found[name] = []
        with suppress(Failure):
            found[name] = _least_sets(_blocked(group, name, sample_antipodal_grasps(group, GraspQuery(name, -UP))))
    return found


def _has_neighbors(group: GroupState, entity: str) -> bool:
    scene = group.scene
    others = [name for name in scene.movable if name != entity and name in group.state.poses]
    return bool(others) and scene.distance_m(group.state, [entity], others, HAND_RADIUS_M) < HAND_RADIUS_M


class _Blocked(NamedTuple):
    grasp: ParallelGrasp
    blockers: frozenset[str]
    is_aslant: bool


def _blocked(group: GroupState, entity: str, grasps: Iterable[ParallelGrasp]) -> Iterator[_Blocked]:
    """The grasps that run into nothing but loose things, each with those. The ones from above come first."""
    scene = group.scene
    pose = group.state.poses[entity]
    wholes = {part: name for name in scene.movable if name != entity for part in scene.subtree(name)}
    checker = cache(lambda synergy, gap_m: group.shaped(synergy).opened(gap_m).checker(parts="hand"))

    def is_aslant(grasp: ParallelGrasp) -> bool:
        return bool(-pose.rotation[2] @ grasp.tool.rotation[:, 2] < FROM_ABOVE)

    for grasp in sorted(islice(grasps, MOST_GRASPS), key=is_aslant):
        gap_m = round(least_gap_m(group.shaped(grasp.synergy), grasp.width_m), 3)
        tool = open_pose(group, pose @ grasp.tool, grasp.width_m, gap_m)
        way_in = (tool.shifted(-back_m * tool.rotation[:, 2]) for back_m in BACK_M)
        hit = {name for there in way_in for name in checker(grasp.synergy, gap_m).obstacles_at(there)}
        if hit <= wholes.keys():
            yield _Blocked(grasp, frozenset(wholes[part] for part in hit), is_aslant(grasp))


def _least_sets(
    candidates: Iterable[_Blocked], suits: Callable[[ParallelGrasp], bool] = lambda grasp: True
) -> list[list[str]]:
    """The sets of blockers that contain no other, smallest first.

    Grasps from above can be reached and set down most often, so the others count only for want of them.
    """
    sets = list[frozenset[str]]()
    is_from_above = False
    for grasp, names, is_aslant in candidates:
        if is_aslant and is_from_above:
            break
        if not any(known <= names for known in sets) and suits(grasp):
            sets = [*(known for known in sets if not names < known), names]
            is_from_above = not is_aslant
            if not names:
                break
    return [sorted(names) for names in sorted(sets, key=len)[:MOST_SETS]]
