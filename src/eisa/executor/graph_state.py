"""One submitted graph as it runs: its jobs, its bindings, and whose turn it is."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal
from uuid import UUID

from eisa.executor.graph_index import GraphIndex
from eisa.executor.instruction import ActiveInstruction
from eisa.geometry.transform import Transform
from eisa.isa.errors import Code
from eisa.isa.events import Event, State
from eisa.isa.graph import Edge
from eisa.isa.parameters import PASSIVE
from eisa.isa.predicates import EventSeen, Lasting, Unharmed
from eisa.isa.references import ResourceSelector

Turn = Literal["never", "later", "now"]
TURNS: tuple[Turn, ...] = ("never", "later", "now")


class GraphState:
    """The run-time state of one submitted graph.

    `bound` gives the resource of each binding variable; submissions with one plan id share it. `preplanned` gives the
    resource with which each node was found to work. It `needs_baseline` until its first node starts, unless it only
    looks and waits.
    """

    def __init__(self, graph_index: GraphIndex, bound: dict[str, str], preplanned: dict[str, str]) -> None:
        self.graph_index = graph_index
        self.bound = bound
        self.preplanned = preplanned
        graph = graph_index.graph
        self.plan_id: UUID | None = graph.plan_id
        self.needs_baseline = any(
            node.opcode not in PASSIVE or any(node.find(Lasting)) or any(node.find(Unharmed)) for node in graph.nodes
        )
        self.jobs: dict[str, ActiveInstruction] = {}
        self.awaited = [each for whole in (*graph.nodes, *graph.edges) for each in whole.find(EventSeen)]
        self._event_counts: Counter[int] = Counter()

    def turn(self, name: str) -> Turn:
        """Whether a node may start, as far as its sources decide that."""
        return min(map(self._turn, self.graph_index.edges_to[name]), key=TURNS.index, default="now")

    def resources(self, selector: ResourceSelector) -> list[str]:
        """The resources that a selector stands for."""
        return self.graph_index.fitting(selector, self.bound) or self.graph_index.fitting(selector, {})

    def poses_at(self, node: str) -> Mapping[str, Transform] | None:
        """The entities' poses when this node started, if it has."""
        return self.jobs[node].start_poses

    def earlier(self) -> dict[str, Mapping[str, Transform]]:
        """The poses as of each node that a turn counts from, and that has started."""
        return {node: poses for node in self.graph_index.references if (poses := self.poses_at(node)) is not None}

    def note(self, event: Event) -> None:
        """Counts an event for each predicate that awaits it."""
        for awaited in (each for each in self.awaited if each.name == event.kind):
            fields = event.details | event.to_wire()
            self._event_counts[id(awaited)] += all(fields.get(key) == value for key, value in awaited.filter.items())

    def count_events(self, predicate: EventSeen) -> int:
        """How many of the events so far match the predicate."""
        return self._event_counts[id(predicate)]

    def _turn(self, edge: Edge) -> Turn:
        def of(source: str) -> Turn:
            if (result := self.jobs[source].result) is None:
                return "later"
            if edge.code:
                ran = result.error is not None and result.error.code != Code.PREDECESSOR
                return "now" if ran and result.error and result.error.matches(edge.code) else "never"
            return "now" if result.state == State.SUCCEEDED or edge.type == "AFTER_TERMINAL" else "never"

        return (max if edge.type == "JOIN_ANY" else min)(map(of, edge.sources), key=TURNS.index, default="now")
