"""The stages of a pick: choose a grasp, test it cheaply against the later steps, approach it, and close on it."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from eisa.geometry.grasp_bounds import GraspBounds
from eisa.geometry.transform import Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.grasp import GraspConstraints
from eisa.isa.predicates import Grasped
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef
from eisa.planning.checks.grasp_constraints import check_bounds
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.jaws import clear_gap_m, least_gap_m, open_pose
from eisa.planning.obstructions import obstructions
from eisa.planning.reshape import connect_reshaping
from eisa.planning.samplers import GRASP_SAMPLERS
from eisa.planning.samplers.authored import sample_authored_grasps
from eisa.planning.samplers.crowded import sample_crowded_grasps
from eisa.planning.samplers.protocols import GraspQuery, in_turn
from eisa.planning.samplers.synergies import sample_by_synergy
from eisa.planning.stage import (
    Choice,
    Fallback,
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
from eisa.planning.state import AttachedObject, GraspTarget, ParallelGrasp

APPROACH_COST = 5  # in IK queries
ALIKE_TRIES = 4  # grasps from one direction and within ALIKE_M of each other, which are out of reach alike
ALIKE_M = 0.05
FEW_GRASPS = 8  # with fewer clear ones than this, the gaps between the neighbors are searched finely
HALF_OPEN = 0.5  # the penalty of a grasp for which such a gripper must be halted on its way
UNSUITED = 2.0  # the penalty of a grasp that fails a later step's test
FIRM_FOR = Duration(0.04)
REACHED_SHARE = 0.8  # of a constraint's bound, that the pose which IK gives may use up
PULLED_M = 0.005  # by which a handle may draw the hand off its mark, for which a base pose must leave room


class GraspTest:
    """A later step's cheap test of a grasp, with no IK. Each search for a grasp gets a fresh one."""

    failed_before = False

    @abstractmethod
    def penalty(self, holding: GroupState) -> float:
        """Zero if the load, as it is held, suits the step, and more if it only just does. Raises if it does not."""


@dataclass(frozen=True)
class Pick:
    """What the stages of one pick share. `grip` gives a load its grip force, and raises if the hand is too weak."""

    query: GraspQuery
    standoffs_m: tuple[float, ...]
    grip: Callable[[GroupState, AttachedObject], object]
    tests: Sequence[GraspTest] = ()
    hint: Hint | None = None


class PickStage(TargetStage):
    """A stage of a pick, whose refusal names the object."""

    def __init__(self, pick: Pick) -> None:
        self.pick = pick
        self.entity = pick.query.entity

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {Choice("placement", self.entity)}

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        if repr(self.entity) in str(failure):
            return Failure(failure.error.code, str(failure), **{"entity": self.entity, **failure.error.details})
        return prefixed(f"{self.entity!r} cannot be taken", failure, entity=self.entity)


