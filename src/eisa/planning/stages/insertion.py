"""Insertion: a peg or a plug into a hole, a nut over a peg, or a book into a slot."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from eisa.geometry.fits import SNUG_M
from eisa.geometry.transform import UP, Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import HARMLESS_DROP_M, RelationGoal
from eisa.isa.predicates import AllOf, PoseIn, Relation
from eisa.isa.quantities import Angle, Length
from eisa.isa.spatial import Tolerance
from eisa.planning.collision import CollisionChecker
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.constraints import SPILL_RAD
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.placements import shared_placements
from eisa.planning.samplers.base_pose import reach_from_somewhere
from eisa.planning.samplers.mating import SPARE_M, STANDOFF_M, Mating, last_clear_m, sample_matings
from eisa.planning.samplers.nested_placement import sunk_m
from eisa.planning.stage import Choice, Rejection, Solution, Solutions, posture_of, prefixed
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.lower import HandRoom
from eisa.planning.stages.move_to import pose_value
from eisa.planning.stages.pick import GraspTest
from eisa.planning.stages.place import Place

APPROACHES_M = (0.05, 0.025, 0.01)
SEAT_M = 0.003  # before and past the seat, within which it feels for that
THERE = Tolerance(position=Length(0.005), orientation=Angle(0.15))  # the hole may be a few millimeters off
LINED_UP_M = 0.015
LINED_UP_RAD = 0.2
TIGHT_M = 0.002
SQUARE_RAD = 0.008
MOST_MATINGS = 24
POSTURES_A_MATING = 2
HAND_FINE_M = 0.002
SHORT_GRASPS = 60  # that cannot follow the load to its end, before the like of the best of them will do
AS_DEEP = 0.1  # of the way in

T = TypeVar("T")


class Insert(CarryStage):
    """Lines the load up with its mate, searches for the hole on contact, and pushes it home under a force budget.

    Where the hand cannot follow all the way, it stops short and the hole guides the load from there.
    """

    relations = ("inserted_into",)
    max_solutions = 8
    max_path_failures = 2

    @property
    def mate(self) -> str:
        """What the load goes into, or over."""
        return self.relation.entity.id

    def stands_in(self, stage: CarryStage, group: GroupState) -> bool:
        """For a plain place inside something, which has no room to lower the load but a hole that it just fits."""
        goal = self.request.parameters.goal
        if not (type(stage) is Place and isinstance(goal, RelationGoal) and goal.relation == "inside"):
            return False
        if goal.region or goal.pose or self._can_be_lowered(stage, group):
            return False
        try:
            fit = self.matings(group)[0].fit
        except Failure:
            return False
        return not fit.over and fit.clearance_m < SNUG_M

    def _can_be_lowered(self, place: Place, group: GroupState) -> bool:
        """Whether the best placement leaves room, at the mouth, for the errors of a motion that does not search."""
        load = group.load
        assert load
        if not place.has_placements(group):
            return False
        best = next(shared_placements(group, place.destination(group), f"placements of {self.request.node}")())
        at_mouth = best.shifted(UP * max(0, sunk_m(group, load, best, self.mate) - STANDOFF_M))
        return not group.checker(TIGHT_M, "load").collision_at(at_mouth @ load.grip.inverse())

    def grasp_test(self) -> GraspTest:
        return _RoomToInsert(self)

    def matings(self, group: GroupState) -> list[Mating]:
        """The best ways in, which depend on no grasp. Raises if there is none."""
        load = group.load
        assert load
        self.check_support(group, self.mate)
        stays_level = len(load.grips) > 1 or self.relation.keep_attitude
        most_tilt_rad = min(group.constraints.tilt_rad / 2, SPILL_RAD) if stays_level else math.pi
        depth_m = self.relation.distance
        return once_a_scene(
            group, self, lambda: list(islice(sample_matings(group, self.mate, depth_m, most_tilt_rad), MOST_MATINGS))
        )

    def hand_depth_m(self, room: HandRoom, mating: Mating) -> float:
        """The depth to which the hand can follow the load. Raises if that is not far enough."""
        fall_m = self.relation.max_drop
        if self.request.parameters.handling.fragile:
            fall_m = Length(0)
        elif fall_m is None and self.relation.relation == "inside":
            fall_m = Length(HARMLESS_DROP_M)
        least_m = mating.least_m + SPARE_M
        if mating.slides and fall_m is not None:
            least_m = max(least_m, mating.end_m - fall_m + SPARE_M)
        least_m = min(least_m, mating.end_m)
        if hit := room.collision(mating.pose(least_m)):
            raise hit.failure(Code.NO_FREE_SPOT, f"the hand has no room once it is {least_m * 1000:.0f} mm in")
        furthest_m = _furthest_m(mating)
        if not room.collision(mating.pose(furthest_m)):
            return mating.end_m
        clear_m = last_clear_m(lambda at_m: room.collision(mating.pose(at_m)), least_m, furthest_m, HAND_FINE_M)
        return min(clear_m, mating.end_m) - SPARE_M

    def solutions(self, group: GroupState) -> Solutions:
        try:
            matings = self.matings(group)
        except Failure as failure:
            yield Rejection(failure, depends=frozenset())
            return
        room = HandRoom(group, 0.5 if self.is_recheck else 1)
        now = group.state.poses[self.entity]
        depths_m = []
        for mating in matings:
            try:
                self.check_turn(group, mating.mouth.rotation)
                depths_m.append((mating, self.hand_depth_m(room, mating)))
            except Failure as failure:
                yield Rejection(failure, cost=0)
        depths_m.sort(key=lambda entry: (not _is_on_its_way(entry[0], now), entry[1] < entry[0].end_m))
        for mating, depth_m in depths_m:
            try:
                yield from (each for each in islice(self._ways_in(group, mating, depth_m), POSTURES_A_MATING))
            except Failure as failure:
                yield Rejection(failure, rank=1 + (failure.error.code != Code.OUT_OF_REACH))

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return prefixed(f"{self.entity!r} cannot be inserted into {self.mate!r}", failure, entity=self.entity)

    def _ways_in(self, group: GroupState, mating: Mating, depth_m: float) -> Iterator[Solution]:
        """One for each IK solution. A load that is lined up already, as for a second plan, goes on from there."""
        assert group.load
        now = group.state.poses[self.entity]
        reached_m = float((now.position - mating.mouth.position) @ mating.inward)
        start_m = mating.fit.depths.rim_m - STANDOFF_M
        entry = mating.pose(start_m) @ group.load.grip.inverse()
        checker = group.checker(group.tolerances.approach_clearance_m / (2 if self.is_recheck else 1))
        if _is_on_its_way(mating, now):
            checker.allow_contacts_at(group.joints)
            if reached_m > mating.fit.depths.rim_m:
                yield self._pushed_in(group, mating, reached_m, depth_m, checker)
            else:
                path = group.cartesian_path(entry, checker)
                yield _after(path, self._pushed_in(group.at(path[-1]), mating, start_m, depth_m, checker))
            return
        for path in group.approaches(entry, -mating.inward, APPROACHES_M, checker):
            self._check_square(group, mating, group.arm.tool(path[-1]).angle_to(entry))
            solution = self._pushed_in(group.at(path[-1]), mating, start_m, depth_m, group.checker(checker.clearance_m))
            yield replace(_after(path, solution), transit=group.transit(path[0]))

    def _check_square(self, group: GroupState, mating: Mating, missed_rad: float) -> None:
        """Raises if an arm with few joints would hold the load too far askew for the fit."""
        askew_rad = missed_rad if self.is_recheck else 2 * missed_rad
        most_rad = 2 * mating.fit.clearance_m / mating.fit.full_m
        if group.arm.under_six_dof and askew_rad > most_rad:
            cause = f"the arm may hold it {askew_rad:.3f} rad askew, and the fit allows {most_rad:.3f}"
            raise Failure(Code.OUT_OF_REACH, cause)

    def _pushed_in(
        self, group: GroupState, mating: Mating, start_m: float, depth_m: float, checker: CollisionChecker
    ) -> Solution:
        """The search, as far as the load is surely in, and then the push. The load's own way is known to be clear."""
        checker.allow(group.carried, group.scene.entities, -math.inf)
        snug_m = mating.fit.depths.snug_m
        inside_m = min(snug_m + STANDOFF_M, (snug_m + depth_m) / 2)
        segments = []
        if start_m < inside_m:
            path = along_axis(group, mating.inward, inside_m - start_m, checker)
            segments.append(PathSegment("search", path, along=mating.inward, clearance_m=mating.fit.clearance_m))
            group = group.at(path[-1])
        left_m = depth_m - max(start_m, inside_m)
        after = group.at(along_axis(group, mating.inward, left_m, checker)[-1])
        is_seated = mating.seated and depth_m == mating.end_m
        seat = group.tool.shifted(mating.inward * (left_m + SEAT_M))
        if (free_m := left_m - SEAT_M * is_seated) > 0:
            path = along_axis(group, mating.inward, free_m, checker)
            segments.append(PathSegment("insert", path, along=mating.inward))
            group = group.at(path[-1])
        if is_seated:
            if (last := group.arm.line(group.joints, seat)) is None:
                raise Failure(Code.OUT_OF_REACH, "the arm cannot push it the last of the way")
            segments.append(PathSegment("seat", last, along=mating.inward))
        engaged = Relation(
            subject=self.subject, relation="engaged_with", object=self.relation.entity, distance=self.relation.distance
        )
        there = PoseIn(subject=self.subject, pose=pose_value(after.state.poses[self.entity], tolerance=THERE))
        choices = (Choice("placement", self.entity), posture_of(group))
        return Solution(after, tuple(segments), AllOf(of=(engaged, there)), choices=choices)


