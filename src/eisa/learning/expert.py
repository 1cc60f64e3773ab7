"""The demo bridge: the executor's own run of a task, handed out as actions. Whoever takes them steps the rollout."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple, cast

from eisa.api.result import Verdict
from eisa.api.runner import ExecutorClient, Runner
from eisa.api.session import Session
from eisa.executor.learned.spaces import Targets, Vector, Vectors
from eisa.hardware.mujoco_driver import SIMULATOR
from eisa.hardware.protocol import Command, Twist
from eisa.isa.annotations import SegmentHeading
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Failure
from eisa.isa.events import Event, State
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Node
from eisa.learning.env_factory import EnvFactory
from eisa.learning.rollout import Rollout
from eisa.learning.spare_joints import as_commanded
from eisa.robots.skills.endpoints import BASE_CONTROLLER

RATE = round(1 / SIMULATOR.period_s)


@dataclass
class Span:
    """The frames of one instruction: from `first`, and before `end`."""

    node_id: str
    opcode: str
    label: str
    resource: str
    segment: int
    first: int
    end: int | None = None
    succeeded: bool = False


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


class TaskProgramDemoBridge:
    """Turns the executor's run of a task into actions. Below the control rate it works a frame ahead, in a twin.

    `spans` grow as it goes. It is `active` until the expert has finished, and has a `verdict` after the last action.
    """

    def __init__(self, env: EnvFactory, rollout: Rollout) -> None:
        self._task = env.task
        self._rollout = rollout
        self._frames = 0
        self._segment = 0
        self._expert = (
            Expert(rollout.session, rollout.vectors) if rollout.fps == RATE else Expert(env.workcell.settled())
        )
        self._nodes: dict[object, Node] = {}
        self._headings: dict[int, SegmentHeading] = {}
        self._running: dict[object, Span] = {}
        self.spans: list[Span] = []
        self.active = True
        self.verdict: Verdict | None = None

    def segments(self) -> Iterator[DemoSegment]:
        """The demonstration, segment by segment."""
        for index, actions in groupby(self._actions(), lambda _: self._segment):
            heading = self._headings.get(index) or SegmentHeading(index=index, id="", name=self._task.name)
            yield DemoSegment(index, heading.name, heading.instruction or heading.name, actions)

    def _actions(self) -> Iterator[Vector]:
        rollout = self._rollout
        status, error = yield from self._demonstrate()
        self.active = False
        if not error:
            for action in chain([rollout.holding()], rollout.confirming()):
                yield from self._hand_out(action)
            if not rollout.succeeded:
                error = rollout.error or rollout.tracker.shortfall("when the expert had finished")
        for span in self._running.values():
            span.end = self._frames
        self.verdict = ("refused" if status == "refused" else "failed", error) if error else ("succeeded", None)

    def _demonstrate(self) -> Generator[Vector, None, Verdict]:
        rollout = self._rollout
        session = self._expert.session
        commands = list[Command]()
        count = 0
        try:
            source = self._task.source(session.executor.profile, session.executor.world())
        except Failure as failure:
            return "refused", failure.error
        ticks = Runner(self._note_graph, self._note_event).ticks(self._expert, source)
        while True:
            try:
                next(ticks)
            except StopIteration as end:
                return cast(Verdict, end.value)
            commands.append(self._expert.command)
            count += 1
            if session is not rollout.session:
                session.supervisor.apply(commands[-1])
            if (over := count * rollout.fps - (self._frames + 1) * RATE) >= 0:
                yield from self._hand_out(self._action(commands, over / rollout.fps / RATE))
                commands = commands[-1:]
                if rollout.error:
                    return "failed", rollout.error

    def _hand_out(self, action: Vector) -> Iterator[Vector]:
        before_s = self._rollout.time_s
        yield action
        self._frames += 1
        if self._rollout.time_s == before_s and not self._rollout.error:
            raise RuntimeError("step the environment with each action before taking the next")

    def _action(self, commands: list[Command], over_s: float) -> Vector:
        """The action of one frame, from the last command before it and those that reach `over_s` past its end.

        The filter's curve passes through the end of the frame if its control point lies half a frame further.
        """
        rollout = self._rollout
        last = commands[-1]
        own = commands[1:] if self._frames else commands
        joints = {}
        grips = {}
        for name, limb in rollout.session.assembly.limbs.items():
            position, velocity = last.joints[part := limb.manipulator.arm_part]
            then = velocity - (velocity - commands[-2:][0].joints[part].velocity) * RATE * over_s
            joints[name] = position - (velocity + then) / 2 * over_s + then / rollout.fps / 2
            if (effort := last.joints[part].effort) is not None:  # an action is a position, so it leads by the bend
                joints[name] += effort / rollout.session.assembly.model.actuator_gainprm[limb.servos, 0]
            grips[name] = last.grips[limb.manipulator.gripper_part]
        twists = (Twist(**each.controllers.get(BASE_CONTROLLER, {})) for each in own)
        twist = Twist(*(sum(rates) / len(own) for rates in zip(*twists, strict=True)))
        return rollout.action_for(Targets(joints, grips, twist))

    def _note_graph(self, graph: ActionGraph) -> None:
        self._nodes |= {node.instruction_id: node for node in graph.nodes}
        self._headings = {heading.index: heading for heading in graph.annotations.segments}

    def _note_event(self, event: Event) -> None:
        node = self._nodes[event.instruction_id]
        span = self._running.get(event.instruction_id)
        if event.state is State.RUNNING and not span and node.annotations.role != "barrier":
            self._segment = self._segment if (index := node.annotations.segment) is None else index
            span = Span(node.name, node.opcode, node.label, "", self._segment, self._frames)
            self._running[event.instruction_id] = span
            self.spans.append(span)
        if span and event.result:
            span.end = self._frames
            span.succeeded = event.result.state is State.SUCCEEDED
            span.resource = next(iter(event.result.resources), "")
            del self._running[event.instruction_id]
