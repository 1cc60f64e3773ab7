"""Keeps a stroke from running into other things, and from wedging or dropping those that the mechanism carries."""

import math

import numpy as np

from eisa.geometry.transform import norm
from eisa.isa.articulation import range_of
from eisa.isa.errors import Code, Failure
from eisa.isa.joints import UNLATCHED
from eisa.planning.checks.scene_constraints import can_collide
from eisa.planning.collision import Collision
from eisa.planning.group import GroupState
from eisa.planning.rejected_pose import Candidate
from eisa.planning.samplers.stable_poses import drawer_headroom_m
from eisa.planning.stroke import Stroke

STEP_M = 0.008
NUDGE_M = 0.004  # an overlap that does no harm
TOUCHING_M = 0.0005
TIPPING_RAD = 0.3  # by which what stands on a lid may be tilted


def clear_stroke(group: GroupState, stroke: Stroke) -> Stroke:
    """The stroke, ended short of what is in its way if that is still enough. Otherwise raises, and names the thing."""
    scene = group.scene
    travel = stroke.travel(group)
    loose = {name for name in scene.movable if name in group.state.poses} - group.carried
    loose -= set(scene.assembly.manifest.lineage(stroke.entity))
    if not travel:
        return stroke
    _check_unlatched(group, stroke)
    moved = stroke.moved(group)
    _check_not_tipped(group, stroke, sorted(moved & loose))
    corners = group.state.poses[stroke.entity].apply(scene.solid(stroke.entity).vertices)
    length_m = abs(travel) * max((norm(stroke.velocity(group, corner)) for corner in corners), default=0)
    pairs = _pairs_within(group, stroke, moved, loose, length_m)
    parts, obstacles = _obstacles_within(group, stroke, moved | loose, length_m)
    if not pairs and not obstacles:
        return stroke
    start = stroke.to - travel
    needed = abs(stroke.shortened().travel(group))
    amounts = np.linspace(0, abs(travel), math.ceil(length_m / STEP_M) + 1)
    reached = 0.0
    for amount in np.union1d(amounts[1:], [needed]):
        there = stroke.done(group, math.copysign(amount, travel), moved)
        hits = [_overlap(there, pair, apart_m) for pair, apart_m in pairs.items()]
        if obstacles and scene.distance_m(there.state, parts, obstacles, 0) < 0:
            hits += [
                Collision(stroke.entity, name, scene.distance_m(there.state, parts, [name], 0)) for name in obstacles
            ]
        hit = min(hits, key=lambda hit: hit.distance_m, default=Collision(stroke.entity, "", 0))
        hit = hit._replace(candidate=Candidate.of(there))
        if amount > needed and hit.distance_m < 0:
            return stroke._replace(to=start + math.copysign(reached, travel))
        if hit.distance_m < 0 and hit.mover in loose:
            _check_headroom(group, stroke.entity, hit)
        if hit.distance_m < -NUDGE_M:
            raise hit.failure(Code.GOAL_IN_COLLISION, f"with {stroke.joint.name!r} moved by {amount:.3f}")
        reached = amount
    return stroke


def _check_unlatched(group: GroupState, stroke: Stroke) -> None:
    """Raises if the stroke goes where a latch bars it, and that latch is not free."""
    positions = group.state.scene_joints
    low, high = sorted((positions[stroke.joint.name], stroke.to))
    for latch in stroke.joint.latches:
        travel = range_of(group.scene.assembly.manifest, latch.entity)
        if travel is None or travel.joint.name not in positions or high <= latch.low or latch.high <= low:
            continue
        if UNLATCHED not in travel.states_at(positions[travel.joint.name]):
            cause = f"{stroke.entity!r} is barred by the latch {latch.entity!r}"
            raise Failure(Code.GOAL_IN_COLLISION, cause, pair=[stroke.entity, latch.entity], latch=latch.entity)


def _check_headroom(group: GroupState, drawer: str, hit: Collision) -> None:
    """Raises if what lies in a drawer meets something because it is too tall."""
    height_m = float(np.ptp(group.state.poses[hit.mover].apply(group.scene.solid(hit.mover).vertices)[:, 2]))
    if height_m > (room_m := drawer_headroom_m(group, drawer)):
        cause = f"{hit.mover!r} is {height_m * 1000:.0f} mm tall, and {drawer!r} has {room_m * 1000:.0f} mm of room"
        remedy = "leave it open, or let the thing be laid down by keep_attitude: false"
        pair = [hit.mover, hit.obstacle]
        raise Failure(Code.GOAL_IN_COLLISION, f"{cause} once it is shut; {remedy}", pair=pair, **hit.drawn())


def _pairs_within(
    group: GroupState, stroke: Stroke, moved: frozenset[str], loose: set[str], length_m: float
) -> dict[tuple[str, str], float]:
    """A thing that moves and one that stays, of which one is loose, with how far apart they are to begin with."""
    scene = group.scene
    staying = group.state.poses.keys() - moved - group.carried
    pairs = [(stroke.entity, other) for other in sorted(loose - moved)]
    pairs += [(name, other) for name in sorted(loose & moved) for other in sorted(staying)]
    apart_m = {pair: _distance_m(group, pair, length_m) for pair in pairs if scene.entities[pair[1]].shapes}
    return {pair: distance_m for pair, distance_m in apart_m.items() if distance_m < length_m}


def _obstacles_within(
    group: GroupState, stroke: Stroke, ignored: frozenset[str], length_m: float
) -> tuple[list[str], list[str]]:
    """The rigid parts that move, and the fixed things and other mechanisms that they could run into.

    What they hang from or touch already is left out, and so is all if further joints let them give way.
    """
    scene = group.scene
    state = group.state
    manifest = scene.assembly.manifest
    parts = manifest.welded(stroke.entity)
    if len(scene.entities[stroke.entity].joints) > 1:
        return parts, []
    others = state.poses.keys() - ignored - group.carried - set(manifest.lineage(stroke.entity))
    others -= scene.subtrees(ignored & set(scene.movable))
    near = (name for name in sorted(others) if TOUCHING_M < scene.distance_m(state, parts, [name], length_m) < length_m)
    return parts, [name for name in near if can_collide(scene, parts, [name])]


def _overlap(group: GroupState, pair: tuple[str, str], at_first_m: float) -> Collision:
    """Its distance is negative by as much as they overlap more than they did at first."""
    return Collision(*pair, _distance_m(group, pair, 0) - min(0, at_first_m))


def _distance_m(group: GroupState, pair: tuple[str, str], most_m: float) -> float:
    """A fixed body's children are paired one by one, since some of them may be what moves."""
    scene = group.scene
    (mover, other) = pair
    others = scene.subtree(other) if other in scene.movable else [other]
    return scene.distance_m(group.state, scene.subtree(mover), others, most_m)


def _check_not_tipped(group: GroupState, stroke: Stroke, supported: list[str]) -> None:
    up = stroke.motion(group).shift(stroke.shortened().travel(group)).rotation[2, 2]
    if supported and up < math.cos(TIPPING_RAD):
        cause = f"{supported[0]!r} stands on {stroke.entity!r}, and would fall as it turns"
        raise Failure(Code.GOAL_IN_COLLISION, cause, pair=[stroke.entity, supported[0]])