class _RoomToInsert(GraspTest):
    """Whether the hand can follow the load to its end by some way in, or else far enough."""

    def __init__(self, stage: Insert) -> None:
        self._stage = stage
        self._matings: list[Mating] | None = None
        self._reaches: Callable[[Transform], bool] = lambda tool: True
        self._shortfalls: list[float] = []

    def penalty(self, holding: GroupState) -> float:
        assert holding.load
        if self._matings is None:
            self._reaches = reach_from_somewhere(holding)
            try:
                self._matings = self._stage.matings(holding)
            except Failure:
                self._matings = []
        if not self._matings:
            return 0  # no grasp is to blame, as the stage will say
        if holding.arm.under_six_dof and _closes_askew(holding):
            return 1
        room = HandRoom(holding)
        if (tool := room.fits_any(each.pose(_furthest_m(each)) for each in self._matings)) and self._reaches(tool):
            return 0
        for mating in self._matings:
            try:
                shortfall = 1 - self._stage.hand_depth_m(room, mating) / mating.end_m
            except Failure:
                continue
            if not self._reaches(mating.mouth @ holding.load.grip.inverse()):
                break
            self._shortfalls.append(shortfall)
            will_do = len(self._shortfalls) > SHORT_GRASPS and shortfall < min(self._shortfalls) + AS_DEEP
            return 0 if will_do else 0.5 + shortfall
        raise Failure(Code.NO_FREE_SPOT, "the hand has no room to insert it")


