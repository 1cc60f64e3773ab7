"""One instruction, from its submission to its result."""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from eisa.executor.judging.watch import Watch
from eisa.executor.opcodes.base import Operation
from eisa.executor.run import Behaviour, Run
from eisa.executor.world import World
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import TRANSITIONS, Event, EventKind, Evidence, Result, SideEffect, State
from eisa.isa.instruction import Instruction

DEFAULT_TIMEOUT_S = 300.0
MOVED_M, MOVED_RAD = 0.001, 0.02


class Job:
    """`ending` is the outcome that it is headed for; it gets there once its arm has stopped."""

    operation: Operation[Any]

    def __init__(self, instruction: Instruction, world: World, publish: Callable[[Event], None]) -> None:
        self.instruction, self._world, self._publish = instruction, world, publish
        self.state, self._sequence = State.SUBMITTED, 0
        self.run: Run | None = None
        self.result: Result | None = None
        self.ending: tuple[State, Error | None] | None = None
        self.started_s: float | None = None
        self.start_poses: Mapping[str, Transform] | None = None
        self._held_before: set[str] = set()
        self._behaviour: Behaviour[None] | None = None
        self._invariants: list[Watch] = []
        self._failure: Watch | None = None
        self.emit(EventKind.STATE_CHANGED)

    @property
    def timeout_s(self) -> float:
        instruction, timeouts = self.instruction, self.instruction.safety.timeout
        given = [each for each in (instruction.contract.timeout, timeouts and timeouts.max_duration) if each]
        return min(given, default=DEFAULT_TIMEOUT_S + (getattr(instruction.parameters, "duration", 0) or 0))

    def emit(self, kind: EventKind, evidence: tuple[Evidence, ...] = (), **details: Any) -> None:
        instruction, world = self.instruction, self._world
        event = Event(
            event_id=uuid4(),
            instruction_id=instruction.instruction_id,
            plan_id=instruction.plan_id,
            node_id=instruction.node_id,
            sequence=self._sequence,
            timestamp=world.stamp,
            time_s=world.time_s,
            kind=kind,
            state=self.state,
            progress=1 if self.state == State.SUCCEEDED else self.run.progress if self.run else 0,
            evidence=evidence,
            world_revision=world.revision,
            details=details,
            result=self.result,
        )
        self._sequence += 1
        self._publish(event)

    def enter(self, state: State, **details: Any) -> None:
        assert state in TRANSITIONS[self.state], f"{self.state} cannot become {state}"
        self.state = state
        self.emit(EventKind.STATE_CHANGED, **details)

    def start(self, run: Run) -> None:
        contract, world = self.instruction.contract, self._world
        self.run, self.started_s, self.start_poses = run, world.time_s, world.poses
        self._held_before = {grasp.load.entity for grasp in world.grasps.values()}
        kept = (*contract.invariants, *getattr(self.instruction.parameters, "maintain", ()))
        self._invariants = [Watch(predicate, run.judge) for predicate in kept]
        self._failure = Watch(contract.failure, run.judge) if contract.failure else None
        self._behaviour = self._conduct(run)
        self.enter(State.RUNNING)
        if run.resource:
            self.emit(EventKind.RESOURCE_BOUND, resource=run.resource)

    def advance(self) -> None:
        """One tick of a job that has started."""
        run = self.run
        assert run is not None and self._behaviour is not None
        try:
            if self.ending is None:
                self._guard(run)
                next(self._behaviour)
        except StopIteration:
            self.ending = State.SUCCEEDED, None
        except Failure as failure:
            self.ending = State.TIMED_OUT if failure.error.matches("TIMEOUT") else State.FAILED, failure.error
        if self.ending and run.resource:
            run.pilot.brakes["ending"] = 0
            if not run.pilot.still:
                return
            run.pilot.drop()
            run.pilot.brakes.clear()
        if self.ending:
            self.finish(*self.ending)

    def finish(self, state: State, error: Error | None) -> None:
        assert state in TRANSITIONS[self.state], f"{self.state} cannot become {state}"
        instruction, run, self.state = self.instruction, self.run, state
        gathered = {key: getattr(run, key) for key in ("evidence", "readings", "outputs", "recovery_attempts") if run}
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
            resources=(run.resource,) if run and run.resource else (),
            side_effects=self._side_effects() if run and run.resource else (),
            **gathered,
        )
        self.emit(EventKind.RESULT, self.result.evidence)
        self.run, self._behaviour, self._invariants, self._failure = None, None, [], None

    def _conduct(self, run: Run) -> Behaviour[None]:
        contract = self.instruction.contract
        for predicate in (*contract.preconditions, *contract.policy.revalidate):
            yield from run.require(predicate, 0, Code.UNSATISFIED)
        run.evidence.clear()
        yield from self.operation.run(run)
        if contract.success:
            yield from run.require(contract.success, contract.verify_within)

    def _guard(self, run: Run) -> None:
        world = self._world
        if fault := world.now.fault:
            raise Failure(Code.DRIVE_FAULT, fault)
        for watch in self._invariants:
            if (verdict := watch.look()).broken:
                run.evidence += verdict.evidence
                raise Failure(Code.INVARIANT, f"an invariant broke: {verdict}")
        if self._failure and (verdict := self._failure.look()).truth == "true":
            run.evidence += verdict.evidence
            raise Failure(Code.FAILURE_PREDICATE, f"the failure predicate came true: {verdict}")
        if world.time_s - (self.started_s or 0) > self.timeout_s:
            unmet = "".join(f"; {each}" for each in run.evidence if each.truth != "true")
            raise Failure(Code.TIMEOUT, f"not done within {self.timeout_s:g} s{unmet}", timeout_s=self.timeout_s)

    def _side_effects(self) -> tuple[SideEffect, ...]:
        world, effects = self._world, []
        for name, before in (self.start_poses or {}).items():
            now = world.poses.get(name, before)
            if now is not before and (now.distance_to(before) > MOVED_M or now.angle_to(before) > MOVED_RAD):
                moved_m = now.distance_to(before)
                effects.append(
                    SideEffect(effect="moved", subject=name, distance_m=moved_m, position_m=now.position.tolist())
                )
        held = {grasp.load.entity for grasp in world.grasps.values()}
        effects += [SideEffect(effect="held", subject=name) for name in sorted(held)]
        return (*effects, *(SideEffect(effect="released", subject=name) for name in sorted(self._held_before - held)))
