"""The one loop of a run, local or remote: submit a graph, follow it, and recover where the execution policy allows."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar, cast
from uuid import UUID

from eisa.api.graph_status import at_step, graph_status, never_ran, unheard_results
from eisa.api.result import Recovery, Status, Verdict
from eisa.compiler.final_check import can_close, closing_graph, is_closed
from eisa.compiler.replan import GraphSource
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Error, Failure
from eisa.isa.events import Event, Result
from eisa.isa.graph import ActionGraph
from eisa.isa.rejection import Rejection

T = TypeVar("T")
Ticks = Generator[None, None, T]  # yields whenever the client hands control back, and returns its outcome
STOPS = ("SAFETY", "HARDWARE", "CANCELLED", "INTERNAL")  # after which nothing is tried again


class ExecutorClient(Protocol):
    """A run's connection to an executor."""

    def discover(self) -> CapabilityProfile:
        """What the executor's robot can do."""

    def world(self) -> WorldView:
        """The world as the executor now sees it."""

    def submit(self, work: ActionGraph) -> Receipt:
        """Offers a graph for admission."""

    def follow(self, graph: ActionGraph) -> Iterator[Event | None]:
        """A graph's events, until each of its instructions has ended. None hands control to the runner's caller."""


class GraphOutcome(NamedTuple):
    """What became of one graph. `results` are by node name, in the order in which they ended."""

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
        """The error of a stop that ends the run, if there was one."""
        for name, result in self.results.items():
            if result.error and not never_ran(result) and result.error.matches(*STOPS):
                return at_step(result.error, self.graph, name)
        return None


@dataclass
class Runner:
    """Runs the graphs of a source on an executor, and records their `outcomes` and the `recoveries`."""

    on_graph: Callable[[ActionGraph], object] | None = None
    on_event: Callable[[Event], object] | None = None
    dry_run: bool = False  # announce the first graph, and submit nothing
    outcomes: list[GraphOutcome] = field(default_factory=list)
    recoveries: list[Recovery] = field(default_factory=list)

    def run(self, client: ExecutorClient, source: GraphSource) -> Verdict:
        """Runs the task to its end."""
        return _finished(self.ticks(client, source))

    def ticks(self, client: ExecutorClient, source: GraphSource) -> Ticks[Verdict]:
        """The same, for a caller that steps the robot itself. Only the first graph can make the run `refused`."""
        if self.dry_run:
            if self.on_graph:
                self.on_graph(source.graph)
            return "compiled", None
        source, last = yield from self._play(client, source)
        while last.status == "failed" and (cause := last.error) and not last.stop:
            time_s = last.results[str(Rejection.of(cause).node_id)].ended_s
            if not (survey := source.survey(last.results, cause, client.world)):
                break
            _, last = yield from self._play(client, GraphSource(survey))
            if last.status != "refused" and not last.stop:  # whatever else failed in a survey is what it found
                if not source.resume(last.results, client.world()):
                    return "failed", cause
                source, last = yield from self._play(client, source)
            error = last.stop or last.error
            self.recoveries.append(Recovery(number=len(self.recoveries) + 1, time_s=time_s, cause=cause, error=error))
            if error and (last.stop or last.status == "refused"):
                return "failed", last.stop or _unrecovered(cause, error)
        if last.status != "succeeded" or is_closed(last.graph):
            return last.status, last.error
        return (yield from self._close(client, last))

    def _close(self, client: ExecutorClient, last: GraphOutcome) -> Ticks[Verdict]:
        """Checks the closing claims after a graph that succeeded without them."""
        if not can_close(client.discover()):  # an executor that cannot judge side effects cannot vouch for a success
            return "projected", None
        if not (closing := closing_graph(self.outcomes[0].graph, client.world().manifest)):
            return "succeeded", None
        if last.latched:  # nothing more can be judged until the robot is reset
            return "projected", None
        _, last = yield from self._play(client, GraphSource(closing))
        return "failed" if last.error else "succeeded", last.error

    def _play(self, client: ExecutorClient, source: GraphSource) -> Ticks[tuple[GraphSource, GraphOutcome]]:
        """Has one of the source's graphs admitted, and follows it. Of those refused, only the one to blame is kept."""
        refused: dict[UUID, dict[str, Result]] = {}

        def submit(graph: ActionGraph) -> Error | None:
            if self.on_graph:
                self.on_graph(graph)
            receipt = client.submit(graph)
            if not receipt.error:
                return None
            refused[graph.plan_id] = _finished(self._follow(client, graph)) if receipt.handles else {}
            return at_step(receipt.error, graph, Rejection.of(receipt.error).node_id)

        source, refusal = source.admit(submit)
        graph = source.graph
        if refusal:
            outcome = GraphOutcome(graph, refused[graph.plan_id], "refused", refusal)
        else:
            results = yield from self._follow(client, graph)
            outcome = GraphOutcome(graph, results, *graph_status(graph, results))
        self.outcomes.append(outcome)
        return source, outcome

    def _follow(self, client: ExecutorClient, graph: ActionGraph) -> Ticks[dict[str, Result]]:
        results: dict[str, Result] = {}
        heard: list[Event] = []
        try:
            for event in client.follow(graph):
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
            self.outcomes.append(GraphOutcome(graph, results, "failed", failure.error))
            raise
        return results


def _finished(ticks: Ticks[T]) -> T:
    while True:
        try:
            next(ticks)
        except StopIteration as end:
            return cast(T, end.value)


def _unrecovered(cause: Error, refusal: Error) -> Error:
    message = f"{cause.message}; the recovery was refused: {refusal.message}"
    return Error(code=cause.code, message=message, details={**cause.details, "recovery": refusal.to_wire()})
