"""WAIT: lets time pass until a predicate holds, a duration is over, or both."""

from eisa.executor.judging.watch import Watch
from eisa.executor.opcodes.base import Operation
from eisa.executor.run import Behaviour, Run
from eisa.isa.parameters import Wait


class WaitOperation(Operation[Wait]):
    def run(self, run: Run) -> Behaviour[None]:
        until, duration_s, began_s = self.parameters.until, self.parameters.duration, run.active_s
        watch = Watch(until, run.judge) if until else None
        while True:
            met = []
            if duration_s is not None:
                elapsed_s = run.active_s - began_s + 1e-9
                run.progress = min(1, elapsed_s / max(duration_s, 1e-9))
                met.append(elapsed_s >= duration_s)
            if watch:
                verdict = watch.look()
                run.evidence[:] = verdict.evidence
                met.append(verdict.truth == "true")
            if (all if self.parameters.completion == "all" else any)(met):
                return
            yield
