"""Action graphs (A.10): instructions, and the conditions on which each starts."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self
from uuid import UUID, uuid4

from pydantic import Field, model_validator

from eisa.isa.annotations import GraphAnnotations
from eisa.isa.base import Id, Integer, JsonObject, Model, suggest
from eisa.isa.instruction import Instruction, Node, Version
from eisa.isa.predicates import Predicate
from eisa.isa.safety import SafetyEnvelope

MAX_NODES = 100_000


class Edge(Model):
    """A start condition of `target`, which starts once all of its edges allow.

    The joins take several `sources`, WHEN any number, and the others one. WHEN also needs its `predicate`, and
    ON_ERROR a `code`: a whole one, a category, or `*`.
    """

    type: Literal["AFTER_SUCCESS", "AFTER_TERMINAL", "WHEN", "JOIN_ALL", "JOIN_ANY", "ON_ERROR"] = "AFTER_SUCCESS"
    sources: tuple[Id, ...] = ()
    target: Id
    predicate: Predicate | None = None
    code: Id | None = None

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if (self.type == "WHEN") != (self.predicate is not None):
            raise ValueError("a predicate goes with WHEN, which needs one")
        if (self.type == "ON_ERROR") != (self.code is not None):
            raise ValueError("a code goes with ON_ERROR, which needs one")
        joins = self.type.startswith("JOIN")
        if self.type != "WHEN" and (not self.sources or (len(self.sources) > 1 and not joins)):
            raise ValueError(f"{self.type} takes {'one or more sources' if joins else 'exactly one source'}")
        return self


class ActionGraph(Model):
    """A directed acyclic graph of instructions. `on_failure` says what a failure does to those not yet started.

    `stop` cancels them all. `continue` cancels only those that needed the failed node. `recover` is `continue`
    where an edge provides for the failure (a matching ON_ERROR, AFTER_TERMINAL or JOIN_ANY), and otherwise `stop`.
    `abort` is `recover`, and also stops whatever does not follow from the failed node, even if it has started.
    """

    eisa_version: Version
    plan_id: UUID
    capability_digest: str | None = None
    world_revision: Annotated[Integer, Field(ge=0)] | None = None
    required_features: tuple[Id, ...] = ()
    safety: SafetyEnvelope = SafetyEnvelope()
    on_failure: Literal["stop", "continue", "recover", "abort"] = "recover"
    nodes: Annotated[tuple[Node, ...], Field(min_length=1, max_length=MAX_NODES)]
    edges: tuple[Edge, ...] = ()
    metadata: JsonObject = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_a_dag(self) -> Self:
        names = Counter(node.name for node in self.nodes)
        for counts in (names, Counter(str(node.instruction_id) for node in self.nodes)):
            repeated, count = counts.most_common(1)[0]
            if count > 1:
                raise ValueError(f"{count} nodes have the id {repeated!r}")
        if strays := [node.name for node in self.nodes if node.plan_id not in (None, self.plan_id)]:
            raise ValueError(f"node {strays[0]!r} has another plan_id than its graph")
        for index, edge in enumerate(self.edges):
            for name in (*edge.sources, edge.target):
                if name not in names:
                    raise ValueError(f"edge {index} names no node {name!r}; {suggest(name, names)}")
        try:
            self.order()
        except CycleError as cycle:
            raise ValueError("the edges form a cycle: " + " -> ".join(cycle.args[1])) from None
        return self

    @property
    def annotations(self) -> GraphAnnotations:
        """The typed view of its `metadata`."""
        return GraphAnnotations.read(self.metadata)

    def order(self) -> list[str]:
        """The nodes' names, each after its sources."""
        sorter: TopologicalSorter[str] = TopologicalSorter({node.name: () for node in self.nodes})
        for edge in self.edges:
            sorter.add(edge.target, *edge.sources)
        return list(sorter.static_order())

    def expand(self, node: Node) -> Instruction:
        """The node with all that it inherits. Raises `Failure` if it relaxes the graph's envelope."""
        inherited: dict[str, Any] = {
            "eisa_version": node.eisa_version or self.eisa_version,
            "plan_id": self.plan_id,
            "safety": node.safety.within(self.safety) if "safety" in node.model_fields_set else self.safety,
            "required_features": tuple(dict.fromkeys(self.required_features + node.required_features)),
            "world_revision": self.world_revision if node.world_revision is None else node.world_revision,
        }
        return Instruction.model_construct(**{**dict(node), **inherited})

    @classmethod
    def of(cls, work: Self | Instruction) -> Self:
        """A graph as it is, or the plan of an instruction that stands alone."""
        if isinstance(work, Instruction):
            return cls(eisa_version=work.eisa_version, plan_id=work.plan_id, nodes=(work,))
        return work


def with_fresh_ids(graph: dict[str, Any]) -> dict[str, Any]:
    """A graph's JSON data with new UUIDs, since a used one returns its old result. A file may leave them out."""
    nodes = graph.get("nodes")
    if not isinstance(nodes, list) or not all(isinstance(node, dict) for node in nodes):
        return graph
    old = [graph.get("plan_id"), *(node.get("instruction_id") for node in nodes)]
    fresh = {each: str(uuid4()) for each in old if isinstance(each, str)}

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [renamed(each) for each in value]
        return fresh.get(value, value) if isinstance(value, str) else value

    graph = {"plan_id": str(uuid4()), **renamed(graph)}
    return {**graph, "nodes": [{"instruction_id": str(uuid4()), **node} for node in graph["nodes"]]}
