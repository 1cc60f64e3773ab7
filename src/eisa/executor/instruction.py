"""One instruction, from its submission to its result: its state, and the events that tell of it."""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from eisa.executor.context import ExecutionContext, Tail
from eisa.executor.execution import Execution, timeout_s
from eisa.executor.opcodes.base import Operation
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.side_effects import MotionLog, SideEffects
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform
from eisa.isa.control import Handle
from eisa.isa.errors import Error
from eisa.isa.events import TRANSITIONS, Event, EventKind, Evidence, Result, State
from eisa.isa.instruction import Instruction


class ActiveInstruction:
    """A submitted instruction, with its lifecycle state and its events.

    `pausing` is what the client asked for; the state follows once the arm is at rest. `heard_s` is when its own client
    last called, if the executor's clients are told apart. The motion before it may leave it a `tail` to take over, or a
    `success_watch` that has followed its claim meanwhile.
    """

    operation: Operation[Any]

    def __init__(
        self,
        instruction: Instruction,
        digest: str,
        world: WorldModel,
        motions: MotionLog,
        publish: Callable[[Event], None],
    ) -> None:
        self.instruction = instruction
        self.digest = digest
        self._world = world
        self._publish = publish
        self.state = State.SUBMITTED
        self.pausing = False
        self.events: list[Event] = []
        self.execution: Execution | None = None
        self.result: Result | None = None
        self.started_s: float | None = None
        self.heard_s: float | None = None
        self.start_poses: Mapping[str, Transform] | None = None
        self.tail: Tail | None = None
        self.success_watch: TemporalPredicate | None = None
        self._motions = motions
        self._effects: SideEffects | None = None
        self.emit(EventKind.STATE_CHANGED)

    @property
    def timeout_s(self) -> float:
        """How long it may run."""
        return timeout_s(self.instruction)

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return 1 if self.state == State.SUCCEEDED else self.execution.context.progress if self.execution else 0

    def handle(self) -> Handle:
        """What a client is told of it."""
        return Handle(
            instruction_id=self.instruction.instruction_id,
            plan_id=self.instruction.plan_id,
            node_id=self.instruction.node_id,
            content_digest=self.digest,
            state=self.state,
            progress=self.events[-1].progress if self.result else self.progress,
            sequence=len(self.events) - 1,
            result=self.result,
        )

    def emit(self, kind: EventKind, evidence: tuple[Evidence, ...] = (), **details: Any) -> None:
        """Records and publishes its next event."""
        instruction = self.instruction
        world = self._world
        event = Event(
            event_id=uuid4(),
            instruction_id=instruction.instruction_id,
            plan_id=instruction.plan_id,
            node_id=instruction.node_id,
            sequence=len(self.events),
            timestamp=world.stamp,
            time_s=world.time_s,
            kind=kind,
            state=self.state,
            progress=self.progress,
            evidence=evidence,
            world_revision=world.revision,
            details=details,
            result=self.result,
        )
        self.events.append(event)
        self._publish(event)

    def enter(self, state: State) -> None:
        """Makes a transition of the lifecycle."""
        assert state in TRANSITIONS[self.state], f"{self.state} cannot become {state}"
        self.state = state
        self.emit(EventKind.STATE_CHANGED)

    def start(self, context: ExecutionContext, reason: str) -> None:
        """Begins to run it. `reason` says why its resource was chosen."""
        world = self._world
        context.success_watch = self.success_watch
        if self.tail:
            context.tail = self.tail
            context.took_over = True
            context.stop_monitors = [self.tail.monitors[-1], self.tail.blockage]
        self.execution = Execution(self.operation, context)
        self.started_s = world.time_s
        self.start_poses = world.poses
        self._effects = SideEffects(world, self._motions)
        self.enter(State.RUNNING)
        if context.resource:
            self.emit(EventKind.RESOURCE_BOUND, resource=context.resource, reason=reason)

    def advance(self) -> None:
        """Runs it for one tick."""
        assert self.execution is not None
        if self.state == State.PAUSED and not self.pausing and not self.execution.ending:
            self.enter(State.RUNNING)
        outcome = self.execution.tick(self.pausing)
        if outcome:
            self.finish(*outcome)
        elif self.state == State.RUNNING and self.execution.paused:
            self.enter(State.PAUSED)

    def finish(self, state: State, error: Error | None) -> None:
        """Ends it in this terminal state, and publishes its result."""
        assert state in TRANSITIONS[self.state], f"{self.state} cannot become {state}"
        instruction = self.instruction
        context = self.execution and self.execution.context
        self.state = state
        gathered = {
            key: getattr(context, key) for key in ("evidence", "readings", "outputs", "recovery_attempts") if context
        }
        self.result = Result(
            instruction_id=instruction.instruction_id,
            node_id=instruction.node_id,
            opcode=instruction.opcode,
            state=state,
            assurance="projected" if instruction.projected else "verified",
            error=error,
            started_s=self.started_s,
            ended_s=self._world.time_s,
            world_revision=self._world.revision,
            resources=(context.resource,) if context and context.resource else (),
            side_effects=self._effects.of(context.resource) if self._effects and context and context.resource else (),
            margins=self.execution.guard.margins if self.execution else {},
            **gathered,
        )
        self.emit(EventKind.RESULT, self.result.evidence)
        self.execution = None
        self.tail = self.success_watch = None
        if context:  # these refer back to it
            context.stop_monitors = []
            context.successor = context.tail = None
