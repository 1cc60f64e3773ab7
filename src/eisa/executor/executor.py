"""The executor's interface. It owns no loop and no clock: observations go in, commands and events come out."""

from concurrent.futures import Executor as Worker
from typing import Any

from eisa.executor.admission import Admission
from eisa.executor.capabilities import capability_profile
from eisa.executor.job import Job
from eisa.executor.plan import Plan
from eisa.executor.rehearsal import rehearse
from eisa.executor.scheduler import Scheduler
from eisa.executor.station import Station
from eisa.hardware.protocol import Command, DriverInfo, Observation
from eisa.isa.errors import Error, Failure
from eisa.isa.events import Event, State
from eisa.isa.graph import ActionGraph
from eisa.isa.safety import SafetyEnvelope
from eisa.isa.world import Snapshot
from eisa.model import Assembly
from eisa.motion.stance import Stance


class Executor:
    """With a `worker` of one thread, plans are made outside the tick; with none, within it, and reproducibly."""

    def __init__(self, assembly: Assembly, info: DriverInfo, *, seed: int = 0, worker: Worker | None = None) -> None:
        self.profile, self.manifest = capability_profile(assembly.robot, info), assembly.manifest
        self._station = Station(assembly, info, seed, worker)
        self._scheduler = Scheduler(self._station)
        self._events: list[Event] = []

    @property
    def idle(self) -> bool:
        return not self._scheduler.running and not self._scheduler.waiting

    def observe(self, observation: Observation) -> None:
        """Takes in an observation, and advances nothing."""
        self._station.observe(observation)

    def step(self, observation: Observation) -> Command:
        self._station.observe(observation)
        self._scheduler.tick()
        return self._station.command()

    def snapshot(self) -> Snapshot:
        return self._station.world.snapshot()

    def check_start(self) -> None:
        """Raises `Failure` if the robot is in collision as it stands."""
        for resource in self._station.pilots:
            Stance(self._station.cell, self._station.situation(), resource).check_clear()

    def submit(self, graph: ActionGraph) -> Error | None:
        """Accepts the whole graph or none of it. Gives the reason for a rejection."""
        station, plan = self._station, Plan(graph, self.profile)
        admission, error = Admission(graph, self.profile, self.manifest), None

        def publish(event: Event) -> None:
            plan.note(event)
            self._events.append(event)

        for node in graph.nodes:
            bare = graph.expand(node.model_copy(update={"safety": SafetyEnvelope()}))
            plan.jobs[node.name] = Job(bare, station.world, publish)
        name = None
        try:
            admission.check_graph()
            for node in graph.nodes:
                job = plan.jobs[name := node.name]
                job.operation = admission.admit(graph.expand(node))
                job.instruction = job.operation.instruction
            if self.idle:
                rehearse(plan, station.cell, station.situation())
        except Failure as failure:
            error = failure.error.model_copy(update={"details": {"node_id": name, **failure.error.details}})
        for job in plan.jobs.values():
            if error:
                job.finish(State.REJECTED, error)
            else:
                job.enter(State.ACCEPTED)
                job.enter(State.QUEUED)
        if not error:
            self._scheduler.add(plan)
        return error

    def drain(self) -> list[Event]:
        """The events since the last call."""
        events, self._events = self._events, []
        return events

    def drain_actions(self) -> list[dict[str, Any]]:
        """The canonical actions begun since the last call."""
        actions, self._station.actions = self._station.actions, []
        return actions
