"""What an opcode's behaviour works with while its instruction runs. A behaviour yields to let one tick pass."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

from pydantic import JsonValue

from eisa.executor.judging.judge import Judge
from eisa.executor.judging.watch import Verdict, Watch
from eisa.executor.pilot import Pilot
from eisa.executor.station import Station
from eisa.executor.world import World
from eisa.isa.errors import Code, Failure
from eisa.isa.events import EventKind, Evidence, Reading
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Halt
from eisa.isa.predicates import Condition
from eisa.motion.fences import Fences
from eisa.motion.stance import Stance

T = TypeVar("T")
Behaviour = Generator[None, None, T]


class Monitor(Protocol):
    def check(self) -> None: ...


@dataclass(eq=False)
class Run:
    """`resource` is empty for an instruction that moves nothing. `halt` stops a scope.

    `borrow` binds the first of some resources that is free, if one is, to an instruction that began with none.

    `active_s` is its own clock, which stands still while it is paused. The other fields gather its result.
    """

    instruction: Instruction
    station: Station
    judge: Judge
    resource: str
    emit: Callable[..., None]
    halt: Callable[[Halt], tuple[dict[str, Callable[[], bool]], list[str]]]
    borrow: Callable[[list[str]], bool]
    active_s: float = 0.0
    fences: Fences | None = None
    sentries: list[Monitor] = field(default_factory=list)  # of the action under way, for when it is cut short
    evidence: list[Evidence] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    outputs: dict[str, JsonValue] = field(default_factory=dict)
    recovery_attempts: int = 0
    progress: float = 0.0

    @cached_property
    def world(self) -> World:
        return self.station.world

    @property
    def pilot(self) -> Pilot:
        return self.station.pilots[self.resource]

    @property
    def touchable(self) -> frozenset[str]:
        return self.fences.touchable if self.fences else frozenset()

    def think(self, work: Callable[[Stance], T]) -> Behaviour[T]:
        """Plans outside the tick, if the station has a worker for that. The arm holds still meanwhile."""
        situation = self.station.traffic.forecast(self.world.cell, self.station.situation(self.resource))
        stance = Stance(self.station.cell, situation, self.resource)
        if self.station.worker is None:
            return work(stance)
        future = self.station.worker.submit(work, stance)
        while not future.done():
            self.station.planning = True
            yield
        return future.result()

    def await_true(self, predicate: Condition, within_s: float) -> Behaviour[Verdict]:
        """The first true verdict, or the last one. A `hold_for` adds to the time allowed."""
        watch, provisional = Watch(predicate, self.judge), False
        end_s = self.active_s + within_s + watch.needs_s
        while (verdict := watch.look()).truth != "true" and self.active_s < end_s - 1e-9:
            if verdict.pending and not provisional:
                provisional = True
                self.emit(EventKind.GOAL_PROVISIONAL, evidence=verdict.evidence)
            yield
        return verdict

    def require(self, predicate: Condition, within_s: float, code: str = Code.GOAL_NOT_REACHED) -> Behaviour[None]:
        """Keeps the verdict as evidence, and raises unless it is true."""
        verdict = yield from self.await_true(predicate, within_s)
        self.evidence += verdict.evidence
        if verdict.truth != "true":
            unknown = verdict.truth == "unknown" and not verdict.pending and code.startswith("EXECUTION")
            details: dict[str, Any] = {"claims": [each.claim for each in verdict.evidence if each.truth != "true"]}
            raise Failure(Code.GOAL_UNVERIFIED if unknown else code, str(verdict), **details)

    def revalidate(self) -> Behaviour[None]:
        kept = len(self.evidence)
        for predicate in self.instruction.contract.policy.revalidate:
            yield from self.require(predicate, 0, Code.UNSATISFIED)
        del self.evidence[kept:]

    def brake(self) -> Behaviour[None]:
        """Brings the arm to rest on its path. It goes on at the next tick, unless its trajectory is dropped."""
        self.pilot.brakes["behaviour"] = 0
        while not self.pilot.still:
            yield
        yield  # to see it at rest
        del self.pilot.brakes["behaviour"]
