"""Grasps for a hand with fingers: which synergies suit an object, in what order, and the grasps of each."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.model.synergy import SynergyJaws
from eisa.planning.group import GroupState
from eisa.planning.samplers.protocols import GraspQuery, in_turn
from eisa.planning.samplers.wrap import sample_wraps
from eisa.planning.settling import GRAVITY
from eisa.planning.state import ParallelGrasp

HEAVY = 0.25  # of the weight at which a pinch would slip
BULKY = 0.6  # of a pinch's opening
EVEN_M = 0.004  # by which the object's faces under the digits may be out of line
PAST_DIGIT_M = 0.004
Pinches = Callable[[GroupState], Iterator[ParallelGrasp]]


def sample_by_synergy(group: GroupState, query: GraspQuery, pinches: Pinches) -> Iterator[ParallelGrasp]:
    """The grasps of each synergy that serves the query's intent. `pinches` samples those of two opposing pads.

    With no intent asked for, what is bulky or heavy for the fingertips is wrapped if it can be. A pinch with more
    digits comes before one with fewer, where the object is long enough for them.
    """
    hand = group.limb.manipulator.hand
    if hand is None:
        if query.intent == "power":
            raise Failure(Code.PARAMETER, f"{group.resource!r} has two jaws, and so no power grasp")
        return pinches(group)
    if query.intent and not hand.serving(query.intent):
        raise Failure(Code.PARAMETER, f"{group.resource!r} has no synergy for the intent {query.intent!r}")
    by_tips = sorted(hand.serving("pinch"), key=lambda name: -sum(map(len, hand.synergies[name].pads)))
    pinching = [partial(_pinches, group.shaped(name), query, pinches) for name in by_tips]
    wraps = hand.serving("power") if _can_wrap(group, query) else []
    wrapping = [partial(_wraps, group.shaped(name), query) for name in wraps]
    if query.intent == "power" and not wrapping:
        cause = f"{query.entity!r} cannot have a power grasp: that is for a loose object, at no authored pose"
        raise Failure(Code.NO_GRASP, cause, entity=query.entity)
    if query.intent:
        return in_turn(wrapping if query.intent == "power" else pinching)
    return in_turn(wrapping + pinching if wrapping and _wants_wrap(group, query) else pinching + wrapping)


def _can_wrap(group: GroupState, query: GraspQuery) -> bool:
    return group.scene.entities[query.entity].mobility == "movable" and query.bounds.position is None


def _wants_wrap(group: GroupState, query: GraspQuery) -> bool:
    hand = group.limb.manipulator.hand
    assert hand
    pinch = hand.synergies[hand.first]
    scene = group.scene
    holds_n = 2 * pinch.force_n[1] * min(hand.pad_friction, scene.entities[query.entity].friction)
    thickness_m = np.ptp(scene.solid(query.entity).vertices, axis=0).min()
    is_heavy = GRAVITY * scene.mass_kg([query.entity]) > HEAVY * holds_n
    return bool(is_heavy or thickness_m > BULKY * pinch.opening_m)


def _wraps(group: GroupState, query: GraspQuery) -> Iterator[ParallelGrasp]:
    """Unless a wrap was asked for, it is for the pinches to say why an object cannot be taken."""
    try:
        yield from (grasp._replace(synergy=group.synergy) for grasp in sample_wraps(group, query))
    except Failure:
        if query.intent:
            raise


def _pinches(group: GroupState, query: GraspQuery, pinches: Pinches) -> Iterator[ParallelGrasp]:
    jaws = group.limb.jaws
    assert isinstance(jaws, SynergyJaws)
    solid = group.scene.solid(query.entity)
    lanes_m = np.concatenate(jaws.digits_m)
    if len(lanes_m) > 2 and 2 * solid.radius_about(solid.vertices.mean(axis=0)) < np.ptp(lanes_m):
        return
    lanes_m = np.array([lanes_m.min() - PAST_DIGIT_M, lanes_m.max() + PAST_DIGIT_M])
    for grasp in pinches(group):
        if sum(map(len, jaws.digits_m)) == 2 or _is_even(solid, grasp, lanes_m):
            tool = grasp.tool.shifted(-jaws.across_m * grasp.tool.rotation[:, 0])
            yield grasp._replace(tool=tool, synergy=group.synergy)


def _is_even(solid: ConvexSet, grasp: ParallelGrasp, lanes_m: Array) -> bool:
    """Whether the outermost digits meet the same two faces as a pad in the middle would."""
    across, closing, _ = grasp.tool.rotation.T
    starts = grasp.contact + np.outer(lanes_m, across)
    out_m = grasp.width_m / 2 + 2 * EVEN_M
    sides = np.repeat([closing, -closing], len(starts), axis=0)
    travels_m = solid.cast(np.tile(starts, (2, 1)) - out_m * sides, sides)
    return bool(np.abs(travels_m - 2 * EVEN_M).max() < EVEN_M)
