"""Setting a held object down: on or in something, at a pose, or in a region."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import ClassVar

import numpy as np

from eisa.geometry.transform import UP, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, RelationGoal
from eisa.planning.collision import HAND_RADIUS_M
from eisa.planning.constraints import SPILL_RAD, turned_rad
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.placements import placements_of, shared_placements
from eisa.planning.samplers.base_pose import reach_from_somewhere
from eisa.planning.stage import ARM, BASE, STRICT_HINT_M, Fallback, Rejection, Solutions, hinted, prefixed
from eisa.planning.stages.carry import CarryRequest, CarryStage
from eisa.planning.stages.drop import DropInto, off_center, with_drop_needed
from eisa.planning.stages.from_side import InsertFromSide
from eisa.planning.stages.lower import FIRST_TRIES, HandRoom, LowerOnto, Placing, container_sink_m
from eisa.planning.stages.pick import ALIKE_M, GraspTest
from eisa.planning.state import AttachedObject

PLACING_STAGES: tuple[type[LowerOnto], ...] = (InsertFromSide, LowerOnto, DropInto)  # tried in this order
RIM_TRIES = 8
DROP_GRASPS = 12  # that are kept in case no grasp lets the hand down to the floor
COLLISION_WEIGHT = 0.25  # another grasp of the same tilt may well avoid a collision, but will reach no further


class Place(CarryStage):
    """Samples placements, and tries each way of setting down on them."""

    relations: ClassVar[tuple[str, ...]] = ("on", "inside")
    max_solutions = 6
    max_path_failures = 2
    reorients: ClassVar[bool] = False  # whether `oriented` may turn the load another way up

    def __init__(self, request: CarryRequest) -> None:
        super().__init__(request)
        self.tilt_misses: Counter[bytes] = Counter()

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        return not isinstance(goal, RelationGoal) or super().serves(goal)

    def oriented(self, group: GroupState) -> GroupState:
        """With the load's `rest_rotation` as it is to end up. By default that is as it stood."""
        return group

    def grasp_test(self) -> GraspTest | None:
        self.tilt_misses.clear()
        return _RoomForHand(self)

    def solutions(self, group: GroupState) -> Solutions:
        group, placing = self._placing(group)
        try:
            _check_reach(group, placing.destination, next(placing.placements()))
        except Failure as failure:
            yield Rejection(failure, depends=frozenset([ARM, BASE]))  # whatever the grasp
            return
        for stage in PLACING_STAGES:
            yield from stage(placing).solutions(group)
        if self.is_recheck:  # it was planned with room to spare, which a load that has shifted in the jaws may use up
            yield Fallback()
            for stage in (LowerOnto, DropInto):
                yield from stage(replace(placing, clearance_share=0.5)).solutions(group)

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        if not self.has_placements(group):
            return failure
        group, placing = self._placing(group)
        failure = prefixed(f"{self.entity!r} cannot be put {placing.destination.worded}", failure, entity=self.entity)
        return failure if self.reorients else with_drop_needed(failure, group, placing)

    def has_placements(self, group: GroupState) -> bool:
        """Whether the object alone could be at the destination, so that a rejection is due to the robot."""
        try:
            next(self._placing(group)[1].placements())
        except Failure:
            return False
        return True

    def destination(self, group: GroupState) -> Destination:
        """The goal, grounded in this state."""
        return Destination.of(group, self.entity, self.request.parameters.goal, self.request.preferences)

    def _placing(self, group: GroupState) -> tuple[GroupState, Placing]:
        """The state to plan from, and the attempt. Raises if the goal cannot be met with this load at all."""
        others = group.state.poses.keys() - group.carried
        hinted_first = hinted(self.hint, group, others, STRICT_HINT_M)
        group = self.oriented(group)
        load = group.load
        assert load
        destination = self.destination(group)
        if destination.rotation is not None:
            self.check_turn(group, destination.rotation)
        if destination.support:
            self.check_support(group, destination.support)
        if destination.positions:  # which a hint may not meet any more
            hinted_first = []
        group = _kept_level(group, load, destination)
        sampled = shared_placements(group, destination, f"placements of {self.request.node}")
        note = partial(self._note_miss, group, destination)
        goal = self.request.parameters.goal
        return group, Placing(self.request, goal, destination, lambda: chain(hinted_first, sampled()), note)

    def _note_miss(self, group: GroupState, destination: Destination, failure: Failure) -> None:
        """A destination that may be met from any side is out of reach alike for all grasps of one tilt."""
        if destination.turns_freely and not group.arm.under_six_dof and not group.scene.assembly.base:
            weight = 1 if failure.error.code == Code.OUT_OF_REACH else COLLISION_WEIGHT
            self.tilt_misses[_tilt(group)] += weight  # type: ignore[assignment]


