"""Pushing or pulling an object to a place with a held tool."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm
from eisa.geometry.working_faces import Loop, loops
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.pushing.goals import GoalSpots
from eisa.planning.pushing.slider import Slider
from eisa.planning.pushing.tipping import tipping_check
from eisa.planning.samplers.fingertip_contact import Approach
from eisa.planning.samplers.tool_contact import sample_threading_approaches, sample_tool_approaches
from eisa.planning.stage import Rejection
from eisa.planning.stages.push import Push
from eisa.planning.stages.roll import Roll

BACK_OFF_M = 0.008  # so that the tool does not rub as it leaves
SLIPS_OUT = -0.1  # the least cosine between the way into a loop and the way that it is pulled


class PushWithTool(Push):
    """Follows a route as the fingertips would. A pull threads a loop of the slider, or else hooks it from beyond."""

    longest_stroke_m = 0.1  # a tool's face may be narrow, and then what it pushes turns away sooner

    def has_pusher(self, group: GroupState) -> bool:
        return bool(group.load and not group.load.jointed) and self.exert.interaction in ("push", "pull")

    def check(self, slider: Slider, goals: GoalSpots, slack_m: float = 0) -> None:
        """Raises too for a grasp with which no loop can be threaded, so that another is tried at once."""
        group = slider.group
        assert group.load
        super().check(slider, goals, group.scene.solid(group.load.entity).radius_about(group.load.grasp.contact))
        failure = None
        for path in self._threadings(slider, np.append(goals.spots[0] - slider.spot, 0)):
            if not isinstance(path, Rejection):
                return
            failure = path.failure
        if failure:
            raise failure

    def approaches(self, slider: Slider, direction: Array) -> Iterator[Approach | Rejection]:
        group = slider.group
        for path in self._paths(slider, direction):
            yield path if isinstance(path, Rejection) else Approach(path, group.at(path[-1]))

    def transit(self, group: GroupState, approach: Approach) -> Callable[[], list[PathSegment]]:
        return group.transit(approach.path[0])

    def way_out(self, approach: Approach, after: GroupState, direction: Array) -> list[PathSegment]:
        """Back from the slider, and out the way that it came in."""
        checker = after.checker().allow(after.limb.hand | after.carried, after.scene.subtree(self.exert.target.id), -1)
        back = after.cartesian_path(after.tool.shifted(-direction * BACK_OFF_M), checker)
        way_in = approach.there.tool.position - after.arm.tool(approach.path[0]).position
        out = after.at(back[-1]).retreat([-way_in / norm(way_in)], (norm(way_in), STANDOFFS_M[-1]), checker)
        return [PathSegment("depart", back), PathSegment("depart", out)]

    def _threadings(self, slider: Slider, direction: Array) -> Iterator[Array | Rejection]:
        """Drawn by a loop, a loose object would swing round, which a route does not allow for. So it takes slides."""
        if self.exert.interaction == "pull" and slider.slides:
            for loop in _loops(slider.body.shape, slider.pose.rotation.round(3).tobytes()):
                if loop.inward @ direction > SLIPS_OUT * norm(direction):
                    there = loop._replace(mouth=loop.mouth + slider.pose.position)
                    yield from sample_threading_approaches(slider.group, self.exert, there, direction)

    def _paths(self, slider: Slider, direction: Array) -> Iterator[Array | Rejection]:
        group = slider.group
        threadings = self._threadings(slider, direction)
        if (first := next(threadings, None)) is not None:
            yield first
            yield from threadings
            return
        height_m = slider.body.center[2] if slider.slides else slider.bottom_m
        rear = np.append(slider.spot, height_m) - direction * slider.half_widths_m(-direction)
        check = tipping_check(slider, group, rear, direction)
        yield from sample_tool_approaches(group, self.exert, rear, direction, floor_m=slider.bottom_m, check=check)


class RollWithTool(PushWithTool, Roll):
    """Sets a ball going with a tool."""


@lru_cache(maxsize=16)
def _loops(shape: ConvexSet, rotation: bytes) -> list[Loop]:
    """The loops of a shape that is turned so, about its own origin, along the level axes of its frame."""
    turn = np.frombuffer(rotation).reshape(3, 3)
    along = turn[:, np.abs(turn[2]).argmin()] * (1, 1, 0)
    headings = np.array([along, cross(UP, along), -along, -cross(UP, along)]) / norm(along)
    return list(loops(shape.moved(Transform(np.zeros(3), turn)), headings))
