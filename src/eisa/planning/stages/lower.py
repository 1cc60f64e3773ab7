"""Setting an object down from above, and what every way of setting down shares."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar

from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import SUPPORTED, Goal, PoseGoal, RegionGoal
from eisa.isa.predicates import PoseIn, Relation
from eisa.planning.collision import Collision, CollisionChecker
from eisa.planning.destination import Destination
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.ik import EXACT, SNUG_RAD
from eisa.planning.jaws import least_gap_m, open_pose
from eisa.planning.placements import Placements
from eisa.planning.stability import corners_of, rolls
from eisa.planning.stage import Choice, Fallback, Rejection, Solution, Solutions, Stage, posture_of
from eisa.planning.stages.carry import CarryRequest

HOVER_M = 0.0015  # above the support, where lowering turns into feeling for it
FEEL_M = (0.0135, 0.0035)  # how far to feel for the support, at most, past where it should be
FIRST_TRIES = 20  # placements that get IK before another grasp is tried
MAX_TRIES = 120
POSTURES_A_PLACEMENT = 2
NEXT_SPOT_M = 0.01
NEXT_SPOT_AFTER_SUCCESS_M = 0.04  # from one that could be reached, but that a later step could not live with


@dataclass(frozen=True)
class Placing:
    """One attempt to set a load down. `placements` can be gone through many times, and `note` hears of IK failures."""

    request: CarryRequest
    goal: Goal
    destination: Destination
    placements: Placements
    note: Callable[[Failure], object] = lambda failure: None
    clearance_share: float = 1.0  # of the approach clearance, that the hand keeps


class LowerOnto(Stage):
    """Brings the load straight down to the best placement that has room for the hand and is within reach.

    Another way of setting down overrides `placements`, which picks those that it is for, and `approaches`.
    """

    first_tries: ClassVar[int] = FIRST_TRIES
    max_tries: ClassVar[int] = MAX_TRIES
    rank: ClassVar[int] = 0  # added to that of its rejections

    def __init__(self, placing: Placing) -> None:
        self.placing = placing
        self.destination = placing.destination
        self.hover_m = HOVER_M if placing.destination.support else 0.0

    def placements(self, group: GroupState) -> Iterable[Transform]:
        """The poses of the load to try, best first."""
        return self.placing.placements()

    def approaches(self, group: GroupState, tool: Transform, checker: CollisionChecker) -> Iterator[list[Array]]:
        """For each IK solution, the straight paths that end at this tool pose. Raises if there is none."""
        standoffs_m = STANDOFFS_M if self.destination.support else (*STANDOFFS_M, 0.002)
        return ([path] for path in group.approaches(tool, UP, standoffs_m, checker))

    def solution(self, group: GroupState, paths: list[Array]) -> Solution:
        """The solution that ends with these paths."""
        return touch_down(group, paths, self.hover_m, self.placing.request, self.placing.goal)

    def sample(self, placement: Transform) -> Transform:
        """The sampled placement that one of `placements` stands for."""
        return placement

    def solutions(self, group: GroupState) -> Solutions:
        assert group.load
        checker = self._checker(group)
        room = HandRoom(group, self.placing.clearance_share)
        sink_m = container_sink_m(group, self.destination) if self.hover_m else 0
        misses: list[tuple[Transform, float]] = []
        tries = 0
        in_reach = False
        for placement in _clear_of(misses, self.placements(group)):
            if hit := room.collision(placement, sink_m):
                if hit is not room.BURIED:
                    failure = hit.failure(Code.NO_FREE_SPOT, "the hand does not fit; at the best spot")
                    yield Rejection(failure, self.rank, cost=0)
                continue
            try:
                if not in_reach:
                    group.check_reach((placement @ group.load.grip.inverse()).position, "that")
                in_reach = True
                yield from self._at(group, placement, checker)
                misses.append((placement, NEXT_SPOT_AFTER_SUCCESS_M))
            except Failure as failure:
                self.placing.note(failure)
                yield Rejection(failure, self.rank + 1 + (failure.error.code != Code.OUT_OF_REACH))
                misses.append((placement, _missed_by_m(failure)))
            tries += 1
            if tries == self.max_tries:
                return
            if tries == self.first_tries:
                yield Fallback()

    def _checker(self, group: GroupState) -> CollisionChecker:
        """A checker that lets the load touch what is to bear it."""
        scene = group.scene
        support = self.destination.support
        checker = group.checker().allow(group.carried, scene.subtree(support) if support else scene.entities, 0)
        if support and self.destination.enclosed:
            checker.allow(group.carried, scene.supported_objects(support, group.state.poses), 0)
        return checker

    def _at(self, group: GroupState, placement: Transform, checker: CollisionChecker) -> Solutions:
        load = group.load
        assert load
        tool = placement @ load.grip.inverse()
        rise_m = self.hover_m + _dip_m(group, tool) if self.destination.support else 0
        for paths in islice(self.approaches(group, tool.shifted(UP * rise_m), checker), POSTURES_A_PLACEMENT):
            if group.arm.under_six_dof:  # it may hold the load aslant
                aslant = group.arm.tool(paths[-1][-1]).shifted(-UP * self.hover_m) @ load.grip
                if hit := HandRoom(group, self.placing.clearance_share).collision(aslant):
                    raise hit.failure(Code.NO_FREE_SPOT, "the hand does not fit; at the best spot")
            cause = yield replace(self.solution(group, paths), sample=self.sample(placement))
            if not (isinstance(cause, Rejection) and cause.depends and posture_of(group) in cause.depends):
                return


class HandRoom:
    """Whether the hand, opened enough to let go, has room with its load at a placement. It needs no IK."""

    BURIED = Collision("", "", 0)  # so near a placement that failed that it cannot be clear

    def __init__(self, group: GroupState, share: float = 1.0) -> None:
        load = group.load
        assert load
        self._group = group
        self._width_m = load.grasp.width_m
        self._gap_m = least_gap_m(group, self._width_m)
        opened = group.holding(replace(load, grasp=load.grasp._replace(width_m=self._gap_m)))
        self._checker = opened.checker(share * group.tolerances.approach_clearance_m, "hand")
        self._to_tool = load.grip.inverse()
        self._sunken = defaultdict[bytes, list[tuple[list[float], float]]](list)  # by rotation: where, and how deep

    def collision(self, placement: Transform, sink_m: float = 0.0) -> Collision | None:
        """What the hand would hit, there or `sink_m` lower."""
        position = placement.position.tolist()
        sunken = self._sunken[placement.rotation.tobytes()]
        if any(math.dist(position, there) < depth_m for there, depth_m in sunken):
            return self.BURIED
        tool = placement @ self._to_tool
        stepped = open_pose(self._group, tool, self._width_m, self._gap_m)
        hit = self._checker.collision_at(tool)
        if hit is None and stepped.distance_to(tool):
            hit = self._checker.collision_at(stepped)
        if hit:
            sunken.append((position, -hit.distance_m))
        elif sink_m:
            hit = self._checker.collision_at(tool.shifted(-UP * sink_m))
        return hit

    def fits_any(self, placements: Iterable[Transform], sink_m: float = 0.0) -> Transform | None:
        """The tool's pose at the first of these placements that has room."""
        clear = (placement for placement in placements if not self.collision(placement, sink_m))
        return next((placement @ self._to_tool for placement in clear), None)