@dataclass
class _Drops:
    """Poses from which the load may be let go, and the grasps that were kept because the hand has room at one."""

    poses: list[Transform]
    penalty: float
    grasps: list[Transform] = field(default_factory=list)

    def admit(self, grasp: Transform) -> float:
        """Keeps a grasp, and gives its penalty. Few are kept, and those should not all be out of reach alike."""
        alike = sum(grasp.distance_to(other) < ALIKE_M for other in self.grasps)
        self.grasps.append(grasp)
        return self.penalty + alike / (2 * DROP_GRASPS)


class _RoomForHand(GraspTest):
    """Whether the hand has room at some placement, or else at a height from which the load may be dropped."""

    def __init__(self, stage: Place) -> None:
        self._stage = stage
        self._placings: dict[bytes, Placing] = {}  # by the load's final rotation
        self._reaches: Callable[[Transform], bool] = lambda tool: True
        self._sink_m = 0.0
        self._kinds_of_drop: list[_Drops] = []

    def penalty(self, holding: GroupState) -> float:
        stage = self._stage
        holding = stage.oriented(holding)
        if stage.tilt_misses[_tilt(holding)] >= FIRST_TRIES:
            raise Failure(Code.NO_FREE_SPOT, "no grasp of this tilt reaches the destination")
        assert holding.load
        if (key := holding.load.rest_rotation.round(6).tobytes()) not in self._placings:
            self._placings[key] = self._begin(holding)
        placing = self._placings[key]
        try:
            next(placing.placements())
        except Failure:
            return 0  # no grasp is to blame, as the stage will say
        room = HandRoom(holding)
        if (tool := room.fits_any(_thinned(placing.placements()), self._sink_m)) and self._reaches(tool):
            return 0
        for drops in self._drops(holding, placing):
            if len(drops.grasps) < DROP_GRASPS and room.fits_any(drops.poses):
                return drops.admit(holding.load.grasp.tool)
        raise Failure(Code.NO_FREE_SPOT, "the hand has no room at the destination")

    def _drops(self, holding: GroupState, placing: Placing) -> list[_Drops]:
        """The longest falls to the best placements: straight down, or else from aside. They depend on no grasp."""
        if not self._kinds_of_drop:
            drop = DropInto(placing)
            best = islice(placing.placements(), RIM_TRIES if drop.allowed else 0)
            falls_m = {pose: drop.longest_fall_m(holding, pose) for pose in best}
            raised = [pose.shifted(UP * fall_m) for pose, fall_m in falls_m.items()]
            aside = off_center(holding, raised, max([0, *falls_m.values()]))
            self._kinds_of_drop = [_Drops(raised, penalty=1), _Drops(aside, penalty=1.5)]
        return self._kinds_of_drop

    def _begin(self, holding: GroupState) -> Placing:
        request = self._stage.request
        destination = self._stage.destination(holding)
        placements = placements_of(holding, destination)
        self._reaches = reach_from_somewhere(holding)
        self._sink_m = container_sink_m(holding, destination)
        return Placing(request, request.parameters.goal, destination, placements)


def _thinned(placements: Iterable[Transform]) -> Iterator[Transform]:
    """The best few, and then ever fewer of the rest, since each of hundreds of grasps is tried against them."""
    wanted = 0
    for index, placement in enumerate(placements):
        if index == wanted:
            wanted += 1 + 2 * (index // 24)  # odd, to meet each of the headings that a spot is tried in
            yield placement


def _tilt(group: GroupState) -> bytes:
    """A key for how the hand leans when its load stands as it is to."""
    assert group.load
    x, y, z = group.load.grip.rotation @ group.load.rest_rotation[2]
    return bytes((np.round([abs(x), abs(y), z], 1) + 0).tobytes())


def _check_reach(group: GroupState, destination: Destination, placement: Transform) -> None:
    """Raises if the whole destination is so far off that no grasp could get the load there."""
    assert group.load
    slack_m = group.scene.solid(group.load.entity).radius_m + HAND_RADIUS_M
    if destination.positions:
        slack_m += max(norm(position - placement.position) for position in destination.positions)
    elif destination.support:
        slack_m += 2 * group.scene.solid(destination.support).radius_m
    if norm(placement.position - group.arm.shoulder) > slack_m + group.arm.levers_m[0]:  # or else IK is not worth it
        group.check_reach(placement.position, "that", slack_m)


def _kept_level(group: GroupState, load: AttachedObject, destination: Destination) -> GroupState:
    """A load with things on it or in it is not tilted on the way, unless it is tilted at either end."""
    ends = (group.state.poses[load.entity].rotation, destination.rotation)
    if len(load.grips) == 1 or any(end is not None and turned_rad(load, end, False) > SPILL_RAD / 2 for end in ends):
        return group
    constraints = group.constraints
    return replace(group, constraints=replace(constraints, tilt_rad=min(constraints.tilt_rad, SPILL_RAD)))
