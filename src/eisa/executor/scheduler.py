"""Starts each job when its edges allow and its resource is free, and passes on what comes of it."""

from collections import deque
from dataclasses import dataclass

from eisa.executor.job import Job
from eisa.executor.judging.judge import Judge
from eisa.executor.judging.watch import Watch
from eisa.executor.opcodes.base import Motion
from eisa.executor.plan import Plan
from eisa.executor.run import Run
from eisa.executor.station import Station
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import State
from eisa.isa.references import ResourceSelector


@dataclass
class Waiting:
    """A job whose sources are done. `conditions` are those of its WHEN edges."""

    plan: Plan
    conditions: list[Watch]
    since_s: float


class Scheduler:
    def __init__(self, station: Station) -> None:
        self._station = station
        self.waiting: dict[Job, Waiting] = {}
        self.running: dict[Job, Plan] = {}
        self.owners: dict[str, Job] = {}  # by claim

    def add(self, plan: Plan) -> None:
        for name, job in plan.jobs.items():
            if plan.turn(name) == "now":
                self._wait(plan, job)

    def tick(self) -> None:
        """A job that ends hands over within the same tick."""
        for job in list(self.running):
            self._advance(job)
        while started := [job for job in self._by_priority() if job in self.waiting and self._try_start(job)]:
            for job in started:
                if job in self.running:
                    self._advance(job)

    def _by_priority(self) -> list[Job]:
        return sorted(self.waiting, key=lambda job: -job.instruction.priority)

    def _wait(self, plan: Plan, job: Job) -> None:
        world = self._station.world
        predicates = (edge.predicate for edge in plan.edges_to[job.instruction.name] if edge.predicate)
        self.waiting[job] = Waiting(plan, [Watch(each, Judge(world, plan)) for each in predicates], world.time_s)

    def _try_start(self, job: Job) -> bool:
        """Whether it has left the queue."""
        waiting, station = self.waiting[job], self._station
        plan, resource = waiting.plan, ""
        try:
            if unmet := [verdict for watch in waiting.conditions if (verdict := watch.look()).truth != "true"]:
                if station.world.time_s - waiting.since_s > job.timeout_s:
                    raise Failure(
                        Code.TIMEOUT, f"its start condition was not met within {job.timeout_s:g} s: {unmet[0]}"
                    )
                return False
            if isinstance(job.operation, Motion):
                candidates = plan.candidates(job.operation, station.world.holder, plan.bound)
                free = [each for each in candidates if self.owners.keys().isdisjoint(self._claims(each))]
                if not free:
                    return False
                resource = free[0]
                if isinstance(agent := job.operation.agent, ResourceSelector) and agent.variable:
                    plan.bound[agent.variable] = resource
                self.owners |= dict.fromkeys(self._claims(resource), job)
        except Failure as failure:
            job.finish(State.TIMED_OUT if failure.error.matches("TIMEOUT") else State.FAILED, failure.error)
            self._pass_on(plan, job)
            return True
        del self.waiting[job]
        self.running[job] = plan
        job.start(Run(job.instruction, station, Judge(station.world, plan), resource, job.emit))
        return True

    def _claims(self, resource: str) -> tuple[str, ...]:
        return self._station.assembly.limbs[resource].manipulator.claims

    def _advance(self, job: Job) -> None:
        job.advance()
        if job.result:
            self.owners = {claim: owner for claim, owner in self.owners.items() if owner is not job}
            self._pass_on(self.running.pop(job), job)

    def _pass_on(self, plan: Plan, ended: Job) -> None:
        name, error = ended.instruction.name, ended.result and ended.result.error
        skipped = Error(code=Code.PREDECESSOR, message=f"not started, since {name!r} ended {ended.state}")
        self.waiting.pop(ended, None)
        if error and not plan.survives(name, error):
            for job in (job for job in plan.jobs.values() if job.state == State.QUEUED):
                self.waiting.pop(job, None)
                job.finish(State.CANCELLED, skipped)
        sources = deque([name])
        while sources:
            for edge in plan.edges_from[sources.popleft()]:
                job = plan.jobs[edge.target]
                if job.state != State.QUEUED or job in self.waiting:
                    continue
                if (turn := plan.turn(edge.target)) == "now":
                    self._wait(plan, job)
                elif turn == "never":
                    job.finish(State.CANCELLED, skipped)
                    sources.append(edge.target)
