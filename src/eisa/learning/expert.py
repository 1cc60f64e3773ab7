"""The demo bridge: the executor's own run of a task, handed out as actions. Whoever takes them steps the rollout."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import NamedTuple, cast

from eisa.api.result import Verdict
from eisa.api.runner import ExecutorClient, Runner
from eisa.api.session import Session
from eisa.executor.learned.spaces import Targets, Vector, Vectors
from eisa.hardware.protocol import Command
from eisa.isa.annotations import SegmentHeading
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Failure
from eisa.isa.events import Event, State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.isa.parameters import PASSIVE
from eisa.learning.dwell import Dwell
from eisa.learning.env_factory import EnvFactory
from eisa.learning.frame_sampler import FrameSampler
from eisa.learning.language.steps import StepTexts
from eisa.learning.perturbation import Leeway, Perturbation
from eisa.learning.rollout import Rollout
from eisa.learning.spare_joints import as_commanded


@dataclass
class Span:
    """The frames of one instruction: from `first`, and before `end`. `text` says what it does, in plain words."""

    node_id: str
    opcode: str
    label: str
    resource: str
    segment: int
    first: int
    end: int | None = None
    succeeded: bool = False
    text: str = ""


class DemoSegment(NamedTuple):
    """One segment of a demonstration. Each action is made on demand, from the state that the last one left."""

    index_in_program: int
    name: str
    instruction: str
    actions: Iterator[Vector]


@dataclass
class Expert(ExecutorClient):
    """An executor client that applies no command itself. `follow` yields None when there is a `command` to apply."""

    session: Session
    vectors: Vectors | None = None  # through which its commands reach the session, if they do
    command: Command = field(default_factory=Command)

    def discover(self) -> CapabilityProfile:
        return self.session.executor.profile

    def world(self) -> WorldView:
        return self.session.executor.world()

    def submit(self, work: ActionGraph) -> Receipt:
        return self.session.executor.submit(work)

    def follow(self, graph: ActionGraph) -> Iterator[Event | None]:
        executor = self.session.executor
        yield from executor.drain()
        while not executor.idle:
            executor.heartbeat()
            seen = self.session.supervisor.observe()
            if self.vectors:
                seen = as_commanded(seen, self.command, self.session.assembly, self.vectors)
            self.command = executor.step(seen)
            executor.drain_actions()
            yield from executor.drain()
            yield None


class Frame(NamedTuple):
    """One frame of the expert's run. It is `passive` if no instruction that moves the robot is under way."""

    targets: Targets
    segment: int
    passive: bool
    leeway: Leeway | None


