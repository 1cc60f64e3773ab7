"""Driving a mechanism's joint, such as that of a nail, with the face of a held tool."""

from dataclasses import replace

from eisa.geometry.transform import Array
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.push_pose import push_points
from eisa.planning.samplers.tool_contact import sample_tool_approaches
from eisa.planning.stage import Rejection, Solution, Solutions
from eisa.planning.stages.articulation import follow_stroke
from eisa.planning.stages.contact import GAP_STEP_M, ContactStage, force_direction, gap_to_m


class Strike(ContactStage):
    """Brings a face of the tool square onto the part, and follows the joint with it, within the force budget.

    A `push` is to last, and a `press` may spring back.
    """

    def serves(self, group: GroupState) -> bool:
        holds_tool = group.load and not group.load.jointed
        return bool(holds_tool and self.stroke and self.exert.interaction in ("push", "press"))

    def solutions(self, group: GroupState) -> Solutions:
        assert self.stroke
        if not self.stroke.travel(group):
            yield self.solution(group, [])
            return
        if self.stroke.spring_n(group) > 0 and self.exert.interaction == "push":
            cause = f"{self.stroke.entity!r} is on a spring, and would not stay driven in; press it instead"
            raise Failure(Code.UNSTABLE, cause, entity=self.stroke.entity)
        for point, direction in push_points(group, self.stroke, force_direction(group, self.exert)):
            for approach in sample_tool_approaches(group, self.exert, point, direction):
                try:
                    yield approach if isinstance(approach, Rejection) else self._drive(group, approach, direction)
                except Failure as failure:
                    yield Rejection(failure, rank=2)

    def _drive(self, group: GroupState, approach: Array, direction: Array) -> Solution:
        assert self.stroke
        entity = self.stroke.entity
        touchable = group.constraints.touchable | group.scene.subtree(entity)
        there = replace(group.at(approach[-1]), constraints=replace(group.constraints, touchable=touchable))
        gap_m = max(gap_to_m(there, entity, direction) - GAP_STEP_M, GAP_STEP_M)
        contact = there.cartesian_path(there.tool.shifted(direction * gap_m))
        followed = follow_stroke(there.at(contact[-1]), self.stroke)
        drives = (PathSegment("drive", path, along=direction) for path in (contact, followed.path))
        after = replace(followed.after, constraints=group.constraints)
        return self.solution(after, [PathSegment("approach", approach), *drives], group.transit(approach[0]))
