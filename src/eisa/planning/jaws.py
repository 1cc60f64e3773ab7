"""The room that parallel jaws need to close on an object, to open again and to back away from it."""

import math

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import OVERLAP_M, Collision, CollisionChecker
from eisa.planning.group import PAD_GIVE_M, GroupState
from eisa.planning.state import AttachedObject

JAW_ROOMS_M = (0.03, 0.014, 0.006)  # by how much the jaws open past the object: generous first
SWEEP_STEP_M = 0.008  # of the gap, so that each finger moves by less than its thickness


def open_pose(group: GroupState, tool: Transform, width_m: float, gap_m: float) -> Transform:
    """Where the tool is while its jaws are open round what it holds at `tool`. It differs if one jaw is fixed."""
    return tool.shifted(tool.rotation[:, 1] * group.limb.jaws.aside_m(width_m, gap_m))


def open_gaps_m(group: GroupState, width_m: float) -> list[float]:
    """The gaps to which the jaws may open round something this wide, the widest first."""
    gripper = group.limb.manipulator.gripper
    if gripper.gap_steps:
        step_m = gripper.opening_m / gripper.gap_steps
        gaps_m = {gripper.attainable_gap_m(gap_m + step_m / 2) for gap_m in _roomy_gaps_m(group, width_m)}
        return sorted({gripper.opening_m, *gaps_m}, reverse=True)
    return _roomy_gaps_m(group, width_m)


def least_gap_m(group: GroupState, width_m: float) -> float:
    """The narrowest gap that lets go of something this wide."""
    return open_gaps_m(group, width_m)[-1]


def clear_gap_m(group: GroupState, entity: str, tool: Transform, width_m: float, where: str) -> float:
    """How far the jaws can open round the entity, which they hold with the tool there. Raises if not at all."""
    least_m = _roomy_gaps_m(group, width_m)[-1]
    if hit := _closing_checker(group, entity, least_m).collision_at(open_pose(group, tool, width_m, least_m)):
        raise hit.failure(Code.NO_GRASP, where)
    gripper = group.limb.manipulator.gripper
    if gripper.gap_steps and not group.load:
        # Wide jaws may clear the entity and yet meet another part of it first, so narrow ones must have room too.
        _first_clear_m(group, entity, tool, width_m, _roomy_gaps_m(group, width_m)[::-1], where)
    return _first_clear_m(group, entity, tool, width_m, open_gaps_m(group, width_m), where)


def _roomy_gaps_m(group: GroupState, width_m: float) -> list[float]:
    limb = group.limb
    return [min(limb.jaws.roomy_gap_m(width_m, room_m), limb.manipulator.gripper.opening_m) for room_m in JAW_ROOMS_M]


def _first_clear_m(
    group: GroupState, entity: str, tool: Transform, width_m: float, gaps_m: list[float], where: str
) -> float:
    for gap_m in gaps_m:
        checker = group.opened(gap_m).checker(parts="hand")
        hit = checker.collision_at(open_pose(group, tool, width_m, gap_m))
        if hit is None and group.limb.jaws.aside_m(width_m, gap_m):
            hit = checker.allow(group.limb.pads, group.scene.subtree(entity), -PAD_GIVE_M).collision_at(tool)
        if hit is None and (hit := _swept(group, entity, tool, width_m, gap_m)) is None:
            return gap_m
    assert hit is not None
    raise hit.failure(Code.NO_GRASP, where)


def _swept(group: GroupState, entity: str, tool: Transform, width_m: float, gap_m: float) -> Collision | None:
    """What the fingers would meet on their way to the entity, such as a corner that the open jaws straddle."""
    for between_m in np.arange(width_m, gap_m - SWEEP_STEP_M / 2, SWEEP_STEP_M).tolist():
        checker = group.opened(between_m).checker(group.tolerances.approach_clearance_m / 2, "hand")
        checker.allow(group.limb.hand, group.scene.subtree(entity), -math.inf)
        if hit := checker.collision_at(open_pose(group, tool, width_m, between_m)):
            return hit
    return None


def _closing_checker(group: GroupState, entity: str, gap_m: float) -> CollisionChecker:
    """A checker of jaws that have all but closed: their fingers may meet the entity, and nothing else may overlap.

    It finds a thin wall that the open jaws would straddle. It also turns most bad grasps down, so the last is kept.
    """
    key = (id(group.state), id(group.constraints), group.resource, entity, gap_m)
    if (kept := group.cache.get("closing")) is None or kept[0] != key:
        scene = group.scene
        fingers = group.limb.hand - {scene.assembly.model.body(scene.collider.palms[group.resource][0]).name}
        checker = group.opened(gap_m).checker(0, "hand").allow(group.limb.hand, scene.entities, -OVERLAP_M)
        checker.allow(fingers, scene.subtree(entity), -math.inf)
        kept = group.cache["closing"] = (key, checker, group.state, group.constraints)  # which keeps the ids alive
    found: CollisionChecker = kept[1]
    return found


def held_width_m(group: GroupState, load: AttachedObject) -> float:
    """The jaws' gap on the load. It is over the planned width if the fingers bear above the pads."""
    return max(load.grasp.width_m, group.state.gaps_m[group.resource])


def release_gap_m(group: GroupState, load: AttachedObject) -> float:
    """The gap to which the jaws open to let go: the widest that is clear, or else the least."""
    width_m = held_width_m(group, load)
    try:
        return clear_gap_m(group, load.entity, group.tool, width_m, "")
    except Failure:
        return least_gap_m(group, width_m)


def retreat_directions(group: GroupState) -> list[Array]:
    """The way that the hand came in, or straight up, or level, since those two may straighten the wrist."""
    back = -group.tool.rotation[:, 2]
    level = back * (1, 1, 0)
    return [back, UP, level / norm(level)] if norm(level) > 0.5 else [back, UP]


def retreat_checker(group: GroupState, entity: str) -> CollisionChecker:
    """A checker that lets the hand brush the entity that it backs away from."""
    checker = group.checker().allow(group.limb.hand, group.scene.subtree(entity), -PAD_GIVE_M)
    return checker.allow_contacts_at(group.joints)
