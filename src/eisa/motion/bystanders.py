"""Keeps a stroke from shoving loose things aside, and from wedging or dropping those that the mechanism carries."""

import math

import numpy as np

from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.motion.space import Hit
from eisa.motion.stance import Stance
from eisa.motion.strokes import Stroke

STEP_M = 0.008
NUDGE_M = 0.004  # an overlap that does no harm
TIPPING_RAD = 0.3  # by which what stands on a lid may be tilted


def clear_stroke(stance: Stance, stroke: Stroke) -> Stroke:
    """The stroke, ended short of what is in its way if that is still enough. Otherwise raises, and names the thing."""
    cell, travel = stance.cell, stroke.travel(stance)
    loose = {name for name in cell.movable if name in stance.situation.poses} - stance.carried
    loose -= set(cell.assembly.manifest.lineage(stroke.entity))
    if not loose or not travel:
        return stroke
    moved = stroke.moved(stance)
    _check_not_tipped(stance, stroke, sorted(moved & loose))
    corners = stance.situation.poses[stroke.entity].apply(cell.solid(stroke.entity).vertices)
    length_m = abs(travel) * max((norm(stroke.velocity(stance, corner)) for corner in corners), default=0)
    pairs = _pairs_within(stance, stroke, moved, loose, length_m)
    if not pairs:
        return stroke
    start = stroke.to - travel
    needed = abs(stroke.shortened().travel(stance))
    amounts = np.linspace(0, abs(travel), math.ceil(length_m / STEP_M) + 1)
    reached = 0.0
    for amount in np.union1d(amounts[1:], [needed]):
        there = stroke.done(stance, math.copysign(amount, travel), moved)
        hit = min((_overlap(there, pair, apart_m) for pair, apart_m in pairs.items()), key=lambda hit: hit.distance_m)
        if amount > needed and hit.distance_m < 0:
            return stroke._replace(to=start + math.copysign(reached, travel))
        if hit.distance_m < -NUDGE_M:
            raise hit.failure(Code.GOAL_IN_COLLISION, f"with {stroke.joint.name!r} moved by {amount:.3f}")
        reached = amount
    return stroke


def _pairs_within(
    stance: Stance, stroke: Stroke, moved: frozenset[str], loose: set[str], length_m: float
) -> dict[tuple[str, str], float]:
    """A thing that moves and one that stays, of which one is loose, with how far apart they are to begin with."""
    cell, staying = stance.cell, stance.situation.poses.keys() - moved - stance.carried
    pairs = [(stroke.entity, other) for other in sorted(loose - moved)]
    pairs += [(rider, other) for rider in sorted(loose & moved) for other in sorted(staying)]
    apart_m = {pair: _distance_m(stance, pair, length_m) for pair in pairs if cell.entities[pair[1]].shapes}
    return {pair: distance_m for pair, distance_m in apart_m.items() if distance_m < length_m}


def _overlap(stance: Stance, pair: tuple[str, str], at_first_m: float) -> Hit:
    """Its distance is negative by as much as they overlap more than they did at first."""
    return Hit(*pair, _distance_m(stance, pair, 0) - min(0, at_first_m))


def _distance_m(stance: Stance, pair: tuple[str, str], most_m: float) -> float:
    """A fixed body's children are paired one by one, since some of them may be what moves."""
    cell, (mover, other) = stance.cell, pair
    others = cell.family(other) if other in cell.movable else [other]
    return cell.distance_m(stance.situation, cell.family(mover), others, most_m)


def _check_not_tipped(stance: Stance, stroke: Stroke, riders: list[str]) -> None:
    up = stroke.shift(stance, stroke.shortened().travel(stance)).rotation[2, 2]
    if riders and up < math.cos(TIPPING_RAD):
        cause = f"{riders[0]!r} stands on {stroke.entity!r}, and would fall as it turns"
        raise Failure(Code.GOAL_IN_COLLISION, cause, pair=[stroke.entity, riders[0]])
