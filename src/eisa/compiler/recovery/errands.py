"""Reads a compiled graph as errands, and chooses which of its nodes must run, or run again."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from eisa.isa.goals import RelationGoal
from eisa.isa.instruction import Node
from eisa.isa.parameters import Carry, Exert, Grasp, Release, Wait
from eisa.isa.predicates import Predicate
from eisa.isa.references import EntityRef


@dataclass
class Errand:
    """The nodes of an object's pick and of its place, as their positions in the graph.

    A `chore` is work of an empty hand on the object instead: it is taken up to its EXERT, and placed by the rest.
    """

    object: str
    taking: list[int] = field(default_factory=list)  # up to and including the grasp
    lifting: list[int] = field(default_factory=list)
    placing: list[int] = field(default_factory=list)
    uses: list[list[int]] = field(default_factory=list)  # each call that works with the object in hand
    support: str | None = None
    effect: Predicate | None = None  # of its last call, uses aside
    chore: bool = False
    whole: bool = False  # it cannot be taken up again half way

    @property
    def positions(self) -> list[int]:
        return [*self.taking, *self.lifting, *self.placing]


def errands_of(nodes: Sequence[Node]) -> list[Errand]:
    """In the order in which they begin."""
    errands: list[Errand] = []
    latest: dict[object, Errand] = {}
    for call, group in groupby(range(len(nodes)), lambda position: nodes[position].metadata.get("call")):
        own = list(group)
        notes = nodes[own[0]].metadata
        last = nodes[own[-1]]
        found = {type(nodes[each].parameters): (nodes[each].parameters, index + 1) for index, each in enumerate(own)}
        if call is None:
            continue
        if "holding" in notes:
            latest[notes["holding"]].uses.append(own)
            continue
        curated = "call_id" not in notes or "releases" in notes
        match found.get(Grasp if curated else Exert) or (curated and found[Carry]):
            case Exert(target=target), end:
                errands.append(errand := Errand(target.id, own[:end], placing=own[end:], chore=True))
            case Grasp(object=taken), _ if Release in found:  # handed over, and so taken and placed in one call
                end = next(index + 1 for index, each in enumerate(own) if isinstance(nodes[each].parameters, Grasp))
                errands.append(errand := Errand(taken.id, own[:end], placing=own[end:], whole=True))
            case Grasp(object=taken), end:
                errands.append(errand := Errand(taken.id, own[:end], own[end:]))
                latest[taken.id] = errand
            case Carry(object=carried, goal=goal), _:
                errand = latest[carried.id]
                errand.placing = own
                errand.support = goal.entity.id if isinstance(goal, RelationGoal) else None
            case _:
                continue
        errand.effect = last.contract.success
    return errands


def to_run(
    nodes: Sequence[Node],
    begun: Sequence[Errand],
    pending: set[int],
    held: Collection[str],
    displaced: Collection[str],
) -> set[int]:
    """`begun` has all errands that have started, and `pending` the nodes that have not succeeded."""
    again: dict[str, Errand] = {}
    wanted = set(pending)
    for errand in latest_of(begun):
        if errand.chore:
            if pending.intersection(errand.taking) or (not held and errand.effect and errand.object in displaced):
                again[errand.object] = errand
        elif errand.object in held:
            wanted.update(errand.placing)
        elif not errand.placing or any(_moves(nodes[each]) for each in pending.intersection(errand.positions)):
            again[errand.object] = errand
        elif not held and (errand.object in displaced or errand.support in again):
            again[errand.object] = errand  # a full hand could not, so that is left for the final check to find
        for use in errand.uses:
            if _unfinished(nodes, use, pending):
                wanted.update(use)
    for errand in (*again.values(), *_way_in(begun, again)):
        wanted.update(errand.positions)
    return wanted | _stale_checks(nodes, latest_of(begun), again)


def latest_of(errands: Sequence[Errand]) -> list[Errand]:
    """Each object's last errand, in the program's order."""
    return sorted({errand.object: errand for errand in errands}.values(), key=lambda errand: errand.taking)


def _moves(node: Node) -> bool:
    return node.metadata["role"] == "action"


def _unfinished(nodes: Sequence[Node], use: list[int], pending: set[int]) -> bool:
    """Work that was done is not done again because the way out of it failed, but only if its check did."""
    works = [each for each in use if isinstance(nodes[each].parameters, Exert | Wait)]
    first = min(pending.intersection(use), default=None)
    return first is not None and (not works or first <= works[-1] or not _moves(nodes[first]))


def _way_in(begun: Sequence[Errand], again: Mapping[str, Errand]) -> list[Errand]:
    """A drawer that was opened for an errand and has since been shut is opened for it again, and shut again."""
    chores = [errand for errand in begun if errand.chore and errand.effect]
    needed: list[Errand] = []
    for errand in again.values():
        before = {chore.object: chore for chore in chores if chore.taking < errand.taking}
        for chore in chores:
            if chore.taking > errand.taking and chore.object in before:
                needed += [before[chore.object], chore]
    return needed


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