def container_sink_m(group: GroupState, destination: Destination) -> float:
    """How far past its placement a load may have to be lowered. A container that lies askew rights itself under it."""
    container = destination.support
    if not (destination.enclosed and container and container in group.scene.movable):
        return 0
    return FEEL_M[0] if rolls(corners_of(group.scene, container, group.state.poses[container].rotation)) else 0


def arrival(group: GroupState, paths: list[Array], goal: PoseIn | Relation) -> Solution:
    """The solution that carries the load to the start of these straight paths, and along them."""
    assert group.load
    segments = tuple(PathSegment("approach", path) for path in paths)
    choices = (Choice("placement", group.load.entity), posture_of(group))
    return Solution(group.at(paths[-1][-1]), segments, goal, group.transit(paths[0][0]), choices=choices)


def touch_down(group: GroupState, paths: list[Array], drop_m: float, request: CarryRequest, goal: Goal) -> Solution:
    """The solution that follows these paths and then, onto a support, goes `drop_m` further down or feels for it."""
    subject = request.parameters.object
    if isinstance(goal, PoseGoal):
        return arrival(group, paths, PoseIn(subject=subject, pose=goal.pose))
    if isinstance(goal, RegionGoal):
        return arrival(group, paths, PoseIn(subject=subject, region=goal.region))
    borne = Relation(subject=subject, relation=SUPPORTED[goal.relation], object=goal.entity, region=goal.region)
    solution = arrival(group, paths, borne)
    there = solution.after
    slack_rad = group.constraints.slack_rad
    down = there.at(group.arm.solve(there.tool.shifted(-UP * drop_m), paths[-1][-1], slack_rad=slack_rad)[0])
    for past_m in FEEL_M if request.feels else (0,):
        if (path := group.arm.line(paths[-1][-1], there.tool.shifted(-UP * (drop_m + past_m)), slack_rad)) is not None:
            return replace(solution, after=down, segments=(*solution.segments, PathSegment("touch", path)))
    if group.scene.assembly.base:  # which can stand elsewhere
        raise Failure(Code.OUT_OF_REACH, f"the arm cannot lower {subject.id!r} the last of the way")
    return replace(solution, after=down)


def _missed_by_m(failure: Failure) -> float:
    details: dict[str, Any] = failure.error.details
    return float(max(NEXT_SPOT_M, details.get("shortfall_m", 0), -details.get("distance_m", 0)))


def _clear_of(misses: list[tuple[Transform, float]], placements: Iterable[Transform]) -> Iterator[Transform]:
    """The placements, but those nearer to a missed one than it was missed by come last. `misses` grows meanwhile."""
    doubtful = []
    for placement in placements:
        if any(placement.distance_to(at) < by_m and placement.angle_to(at) < SNUG_RAD for at, by_m in misses):
            doubtful.append(placement)
        else:
            yield placement
    yield from doubtful


def _dip_m(group: GroupState, tool: Transform) -> float:
    """By how much the load hangs lower than planned, if the arm can hold it there only aslant."""
    if not group.arm.under_six_dof:
        return 0
    assert group.load
    solutions = group.arm.solutions(tool, group.joints, slack_rad=group.constraints.slack_rad)
    joints, _ = min(solutions, key=lambda solution: solution[1] >= EXACT)
    vertices = group.load.grip.apply(group.scene.solid(group.load.entity).vertices)
    aslant = Transform(tool.position, group.arm.tool(joints).rotation)
    return float(tool.apply(vertices)[:, 2].min() - aslant.apply(vertices)[:, 2].min())
