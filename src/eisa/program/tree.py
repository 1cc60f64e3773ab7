"""A program as its author writes it: a bounded tree of nodes."""

from typing import Annotated, Literal

from pydantic import Field

from eisa._util.documents import Location
from eisa.isa.base import Flag, Id, Integer, Model, Number
from eisa.isa.predicates import Predicate
from eisa.program.calls import CallCfg
from eisa.program.targets import CyclicPoseTargetCfg
from eisa.program.validators import ValidatorCfg, WaitStableCfg

Text = Annotated[str, Field(max_length=100_000)]


class InvokeCfg(Model):
    """A node that makes one call."""

    kind: Literal["invoke"] = "invoke"
    call: CallCfg


class SequenceCfg(Model):
    """A node that runs its items in order."""

    kind: Literal["sequence"] = "sequence"
    items: Annotated[tuple["NodeCfg", ...], Field(min_length=1)]


class RepeatCfg(Model):
    """A node that runs its body `count` times."""

    kind: Literal["repeat"] = "repeat"
    count: Annotated[Integer, Field(ge=1, le=1000)]
    body: "NodeCfg"


class SegmentCfg(Model):
    """A named stretch of the task. Its steps run first, then `post`, then `validators`."""

    kind: Literal["segment"] = "segment"
    name: Id
    steps: "NodeCfg"
    post: tuple[WaitStableCfg, ...] = ()
    validators: tuple[ValidatorCfg, ...] = ()
    instruction: Text | None = None
    recovery_only: Flag = False  # its effects hold at the start, so it runs only in a recovery that finds them undone


class BarrierCfg(Model):
    """The point at which parallel branches meet. `timeout_steps` counts the format's control steps of 0.04 s."""

    kind: Literal["barrier"] = "barrier"
    name: Id
    timeout_steps: Annotated[Integer, Field(gt=0)] = 1000
    failure_policy: Literal["fail_fast"] = "fail_fast"


class ParallelCfg(Model):
    """A node that runs its branches at once, each with a hand of its own."""

    kind: Literal["parallel"] = "parallel"
    branches: Annotated[tuple["NodeCfg", ...], Field(min_length=2)]
    barrier: BarrierCfg


NodeCfg = Annotated[InvokeCfg | SequenceCfg | RepeatCfg | SegmentCfg | ParallelCfg, Field(discriminator="kind")]


class TaskProgramIntegrationCfg(Model):
    """What a stand-alone program was written for."""

    robot_profile: Id
    scene_registry: Id
    runtime_preset: Id


class TaskProgramCfg(Model):
    """A whole program, as its file has it."""

    program_id: Id
    instruction: Text | None = None
    integration: TaskProgramIntegrationCfg | None = None
    targets: dict[Id, CyclicPoseTargetCfg] = Field(default_factory=dict)
    program: NodeCfg | None  # None does nothing but check the goals
    goals: tuple[Predicate, ...] = ()  # what the final check requires, in place of the calls' effects
    max_speed: Annotated[Number, Field(ge=0.001, le=100)] | None = None  # of each tool point, in m/s
    protected: tuple[Id, ...] = ()  # the entities that the robot must not touch, nor any part of them
    unmoved: tuple[Id, ...] = ()  # the entities that must not have moved at the end
    may_set_aside: Flag = False  # whether a thing in the way of a pick or a place may be moved


def children(node: NodeCfg, location: Location) -> list[tuple[NodeCfg, Location]]:
    """The nodes directly below one, each with its place in the document."""
    match node:
        case SequenceCfg():
            return [(item, (*location, "items", index)) for index, item in enumerate(node.items)]
        case ParallelCfg():
            return [(branch, (*location, "branches", index)) for index, branch in enumerate(node.branches)]
        case RepeatCfg():
            return [(node.body, (*location, "body"))]
        case SegmentCfg():
            return [(node.steps, (*location, "steps"))]
        case InvokeCfg():
            return []
