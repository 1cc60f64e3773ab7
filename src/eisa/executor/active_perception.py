"""Moves a wrist camera until something is seen well enough, under the instruction's envelope and monitors."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.controller import Slowdown
from eisa.executor.motion_plan import MotionPlan
from eisa.executor.motion_request import constrained, plan_and_execute
from eisa.executor.next_best_view import (
    View,
    ViewConstraint,
    close_ups,
    path_to_view,
    survey,
    working_area,
    wrist_camera,
)
from eisa.executor.pose_tracker import SearchHistory
from eisa.executor.retry import with_retries
from eisa.geometry.region import Zone
from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Observed
from eisa.isa.references import EntityRef
from eisa.model.mobile_base import planar
from eisa.planning.group import GroupState
from eisa.robots.description import Camera

DWELL_S = 0.5  # for a few frames, before it moves and at each view
NEW_LEAD_M = 0.05  # from each place where the thing has been looked for
MOST_LEADS = 3


class VisualSearch:
    """A visual search with one arm.

    `wanted` gives what is still to be seen, and is asked at each tick. `views` counts those that it went to.
    """

    def __init__(
        self,
        context: ExecutionContext,
        wanted: Callable[[], list[str]],
        zones: list[Zone],
        view_constraint: ViewConstraint,
    ) -> None:
        assert context.world.tracker
        self._context = context
        self._tracker = context.world.tracker
        self._wanted = wanted
        self._zones = zones
        self._vantage = view_constraint
        self._followed: dict[str, list[Array]] = defaultdict(list)
        self._located: set[str] = set()
        self._served: set[str] = set()  # by a view that it reached
        self._refusal = "the robot has no camera that it can move"
        self._eyes: list[Transform] = []
        self.views = 0

    def run(self) -> Behavior[None]:
        """Looks until nothing is wanted, or no view is left."""
        yield from self._look()
        world = self._context.world
        trails = self._tracker.searches
        missing = self._pending()
        for name in self._located - set(missing):
            trails.pop(name, None)
        for name in missing:
            stands, eyes, *_ = trails.get(name, SearchHistory())
            stands = (*stands, planar(world.base))
            lead = self._tracker.last_detections.get(name)
            trails[name] = SearchHistory(stands, (*eyes, *self._eyes), lead, self._tallest())

    def _look(self) -> Behavior[None]:
        context = self._context
        assembly = self._context.world.assembly
        yield from self._dwell()
        arms = [each for each in assembly.limbs if context.resource in ("", each) and wrist_camera(assembly, each)]
        while arms and self._pending() and not context.resource and not context.borrow(arms):
            yield
        if assembly.base and context.resource and context.resource not in assembly.limbs:
            self._refusal = "a base drives only to what has been seen; put an eisa.scan for it first"
        if not (camera := arms and context.resource and wrist_camera(assembly, context.resource)):
            return
        for view, names in self._views(camera):
            if not self._pending():
                return
            if names and not set(names) & set(self._pending()):
                continue
            try:
                yield from with_retries(context, partial(self._visit, camera, view), ())
            except Failure as failure:
                if not failure.error.matches("PLANNING") or failure.error.code == Code.START_IN_COLLISION:
                    raise
                self._refusal = failure.error.message
                continue
            self.views += 1
            self._eyes.append(
                context.world.tool(context.resource) @ Transform.of(camera.position_m, camera.quaternion_xyzw)
            )
            if names or self._vantage.admits(*view):
                self._served.update(names or set(self._pending()) - self._located)
            else:
                self._refusal = "the arm gets to no place within the viewpoint's bounds"
            yield from self._dwell()

    def failure(self, name: str) -> Failure:
        """Why the search left this unseen."""
        if name not in self._served:
            cause = f"no view of {name!r} can be reached: {self._refusal}"
            return Failure(Code.VIEWPOINT_UNREACHABLE, cause, entity=name)
        if name in self._located:
            cause = f"{name!r} was seen, but not as well as was asked, from {self.views} views"
            return Failure(Code.UNCERTAIN, cause, entity=name, views=self.views)
        code = Code.LOST_TRACK if name in self._context.world.poses else Code.NOT_FOUND
        return Failure(code, f"{name!r} was not found from {self.views} views", entity=name, views=self.views)

    def _pending(self) -> list[str]:
        self._located.update(self._context.world.now.poses)
        return list(self._wanted())

    def _dwell(self) -> Behavior[None]:
        end_s = self._context.active_s + DWELL_S
        while self._pending() and self._context.active_s < end_s:
            yield

    def _views(self, camera: Camera) -> Iterator[tuple[View, list[str]]]:
        """Each with what it is meant for. A glimpse is followed up before the survey goes on."""
        world = self._context.world
        (tallest_m, _) = self._tallest()
        yield from self._close_ups()
        for view in survey(self._zones or [working_area(world.assembly, world.base)], camera, world.base, tallest_m):
            if self._located.issuperset(self._pending()):
                return
            yield view, []
            yield from self._close_ups()

    def _tallest(self) -> tuple[float, str]:
        world = self._context.world
        unseen = {name: world.scene.solid(name) for name in world.scene.movable if name not in world.now.poses}
        sizes = ((norm(np.ptp(each.vertices, axis=0)), name) for name, each in unseen.items() if each.parts)
        return max(sizes, default=(0, ""))

    def _close_ups(self) -> Iterator[tuple[View, list[str]]]:
        for name in self._pending():
            lead = self._tracker.last_detections.get(name)
            followed = self._followed[name]
            if lead is None or len(followed) == MOST_LEADS or any(norm(lead - at) < NEW_LEAD_M for at in followed):
                continue
            followed.append(lead)
            self._refusal = "no place within the viewpoint's bounds looks at it"
            if name in self._located:
                self._served.discard(name)
            yield from ((view, [name]) for view in close_ups(lead, self._tracker.shape(name).radius_m, self._vantage))

    def _visit(self, camera: Camera, view: View) -> Behavior[None]:
        """Stops short once nothing more is wanted."""
        context = self._context
        if not (pending := self._pending()):
            return

        def planned(group: GroupState) -> MotionPlan:
            return MotionPlan(
                *path_to_view(constrained(context.instruction, group), camera, view),
                Observed(entity=EntityRef(id=pending[0])),
            )

        for _ in plan_and_execute(context, planned):
            yield
            if not self._pending():
                context.controller.stop(Slowdown.TARGET_SEEN)
            else:
                context.controller.resume(Slowdown.TARGET_SEEN)
            if context.controller.slowed_by(Slowdown.TARGET_SEEN) and context.controller.at_rest:
                context.controller.drop()
                context.station.reservations.leave(context.resource)
                break
        context.controller.resume(Slowdown.TARGET_SEEN)
