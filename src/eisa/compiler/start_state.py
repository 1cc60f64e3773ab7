"""The state from which a program is compiled: its beginning, or wherever a failure has left it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from eisa.compiler.methods import Method
from eisa.compiler.steps import ProgramStep
from eisa.compiler.transfers import Regrasp
from eisa.isa.base import LARGEST, Model
from eisa.isa.goals import RelationGoal
from eisa.isa.instruction import Node
from eisa.isa.orientation import Orientation
from eisa.isa.predicates import EventSeen, Lifted, PoseIn, Poured
from eisa.isa.spatial import WORLD, Box, Placement, Position, Region3D


@dataclass(frozen=True)
class Recovery:
    """What the graph of a recovery must know of the run so far. Steps go by their names in the first graph."""

    number: int
    failed_id: UUID  # of the instruction that it answers
    first_plan_id: UUID  # harm counts from that plan, so that a recovery forgives none
    remaining: frozenset[str] = frozenset()  # the steps to run
    submitted: frozenset[str] = frozenset()  # the steps of the earlier graphs
    baselines: Mapping[tuple[str, str], Placement] = field(default_factory=dict)  # by baseline step and entity
    set_aside: Mapping[int, str] = field(default_factory=dict)  # by pick, the surface that its object goes to first
    clearing: tuple[ProgramStep, ...] = ()  # the steps by which the earlier graphs moved their obstacles

    @property
    def prefix(self) -> str:
        """What its node ids begin with."""
        return f"recovery{self.number}."

    def placed(self, step: ProgramStep) -> ProgramStep:
        """The step as one of this recovery."""
        annotations = step.annotations.model_copy(update={"recovery": self.number, "origin": step.name})
        return step._replace(name=self.prefix + step.name, annotations=annotations)

    def node(self, step: ProgramStep) -> Node:
        """The node of a step that `placed` gave. Its predicates refer to the nodes of this graph."""
        return step.node().rewritten(self._rebased).model_copy(update={"parent_id": self.failed_id})

    def _rebased(self, part: Model) -> Model:
        if isinstance(part, Lifted) and (start := self.baselines.get((part.since, part.entity.id))):
            x, y, z = start.position.value  # a lift counts from where its segment began, not from where it fell to
            above = Box(center=Position.of((x, y, z + part.height + LARGEST / 2)), size=Position.of([LARGEST] * 3))
            return PoseIn(subject=part.entity, region=Region3D(frame=WORLD, value=above))
        if isinstance(part, Orientation) and part.since:
            return self._turn_rebased(part, part.since)
        if isinstance(part, Lifted | Poured):
            return part.model_copy(update={"since": self.prefix + part.since})
        if isinstance(part, EventSeen) and (node_id := part.filter.get("node_id")):
            return part.model_copy(update={"filter": {**part.filter, "node_id": f"{self.prefix}{node_id}"}})
        return part

    def _turn_rebased(self, part: Orientation, since: str) -> Orientation:
        """A turn counts from how its object stood at first, and never from how it has come to lie."""
        start = next((pose for (step, _), pose in self.baselines.items() if step == since), None)
        if start is None:
            return part.model_copy(update={"since": self.prefix + since})
        return part.model_copy(update={"since": None, "start_xyzw": start.quaternion_xyzw})


@dataclass(frozen=True)
class Obstacle:
    """A thing that is moved to `goal` ahead of the call `pick`, since it is in the way of that or of its place."""

    name: str
    pick: int
    goal: RelationGoal

    def owns(self, step: ProgramStep) -> bool:
        """Whether this is one of the steps that move it."""
        return (step.annotations.origin or step.name).startswith(f"call{self.pick}.{self.name}.aside.")


@dataclass(frozen=True)
class StartState:
    """Where a graph starts. By default that is the program's beginning, with empty hands."""

    world_revision: int | None = None
    held: Mapping[str, str] = field(default_factory=dict)  # each held object's hand; its pick is left out
    regrasps: Mapping[int, Regrasp] = field(default_factory=dict)  # by the call that sets the object down
    recovery: Recovery | None = None
    obstacles: tuple[Obstacle, ...] = ()  # in the order of their moves
    methods: Mapping[int, Method] = field(default_factory=dict)  # by the call that works a mechanism, if not the usual


BEGINNING = StartState()