def once_a_scene(group: GroupState, stage: CarryStage, sample: Callable[[], list[T]]) -> list[T]:
    """A stage's samples, which depend on no grasp. The search keeps them while all but the load stays where it is."""
    assert group.load
    others = (pose for name, pose in group.state.poses.items() if name not in group.carried)
    key = (stage, group.load.rest_rotation.tobytes(), *others)
    if (cached := group.cache.get(type(stage).__name__)) is None or cached[0] != key:
        cached = group.cache[type(stage).__name__] = (key, sample())
    samples: list[T] = cached[1]
    return samples


def is_lined_up(wanted: Transform, pose: Transform) -> bool:
    """Whether a load is so near to where it should be that it can go straight there."""
    return wanted.distance_to(pose) < LINED_UP_M and wanted.angle_to(pose) < LINED_UP_RAD


def along_axis(group: GroupState, axis: Array, length_m: float, checker: CollisionChecker) -> Array:
    """The joint path on which the tool goes straight along an axis, without turning."""
    return group.follow(ConstrainedMotion(axis).poses(group.tool, length_m), checker)


def _closes_askew(holding: GroupState) -> bool:
    """Whether the arm would miss the grasp's closing axis, so that its jaws turn the load as they close."""
    assert holding.load
    wanted = holding.state.poses[holding.load.entity] @ holding.load.grasp.tool
    joints, _ = next(holding.arm.solutions(wanted, holding.joints))
    return norm(holding.arm.tool(joints).rotation[:, 1] - wanted.rotation[:, 1]) > SQUARE_RAD


def _furthest_m(mating: Mating) -> float:
    """The depth to which the hand goes as it feels for a seat, if the load has slid back in the jaws."""
    return mating.end_m + SEAT_M * mating.seated


def _after(approach: Array, solution: Solution) -> Solution:
    return replace(solution, segments=(PathSegment("approach", approach), *solution.segments))


def _is_on_its_way(mating: Mating, pose: Transform) -> bool:
    """Whether the load is just before the mouth, or on its way in."""
    depth_m = float((pose.position - mating.mouth.position) @ mating.inward)
    nearest = mating.pose(min(max(depth_m, mating.fit.depths.rim_m - STANDOFF_M), mating.end_m))
    return is_lined_up(nearest, pose)
