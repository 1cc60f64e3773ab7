"""One submitted graph: its jobs, its bindings, and whose turn it is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any, Literal

from eisa.executor.job import Job
from eisa.executor.opcodes.base import Motion, not_held
from eisa.geometry.transform import Transform
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import Event, State
from eisa.isa.graph import ActionGraph, Edge
from eisa.isa.predicates import EventSeen
from eisa.isa.references import ResourceSelector

Turn = Literal["never", "later", "now"]
TURNS: tuple[Turn, ...] = ("never", "later", "now")


class Plan:
    """`bound` gives the resource of each binding variable."""

    def __init__(self, graph: ActionGraph, profile: CapabilityProfile) -> None:
        self.graph, self._profile = graph, profile
        self.jobs: dict[str, Job] = {}
        self.bound: dict[str, str] = {}
        self.edges_to: dict[str, list[Edge]] = defaultdict(list)
        self.edges_from: dict[str, list[Edge]] = defaultdict(list)
        for edge in graph.edges:
            self.edges_to[edge.target].append(edge)
            for source in edge.sources:
                self.edges_from[source].append(edge)
        self._awaited = [each for whole in (*graph.nodes, *graph.edges) for each in whole.find(EventSeen)]
        self._event_counts: Counter[int] = Counter()

    def turn(self, name: str) -> Turn:
        """As far as the node's sources decide it."""
        return min(map(self._turn, self.edges_to[name]), key=TURNS.index, default="now")

    def survives(self, name: str, error: Error) -> bool:
        """Whether the nodes that have not started go on after this failure."""
        provided = any(
            edge.type in ("AFTER_TERMINAL", "JOIN_ANY") or (edge.code and error.matches(edge.code))
            for edge in self.edges_from[name]
        )
        return self.graph.on_failure == "continue" or (self.graph.on_failure == "recover" and provided)

    def candidates(
        self, motion: Motion[Any], holder: Callable[[str], str | None], bound: Mapping[str, str]
    ) -> list[str]:
        if isinstance(agent := motion.agent, str):
            if (resource := holder(agent)) is None:
                raise not_held(agent)
            return [resource]
        if not (fitting := self._fitting(agent, bound)):
            raise Failure(
                Code.RESOURCE, f"the variable {agent.variable!r} is bound to a resource that does not fit here"
            )
        return fitting

    def resources(self, selector: ResourceSelector) -> list[str]:
        return self._fitting(selector, self.bound) or self._fitting(selector, {})

    def poses_at(self, node: str) -> Mapping[str, Transform] | None:
        return self.jobs[node].start_poses

    def note(self, event: Event) -> None:
        for awaited in (each for each in self._awaited if each.name == event.kind):
            fields = event.details | event.to_wire()
            self._event_counts[id(awaited)] += all(fields.get(key) == value for key, value in awaited.filter.items())

    def count_events(self, predicate: EventSeen) -> int:
        return self._event_counts[id(predicate)]

    def _fitting(self, selector: ResourceSelector, bound: Mapping[str, str]) -> list[str]:
        chosen = bound.get(selector.variable or "")
        return [each.id for each in self._profile.resources if each.fits(selector) and chosen in (None, each.id)]

    def _turn(self, edge: Edge) -> Turn:
        def of(source: str) -> Turn:
            if (result := self.jobs[source].result) is None:
                return "later"
            skipped = result.error is not None and result.error.code == Code.PREDECESSOR
            if edge.code:
                return "now" if result.error and not skipped and result.error.matches(edge.code) else "never"
            return "now" if result.state == State.SUCCEEDED or edge.type == "AFTER_TERMINAL" else "never"

        return (max if edge.type == "JOIN_ANY" else min)(map(of, edge.sources), key=TURNS.index, default="now")