class ChooseGrasp(PickStage):
    """Samples grasps of a loose object, and passes on those that have room for the hand and that it can hold."""

    patience = 600
    max_path_failures = 2
    chooses_grasp = True

    def __init__(self, pick: Pick) -> None:
        super().__init__(pick)
        self._unused_tests = [copy(test) for test in pick.tests]  # since a test passes only a few that just suit it

    def solutions(self, group: GroupState) -> Solutions:
        entity = self.entity
        pose = group.state.poses[entity]
        center = group.scene.center(entity, group.state.poses)
        self._check_reach(group)
        supported = group.scene.supported_objects(entity, group.state.poses)
        unreachable = Counter[bytes]()
        clear = 0
        shaped = cache(group.shaped)

        def in_fine_steps() -> Iterator[ParallelGrasp]:
            with suppress(Failure):
                crowded = partial(sample_crowded_grasps, query=self.pick.query)
                if clear < FEW_GRASPS and self.pick.query.intent != "power":
                    yield from sample_by_synergy(group, replace(self.pick.query, intent="pinch"), crowded)

        for grasp in chain(self._hinted(group), self._samples(group), in_fine_steps()):
            hand = shaped(grasp.synergy)
            tool = pose @ grasp.tool
            kind = (np.append(tool.rotation[:, 2].round(1), ((tool.position - center) / ALIKE_M).round()) + 0).tobytes()
            if grasp.synergy:  # a hand is not symmetric about its approach, as jaws are
                kind += grasp.synergy.encode() + (tool.rotation[:, 1].round() + 0).tobytes()
            if unreachable[kind] >= ALIKE_TRIES and not group.arm.under_six_dof:
                continue  # or a round object would use up the budget on one tilt
            rank = 0
            try:
                check_bounds(hand, entity, self.pick.query.bounds, grasp.tool, least_gap_m(hand, grasp.width_m))
                rank = 1
                where = f"no grasp of {entity!r} is clear: at the best"
                target = GraspTarget(entity, grasp, clear_gap_m(hand, entity, tool, grasp.width_m, where))
                rank = 2
                clear += 1
                load = attach(group, entity, grasp, tool, supported)
                self.pick.grip(group, load)
            except Failure as failure:
                yield Rejection(failure, rank, cost=0)
                continue
            tests = (ApplyGraspTest(test, load) for test in self.pick.tests)
            then = (*tests, ApproachGrasp(self.pick, target))
            cause = yield chosen(group, target, then)
            unreachable[kind] += isinstance(cause, Rejection) and cause.failure.error.code == Code.OUT_OF_REACH

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) - {Choice("grasp", group.resource)}

    def grasp_details(self, group: GroupState, refused: GroupState) -> dict[str, Any]:
        """The loose things that keep the hand from the grasps which would suit the later steps, if there are any."""
        target = refused.state.grasp_targets.get(refused.resource)
        if refused is not group and not (target and target.entity == self.entity):
            return {}
        try:
            self._check_reach(group)
            suits = partial(self._suits, group)
            found = obstructions(group, self.entity, self._samples(group), suits, despite_room=not refused.load)
        except Failure:
            return {}
        return {"entity": self.entity, "obstructions": found} if len(found) > 1 else {}

    def _suits(self, group: GroupState, grasp: ParallelGrasp) -> bool:
        """Whether a grasp keeps to its bounds and passes the later steps' tests."""
        entity = self.entity
        group = group.shaped(grasp.synergy)
        load = attach(group, entity, grasp, group.state.poses[entity] @ grasp.tool, ())
        try:
            check_bounds(group, entity, self.pick.query.bounds, grasp.tool, least_gap_m(group, grasp.width_m))
            for test in self._unused_tests:
                copy(test).penalty(group.holding(load))
        except Failure:
            return False
        return True

    def _check_reach(self, group: GroupState) -> None:
        scene = group.scene
        radius_m = scene.solid(self.entity).radius_about(np.array(scene.entities[self.entity].center_of_mass_m))
        group.check_reach(scene.center(self.entity, group.state.poses), repr(self.entity), radius_m)

    def _samples(self, group: GroupState) -> Iterator[ParallelGrasp]:
        query = self.pick.query
        samplers = GRASP_SAMPLERS if query.bounds.position is None else (sample_authored_grasps,)
        return sample_by_synergy(group, query, lambda hand: in_turn(partial(each, hand, query) for each in samplers))

    def _hinted(self, group: GroupState) -> list[ParallelGrasp]:
        """The hint's grasp, if this hand can make it with the intent that is asked for."""
        return [
            each for each in hinted(self.pick.hint, group, [self.entity]) if serves(group, each, self.pick.query.intent)
        ]


def serves(group: GroupState, grasp: ParallelGrasp, intent: str | None) -> bool:
    """Whether a grasp is one of this hand's, and has the intent, if any is asked for."""
    if (hand := group.limb.manipulator.hand) is None:
        return grasp.synergy is None and intent != "power"
    return grasp.synergy in (hand.serving(intent) if intent else hand.synergies)


def chosen(group: GroupState, target: GraspTarget, then: tuple[Stage, ...]) -> Solution:
    """The solution that chooses a grasp, and moves nothing yet."""
    choices = (Choice("grasp", group.resource),)
    return Solution(group.with_grasp_target(target), then=then, choices=choices, sample=target.grasp)


class ApplyGraspTest(Stage):
    """Applies a later step's test at once. The first grasp that fails is kept, so that the step itself says why."""

    def __init__(self, test: GraspTest, load: AttachedObject) -> None:
        self._test = test
        self._load = load

    def solutions(self, group: GroupState) -> Solutions:
        try:
            penalty = self._test.penalty(group.holding(self._load))
        except Failure as failure:
            if self._test.failed_before:
                yield Rejection(failure, cost=0, depends=frozenset([Choice("grasp", group.resource)]))
                return
            self._test.failed_before = True
            penalty = UNSUITED
        if penalty:
            yield Fallback(penalty)
        yield Solution(group)


