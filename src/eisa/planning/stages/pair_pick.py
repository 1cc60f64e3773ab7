"""The stages of a pick with both hands: choose a hold, line both hands up with it, and close on it together."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product, takewhile
from typing import NamedTuple

from eisa.geometry.parts import outside_m
from eisa.geometry.region import Zone
from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import AllOf, Grasped
from eisa.isa.references import BOTH_HANDS_SELECTOR, EntityRef
from eisa.planning.collision import ARMS_M, OVERLAP_M, CollisionChecker
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.jaws import clear_gap_m
from eisa.planning.pair.group import PairState
from eisa.planning.pair.opposition import Opposition, OppositionSampler
from eisa.planning.samplers.opposed_grasps import sample_opposed_grasps
from eisa.planning.samplers.opposed_press import sample_opposed_presses
from eisa.planning.samplers.protocols import in_turn
from eisa.planning.stage import (
    Choice,
    Hint,
    Rejection,
    Solution,
    Solutions,
    Stage,
    TargetStage,
    hinted,
    posture_of,
    prefixed,
)
from eisa.planning.stages.move_to import tool_at
from eisa.planning.stages.pick import APPROACH_COST, FIRM_FOR, attach, grasp_pose
from eisa.planning.state import GraspTarget, ParallelGrasp

OPPOSITION_SAMPLERS: tuple[OppositionSampler, ...] = (sample_opposed_grasps, sample_opposed_presses)
PRESS_STANDOFFS_M = (0.04, 0.02)
MOST_GRASPS = 60  # of one hand at one place
TRIES = 10  # of those, that get IK
WAYS = 2  # and that are kept, to be combined with the other hand's
RANK = 3  # above the rejections of one hand alone, which have led here

Gripped = Callable[[PairState], PairState]  # gives both loads their forces, and raises if the hands are too weak


class PairGrasp(NamedTuple):
    """The grasp of each hand."""

    leader: ParallelGrasp
    follower: ParallelGrasp


class _Approach(NamedTuple):
    target: GraspTarget
    standoff: Array  # the arm's joint positions at the start of the straight line in


@dataclass(frozen=True)
class PairPick:
    """What is to be taken, and how. With `zones`, each hand must touch within one of them."""

    entity: str
    standoffs_m: tuple[float, ...]
    gripped: Gripped
    zones: Sequence[Zone] = ()
    hint: Hint | None = None


class ChoosePairGrasp(TargetStage):
    """Samples two-handed holds, solves IK for both arms, and ends with each hand at the start of its line in."""

    patience = 1200
    max_solutions = 12
    max_path_failures = 4

    def __init__(self, pick: PairPick) -> None:
        self._pick = pick

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        entity = self._pick.entity
        center = group.load_center(entity)
        radius_m = group.scene.solid(entity).moved(group.state.poses[entity]).radius_about(center)
        for hand in group.hands:
            replace(hand, torso_still=group.torso_still).check_reach(center, repr(entity), radius_m)
        kept = (each for each in hinted(self._pick.hint, group, [entity]) if isinstance(each, PairGrasp))
        sampled = in_turn(partial(sampler, group, entity) for sampler in OPPOSITION_SAMPLERS)
        for opposition in chain((Opposition(iter(each[:1]), iter(each[1:])) for each in kept), sampled):
            leading = yield from self._targets(group, 0, opposition.leader)
            following = (yield from self._targets(group, 1, opposition.follower)) if leading else []
            for bent in _torsos(group, leading[0], following[0]) if following else ():
                yield from self._at(group, bent, leading, following)

    def depends(self, group: GroupState) -> set[Choice]:
        assert isinstance(group, PairState)
        own = {Choice("grasp", name) for name in group.names}
        return (super().depends(group) | {Choice("placement", self._pick.entity)}) - own

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return prefixed(f"{self._pick.entity!r} cannot be taken with both hands", failure, entity=self._pick.entity)

    def _targets(
        self, pair: PairState, side: int, grasps: Iterator[ParallelGrasp]
    ) -> Generator[Rejection, object, list[GraspTarget]]:
        """The first few of one hand's grasps for which it has room."""
        found = list[GraspTarget]()
        for grasp in islice(grasps, MOST_GRASPS):
            try:
                found.append(self._target(pair, side, grasp))
            except Failure as failure:
                yield Rejection(failure, RANK, cost=0)
            if len(found) == TRIES:
                break
        return found

    def _at(self, pair: PairState, bent: PairState, *targets: list[GraspTarget]) -> Solutions:
        """Combines the first ways of each hand that are within reach, with the torso as `bent` has it."""
        ways = [list[_Approach](), list[_Approach]()]
        for side, found in enumerate(ways):
            for target in takewhile(lambda _: len(found) < WAYS, targets[side]):  # noqa: B023
                try:
                    found.append(self._approach(bent, side, target))
                except Failure as failure:
                    yield Rejection(failure, RANK + 1, APPROACH_COST)
            if not found:
                return
        for approaches in product(*ways):
            try:
                yield self._lined_up(pair, approaches)
            except Failure as failure:
                yield Rejection(failure, RANK + 2, APPROACH_COST)

    def _target(self, pair: PairState, side: int, grasp: ParallelGrasp) -> GraspTarget:
        """Raises unless the hand has room for the grasp."""
        entity = self._pick.entity
        hand = pair.hands[side].shaped(grasp.synergy)
        pose = pair.state.poses[entity]
        if self._pick.zones and outside_m(self._pick.zones, pose.apply(grasp.contact[None]))[0] > 0:
            raise Failure(Code.NO_GRASP, "no hold is within the allowed regions")
        if not grasp.presses:
            return GraspTarget(
                entity, grasp, clear_gap_m(hand, entity, pose @ grasp.tool, grasp.width_m, "at the best")
            )
        checker = hand.opened(grasp.width_m).checker(parts="hand").allow(hand.limb.hand, pair.scene.subtree(entity), 0)
        if hit := checker.collision_at(pose @ grasp.tool):
            raise hit.failure(Code.NO_GRASP, "at the best")
        return GraspTarget(entity, grasp, grasp.width_m)

    def _approach(self, pair: PairState, side: int, target: GraspTarget) -> _Approach:
        hand = pair.hands[side].shaped(target.grasp.synergy).opened(target.gap_m)
        tool = grasp_pose(hand, target)
        checker = hand.checker().allow(pair.hands[1 - side].limb.bodies, pair.scene.collider.names, -math.inf)
        back = -tool.rotation[:, 2]
        standoffs_m = self._pick.standoffs_m
        if (shared := target.grasp.shared) and target.grasp.presses:
            checker.allow(hand.limb.hand, pair.scene.subtree(target.entity), 0)
            back = -pair.state.poses[target.entity].rotation @ shared.inward
            standoffs_m = PRESS_STANDOFFS_M
        return _Approach(target, hand.approach(tool, back, standoffs_m, checker)[0])

    def _lined_up(self, pair: PairState, approaches: Sequence[_Approach]) -> Solution:
        """Raises unless both hands can come in at once, and hold the load."""
        targets = [approach.target for approach in approaches]
        standoff = pair.arm.join(*(approach.standoff for approach in approaches))
        after = pair.at(standoff)
        for side, target in enumerate(targets):
            after = after.after(
                after.hands[side].shaped(target.grasp.synergy).opened(target.gap_m).with_grasp_target(target)
            )
        _check_apart(after)
        self._pick.gripped(_holding(after.at(straight_in(after)[-1])))
        goal = AllOf(of=tuple(tool_at(hand, self._pick.entity) for hand in after.hands))
        transit = partial(pair.connect_each, standoff, targets)
        choices = (*(Choice("grasp", name) for name in pair.names), posture_of(pair))
        return Solution(after, (), goal, transit, choices=choices, sample=PairGrasp(*(each.grasp for each in targets)))


