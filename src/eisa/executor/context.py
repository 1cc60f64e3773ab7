"""What an opcode's behavior works with while its instruction runs. A behavior yields to let one tick pass."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic import JsonValue

from eisa.executor.control.controller import Slowdown
from eisa.executor.control.gripper import GripperController
from eisa.executor.control.joint_trajectory import JointTrajectoryController
from eisa.executor.control.manager import ControllerManager
from eisa.executor.control.trajectory import TrajectoryController
from eisa.executor.predicates.evaluate import PredicateEvaluator
from eisa.executor.predicates.temporal import TemporalPredicate, Verdict
from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind, Evidence, Reading
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Halt
from eisa.isa.predicates import Condition
from eisa.planning.constraints import PathConstraints
from eisa.planning.group import GroupState
from eisa.retarget.time_parameterization import Trajectory

T = TypeVar("T")
Behavior = Generator[None, None, T]


class Monitor(Protocol):
    """A check that runs in each period of a motion."""

    def check(self) -> None:
        """Raises `Failure` if the motion must not go on."""


class Tail(NamedTuple):
    """The end of a trajectory that the next one takes over. Its `monitors` watch it to the end of their overlap.

    `blockage` watches its path, for as long as the arm is on that.
    """

    trajectory: Trajectory
    monitors: list[Monitor]
    blockage: Monitor


class Successor(Protocol):
    """The motion that may take over an instruction's arm before that has come to rest."""

    def is_ready(self) -> bool:
        """Whether it would start in this tick. Ask in each tick, since the checks before it may have a `hold_for`."""

    def take_over(self, tail: Tail) -> None:
        """Has it start on this tail."""


@dataclass(eq=False)
class ExecutionContext:
    """The state of one running instruction, and its access to the robot.

    `station` is the robot's side, as in Drake: the manager of its controllers. `resource` is empty for an instruction
    that moves nothing. `halt` stops a scope. `borrow` binds the first free one of some resources to an instruction that
    began with none. `earlier` gives the poses that its plan's turns count from. `active_s` is its own clock, which
    stands still while it is paused. It has a `successor` if it may end in motion, and `took_over` if it began so.
    `success_watch` follows its contract's success, if that was begun before it started. The rest gathers its result.
    """

    instruction: Instruction
    station: ControllerManager
    evaluator: PredicateEvaluator
    resource: str
    emit: Callable[..., None]
    halt: Callable[[Halt], tuple[dict[str, Callable[[], bool]], list[str]]]
    borrow: Callable[[list[str]], bool]
    earlier: Callable[[], Mapping[str, Mapping[str, Transform]]] = dict
    successor: Successor | None = None
    tail: Tail | None = None
    took_over: bool = False
    success_watch: TemporalPredicate | None = None
    active_s: float = 0.0
    constraints: PathConstraints | None = None
    stop_monitors: list[Monitor] = field(default_factory=list)  # of the action under way, for when it is cut short
    evidence: list[Evidence] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    outputs: dict[str, JsonValue] = field(default_factory=dict)
    recovery_attempts: int = 0
    progress: float = 0.0

    @cached_property
    def world(self) -> WorldModel:
        """The world model."""
        return self.station.world

    @property
    def controller(self) -> TrajectoryController:
        """The controller of its joint group, be that an arm or the base."""
        return self.station.controllers[self.resource]

    @property
    def arm(self) -> JointTrajectoryController:
        """The same controller, for an instruction that is known to move an arm."""
        return self.station.arms[self.resource]

    @property
    def gripper(self) -> GripperController:
        """The controller of that arm's end effector."""
        return self.station.grippers[self.resource]

    @property
    def touchable(self) -> frozenset[str]:
        """The entities that the instruction allows the robot to touch."""
        return self.constraints.touchable if self.constraints else frozenset()

    @property
    def on_tail(self) -> bool:
        """Whether the arm plays the end of a trajectory that nothing has blended into yet."""
        return self.tail is not None and self.controller.trajectory is self.tail.trajectory

    def watch_tail(self) -> None:
        """Checks the monitors of a trajectory whose end is still being played, alone or within a blend."""
        if self.tail and (self.on_tail or self.controller.blending):
            for monitor in (*self.tail.monitors, *([self.tail.blockage] if self.on_tail else [])):
                monitor.check()
        else:
            self.tail = None

    def play_out(self, unless: Callable[[], bool] = lambda: False) -> Behavior[None]:
        """Waits for the end of the tail, under its monitors, `unless` there comes a reason not to."""
        while self.on_tail and not unless():
            self.watch_tail()
            yield

    def plan_async(self, work: Callable[[GroupState], T]) -> Behavior[T]:
        """Plans outside the tick, if the manager has a worker for that. The arm ends its tail, and then holds still."""
        state = self.station.reservations.forecast(self.world.scene, self.station.state(self.resource))
        group = GroupState(self.station.scene, replace(state, earlier=self.earlier()), self.resource)
        if self.station.worker is None:
            return work(group)
        future = self.station.worker.submit(work, group)
        while not future.done():
            self.station.planning = True
            self.watch_tail()
            yield
        return future.result()

    def await_true(self, predicate: Condition, within_s: float) -> Behavior[Verdict]:
        """Waits for a predicate, and gives its first true verdict or its last. A `hold_for` adds to the time."""
        begun = self.success_watch if predicate is self.instruction.contract.success else None
        watch = begun or TemporalPredicate(predicate, self.evaluator)
        provisional = False
        end_s = self.active_s + within_s + watch.needs_s
        while (verdict := watch.look()).truth != "true" and self.active_s < end_s - 1e-9:
            if verdict.pending and not provisional:
                provisional = True
                self.emit(EventKind.GOAL_PROVISIONAL, evidence=verdict.evidence)
            self.watch_tail()
            yield
        return verdict

    def require(self, predicate: Condition, within_s: float, code: str = Code.GOAL_NOT_REACHED) -> Behavior[None]:
        """Waits for a predicate, keeps the verdict as evidence, and raises unless it is true."""
        verdict = yield from self.await_true(predicate, within_s)
        self.evidence += verdict.evidence
        if verdict.truth != "true":
            unknown = verdict.truth == "unknown" and not verdict.pending and code.startswith("EXECUTION")
            details: dict[str, Any] = {"claims": [each.claim for each in verdict.evidence if each.truth != "true"]}
            raise Failure(Code.GOAL_UNVERIFIED if unknown else code, str(verdict), **details)

    def revalidate(self) -> Behavior[None]:
        """Raises unless the predicates that the contract asks to have checked again still hold."""
        kept = len(self.evidence)
        for predicate in self.instruction.contract.policy.revalidate:
            yield from self.require(predicate, 0, Code.UNSATISFIED)
        del self.evidence[kept:]

    def brake(self) -> Behavior[None]:
        """Brings the arm to rest on its path. It goes on at the next tick, unless its trajectory is dropped."""
        self.controller.stop(Slowdown.BEHAVIOR)
        while not self.controller.at_rest:
            yield
        yield  # to see it at rest
        self.controller.resume(Slowdown.BEHAVIOR)
