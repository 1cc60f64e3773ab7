"""Hanging something by its eye, whichever way it lay: a mug, a wrench, a pan or a pair of scissors."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from eisa.geometry.holes import through_holes
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.eye_on_hook import Threading, sample_threadings
from eisa.planning.samplers.mating import STANDOFF_M
from eisa.planning.stage import Choice, Rejection, Solution, Solutions, prefixed
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.hang import Hang, sample_hangings
from eisa.planning.stages.insertion import APPROACHES_M, POSTURES_A_MATING, along_axis, is_lined_up, once_a_scene
from eisa.planning.stages.lower import HandRoom, touch_down
from eisa.planning.stages.pick import GraspTest

MOST_GEARING = 3.0  # of a joint to the swing; with more, the second plan at the hook may not find the same path
AMPLE = 4  # times the approach clearance, which leaves room for the load to shift in the jaws
TIGHT = 0.5  # the penalty of a grasp with less


class HangByEye(CarryStage):
    """Inserts a hook's tip into the load's eye, swings it down round any bend, and lowers it until it is borne."""

    max_solutions = 8
    max_path_failures = 2

    def stands_in(self, stage: CarryStage, group: GroupState) -> bool:
        """For a load with an eye, that cannot be hung the way up that it stood."""
        if not isinstance(stage, Hang):
            return False
        assert group.load
        try:
            next(sample_hangings(group, group.load, self.relation.entity.id))
        except Failure:
            return bool(through_holes(group.scene.solid(self.entity)))
        return False

    def grasp_test(self) -> GraspTest:
        return _RoomToThread(self)

    def threadings(self, group: GroupState) -> list[Threading]:
        """The ways onto the support, which depend on no grasp."""
        return once_a_scene(group, self, lambda: sample_threadings(group, self.relation.entity.id))

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {Choice("placement", self.relation.entity.id)}

    def solutions(self, group: GroupState) -> Solutions:
        self.check_support(group, self.relation.entity.id)
        self._check_fit(group)
        room = HandRoom(group, 0.5 if self.is_recheck else 1)
        now = group.state.poses[self.entity]
        for threading in sorted(self.threadings(group), key=lambda way: not is_lined_up(way.entry, now)):
            try:
                self.check_turn(group, threading.hung.rotation)
                if hit := room.collision(threading.hung.shifted(-UP * threading.drop_m)):
                    raise hit.failure(Code.NO_FREE_SPOT, "the hand has no room at the hook")
                yield from (each for each in islice(self._ways_on(group, threading), POSTURES_A_MATING))
            except Failure as failure:
                yield Rejection(failure, rank=failure.error.code != Code.NO_FREE_SPOT)

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return prefixed(f"{self.entity!r} cannot be hung on {self.relation.entity.id!r}", failure, entity=self.entity)

    def _check_fit(self, group: GroupState) -> None:
        """Raises if, however it is held, the load goes on no hook or would drop what it bears."""
        assert group.load
        if others := [name for name in group.load.grips if name != self.entity]:
            raise Failure(Code.UNSTABLE, f"{others[0]!r} would fall as it is turned; move that first")
        if not self.threadings(group):
            widest_m = 2 * max(passage.radius_m for passage in through_holes(group.scene.solid(self.entity)))
            cause = (
                f"its widest eye takes {widest_m * 1000:.1f} mm, and no thinner peg or hook there has a free end "
                "and room for it to hang clear of all else"
            )
            raise Failure(Code.NO_FREE_SPOT, cause, width_m=widest_m)

    def _ways_on(self, group: GroupState, threading: Threading) -> Iterator[Solution]:
        """One for each IK solution. A load that is lined up already, as for a second plan, goes on from there."""
        assert group.load
        entry = threading.entry @ group.load.grip.inverse()
        checker = group.checker(group.tolerances.approach_clearance_m / 2)
        failure = None
        if is_lined_up(threading.entry, group.state.poses[self.entity]):
            with suppress(Failure):  # another posture may still do
                near = group.checker(group.tolerances.approach_clearance_m / 2).allow_contacts_at(group.joints)
                yield replace(self._threaded(group, threading, group.cartesian_path(entry, near)), transit=None)
                return
        for path in group.approaches(entry, threading.outward, APPROACHES_M, checker):
            try:
                yield self._threaded(group, threading, path)
            except Failure as blocked:
                failure = blocked
        if failure:
            raise failure

    def _threaded(self, group: GroupState, threading: Threading, approach: Array) -> Solution:
        """The approach, the search for the tip, the way on, the swing, and the move to over its rest.

        The load's own way is known to be clear.
        """
        checker = group.checker(group.tolerances.approach_clearance_m / (2 if self.is_recheck else 1))
        checker.allow(group.carried, group.scene.entities, -math.inf)
        assert group.load
        inward = -threading.outward
        segments = [PathSegment("approach", approach)]

        def so_far() -> GroupState:
            return group.at(segments[-1].path[-1])

        search_m = min(threading.out_m, 2 * STANDOFF_M)
        path = along_axis(so_far(), inward, search_m, checker)
        segments.append(PathSegment("search", path, along=inward, clearance_m=threading.play_m))
        if threading.out_m > search_m:
            path = along_axis(so_far(), inward, threading.out_m - search_m, checker)
            segments.append(PathSegment("insert", path, along=inward))
        if threading.swing_rad:
            path = so_far().follow(threading.swing.poses(so_far().tool, -threading.swing_rad), checker)
            gearing = np.abs(np.diff(path, axis=0)).max() * (len(path) - 1) / threading.swing_rad
            if gearing > MOST_GEARING and not self.is_recheck:
                raise Failure(Code.OUT_OF_REACH, "the swing round the hook takes the arm too near to a singularity")
            segments.append(PathSegment("insert", path, along=inward))
        to_tool = group.load.grip.inverse()
        tools = [pose @ to_tool for pose in threading.to_hung(so_far().tool @ group.load.grip)]
        segments.append(PathSegment("insert", so_far().follow(tools, checker), along=inward))
        lowered = touch_down(group, [approach, segments[-1].path], threading.drop_m, self.request, self.relation)
        return replace(lowered, segments=(*segments, *(each for each in lowered.segments if each.phase == "touch")))


class _RoomToThread(GraspTest):
    """Whether the hand has room at both ends of some way onto the hook."""

    def __init__(self, stage: HangByEye) -> None:
        self._stage = stage
        self._threadings: list[Threading] = []

    def penalty(self, holding: GroupState) -> float:
        self._threadings = self._threadings or self._stage.threadings(holding)
        for share, penalty in ((AMPLE, 0), (1, TIGHT)):
            room = HandRoom(holding, share)
            if any(not (room.collision(way.hung) or room.collision(way.entry)) for way in self._threadings):
                return max(penalty, TIGHT * _is_held_by_more_than_pads(holding))
        if self._threadings:
            raise Failure(Code.NO_FREE_SPOT, "the hand has no room at the hook")
        return 0  # no grasp is to blame, as the stage will say


def _is_held_by_more_than_pads(holding: GroupState) -> bool:
    """Whether a finger's linkage bears on the load. It barely moves as the jaws part, and then sets that swinging."""
    load = holding.load
    assert load
    checker = holding.opened(load.grasp.width_m).checker(0, "hand")
    checker.allow(holding.limb.pads, holding.scene.entities, -math.inf)
    return checker.collision_at(holding.state.poses[load.entity] @ load.grasp.tool) is not None