class ApproachGrasp(PickStage):
    """Solves IK for a grasp, and ends at the start of the straight line in."""

    max_solutions = 3

    def __init__(self, pick: Pick, target: GraspTarget) -> None:
        super().__init__(pick)
        self._target = target

    def solutions(self, group: GroupState) -> Solutions:
        gap_m = self._target.gap_m
        gripper = group.limb.manipulator.gripper
        if gripper.gap_steps and gap_m < gripper.opening_m:  # a policy that says only "open" or "close" cannot copy it
            yield Fallback(HALF_OPEN)
        synergy = self._target.grasp.synergy
        opened = group.shaped(synergy).opened(gap_m)
        tool = grasp_pose(group, self._target)
        paths = self.seed(opened).approaches(tool, -tool.rotation[:, 2], self.pick.standoffs_m, opened.checker())
        try:
            for path in paths:
                after = opened.at(path[0])
                goal = tool_at(after, self.entity)
                transit = partial(connect_reshaping, group, path[0], gap_m, synergy)
                yield Solution(after, (), goal, transit, choices=(posture_of(group),))
        except Failure as failure:
            yield Rejection(failure, cost=APPROACH_COST)

    def seed(self, group: GroupState) -> GroupState:
        """The posture that IK starts from."""
        return group


class CloseGripper(Stage):
    """Moves straight in to the grasp that the hand has lined up with, and closes. `grip` sets the load's forces."""

    def __init__(
        self,
        grip: Callable[[GroupState, AttachedObject], AttachedObject],
        path: Array | None = None,
        constraints: GraspConstraints | None = None,
    ) -> None:
        self._grip = grip
        self._path = path
        self._constraints = constraints

    def solutions(self, group: GroupState) -> Solutions:
        entity, grasp, gap_m = target = group.state.grasp_targets[group.resource]
        path = group.cartesian_path(grasp_pose(group, target)) if self._path is None else self._path
        there = group.at(path[-1]).opened(gap_m)
        aside = there.sidestep(entity, -group.limb.jaws.aside_m(grasp.width_m, gap_m))
        if aside:
            there = there.at(aside[-1].path[-1])
        if self._constraints:  # an arm with few joints may not hold the tool as the grasp has it
            bounds = GraspBounds.of(self._constraints, group.scene.entities[entity], group.frames)
            reached = group.state.poses[entity].inverse() @ there.tool
            check_bounds(group, entity, bounds, reached, least_gap_m(group, grasp.width_m), REACHED_SHARE)
        if group.scene.entities[entity].mobility == "mechanism":
            load = replace(attach(group, entity, grasp, there.tool, ()), jointed=True)
        else:
            load = attach(group, entity, grasp, there.tool, group.scene.supported_objects(entity, group.state.poses))
        after = there.holding(self._grip(group, load))
        if load.jointed and group.scene.assembly.base:
            after = replace(after, state=replace(after.state, sag_m=max(after.state.sag_m, PULLED_M)))
        segments = (PathSegment("approach", path), *aside, PathSegment("close", there.joints[None], grasp.width_m))
        firm = Grasped(object=EntityRef(id=entity), resource=group.selector, hold_for=FIRM_FOR)
        if (hand := group.limb.manipulator.hand) and grasp.synergy:
            firm = firm.model_copy(update={"intent": hand.synergies[grasp.synergy].intent})
        if self._constraints:
            firm = firm.model_copy(update={"constraints": self._constraints})
        yield Solution(after, segments, firm, handled=after.carried)


def grasp_pose(group: GroupState, target: GraspTarget) -> Transform:
    """The tool's pose in the world with its jaws open round the target."""
    return open_pose(group, group.state.poses[target.entity] @ target.grasp.tool, target.grasp.width_m, target.gap_m)


def attach(
    group: GroupState, entity: str, grasp: ParallelGrasp, tool: Transform, supported: Sequence[str]
) -> AttachedObject:
    """The entity and the objects that it supports, as the load of a tool at this pose."""
    state = group.state
    to_tool = tool.inverse()
    grips = {name: to_tool @ state.poses[name] for name in (entity, *supported)}
    giver = state.holder(entity, group.resource)
    rest_rotation = state.loads[giver].rest_rotation if giver else state.poses[entity].rotation
    return AttachedObject(entity, grasp, grips, rest_rotation)
