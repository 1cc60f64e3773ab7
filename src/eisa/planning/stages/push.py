"""Sliding an object over its support or along its slides, on a route of straight strokes."""

import math
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from typing import Literal

import numpy as np

from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.checks.scene_constraints import check_free
from eisa.planning.checks.supported_objects import check_supported_objects
from eisa.planning.collision import OVERLAP_M, CollisionChecker
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.pushing.goals import GoalSpots, goal_spots, placement_of
from eisa.planning.pushing.room import AMPLE_M
from eisa.planning.pushing.route import Leg, Roadmap
from eisa.planning.pushing.slider import Slider
from eisa.planning.samplers.fingertip_contact import Approach, sample_fingertip_contacts
from eisa.planning.samplers.push_pose import ASLANT_RAD
from eisa.planning.stage import Rejection, Solution, Solutions
from eisa.planning.stages.contact import GAP_STEP_M, ContactStage, gap_to_m
from eisa.planning.stages.press import connect_closing

CRAMPED_STROKE_M = 0.06  # the longest with no room to stray
MOST_ROUTES = 40
SHORTEST_PUSH_M = 0.001
BRISK_M = 0.02  # what would coast further is pushed slowly
LONGEST_COAST_M = 0.2
FURTHER_M = (0.005, 0.01, 0.02, 0.04)
HOVER_M = 0.001  # over what is to be dragged; force control closes the gap
LIFT_M = 0.02  # off the top of what was dragged
ON_THE_WAY = 2  # the rank of a rejection that came after the hand had found room to begin a leg

# A way to push along a leg: the approach, and the group as the leg ends.
Pushes = Iterator[tuple[Approach, GroupState] | Rejection]


class Push(ContactStage):
    """Plans a whole route to the goal, and gives its first stroke. The next is planned from where that has left it."""

    detours = True  # whether a route may have more than one leg
    longest_stroke_m = 0.15  # before it looks again at where the slider has got to
    longest_push_m = math.inf  # for which the hand stays with the slider on a leg

    def serves(self, group: GroupState) -> bool:
        return self.has_pusher(group) and placement_of(self.exert.effect_goal, self.exert.target.id) is not None

    def has_pusher(self, group: GroupState) -> bool:
        """Whether the hand is fit for the EXERT's interaction: here, empty."""
        return group.load is None and self.exert.interaction in ("push", "press")

    def solutions(self, group: GroupState) -> Solutions:
        slider = Slider(group, self.exert.target.id)
        goals = self.goals(slider)
        if norm(goals.spots[0] - slider.spot) < 1e-4:
            yield self.solution(group, [])
            return
        check_free(group.scene, slider.entity)
        check_supported_objects(group, slider.entity)
        self.check(slider, goals)
        straight = Roadmap(slider, goals, detours=False)
        route = straight.best()
        is_plain = route is not None and route[0].room_m >= AMPLE_M / 2
        if route and is_plain and (yield from self._follow(slider, straight, route)):
            return
        roadmap = Roadmap(slider, goals, detours=True) if self.detours else straight
        for count in range(MOST_ROUTES):
            if (route := roadmap.best()) is None:
                if not count and not is_plain:
                    raise roadmap.failure()
                return
            if (yield from self._follow(slider, roadmap, route)):
                return

    def goals(self, slider: Slider) -> GoalSpots:
        """Where the push may end."""
        wanted = placement_of(self.exert.effect_goal, slider.entity)
        assert wanted
        return goal_spots(slider, wanted)

    def check(self, slider: Slider, goals: GoalSpots, slack_m: float = 0) -> None:
        """Raises if no route could do: the slider would not stop, or is over `slack_m` beyond reach at either end."""
        if self._phase(slider)[1] > LONGEST_COAST_M:
            cause = f"{slider.entity!r} would coast on for over {LONGEST_COAST_M} m after a push"
            remedy = "lower max_force, or give its slides some damping or frictionloss"
            raise Failure(Code.UNSTABLE, f"{cause}; {remedy}", entity=slider.entity)
        radius_m = slack_m + slider.solid.radius_about(slider.body.center_of_mass)
        nearest = goals.spots[np.linalg.norm(goals.spots - slider.group.arm.shoulder[:2], axis=1).argmin()]
        slider.group.check_reach(slider.body.center_of_mass, repr(slider.entity), radius_m)
        slider.group.check_reach(np.append(nearest, slider.bottom_m), f"the goal of {slider.entity!r}", radius_m)

    def approaches(self, slider: Slider, direction: Array) -> Iterator[Approach | Rejection]:
        """The ways to come up to the slider for a push along this direction."""
        return sample_fingertip_contacts(slider, direction, self.pace.bearing_n)

    def transit(self, group: GroupState, approach: Approach) -> Callable[[], list[PathSegment]]:
        """Plans the way to the start of an approach."""
        return partial(connect_closing, group, approach.path, approach.there.state.gaps_m[group.resource])

    def way_out(self, approach: Approach, after: GroupState, direction: Array) -> list[PathSegment]:
        """What follows a stroke, so that the next motion can start. Fingertips need nothing."""
        return []

    def _follow(
        self, slider: Slider, roadmap: Roadmap, route: list[Leg]
    ) -> Generator[Solution | Rejection, object, bool]:
        """Yields the solutions that begin this route, and says whether the search for one is over."""
        first = self._pushes(slider, route[0], slider.group)
        opening = None
        here = slider.group
        for leg in route:
            pushes = self._pushes(slider, leg, here) if opening else first
            rejections = []
            while isinstance(item := next(pushes, None), Rejection):
                rejections.append(item)
            if item is None:
                furthest = max(rejections, key=lambda rejection: rejection.rank)
                roadmap.forbid(leg, at_start=furthest.rank < ON_THE_WAY)
                yield furthest._replace(cost=len(rejections))
                # Where the base stands is chosen too, and another pose is a quicker cure than a detour.
                return bool(slider.group.scene.assembly.base) and furthest.failure.error.code == Code.OUT_OF_REACH
            opening = opening or item
            here = item[1]
        stroke_m = _stroke_m(roadmap, route[0], self.longest_stroke_m)
        for item in chain([opening] if opening else [], first):
            if isinstance(item, Rejection):
                yield item
                continue
            approach, end = item
            try:
                segments = [PathSegment("approach", approach.path), *self._stroke(approach, route[0], stroke_m)]
            except Failure as failure:
                yield Rejection(failure, rank=ON_THE_WAY)
                continue
            yield self.solution(here if route[1:] else end, segments, self.transit(slider.group, approach))
        return True

    def _pushes(self, slider: Slider, leg: Leg, here: GroupState) -> Pushes:
        """The ways to push along the whole of a leg, with the arm as it is `here`."""
        start = Slider(here, slider.entity)
        for approach in self.approaches(start, leg.direction):
            if isinstance(approach, Rejection):
                yield approach
                continue
            try:
                segments = self._stroke(approach, leg, leg.length_m)
            except Failure as failure:
                yield Rejection(failure, rank=ON_THE_WAY - (failure.error.code == Code.NO_CONTACT))
                continue
            yield approach, _pushed(Slider(approach.there, slider.entity), leg, segments[-1].path[-1])

    def _stroke(self, approach: Approach, leg: Leg, length_m: float) -> list[PathSegment]:
        """From the end of an approach, across the last gap and on by this length."""
        there = approach.there
        slider = Slider(there, self.exert.target.id)
        direction = leg.direction
        checker = there.checker().allow_contacts_at(there.joints)
        checker.allow(there.limb.roving | there.carried, slider.moved, -math.inf)  # which goes on ahead of them
        if approach.drags:
            return _drag(slider, direction * length_m, checker)
        phase, coast_m = self._phase(slider)
        beyond = slider.within_travel(slider.spot + direction[:2] * (length_m + coast_m))  # a stop may catch it
        coast_m = max(0, float((beyond - slider.spot) @ direction[:2]) - length_m)
        push_m = min(max(length_m - coast_m, SHORTEST_PUSH_M), self.longest_push_m)
        travel_m = gap_to_m(there, slider.entity, direction) + push_m
        path = there.cartesian_path(there.tool.shifted(direction * travel_m), checker, ASLANT_RAD)
        after = slider.at(slider.spot + direction[:2] * length_m).at(path[-1])
        arm = after.checker(0).allow(there.limb.hand | there.carried, slider.moved, -math.inf)
        if (hit := arm.collision(path[-1])) and hit.obstacle in slider.moved:
            raise hit.failure(Code.GOAL_IN_COLLISION, "at the end of a push")
        return [PathSegment(phase, path, along=direction), *self.way_out(approach, after, direction)]

    def _phase(self, slider: Slider) -> tuple[Literal["slide", "drive"], float]:
        """The phase of a stroke, which is the slower one for what would coast far, and how far it then coasts."""
        coast_m = slider.coast_m(self.pace.slide_m_s)
        return ("slide", coast_m) if coast_m < BRISK_M else ("drive", slider.coast_m(self.pace.drive_m_s))