class CloseBothHands(Stage):
    """Moves both hands straight in to the hold that they have lined up with, and closes or squeezes."""

    def __init__(self, gripped: Gripped) -> None:
        self._gripped = gripped

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        path = straight_in(group)
        after = self._gripped(_holding(group.at(path[-1])))
        assert after.load
        segments = (PathSegment("approach", path), PathSegment("close", path[-1:], after.load.grasp.width_m))
        firm = Grasped(object=EntityRef(id=after.load.entity), resource=BOTH_HANDS_SELECTOR, hold_for=FIRM_FOR)
        yield Solution(after, segments, firm, handled=after.carried)


def _torsos(pair: PairState, *targets: GraspTarget) -> Iterator[PairState]:
    """The pair with its torso as it is, and then bent so that both hands reach these targets."""
    yield pair
    tools = [
        grasp_pose(hand.shaped(target.grasp.synergy), target) for hand, target in zip(pair.hands, targets, strict=True)
    ]
    if (joints := pair.arm.bent_for(tools, pair.joints)) is not None:
        yield pair.at(joints)


def _check_apart(pair: PairState) -> None:
    """Raises unless the arms are clear of each other. Each one's posture was found as if the other were not there."""
    leader, follower = pair.hands
    names = pair.scene.collider.names
    checker = leader.checker().ignore_stance().allow(names, names, -math.inf)
    if hit := checker.allow(leader.limb.roving, follower.limb.roving, ARMS_M).collision(leader.joints):
        raise hit.failure(Code.GOAL_IN_COLLISION, "with both hands lined up")


def straight_in(pair: PairState) -> Array:
    """The path of both hands to the hold that they have lined up with. Raises `Failure` if it is blocked."""
    tools = [grasp_pose(hand, pair.state.grasp_targets[hand.resource]) for hand in pair.hands]
    return pair.lines(tools, _closing_checker(pair))


def _closing_checker(pair: PairState) -> CollisionChecker:
    checker = pair.checker().allow_contacts_at(pair.joints)
    target = pair.state.grasp_targets[pair.resource]
    if target.grasp.presses:
        checker.allow(pair.limb.hand, pair.scene.subtree(target.entity), -OVERLAP_M)
    return checker


def _holding(pair: PairState) -> PairState:
    """With the object that both hands are at as the load of each."""
    targets = [pair.state.grasp_targets[name] for name in pair.names]
    supported = pair.scene.supported_objects(targets[0].entity, pair.state.poses)
    for side, (entity, grasp, _) in enumerate(targets):
        hand = pair.hands[side]
        pair = pair.after(hand.holding(attach(hand, entity, grasp, hand.tool, supported)))
    return pair
