"""WAIT: lets time pass until a predicate holds, a duration is over, or both."""

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import Operation
from eisa.executor.predicates.temporal import TemporalPredicate
from eisa.isa.parameters import Wait


class WaitOperation(Operation[Wait]):
    """Waits, and moves nothing."""

    def run(self, context: ExecutionContext) -> Behavior[None]:
        until = self.parameters.until
        duration_s = self.parameters.duration
        began_s = context.active_s
        watch = TemporalPredicate(until, context.evaluator) if until else None
        while True:
            met = []
            if duration_s is not None:
                elapsed_s = context.active_s - began_s + 1e-9
                context.progress = min(1, elapsed_s / max(duration_s, 1e-9))
                met.append(elapsed_s >= duration_s)
            if watch:
                verdict = watch.look()
                context.evidence[:] = verdict.evidence
                met.append(verdict.truth == "true")
            if (all if self.parameters.completion == "all" else any)(met):
                return
            yield
