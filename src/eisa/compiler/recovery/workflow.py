"""Keeps track of how far a program has come, and gives the graphs that carry it on after a failure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from uuid import UUID, uuid4

from eisa.compiler.post_policies import settle
from eisa.compiler.recovery.errands import Errand, errands_of, latest_of, to_run
from eisa.compiler.recovery.renewal import on_hand, recounted, with_baseline
from eisa.compiler.steps import chain, check, node_of
from eisa.isa.base import Model
from eisa.isa.errors import Code
from eisa.isa.events import Result, State
from eisa.isa.graph import ActionGraph, Edge
from eisa.isa.instruction import Node
from eisa.isa.predicates import Lasting, Poured, Unharmed
from eisa.isa.world import Snapshot

MISHANDLED = (Code.SLIP, Code.EMPTY_GRASP, Code.NO_SUPPORT, Code.UNSATISFIED, Code.TARGET_MOVED, Code.GOAL_NOT_REACHED)
RECOVERABLE = {
    "action": MISHANDLED,
    "effect_check": ("EXECUTION",),
    "validator": ("EXECUTION",),
    "final_check": (Code.GOAL_NOT_REACHED,),
}
FINAL = "final_check"
LOOK_WITHIN_S = 0.5


class Workflow:
    """For a graph of `compile_program` under a verified policy. `max_attempts` is for each call.

    Tell it all that ran with `note`. After a failure, run `survey`, note that, and run `resume`.
    Each recovery's node ids are the first graph's behind a prefix such as `recovery1.`.
    """

    def __init__(self, graph: ActionGraph, max_attempts: int) -> None:
        self._graph = graph
        self._max_attempts = max_attempts
        self._nodes = [node for node in graph.nodes if node.name != FINAL]
        self._results: dict[str, Result] = {}  # the latest, by the first graph's names
        self._started: set[str] = set()
        self._attempts: Counter[object] = Counter()
        self._prefix = ""
        self._parent: UUID | None = None

    def note(self, results: Mapping[str, Result]) -> None:
        own = {name.removeprefix(self._prefix): result for name, result in results.items()}
        self._results |= own
        self._started |= {name for name, result in own.items() if result.state is not State.CANCELLED}

    def survey(self, failed: Node, result: Result, world_revision: int) -> ActionGraph | None:
        """Waits for things to settle, and looks at what was put down. None if this failure is the end."""
        codes = RECOVERABLE.get(str(failed.metadata["role"]), ())
        call = failed.metadata.get("call", failed.name.removeprefix(self._prefix))
        if not (result.error and any(map(result.error.matches, codes))) or self._attempts[call] >= self._max_attempts:
            return None
        if not (begun := latest_of(self._begun())) or self._pouring():
            return None
        if any(each.whole and any(self._nodes[at].metadata["call"] == call for at in each.taking) for each in begun):
            return None
        self._attempts[call] += 1
        self._prefix = f"recovery{self._attempts.total()}."
        self._parent = failed.instruction_id
        steps = [settle("settle", "wait for things to settle", "survey", (errand.object for errand in begun))]
        steps += [
            check(_look(errand), f"look for {errand.object}", "survey", errand.effect, LOOK_WITHIN_S)
            for errand in begun
            if errand.effect and errand.placing and self._nodes[errand.placing[-1]].name in self._started
        ]
        first, *looks = nodes = [self._renewed(node_of(step.name, step, {})) for step in steps]
        edges = [Edge(type="AFTER_TERMINAL", sources=(first.name,), target=look.name) for look in looks]
        return self._plan(nodes, edges, world_revision).model_copy(update={"on_failure": "continue"})

    def explains(self, failed: Node) -> bool:
        """After a survey. A validator judges the outcome, so it is tried again only if an effect has come undone."""
        looks = (self._results.get(_look(errand)) for errand in latest_of(self._begun()))
        return failed.metadata["role"] != "validator" or any(look and look.error for look in looks)

    def resume(self, snapshot: Snapshot) -> ActionGraph:
        """What the survey found undone, then all that has not run, then a final check of everything."""
        done = {name: result for name, result in self._results.items() if result.state is State.SUCCEEDED}
        pending = {position for position, node in enumerate(self._nodes) if node.name not in done}
        for position in sorted(pending, reverse=True):  # a search that found its thing has no steps left
            if self._nodes[position].metadata["role"] == "search" and position + 1 not in pending:
                pending.remove(position)
        begun = self._begun()
        hands = {entity: resource for resource, entity in snapshot.held.items()}
        displaced = {errand.object for errand in latest_of(begun) if _look(errand) not in done}
        bound = {
            position: hands[errand.object]
            for errand in latest_of(begun)
            if errand.object in hands
            for call in (*errand.uses, errand.placing)
            for position in call
        }

        nodes = [
            with_baseline(on_hand(node, bound[position]) if position in bound else node, self._prefix, done)
            for position in sorted(to_run(self._nodes, begun, pending, hands, displaced))
            for node in [self._nodes[position]]
        ]
        if (last := self._graph.nodes[-1]).name == FINAL:
            final = last.rewritten(self._since_the_start)
            nodes.append(final.model_copy(update={"metadata": {key: last.metadata[key] for key in ("role", "label")}}))
        nodes = [self._renewed(recounted(node, self._prefix)) for node in nodes]
        return self._plan(nodes, chain(nodes), snapshot.revision)

    @cached_property
    def _errands(self) -> list[Errand]:
        return errands_of(self._nodes)

    def _begun(self) -> list[Errand]:
        return [errand for errand in self._errands if self._nodes[errand.taking[0]].name in self._started]

    def _since_the_start(self, part: Model) -> Model:
        """A recovery forgives no harm that was done before it."""
        return part.model_copy(update={"since": self._graph.plan_id}) if isinstance(part, Lasting | Unharmed) else part

    def _pouring(self) -> bool:
        """Whether a count is still open. Another plan would count afresh, and so forgive whatever has been spilt."""
        done = {name for name, result in self._results.items() if result.state is State.SUCCEEDED}
        open_counts = (each for node in self._graph.nodes if node.name not in done for each in node.find(Poured))
        return any(count.since in self._started for count in open_counts)

    def _renewed(self, node: Node) -> Node:
        notes = {**node.metadata, "recovery": self._attempts.total(), "origin": node.name}
        ids = {"instruction_id": uuid4(), "node_id": self._prefix + node.name, "parent_id": self._parent}
        return node.model_copy(update={**ids, "metadata": notes})

    def _plan(self, nodes: Sequence[Node], edges: Sequence[Edge], world_revision: int) -> ActionGraph:
        parts = {"plan_id": uuid4(), "world_revision": world_revision, "nodes": tuple(nodes), "edges": tuple(edges)}
        return self._graph.model_copy(update=parts)


def _look(errand: Errand) -> str:
    return f"look{errand.taking[0]}"
