"""Plans a whole graph in advance, each node from what the one before should leave behind.

So a hopeless fifth step is refused before the first one moves.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.wiring import Wiring
from eisa.isa.errors import Failure
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, Condition, Property, Stable
from eisa.motion.cell import NOWHERE, Cell
from eisa.motion.situation import Situation
from eisa.motion.stance import Stance


def rehearse(wiring: Wiring, operations: Mapping[str, Operation[Any]], cell: Cell, situation: Situation) -> None:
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
            situation = operation.prepare(stance).after.situation
        except Failure as failure:
            if wiring.does_without(name, failure.error):
                return
            raise Failure(failure.error.code, str(failure), **failure.error.details, node_id=name) from None


def _awaits_change(predicate: Condition) -> bool:
    """Anything but for things to settle."""
    return any(
        not isinstance(part, AllOf | Stable) and not (isinstance(part, Property) and part.key.endswith("speed"))
        for part in predicate.find(Condition)
    )
