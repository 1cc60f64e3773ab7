"""The first half of the approach to a grasp, as the end of the motion that leads up to it."""

from contextlib import suppress

from eisa.isa.errors import Failure
from eisa.isa.predicates import AnyOf
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.move_to import tool_at
from eisa.planning.stages.pick import grasp_pose

LEAST_STANDOFF_M = 0.02


class LeadIn(Stage):
    """Goes on along the line to the grasp that the hand has lined up with, to a shorter standoff.

    The transit can then blend into that line, and the hand be verified on it, in passing or at its end. An `optional`
    one is for a learned policy: that is aimed at the whole standoff, where there is room for its errors, and may also
    end where a demonstration does.
    """

    def __init__(self, *, optional: bool) -> None:
        self._optional = optional

    def solutions(self, group: GroupState) -> Solutions:
        target = group.state.grasp_targets[group.resource]
        solution = Solution(group, (), tool_at(group, target.entity))
        with suppress(Failure):  # the grasp itself will say what is in the way
            line = group.cartesian_path(grasp_pose(group, target))
            path = line[: len(line) // 2 + 1]
            end = group.at(path[-1])
            has_room = end.tool.distance_to(group.arm.tool(line[-1])) > LEAST_STANDOFF_M
            if has_room and self._optional:
                solution = Solution(group, (), AnyOf(of=(tool_at(group, target.entity), tool_at(end, target.entity))))
            elif has_room:
                midway = group.at((path[len(path) // 2] + path[(len(path) - 1) // 2]) / 2)
                segment = PathSegment("approach", path)
                solution = Solution(
                    end, (segment,), tool_at(end, target.entity), passing=tool_at(midway, target.entity)
                )
        yield solution
