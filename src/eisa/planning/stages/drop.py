"""Letting an object go above the floor of a container that the hand cannot get down into."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from eisa.geometry.convex import SUNK_M, ConvexSet, unit_circle
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Failure
from eisa.isa.goals import FALL_ERROR_M, HARMLESS_DROP_M, REGION_DROP_M, RelationGoal
from eisa.isa.predicates import Relation
from eisa.isa.quantities import Length
from eisa.planning.group import GroupState
from eisa.planning.samplers.nested_placement import sunk_m
from eisa.planning.stability import could_tip
from eisa.planning.stage import Fallback, Solution, Solutions
from eisa.planning.stages.lower import MAX_TRIES, LowerOnto, Placing, arrival

FALLS_M = (0.005, 0.012, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.15, 0.2)
LEAST_SUNK_M = SUNK_M + 0.001  # below the rim, for what is let go above the floor
ASIDE_SHARES = (0.3, 0.6)  # of the fall
MOST_MOVED_ASIDE = 4
SPOTS_LEVEL_M = 0.0005  # spots on one floor differ in height by less


class DropInto(LowerOnto):
    """Ends as little above the floor as lets the hand fit, if the object may fall that far."""

    first_tries = MAX_TRIES
    rank = -3  # what kept the hand from the floor says more

    def __init__(self, placing: Placing) -> None:
        super().__init__(placing)
        self.hover_m = 0.0
        self.fall_m = 0.0
        self._raised: list[Transform] = []

    @property
    def allowed(self) -> bool:
        """Whether anything may be dropped here. Under a roof a finger may be beneath the load."""
        region = self.destination.region
        fragile = self.placing.request.parameters.handling.fragile
        return self.destination.enclosed and not fragile and not (region and region.covered)

    def solutions(self, group: GroupState) -> Solutions:
        if not self.allowed:
            return
        placements = list(self.placing.placements())
        depth_m = self._depth_m(group, placements[0])
        most_m = self.longest_fall_m(group, placements[0])
        if most_m <= 0:
            return
        yield Fallback()
        for fall_m in sorted({min(fall_m, most_m) for fall_m in (*FALLS_M, most_m)}):
            highest_m = placements[0].position[2] + depth_m - fall_m + SPOTS_LEVEL_M  # or it is let go above the rim
            self.fall_m = fall_m
            self._raised = [pose.shifted(UP * fall_m) for pose in placements if pose.position[2] <= highest_m]
            yield from super().solutions(group)
        self._raised = off_center(group, self._raised, self.fall_m)
        yield from super().solutions(group)

    def placements(self, group: GroupState) -> Iterable[Transform]:
        assert group.load
        checker = group.checker(0, "load")
        to_tool = group.load.grip.inverse()
        return (pose for pose in self._raised if not checker.collision_at(pose @ to_tool))

    def solution(self, group: GroupState, paths: list[Array]) -> Solution:
        goal = self.placing.goal
        assert isinstance(goal, RelationGoal)
        caught = Relation(
            subject=self.placing.request.parameters.object,
            relation="caught_by",
            object=goal.entity,
            region=goal.region,
            distance=Length(self.fall_m + FALL_ERROR_M),
        )
        return arrival(group, paths, caught)

    def sample(self, placement: Transform) -> Transform:
        return placement.shifted(-UP * self.fall_m)

    def longest_fall_m(self, group: GroupState, placement: Transform) -> float:
        """The longest fall that the load may be given, to land at this placement from below the rim."""
        return min(self._depth_m(group, placement), self._harmless_m(group, placement))

    def _depth_m(self, group: GroupState, placement: Transform) -> float:
        assert group.load and self.destination.support
        return sunk_m(group, group.load, placement, self.destination.support) - LEAST_SUNK_M

    def _harmless_m(self, group: GroupState, placement: Transform) -> float:
        load = group.load
        assert load
        if self.destination.max_drop_m is not None:
            return self.destination.max_drop_m
        if len(load.grips) > 1 or could_tip(group.scene, load.entity, placement.rotation):
            return 0
        if (region := self.destination.region) is None:
            return HARMLESS_DROP_M
        # The scene itself says that this whole volume is the place for it, so it may be let go anywhere in there.
        top_m = group.state.poses[region.owner].apply(ConvexSet.of([region.shape]).vertices)[:, 2].max()
        center_m = group.scene.center(load.entity, {load.entity: placement})[2]
        return float(np.clip(top_m - center_m, HARMLESS_DROP_M, REGION_DROP_M))


def off_center(group: GroupState, raised: list[Transform], fall_m: float) -> list[Transform]:
    """The best of these poses moved aside, away from a finger. From there a load slides in down a sloping wall."""
    assert group.load
    checker = group.checker(0.0005, "load")
    to_tool = group.load.grip.inverse()
    steps = [share * fall_m * side for share in ASIDE_SHARES for side in unit_circle(8)]
    moved = (pose.shifted(step) for pose in raised[:MOST_MOVED_ASIDE] for step in steps)
    return [pose for pose in moved if not checker.collision_at(pose @ to_tool)]


def with_drop_needed(failure: Failure, group: GroupState, placing: Placing) -> Failure:
    """The same failure, which also says if a longer fall than is allowed would get the load in."""
    drop = DropInto(replace(placing, destination=replace(placing.destination, max_drop_m=math.inf)))
    if not any(isinstance(item, Solution) for item in drop.solutions(group)):
        return failure
    fall_mm = math.ceil(drop.fall_m * 1000 - 1e-6)
    remedy = f"it would have to fall {fall_mm} mm; if it may, say 'drop', or give max_drop: {fall_mm / 1000:g}"
    return Failure(failure.error.code, f"{failure}; {remedy}", **{**failure.error.details, "drop_m": drop.fall_m})
