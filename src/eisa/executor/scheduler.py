"""The scheduler: starts each instruction, here a job, when its edges allow and its resource is free."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from uuid import UUID

from eisa.executor.binding import ranked
from eisa.executor.context import ExecutionContext
from eisa.executor.control.manager import ControllerManager
from eisa.executor.execution import Outcome, internal
from eisa.executor.fly_by import fly_by_of
from eisa.executor.graph_state import GraphState
from eisa.executor.instruction import ActiveInstruction
from eisa.executor.opcodes.base import Motion
from eisa.executor.predicates.evaluate import PredicateEvaluator
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import EventKind, State
from eisa.isa.parameters import Halt
from eisa.isa.references import BOTH_HANDS, ResourceSelector
from eisa.isa.safety import StopMode

ENDED_KEPT = 2000


class Waiting(NamedTuple):
    """A job whose sources are done: its WHEN edges, and since when it has waited."""

    conditions: list[TemporalPredicate]
    since_s: float


class Scheduler:
    """Runs the jobs of all graphs.

    `live` has every job that has not ended, with its graph. `owners` go by claim. `heard_s` is a client's last call.
    """

    def __init__(self, manager: ControllerManager) -> None:
        self._manager = manager
        self.live: dict[ActiveInstruction, GraphState] = {}
        self.owners: dict[str, ActiveInstruction] = {}
        self.heard_s = 0.0
        self._waiting: dict[ActiveInstruction, Waiting] = {}
        self._running: dict[ActiveInstruction, None] = {}
        self._deadlines: dict[ActiveInstruction, float] = {}
        self._ended: deque[UUID] = deque(maxlen=ENDED_KEPT)  # ids that a HALT may still name

    def add(self, plan: GraphState) -> None:
        """Queues the jobs of an admitted graph."""
        for name, job in plan.jobs.items():
            self.live[job] = plan
            if deadline := job.instruction.deadline:
                self._deadlines[job] = deadline.unix_s - self._manager.world.epoch_s
            if plan.turn(name) == "now":
                self._wait(job)

    def tick(self) -> None:
        """Runs one period. A HALT goes first, so that it acts in this tick, and a job that ends hands over in it."""
        for job in [job for job, due_s in self._deadlines.items() if due_s < self._manager.world.time_s]:
            self.stop(job, Error(code=Code.DEADLINE, message="its deadline has passed"))
        running = list(self._running)
        if self._waiting:
            self._start_all(lambda job: job.operation.stops)
        for job in running:
            self._advance(job)
        if self._waiting:
            self._start_all(lambda job: True)

    def stop(self, job: ActiveInstruction, error: Error, mode: StopMode = "controlled") -> None:
        """Stops a job: at once if it has not started, and otherwise once its arm is at rest."""
        if job.execution:
            job.execution.end(error, mode)
        elif job in self.live:
            job.finish(*Outcome.of(error))
            self._pass_on(job)

    def _start_all(self, eligible: Callable[[ActiveInstruction], bool]) -> None:
        tried: set[ActiveInstruction] = set()
        while queue := [job for job in self._waiting if job not in tried and eligible(job)]:
            for job in sorted(queue, key=lambda job: -job.instruction.priority):
                tried.add(job)
                if job in self._waiting:
                    self._try_start(job)

    def _wait(self, job: ActiveInstruction) -> None:
        world = self._manager.world
        plan = self.live[job]
        predicates = (edge.predicate for edge in plan.graph_index.edges_to[job.instruction.name] if edge.predicate)
        self._waiting[job] = Waiting(
            [TemporalPredicate(each, self._evaluator(job)) for each in predicates], world.time_s
        )

    def _evaluator(self, job: ActiveInstruction) -> PredicateEvaluator:
        policy = job.instruction.safety.collision_policy
        return PredicateEvaluator(self._manager.world, self.live[job], policy.prohibited if policy else ())

    def _try_start(self, job: ActiveInstruction) -> None:
        (conditions, since_s) = self._waiting[job]
        manager = self._manager
        plan = self.live[job]
        try:
            if unmet := [verdict for watch in conditions if (verdict := watch.look()).truth != "true"]:
                if manager.world.time_s - since_s > job.timeout_s:
                    raise Failure(
                        Code.TIMEOUT, f"its start condition was not met within {job.timeout_s:g} s: {unmet[0]}"
                    )
                return
            if (bound := self._bind(job, plan)) is None:
                return
        except Exception as fault:
            self.stop(job, (fault if isinstance(fault, Failure) else internal(fault)).error)
            return
        del self._waiting[job]
        self._running[job] = None
        if plan.needs_baseline:
            plan.needs_baseline = False
            manager.world.note_beginning(plan.plan_id)
        (resource, reason) = bound
        halt = partial(self._halt, job)
        borrow = partial(self._lend, job)
        evaluator = self._evaluator(job)
        context = ExecutionContext(job.instruction, manager, evaluator, resource, job.emit, halt, borrow, plan.earlier)
        context.successor = fly_by_of(job, context, plan, lambda: len(self._running) == 1 and not self._waiting)
        job.start(context, reason)
        self._advance(job)

    def _bind(self, job: ActiveInstruction, plan: GraphState) -> tuple[str, str] | None:
        """The resource that the job now owns, and why that one: empty if it needs none, and None if it must wait."""
        if not isinstance(motion := job.operation, Motion):
            return "", ""
        world = self._manager.world
        if self.owners and isinstance(motion.agent, str) and not world.holder(motion.agent):
            return None  # a running GRASP may be about to take it
        holder = partial(world.holder, relation_id=getattr(motion.parameters, "relation_id", None))
        fitting = plan.graph_index.candidates(motion, holder, plan.bound)
        candidates = {fitting[0]: "it is the only one that fits"}
        if motion.two_handed and motion.two_handed.is_called_for(world.state()):
            candidates = {BOTH_HANDS: "it takes both hands"}
        elif len(fitting) > 1 and motion.planned_resource == BOTH_HANDS:
            candidates = {BOTH_HANDS: "its object is too wide or too heavy for one hand"}
        elif len(fitting) > 1:
            choices = ranked(motion, fitting, world.scene, world.state())
            preplanned = plan.preplanned.get(job.instruction.name)
            candidates = {each.resource: each.reason for each in choices if each.faults == choices[0].faults}
            if preplanned in fitting:
                best = preplanned == choices[0].resource
                candidates = {preplanned: choices[0].reason if best else "the task has no plan with a nearer one"}
        rivals = {
            each: {self.owners[claim] for claim in self._claims(each) if claim in self.owners} for each in candidates
        }
        if resource := next((each for each in candidates if not rivals[each]), None):
            if isinstance(motion.agent, ResourceSelector) and motion.agent.variable:
                plan.bound[motion.agent.variable] = resource
            self.owners |= dict.fromkeys(self._claims(resource), job)
            return resource, candidates[resource]
        for owners in rivals.values():
            if all(
                each.operation.preemptible and each.instruction.priority < job.instruction.priority for each in owners
            ):
                for owner in owners:
                    self.stop(
                        owner, Error(code=Code.PREEMPTED, message=f"{job.instruction.name!r} has a higher priority")
                    )
                break
        return None

    def _lend(self, job: ActiveInstruction, resources: list[str]) -> bool:
        free = (each for each in resources if all(self.owners.get(claim, job) is job for claim in self._claims(each)))
        resource = next(free, None)
        if resource and job.execution:
            self.owners |= dict.fromkeys(self._claims(resource), job)
            job.execution.context.resource = resource
            job.emit(EventKind.RESOURCE_BOUND, resource=resource)
        return resource is not None

    def _claims(self, resource: str) -> tuple[str, ...]:
        return self._manager.assembly.robot.claims(resource)

    def _advance(self, job: ActiveInstruction) -> None:
        reservations = self._manager.reservations
        context = job.execution and job.execution.context
        self._manager.heard_s = self.heard_s if job.heard_s is None else job.heard_s  # for this job's watchdog
        job.advance()
        if context and context.resource:
            reservations.busy_s[context.resource] = self._manager.world.time_s
            reservations.at_work[job.instruction.instruction_id] = context.resource
        if job.result:
            reservations.at_work.pop(job.instruction.instruction_id, None)
            reservations.leave(context.resource if context else "")
            self.owners = {claim: owner for claim, owner in self.owners.items() if owner is not job}
            del self._running[job]
            self._pass_on(job)

    def _retire(self, job: ActiveInstruction) -> GraphState:
        self._waiting.pop(job, None)
        self._deadlines.pop(job, None)
        self._ended += (job.instruction.instruction_id, job.instruction.plan_id)
        return self.live.pop(job)

    def _pass_on(self, ended: ActiveInstruction) -> None:
        plan = self._retire(ended)
        name = ended.instruction.name
        error = ended.result and ended.result.error
        skipped = Error(code=Code.PREDECESSOR, message=f"not started, since {name!r} ended {ended.state}")
        if error and error.code != Code.HALTED and not plan.graph_index.survives(name, error):
            for job in (job for job in plan.jobs.values() if job.state == State.QUEUED):
                job.finish(State.CANCELLED, skipped)
                self._retire(job)
        if error and not error.matches("CANCELLED") and plan.graph_index.graph.on_failure == "abort":
            exempt = plan.graph_index.descendants(name)
            cause = Error(code=Code.FAIL_FAST, message=f"stopped, since {name!r} failed")
            for key, job in plan.jobs.items():
                if key not in exempt:
                    self.stop(job, cause if job.execution else skipped)
        sources = deque([name])
        while sources:
            for edge in plan.graph_index.edges_from[sources.popleft()]:
                job = plan.jobs[edge.target]
                if job.state != State.QUEUED or job in self._waiting:
                    continue
                if (turn := plan.turn(edge.target)) == "now":
                    self._wait(job)
                elif turn == "never":
                    job.finish(State.CANCELLED, skipped)
                    self._retire(job)
                    sources.append(edge.target)

    def _halt(self, halter: ActiveInstruction, halt: Halt) -> tuple[dict[str, Callable[[], bool]], list[str]]:
        """Stops all in scope but what follows the HALT. Gives whether each has ended, and which arms to watch."""
        own = self.live[halter]
        exempt = {
            own.jobs[name] for name in own.graph_index.descendants(halter.instruction.name)
        } - self._running.keys()
        live = {each for job in self.live for each in (job.instruction.instruction_id, job.instruction.plan_id)}
        if halt.target and halt.target not in live and halt.target not in self._ended:
            raise Failure(Code.UNKNOWN_INSTRUCTION, f"there is no {halt.scope} {halt.target} to halt")
        claims = {claim for resource in halt.resources for claim in self._claims(resource)}

        def in_scope(job: ActiveInstruction) -> bool:
            if halt.scope != "resources":
                return halt.scope == "robot" or halt.target == getattr(job.instruction, f"{halt.scope}_id")
            if job.execution or not isinstance(motion := job.operation, Motion):
                return any(self.owners.get(claim) is job for claim in claims)
            fitting = (
                self._manager.controllers if isinstance(motion.agent, str) else self.live[job].resources(motion.agent)
            )
            return any(not claims.isdisjoint(self._claims(resource)) for resource in fitting)

        jobs = [job for job in self.live if job not in exempt and not job.operation.stops and in_scope(job)]
        bound = [job.execution.context.resource for job in jobs if job.execution and job.execution.context.resource]
        for job in reversed(jobs):
            self.stop(job, Error(code=Code.HALTED, message=f"halted by {halter.instruction.name!r}"), halt.stop_mode)
        whole = halt.scope == "robot" or halt.stop_mode == "emergency"
        endings = {str(job.instruction.instruction_id): partial(lambda job: job.state.terminal, job) for job in jobs}
        named = [each for each in self._manager.controllers if not claims.isdisjoint(self._claims(each))]
        return dict(endings), list(self._manager.controllers) if whole else named or bound
