"""Extraction: drawing a held object out of its hole, or off its peg, along their common axis."""

from collections.abc import Iterator
from typing import NamedTuple

from eisa.geometry.fits import SHALLOWEST_M, pairs
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Failure
from eisa.planning.collision import OVERLAP_M
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stages.insertion import along_axis

PROBES_M = (0.005, 0.015, 0.03)  # heights at which a lift must be free, for the load to count as loose
SNUG_M = 0.002  # from a wall
OUT_M = 0.01  # past the mouth


class WayOut(NamedTuple):
    """A straight way that parts the load from its `mate`, in the world."""

    mate: str
    direction: Array
    length_m: float


def extraction(group: GroupState) -> PathSegment | None:
    """The move that frees a load from what it is mated with. None if it is loose, so that it can just be lifted."""
    failure = None
    for mate, direction, length_m in sorted(_ways_out(group), key=lambda way: round(way.length_m, 3)):
        checker = group.checker().allow_contacts_at(group.joints)
        overlap_m = min(0, group.scene.distance_m(group.state, group.carried, group.scene.subtree(mate), 1))
        checker.allow(group.carried, group.scene.subtree(mate), overlap_m - OVERLAP_M)  # a tight fit overlaps
        try:
            return PathSegment("extract", along_axis(group, direction, length_m + OUT_M, checker), along=direction)
        except Failure as blocked:
            cause = f"it cannot be drawn {length_m * 1000:.0f} mm out of {mate!r}: {blocked}"
            failure = failure or Failure(blocked.error.code, cause, **blocked.error.details)
    if failure:
        raise failure
    return None


def _ways_out(group: GroupState) -> Iterator[WayOut]:
    """By either end of each closed hole in which a shaft is engaged."""
    assert group.load
    poses = group.state.poses
    entity = group.load.entity
    for mate in _confining(group):
        pose = poses[mate].inverse() @ poses[entity]
        for pair in pairs(group.scene.solid(entity), group.scene.solid(mate)):
            if pair.hole.kind == "hole" and pair.engagement_m(pose) > SHALLOWEST_M:
                shaft = pair.shaft_in_hole(pose)
                ends_m = (shaft.position[2], shaft.apply(UP * pair.shaft.length_m)[2])
                axis = -poses[entity].rotation @ pair.hole.axis if pair.over else poses[mate].rotation @ pair.hole.axis
                yield WayOut(mate, axis, -min(ends_m))
                yield WayOut(mate, -axis, max(ends_m) + pair.hole.length_m)


def _confining(group: GroupState) -> list[str]:
    """What the load would rub or hit on its way up, as the whole of which that is a fixed part."""
    checker = group.checker(SNUG_M, "load")
    hit = next(filter(None, (checker.collision_at(group.tool.shifted(UP * rise_m)) for rise_m in PROBES_M)), None)
    if hit is None or hit.obstacle not in group.state.poses:
        return []
    wholes = []
    for name in group.scene.assembly.manifest.lineage(hit.obstacle):
        wholes.append(name)
        if group.scene.entities[name].mobility != "fixed":
            break
    return wholes[-1:]
