"""Reads a compiled graph as errands, and chooses which of its nodes must run, or run again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from eisa.isa.goals import RelationGoal
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Reach
from eisa.isa.predicates import Predicate
from eisa.isa.references import EntityRef


@dataclass
class Errand:
    """The nodes of an object's pick and of its place, as their positions in the graph."""

    object: str
    taking: list[int] = field(default_factory=list)  # up to and including the grasp
    lifting: list[int] = field(default_factory=list)
    placing: list[int] = field(default_factory=list)
    support: str | None = None
    effect: Predicate | None = None  # of its last call

    @property
    def positions(self) -> list[int]:
        return [*self.taking, *self.lifting, *self.placing]


def errands_of(nodes: Sequence[Node]) -> list[Errand]:
    """In the order of their picks."""
    errands: list[Errand] = []
    latest: dict[str, Errand] = {}
    for position, node in enumerate(nodes):
        if "call" not in node.metadata:
            continue
        parameters, goal = node.parameters, getattr(node.parameters, "goal", None)
        if isinstance(parameters, Reach) and isinstance(goal, RelationGoal) and goal.relation == "pregrasp":
            errands.append(errand := Errand(goal.entity.id))
            latest[errand.object], part = errand, errand.taking
        elif isinstance(parameters, Carry):
            errand = latest[parameters.object.id]
            part = errand.placing if errand.lifting else errand.lifting
            if part is errand.placing and isinstance(goal, RelationGoal):
                errand.support = goal.entity.id
        part.append(position)
        errand.effect = node.contract.success or errand.effect
    return errands


def to_run(
    nodes: Sequence[Node], begun: Sequence[Errand], pending: set[int], held: Collection[str], displaced: Collection[str]
) -> set[int]:
    """`begun` has each object's latest errand, and `pending` the nodes that have not succeeded."""
    again: dict[str, Errand] = {}
    wanted = set(pending)
    for errand in begun:
        if errand.object in held:
            wanted.update(errand.placing)
        elif not errand.placing or any(_moves(nodes[each]) for each in pending.intersection(errand.positions)):
            again[errand.object] = errand
        elif not held and (errand.object in displaced or errand.support in again):
            again[errand.object] = errand  # a full hand could not, so that is left for the final check to find
    for errand in again.values():
        wanted.update(errand.positions)
    return wanted | _stale_checks(nodes, begun, again)


def _moves(node: Node) -> bool:
    return node.metadata["role"] == "action"


def _stale_checks(nodes: Sequence[Node], begun: Sequence[Errand], again: Mapping[str, Errand]) -> set[int]:
    """What was checked of an object that is now moved again, unless the program has since changed the answer."""
    last_moved = {errand.object: errand.positions[-1] for errand in begun}
    last_moved |= {name: errand.positions[0] for name, errand in again.items()}
    return {
        position
        for position, node in enumerate(nodes)
        if node.metadata["role"] in ("post_policy", "validator")
        and not (about := {entity.id for entity in node.find(EntityRef)}).isdisjoint(again)
        and all(last_moved.get(name, 0) < position for name in about)
    }
