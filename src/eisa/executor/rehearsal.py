"""Plans a whole graph in advance, each node from what the one before should leave behind.

So a hopeless fifth step is refused before the first one moves.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from eisa.executor.manoeuvre import actions_of
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.wiring import Wiring
from eisa.isa.errors import Failure
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, Condition, Property, Stable
from eisa.motion.cell import NOWHERE, Cell
from eisa.motion.situation import Aim, Situation
from eisa.motion.stance import Stance
from eisa.retarget import CanonicalAction


class Step(NamedTuple):
    """One rehearsed motion. `taken` is the grasp that it makes, if any."""

    node: str
    resource: str
    actions: tuple[CanonicalAction, ...]
    taken: Aim | None


def rehearse(
    wiring: Wiring, operations: Mapping[str, Operation[Any]], cell: Cell, situation: Situation
) -> Iterator[Step]:
    """Raises for a node that must fail, unless the graph provides for that. It stops where the world may change."""
    situation = replace(situation, poses={**situation.poses, **dict.fromkeys(cell.people, NOWHERE)})  # they move on
    skipped: set[str] = set()
    for name in wiring.graph.order():
        operation, edges = operations[name], wiring.edges_to[name]
        if any(edge.type == "ON_ERROR" or (edge.sources and skipped.issuperset(edge.sources)) for edge in edges):
            skipped.add(name)
            continue
        until = operation.parameters.until if isinstance(operation.parameters, Wait) else None
        if operation.stops or any(
            each and _awaits_change(each) for each in (until, *(edge.predicate for edge in edges))
        ):
            return
        if not isinstance(operation, Motion):
            continue
        if any(target not in situation.poses or target in cell.people for target in operation.targets):
            return
        try:
            stance = Stance(cell, situation, wiring.candidates(operation, situation.holder, {})[0])
            manoeuvre = operation.prepare(stance)
            actions, situation = actions_of(operation.instruction, stance, manoeuvre), manoeuvre.after.situation
        except Failure as failure:
            if wiring.does_without(name, failure.error):
                return
            raise Failure(failure.error.code, str(failure), **failure.error.details, node_id=name) from None
        takes = manoeuvre.after.load and not stance.load
        yield Step(name, stance.resource, actions, situation.aims.get(stance.resource) if takes else None)


def _awaits_change(predicate: Condition) -> bool:
    """Anything but for things to settle."""
    return any(
        not isinstance(part, AllOf | Stable) and not (isinstance(part, Property) and part.key.endswith("speed"))
        for part in predicate.find(Condition)
    )