def _drag(slider: Slider, shift: Array, checker: CollisionChecker) -> list[PathSegment]:
    """Down onto the slider's top, along under a regulated force, and off it."""
    there = slider.group
    gap_m = gap_to_m(there, slider.entity, -UP)
    down = there.cartesian_path(there.tool.shifted(-UP * max(gap_m - HOVER_M, GAP_STEP_M)), checker)
    there = there.at(down[-1])
    path = there.cartesian_path(there.tool.shifted(shift), checker)
    bearing = [PathSegment("bear", each, along=-UP) for each in (path[:1], path)]
    lift = there.at(path[-1]).retreat([UP], [LIFT_M], checker)
    return [PathSegment("approach", down), *bearing, PathSegment("depart", lift)]


def _pushed(slider: Slider, leg: Leg, joints: Array) -> GroupState:
    """The group as a leg ends. An arm of few joints turns its hand on the way, which may take the slider further."""
    after = slider.at(leg.end).at(joints)
    for further_m in FURTHER_M:
        if after.scene.distance_m(after.state, after.limb.hand, slider.moved, OVERLAP_M) > -OVERLAP_M / 2:
            break
        after = slider.at(leg.end + leg.direction[:2] * further_m).at(joints)
    return after


def _stroke_m(roadmap: Roadmap, leg: Leg, roomy_m: float) -> float:
    """The length of a leg's first stroke. It never ends with the slider on the brink of a drop."""
    slider = roadmap.map.slider
    longest_m = float(np.interp(leg.room_m, (0, AMPLE_M), (CRAMPED_STROKE_M, roomy_m)))
    stroke_m = leg.length_m / math.ceil(leg.length_m / longest_m)
    if slider.slides:  # it cannot turn, and goes where the hand goes
        return leg.length_m
    margin_m = roadmap.map.read(roadmap.map.margin_m, leg.start + leg.direction[:2] * stroke_m)
    drops = roadmap.map.read(roadmap.map.margin_m, leg.end) < 0
    return roadmap.drop_stroke_m(leg) if drops and margin_m < slider.half_widths_m(leg.direction) else stroke_m
