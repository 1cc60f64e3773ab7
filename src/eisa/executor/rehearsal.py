"""Plans a whole graph in advance, each node from what the one before should leave behind.

So a hopeless fifth step is refused before the first one moves.
"""

from eisa.executor.opcodes.base import Motion
from eisa.executor.plan import Plan
from eisa.isa.errors import Failure
from eisa.isa.parameters import Wait
from eisa.isa.predicates import AllOf, Condition, Property, Stable
from eisa.motion.cell import Cell
from eisa.motion.situation import Situation
from eisa.motion.stance import Stance


def rehearse(plan: Plan, cell: Cell, situation: Situation) -> None:
    """Raises for a node that must fail, unless the graph provides for that. It stops where the world may change."""
    bound: dict[str, str] = {}
    skipped: set[str] = set()
    for name in plan.graph.order():
        job, edges = plan.jobs[name], plan.edges_to[name]
        if any(edge.type == "ON_ERROR" or (edge.sources and skipped.issuperset(edge.sources)) for edge in edges):
            skipped.add(name)
            continue
        operation, parameters = job.operation, job.instruction.parameters
        awaited = [edge.predicate for edge in edges] + [parameters.until if isinstance(parameters, Wait) else None]
        if any(predicate and _awaits_change(predicate) for predicate in awaited):
            return
        if not isinstance(operation, Motion):
            continue
        try:
            stance = Stance(cell, situation, plan.candidates(operation, situation.holder, bound)[0])
            stance.check_clear()
            situation = operation.plan(stance).after.situation
        except Failure as failure:
            if plan.survives(name, failure.error):
                return
            raise Failure(failure.error.code, str(failure), **failure.error.details, node_id=name) from None


def _awaits_change(predicate: Condition) -> bool:
    """Anything but for things to settle."""
    return any(
        not isinstance(part, AllOf | Stable) and not (isinstance(part, Property) and part.key.endswith("speed"))
        for part in predicate.find(Condition)
    )
