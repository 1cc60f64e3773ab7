"""The one loop of a run, in process or remote: submit, follow, and recover where the policy allows."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar, cast

from eisa.api.graph_status import at_step, graph_status, never_ran
from eisa.api.lost_results import unheard_results
from eisa.api.result import Recovery, Status
from eisa.compiler import Relays, Workflow
from eisa.compiler.final_check import can_close, closing_graph, is_closed
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Error, Failure
from eisa.isa.events import Event, Result
from eisa.isa.graph import ActionGraph

T = TypeVar("T")
STOPS = ("SAFETY", "HARDWARE", "CANCELLED", "INTERNAL")  # after which nothing is tried again


class ExecutorClient(Protocol):
    """An executor, as a run needs it."""

    def discover(self) -> CapabilityProfile: ...

    def world(self) -> WorldView: ...

    def submit(self, work: ActionGraph) -> Receipt: ...

    def follow(self, graph: ActionGraph) -> Iterator[Event | None]:
        """Its events, until each of its instructions has ended. With None it hands control to the conductor's owner."""


class GraphOutcome(NamedTuple):
    """One submission. `results` are by node name, in the order in which they ended."""

    graph: ActionGraph
    results: dict[str, Result]
    status: Status
    error: Error | None

    @property
    def latched(self) -> bool:
        """Whether one of its own HALTs has made an emergency stop."""
        halts = (node.name for node in self.graph.nodes if getattr(node.parameters, "stop_mode", None) == "emergency")
        return any(self.results[name].error is None for name in halts)

    @property
    def stop(self) -> Error | None:
        for name, result in self.results.items():
            if result.error and not never_ran(result) and any(map(result.error.matches, STOPS)):
                return at_step(result.error, self.graph, name)
        return None


@dataclass
class Runner:
    link: ExecutorClient
    on_graph: Callable[[ActionGraph], object] | None = None
    on_event: Callable[[Event], object] | None = None
    rounds: list[GraphOutcome] = field(default_factory=list)
    recoveries: list[Recovery] = field(default_factory=list)

    def play(self, graph: ActionGraph) -> GraphOutcome:
        return finished(self._playing(graph))

    def relay(self, recompile: Callable[[list[int]], ActionGraph]) -> Generator[None, None, GraphOutcome]:
        """After a refusal: plays the graph with more and more relays, while they may help. The result replaces it."""
        last = refused = self.rounds[-1]
        assert refused.error
        relays = Relays(refused.error)
        while last.status == "refused" and last.error and relays.learn(last.graph, last.error):
            refused = self.rounds.pop()
            last = yield from self._playing(recompile(relays.places))
        if last.status == "refused":
            self.rounds[-1] = (last if relays.error is last.error else refused)._replace(error=relays.error)
        return self.rounds[-1]

    def conducting(self, graph: ActionGraph, max_recoveries: int) -> Generator[None, None, tuple[Status, Error | None]]:
        """Only the first graph can be refused: after it the robot has moved."""
        workflow = Workflow(graph, max_recoveries)
        last = yield from self._playing(graph)
        while max_recoveries and last.status == "failed" and (cause := last.error) and not last.stop:
            failed = next(node for node in last.graph.nodes if node.name == cause.details["node_id"])
            ended = last.results[failed.name]
            workflow.note(last.results)
            if not (survey := workflow.survey(failed, ended, self.link.world().snapshot.revision)):
                break
            last = yield from self._playing(survey)
            if last.status != "refused" and not last.stop:  # whatever else failed in a survey is what it found
                workflow.note(last.results)
                if not workflow.explains(failed):
                    return "failed", cause
                last = yield from self._playing(workflow.resume(self.link.world().snapshot))
            error = last.stop or last.error
            self.recoveries.append(
                Recovery(number=len(self.recoveries) + 1, time_s=ended.ended_s, cause=cause, error=error)
            )
            if last.stop:
                return "failed", last.stop
            if last.status == "refused" and error:
                return "failed", unrecovered(cause, error)
        if last.status != "succeeded" or is_closed(last.graph):
            return last.status, last.error
        profile = self.link.discover()
        if not can_close(profile) or not (closing := closing_graph(graph, self.link.world().manifest)):
            return as_far_as_known(last.status, profile), None
        if last.latched:  # nothing more can be judged until the robot is reset
            return "projected", None
        last = yield from self._playing(closing)
        return "failed" if last.error else "succeeded", last.error

    def _playing(self, graph: ActionGraph) -> Generator[None, None, GraphOutcome]:
        if self.on_graph:
            self.on_graph(graph)
        receipt = self.link.submit(graph)
        results: dict[str, Result] = {}
        heard: list[Event] = []
        try:
            for event in self.link.follow(graph) if receipt.handles else ():
                if event is None:
                    yield
                    continue
                heard.append(event)
                if event.result:
                    results[event.node_id or str(event.instruction_id)] = event.result
                if self.on_event:
                    self.on_event(event)
        except Failure as failure:  # the executor is lost, and what it had told still stands
            results |= unheard_results(graph, heard, failure.error)
            self.rounds.append(GraphOutcome(graph, results, "failed", failure.error))
            raise
        if refusal := receipt.error:
            played = GraphOutcome(graph, results, "refused", at_step(refusal, graph, refusal.details.get("node_id")))
        else:
            played = GraphOutcome(graph, results, *graph_status(graph, results))
        self.rounds.append(played)
        return played


def as_far_as_known(status: Status, profile: CapabilityProfile) -> Status:
    """An executor that cannot judge side effects cannot vouch for a success."""
    return "projected" if status == "succeeded" and not can_close(profile) else status


def finished(ticks: Generator[None, None, T]) -> T:
    while True:
        try:
            next(ticks)
        except StopIteration as end:
            return cast(T, end.value)


def unrecovered(cause: Error, refusal: Error) -> Error:
    details = {**cause.details, "recovery": refusal.to_wire()}
    return Error(
        code=cause.code, message=f"{cause.message}; the recovery was refused: {refusal.message}", details=details
    )
