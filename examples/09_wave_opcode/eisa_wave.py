"""The opcode org.example/WAVE@1.0: the tool goes sideways and back."""

from typing import Annotated

from pydantic import Field

from eisa.executor.extension import Declaration, Extension, GroupState, Motion, PathSegment, Solution, Solutions
from eisa.isa.base import Model
from eisa.isa.predicates import PoseIn
from eisa.isa.quantities import ABOVE_ZERO, Length
from eisa.isa.references import ANY_END_EFFECTOR, ResourceSelector
from eisa.isa.spatial import WORLD, Placement, PoseSE3, Position


class Wave(Model):
    resource: ResourceSelector = ANY_END_EFFECTOR
    width: Annotated[Length, ABOVE_ZERO]
    times: Annotated[int, Field(ge=1, le=10)] = 1


class WaveOperation(Motion[Wave]):
    extension = Extension(
        "org.example/WAVE@1.0",
        Wave,
        Declaration(
            preconditions="The line to the side is clear.",
            principal_effect="The tool moves sideways by `width` and back, `times` times.",
            success="The tool is back where it began.",
            failure="As for REACH.",
            safety="The instruction's envelope, in full.",
            result_fields=(),
            resources="One end effector.",
            degradation="None: it is refused if it cannot be done whole.",
        ),
    )

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    def solutions(self, group: GroupState) -> Solutions:
        out = group.cartesian_path(group.tool.shifted(group.tool.rotation[:, 1] * self.parameters.width))
        start = PoseSE3(frame=WORLD, value=Placement(position=Position.of(group.tool.position)))
        segments = (PathSegment("transit", out), PathSegment("transit", out[::-1])) * self.parameters.times
        yield Solution(group, segments, PoseIn(subject=self.agent, pose=start))
