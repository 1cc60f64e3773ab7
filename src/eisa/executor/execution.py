"""A running instruction's contract (A.3), tick by tick: what is checked before, throughout and after, and its stop."""

import logging
from typing import Any, NamedTuple
from uuid import uuid4

from eisa.executor.contact_log import ContactLog
from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.control.controller import Slowdown
from eisa.executor.monitors.tracking_error import FollowingMonitor
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.predicates.evaluate import claim
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.references import check_references
from eisa.executor.safety.monitor import SafetyMonitor
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import EventKind, Evidence, State
from eisa.isa.instruction import Instruction
from eisa.isa.predicates import Lasting, Unharmed
from eisa.isa.references import BOTH_HANDS
from eisa.isa.safety import StopMode

DEFAULT_TIMEOUT_S = 300.0
RINGING_S = 2.0  # the longest wait for an arm that was told to stop to be seen at rest


class Outcome(NamedTuple):
    """How an instruction ends."""

    state: State
    error: Error | None = None

    @classmethod
    def of(cls, error: Error) -> "Outcome":
        """The outcome that an error stands for."""
        states = {"TIMEOUT": State.TIMED_OUT, "CANCELLED": State.CANCELLED}
        return cls(states.get(error.code.partition(".")[0], State.FAILED), error)


def timeout_s(instruction: Instruction) -> float:
    """The least of an instruction's timeouts, or else the default."""
    timeouts = instruction.safety.timeout
    given = [each for each in (instruction.contract.timeout, timeouts and timeouts.max_duration) if each]
    return min(given, default=DEFAULT_TIMEOUT_S + (getattr(instruction.parameters, "duration", 0) or 0))


def internal(fault: Exception) -> Failure:
    """Logs a fault of ours or of a plug-in's as a failure, which still ends the instruction and stops the arm."""
    diagnostic = uuid4().hex[:12]
    logging.getLogger("eisa").error("internal fault %s", diagnostic, exc_info=fault)
    return Failure(Code.INTERNAL, f"internal fault {diagnostic}: {fault!r:.200}", diagnostic_id=diagnostic)


def _by_cause(failure: Failure, evidence: list[Evidence]) -> Failure:
    """Gives harm, and a world that only fails to come to rest, their own codes: to redo a step mends neither."""
    false = {each.claim for each in evidence if each.truth == "false"}
    if claim(Unharmed()) in false:
        return Failure(Code.SIDE_EFFECT, str(failure), **failure.error.details)
    if false == {claim(Lasting())}:
        return Failure(Code.NOT_AT_REST, str(failure), **failure.error.details)
    return failure