class TaskProgramDemoBridge:
    """Turns the executor's run of a task into actions. Below the control rate, or with `noise`, it works in a twin.

    `spans` grow as it goes. It is `active` until the expert has finished, and has a `verdict` after the last action.
    `label` is the action last handed out, without its noise; None if that only holds still while the expert waits.
    """

    def __init__(self, env: EnvFactory, rollout: Rollout, noise: float = 0.0, texts: StepTexts | None = None) -> None:
        self._task = env.task
        self._texts = texts
        self._rollout = rollout
        self._steps = 0
        self._segment = 0
        self._latest_segment = 0
        env.check_demonstrable(rollout.fps, noise)
        rate = round(1 / rollout.session.driver.info.period_s)
        if rollout.fps == rate and not noise:
            self._expert = Expert(rollout.session, rollout.vectors)
        else:
            self._expert = Expert(env.workcell.settled())
        session = self._expert.session
        self._sampler = FrameSampler(session.assembly, session.supervisor.observe(), rate, rollout.fps)
        self._noise = Perturbation(session, rollout, noise, env.workcell.spec.seed) if noise else None
        self._dwell = Dwell(rollout)
        self._nodes: dict[object, Node] = {}
        self._headings: dict[int, SegmentHeading] = {}
        self._running: dict[object, Span] = {}
        self._own_verdict: Verdict = "failed", None
        self.spans: list[Span] = []
        self.active = True
        self.label: Vector | None = None
        self.verdict: Verdict | None = None

    def segments(self) -> Iterator[DemoSegment]:
        """The demonstration, segment by segment."""
        for index, actions in groupby(self._actions(), lambda _: self._segment):
            heading = self._headings.get(index) or SegmentHeading(index=index, id="", name=self._task.name)
            yield DemoSegment(index, heading.name, heading.instruction or heading.name, actions)

    def _actions(self) -> Iterator[Vector]:
        rollout = self._rollout
        for ahead in _windows(self._frames(), 1 + (self._noise.frames_ahead if self._noise else 0)):
            yield from self._hand_out(*self._action(ahead))
            if rollout.error:
                break
        self.active = False
        status, error = ("failed", rollout.error) if rollout.error else self._own_verdict
        if not error:
            for action in chain([rollout.holding()], rollout.confirming()):
                yield from self._hand_out(None, action)
            if not rollout.succeeded:
                error = rollout.shortfall("when the expert had finished")
        for span in self._running.values():
            span.end = self._steps
        self.verdict = ("refused" if status == "refused" else "failed", error) if error else ("succeeded", None)

    def _frames(self) -> Iterator[Frame]:
        """Runs the expert to its end. Without a twin, the rollout must be stepped after each frame."""
        session = self._expert.session
        try:
            source = self._task.source(session.executor.profile, session.executor.world())
        except Failure as failure:
            self._own_verdict = "refused", failure.error
            return
        ticks = Runner(self._note_graph, self._note_event).ticks(self._expert, source)
        while True:
            try:
                next(ticks)
            except StopIteration as end:
                self._own_verdict = cast(Verdict, end.value)
                return
            command = self._expert.command
            targets = self._sampler.add(command, session.supervisor.observe())
            if session is not self._rollout.session:
                session.supervisor.apply(self._noise.slipped(command) if self._noise else command)
            if targets:
                passive = all(span.opcode in PASSIVE for span in self._running.values())
                yield Frame(
                    targets, self._latest_segment, passive, self._noise.leeway(targets) if self._noise else None
                )

    def _action(self, ahead: Sequence[Frame]) -> tuple[Vector | None, Vector]:
        """The label of the first of these frames, and the action to apply."""
        rollout = self._rollout
        frame = ahead[0]
        self._segment = frame.segment
        corrected = applied = frame.targets
        if self._noise:
            corrected, applied = self._noise.step(frame.targets, [each.leeway for each in ahead if each.leeway])
        action = rollout.action_for(applied)
        if self._dwell.is_waiting(applied, action, passive=frame.passive):
            return None, rollout.holding()
        return action if corrected is applied else rollout.action_for(corrected), action

    def _hand_out(self, label: Vector | None, action: Vector) -> Iterator[Vector]:
        before_s = self._rollout.time_s
        self.label = label
        yield action
        self._steps += 1
        if self._rollout.time_s == before_s and not self._rollout.error:
            raise RuntimeError("step the environment with each action before taking the next")

    def _note_graph(self, graph: ActionGraph) -> None:
        self._nodes |= {node.instruction_id: node for node in graph.nodes}
        self._headings = {heading.index: heading for heading in graph.annotations.segments}

    def _note_event(self, event: Event) -> None:
        node = self._nodes[event.instruction_id]
        span = self._running.get(event.instruction_id)
        if event.state is State.RUNNING and not span and node.annotations.role != "barrier":
            index = self._latest_segment if node.annotations.segment is None else node.annotations.segment
            self._latest_segment = index
            span = Span(node.name, node.opcode, node.label, "", index, self._sampler.frames)
            span.text = self._texts.text(node) if self._texts else ""
            self._running[event.instruction_id] = span
            self.spans.append(span)
        if span and event.result:
            span.end = self._sampler.frames
            span.succeeded = event.result.state is State.SUCCEEDED
            span.resource = next(iter(event.result.resources), "")
            del self._running[event.instruction_id]


def _windows(frames: Iterator[Frame], size: int) -> Iterator[Sequence[Frame]]:
    """Each frame with those that follow it, up to `size` in all. None is made before it is needed."""
    window = deque(islice(frames, size))
    while window:
        yield window
        window.popleft()
        window.extend(islice(frames, 1))
