"""Our executor in this process, and a go-between that a test makes misbehave."""

from eisa.conformance import LocalTarget
from tests.executor.rig import Bench


class Honest(LocalTarget):
    """A subclass breaks one rule: `sent` alters each node on its way in, and `told` each answer and event."""

    def __init__(self, *bodies, **options):
        self.bench = Bench(*bodies, **options)
        self.bench.session.settle()
        super().__init__(self.bench.executor, self.bench.session.tick)

    def sent(self, node):
        return node

    def told(self, message):
        return message

    def submit(self, work):
        nodes = {"nodes": [self.sent(each) for each in work["nodes"]]} if "nodes" in work else {}
        return self.told(super().submit(self.sent(work) | nodes))

    def control(self, verb, instruction_id):
        return self.told(super().control(verb, instruction_id))

    def subscribe(self, instruction_id, from_sequence, within_s):
        return [self.told(each) for each in super().subscribe(instruction_id, from_sequence, within_s)]


def failures(report):
    return [f"{each.clause} {each.case}: {each.reason}" for each in report.having("failed")]