class Execution:
    """Runs one instruction under its contract. `ending` is the outcome that it gets once its arm has stopped."""

    def __init__(self, operation: Operation[Any], context: ExecutionContext) -> None:
        self.context = context
        self.guard = SafetyMonitor(context)
        self.paused = False
        self.ending: Outcome | None = None
        self._operation = operation
        self._contacts = ContactLog(context)
        self._behavior = self._whole()
        contract = context.instruction.contract
        self._timeout_s = timeout_s(context.instruction)
        kept = (*contract.invariants, *getattr(operation.parameters, "maintain", ()))
        self._invariants = [TemporalPredicate(predicate, context.evaluator) for predicate in kept]
        self._failure = TemporalPredicate(contract.failure, context.evaluator) if contract.failure else None
        self._following = contract.policy.following and FollowingMonitor(context, contract.policy.following)
        self._started_s = context.world.time_s
        self._moving_s = context.world.time_s

    @property
    def flies_by(self) -> bool:
        """Whether it has succeeded with its arm still in motion, for its successor to take over."""
        return self.ending == Outcome(State.SUCCEEDED) and self.context.on_tail

    def tick(self, pausing: bool) -> Outcome | None:
        """Runs one period, and gives the outcome once there is one."""
        context = self.context
        try:
            if self.ending:
                self._watch_stop()
            else:
                self._contacts.note()
                self._watch()
                self._pause(pausing)
                gripper = context.station.grippers.get(context.resource)
                if self.paused or (gripper and gripper.frozen):
                    self._watch_stop()
                elif self.ending is None:
                    next(self._behavior)
                    context.active_s += context.world.info.period_s
        except StopIteration:
            self.ending = Outcome(State.SUCCEEDED)
        except Exception as fault:
            error = self._contacts.explained((fault if isinstance(fault, Failure) else internal(fault)).error)
            self.end(error, self.context.instruction.safety.stop_mode if error.matches("SAFETY") else "controlled")
        if (fall := context.world.now.fault) and fall.code == Code.FALL:  # it outranks every other ending
            self.end(error := Failure(*fall).error)
            self.ending = Outcome.of(error)
        return self.ending if self.ending and self._stopped() else None

    def end(self, error: Error, mode: StopMode = "controlled") -> None:
        """Begins to stop. The first reason stands unless safety overrules it; a later one may make the stop harder."""
        context = self.context
        first = self.ending and self.ending.error
        if self.ending is None or (error.matches("SAFETY") and first and first.matches("CANCELLED", "TIMEOUT")):
            self.ending = Outcome.of(error)
            if error.matches("SAFETY"):
                constraint = error.details.get("constraint", error.code)
                context.emit(
                    EventKind.CONSTRAINT_TRIGGERED,
                    tuple(context.evidence),
                    constraint=constraint,
                    response=f"{mode}_stop",
                )
        context.station.emergency_stop |= mode == "emergency"
        if context.resource:
            context.station.stop(context.resource, Slowdown.ENDING, protective=mode != "controlled")

    def _watch_stop(self) -> None:
        """Monitors an arm that is slowing down or held still, which can run into things as well as any."""
        context = self.context
        if self.ending and context.resource and not context.controller.at_rest:
            self.guard.check()
        for monitor in context.stop_monitors:
            try:
                monitor.check()
            except Failure as failure:
                if failure.error.matches("SAFETY"):
                    raise
                context.controller.brake_hard()

    def _stopped(self) -> bool:
        context = self.context
        world = self.context.world
        if not context.resource or self.flies_by:
            return True
        if not context.controller.at_rest:
            self._moving_s = world.time_s
            return False
        error = self.ending and self.ending.error
        if error and not world.at_rest(context.resource) and world.time_s - self._moving_s < RINGING_S:
            return False
        controller = context.controller
        held_back = world.error(context.resource, controller.position) @ controller.heading > 0
        if error and error.matches("SAFETY") and held_back:  # it gives way, to where it really is
            controller.rest_at(world.joints(context.resource))
        context.station.reset(context.resource)
        return True

    def _pause(self, pausing: bool) -> None:
        manager = self.context.station
        resource = self.context.resource
        if not resource:
            self.paused = pausing
        elif pausing:
            manager.stop(resource, Slowdown.PAUSE)
            self.paused = self.paused or manager.at_rest(resource)
        else:
            manager.resume(resource, Slowdown.PAUSE)
            self.paused = False

    def _whole(self) -> Behavior[None]:
        context = self.context
        contract = self.context.instruction.contract
        check_references(context)
        for predicate in contract.preconditions:
            yield from context.require(predicate, 0, Code.UNSATISFIED)
        yield from context.revalidate()
        context.evidence.clear()
        operation = self._operation
        together = operation.two_handed if isinstance(operation, Motion) and context.resource == BOTH_HANDS else None
        yield from (together or operation).run(context)
        yield from context.play_out(unless=lambda: bool(context.successor and context.successor.is_ready()))
        if context.successor and context.tail and context.on_tail:
            context.successor.take_over(context.tail)
        if self._following:
            yield from self._following.arrive()
        until_s = context.active_s + (contract.policy.dwell or 0)
        while context.active_s < until_s - 1e-9:
            yield
        if contract.success:
            try:
                yield from context.require(contract.success, contract.verify_within)
            except Failure as failure:
                raise _by_cause(failure, context.evidence) from None

    def _watch(self) -> None:
        context = self.context
        world = self.context.world
        if (fault := world.now.fault) and not self._operation.stops:
            raise Failure(*fault)
        if not self._operation.stops:  # nothing may keep a HALT from halting
            self.guard.check()
        if self._following:
            self._following.check()
        for watch in self._invariants:
            if (verdict := watch.look()).broken:
                context.evidence += verdict.evidence
                raise Failure(Code.INVARIANT, f"an invariant broke: {verdict}")
        if self._failure and (verdict := self._failure.look()).truth == "true":
            context.evidence += verdict.evidence
            raise Failure(Code.FAILURE_PREDICATE, f"the failure predicate came true: {verdict}")
        if world.time_s - self._started_s > self._timeout_s:
            unmet = "".join(f"; {each}" for each in context.evidence if each.truth != "true")
            if context.resource and context.controller.slowed_by(Slowdown.PERSON):
                unmet += "; a person is too near"
            raise Failure(Code.TIMEOUT, f"not done within {self._timeout_s:g} s{unmet}", timeout_s=self._timeout_s)
