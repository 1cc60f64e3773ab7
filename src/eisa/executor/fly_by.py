"""Decides whether an instruction may end while its arm still moves, so that the next motion blends into it.

It ends only once its goal is verified. The checks in between pass in that same tick, and the next motion starts in it.
So the arm always has an owner, which answers for each stop, and no step begins before the one it follows has succeeded.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from eisa.executor.context import ExecutionContext, Successor, Tail
from eisa.executor.graph_state import GraphState
from eisa.executor.instruction import ActiveInstruction
from eisa.executor.opcodes.base import Motion
from eisa.executor.opcodes.observe import ObserveOperation
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.executor.references import check_fresh
from eisa.isa.errors import Failure
from eisa.isa.events import State
from eisa.isa.instruction import Instruction

TRACKING_M = 0.004  # of the tool from its command; a plan that is made in motion takes a larger error for sag


class FlyBy(Successor):
    """The `checks` and the `motion` that follow a running instruction. `is_alone` says that nothing else is due."""

    def __init__(
        self,
        context: ExecutionContext,
        checks: list[ActiveInstruction],
        motion: ActiveInstruction,
        is_alone: Callable[[], bool],
    ) -> None:
        self._context = context
        self._checks = checks
        self._is_alone = is_alone
        self._motion = motion
        for check in checks:
            if success := check.instruction.contract.success:
                check.success_watch = TemporalPredicate(success, context.evaluator)

    def is_ready(self) -> bool:
        verdicts = [check.success_watch.look() for check in self._checks if check.success_watch]
        if any(verdict.truth != "true" for verdict in verdicts) or not self._is_alone():
            return False
        context = self._context
        world = context.world
        commanded = world.arm(context.resource).tool(context.controller.position)
        tracks = commanded.distance_to(world.tool(context.resource)) < TRACKING_M
        return tracks and all(map(self._can_start, (*self._checks, self._motion)))

    def take_over(self, tail: Tail) -> None:
        self._motion.tail = tail

    def _can_start(self, job: ActiveInstruction) -> bool:
        world = self._context.world
        operation = job.operation
        targets = operation.targets if isinstance(operation, Motion) else [t.id for t in operation.parameters.targets]
        with suppress(Failure):
            check_fresh(job.instruction, world)
            return job.state == State.QUEUED and not job.pausing and world.now.poses.keys() >= set(targets)
        return False


def fly_by_of(
    job: ActiveInstruction, context: ExecutionContext, plan: GraphState, is_alone: Callable[[], bool]
) -> FlyBy | None:
    """What follows a job that has just started, or None if anything calls for a rest at its end.

    A robot that sees by cameras rests to look, and a learned policy takes and leaves its arm at rest.
    """
    own = job.instruction
    if not (isinstance(job.operation, Motion) and job.operation.flies_by) or context.world.tracker:
        return None
    if own.contract.success or _holds_still(own) or own.opcode in context.station.policies:
        return None
    checks = list[ActiveInstruction]()
    while (following := _only_successor(checks[-1] if checks else job, plan)) and _may_start_moving(following, own):
        operation = following.operation
        if isinstance(operation, Motion):
            fits = _takes_over(operation, context, plan)
            return FlyBy(context, checks, following, is_alone) if fits else None
        if not _is_plain_check(following) or following.instruction.name in plan.graph_index.references:
            return None
        checks.append(following)
    return None


def _only_successor(job: ActiveInstruction, plan: GraphState) -> ActiveInstruction | None:
    """The one job that its success starts, if that waits for nothing else."""
    edges = [edge for edge in plan.graph_index.edges_from[job.instruction.name] if edge.type != "ON_ERROR"]
    if len(edges) != 1 or edges[0].type != "AFTER_SUCCESS" or len(edges[0].sources) > 1 or edges[0].predicate:
        return None
    return plan.jobs[edges[0].target] if len(plan.graph_index.edges_to[edges[0].target]) == 1 else None


def _holds_still(instruction: Instruction) -> bool:
    policy = instruction.contract.policy
    return policy.dwell is not None or policy.following is not None


def _may_start_moving(job: ActiveInstruction, before: Instruction) -> bool:
    """Whether it has the same envelope, and claims nothing of its start, which the end of the last motion must meet."""
    contract = job.instruction.contract
    parameters = job.operation.parameters
    claims = (contract.preconditions, contract.invariants, contract.failure, contract.policy.revalidate)
    kept = (getattr(parameters, "maintain", None), getattr(parameters, "route_constraints", None))
    return job.instruction.safety == before.safety and not any((*claims, *kept))


def _is_plain_check(job: ActiveInstruction) -> bool:
    """Whether it is an OBSERVE that ends in the tick in which its targets are in sight and its claim is true."""
    if not isinstance(job.operation, ObserveOperation) or _holds_still(job.instruction):
        return False
    return job.operation.parameters.fields == ("pose",) and not job.operation.parameters.regions


def _takes_over(motion: Motion[Any], context: ExecutionContext, plan: GraphState) -> bool:
    """Whether it can begin in motion, and can only be bound to the same arm."""
    if motion.starts_at_rest or motion.instruction.opcode in context.station.policies:
        return False
    with suppress(Failure):
        return plan.graph_index.candidates(motion, context.world.holder, plan.bound) == [context.resource]
    return False
