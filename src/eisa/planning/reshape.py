"""The change of a hand from one synergy to another, where its fingers have room for that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import Collision
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.stage import Solution, Solutions, Stage

POSTURES = 6  # that are checked on the way


def reshaping(group: GroupState, synergy: str | None, gap_m: float) -> list[PathSegment]:
    """The segments after which the empty hand is in this synergy and at this gap. Raises if it has no room to change.

    There are none if it is in that synergy already. It changes where it is, or else a little way back, or at home.
    """
    if synergy is None or synergy == group.synergy:
        return []
    hit = None
    for way in _ways_out(group):
        there = group.at(way[-1].path[-1]) if way else group
        if (hit := _swept(there, synergy, gap_m)) is None:
            return [*way, PathSegment("transit", there.joints[None], gap_m, synergy=synergy)]
    assert hit is not None
    raise hit.failure(Code.GOAL_IN_COLLISION, f"as the hand changes to its synergy {synergy!r}")


def connect_reshaping(group: GroupState, goal: Array, gap_m: float, synergy: str | None) -> list[PathSegment]:
    """A free-space path to a posture, at the end of which the hand is in this synergy and at this gap."""
    if not (segments := reshaping(group, synergy, gap_m)):
        return group.connect(goal, gap_m)
    changed = group.at(segments[-1].path[-1]).shaped(synergy).opened(gap_m)
    return [*segments, *changed.connect(goal)]


def _ways_out(group: GroupState) -> Iterator[list[PathSegment]]:
    yield []
    with suppress(Failure):
        yield [PathSegment("depart", group.retreat((-group.tool.rotation[:, 2], UP), STANDOFFS_M))]
    with suppress(Failure):
        home = group.joints.copy()
        own = group.limb.manipulator.arm.home
        home[-len(own) :] = own  # a base or a torso comes first, and stays
        yield group.connect(home)


def _swept(group: GroupState, synergy: str, gap_m: float) -> Collision | None:
    """What the fingers would come near as each joint goes straight to its new position."""
    start = group.limb.jaws.positions(group.state.gaps_m[group.resource])
    end = group.limb.shaped(synergy).jaws.positions(gap_m)
    for posture in np.linspace(start, end, POSTURES + 1)[1:]:
        midway = replace(group, state=replace(group.state, fingers={group.resource: posture}))
        near = midway.checker(group.tolerances.transit_clearance_m / 2, "hand").collision_at(group.tool)
        if hit := near or midway.checker(0).collision(group.joints):
            return hit
    return None


class ReturnToFirstSynergy(Stage):
    """Brings an empty hand back to the pinch in whose shape it presses, pushes and hooks."""

    def solutions(self, group: GroupState) -> Solutions:
        hand = group.limb.manipulator.hand
        assert hand
        gap_m = hand.synergies[hand.first].opening_m
        if segments := reshaping(group, hand.first, gap_m):
            group = group.at(segments[-1].path[-1]).shaped(hand.first).opened(gap_m)
        yield Solution(group, tuple(segments))
