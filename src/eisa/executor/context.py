"""What an opcode's behavior works with while its instruction runs. A behavior yields to let one tick pass."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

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

T = TypeVar("T")
Behavior = Generator[None, None, T]


class Monitor(Protocol):
    """A check that runs in each period of a motion."""

    def check(self) -> None:
        """Raises `Failure` if the motion must not go on."""


@dataclass(eq=False)
class ExecutionContext:
    """The state of one running instruction, and its access to the robot.

    `station` is the robot's side, as in Drake: the manager of its controllers. `resource` is empty for an instruction
    that moves nothing. `halt` stops a scope. `borrow` binds the first free one of some resources to an instruction that
    began with none. `earlier` gives the poses that its plan's turns count from. `active_s` is its own clock, which
    stands still while it is paused. The rest gathers its result.
    """

    instruction: Instruction
    station: ControllerManager
    evaluator: PredicateEvaluator
    resource: str
    emit: Callable[..., None]
    halt: Callable[[Halt], tuple[dict[str, Callable[[], bool]], list[str]]]
    borrow: Callable[[list[str]], bool]
    earlier: Callable[[], Mapping[str, Mapping[str, Transform]]] = dict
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

    def plan_async(self, work: Callable[[GroupState], T]) -> Behavior[T]:
        """Plans outside the tick, if the manager has a worker for that. The arm holds still meanwhile."""
        state = self.station.reservations.forecast(self.world.scene, self.station.state(self.resource))
        group = GroupState(self.station.scene, replace(state, earlier=self.earlier()), self.resource)
        if self.station.worker is None:
            return work(group)
        future = self.station.worker.submit(work, group)
        while not future.done():
            self.station.planning = True
            yield
        return future.result()

    def await_true(self, predicate: Condition, within_s: float) -> Behavior[Verdict]:
        """Waits for a predicate, and gives its first true verdict or its last. A `hold_for` adds to the time."""
        watch = TemporalPredicate(predicate, self.evaluator)
        provisional = False
        end_s = self.active_s + within_s + watch.needs_s
        while (verdict := watch.look()).truth != "true" and self.active_s < end_s - 1e-9:
            if verdict.pending and not provisional:
                provisional = True
                self.emit(EventKind.GOAL_PROVISIONAL, evidence=verdict.evidence)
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
