"""The state machine under control operations thrown at it at random."""

from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

import pytest

from eisa.isa.events import TRANSITIONS
from tests.executor.rig import ARM, Bench, graph, node, q, reach, wait

pytestmark = pytest.mark.slow

OPERATIONS = 10_000


def random_graph(random, ids):
    def one():
        more = {"priority": random.randrange(3), "contract": {"timeout": q(random.choice([0.1, 1, 3]), "s")}}
        kind = random.random()
        if kind < 0.55:
            return reach((0.36 + random.uniform(-0.02, 0.02), random.uniform(-0.02, 0.02), 0.54), **more)
        if kind < 0.93 or not ids:
            return wait(random.uniform(0, 0.2), **more)
        scopes = [{}, {"scope": "resources", "resources": [ARM]}, {"scope": "instruction", "target": str(ids[-1])}]
        return node("HALT", random.choice(scopes) | {"stop_mode": random.choice(["controlled", "protective"])})

    nodes = [one() for _ in range(random.randint(1, 3))]
    kinds = [{}, {"type": "AFTER_TERMINAL"}, {"type": "ON_ERROR", "code": "*"}, {"type": "JOIN_ANY"}]
    edges = [
        {"sources": [f"n{random.randrange(n)}"], "target": f"n{n}", **random.choice(kinds)}
        for n in range(1, len(nodes))
    ]
    policy = random.choice(["stop", "continue", "recover"])
    return graph(*nodes, edges=[edge for edge in edges if random.random() < 0.7], on_failure=policy)


def test_ten_thousand_random_operations_leave_one_result_each_no_gap_and_no_arm_with_two_owners():
    random, bench, plans, ids = Random(0), Bench(), [], []
    executor = bench.executor
    for _ in range(OPERATIONS):
        choice = random.random()
        if choice < 0.04 or not ids:
            plans.append(plan := random_graph(random, ids))
            ids += [each.instruction_id for each in plan.nodes]
            executor.submit(plan)
        elif choice < 0.06:
            assert executor.submit(random.choice(plans[-3:])).error is None
        else:
            controls = [executor.cancel, executor.pause, executor.resume, executor.inspect]
            random.choices(controls, [1, 3, 8, 3])[0](random.choice(ids[-15:]))
        bench.tick(random.choice([0, 0, 1]))
    for each in ids:
        executor.resume(each)
    bench.finish()

    streams, owner = defaultdict(list), None
    for event in bench.events:
        streams[event.instruction_id].append(event)
        if event.kind == "RESOURCE_BOUND":
            assert owner is None
            owner = event.instruction_id
        elif event.result and owner == event.instruction_id:
            owner = None
    assert streams.keys() == set(ids)
    for events in streams.values():
        assert [event.sequence for event in events] == list(range(len(events)))
        assert [event.result is not None for event in events] == [False] * (len(events) - 1) + [True]
        assert all(a.state == b.state or b.state in TRANSITIONS[a.state] for a, b in pairwise(events))
    endings = Counter(events[-1].result.error and events[-1].result.error.code for events in streams.values())
    causes = {f"CANCELLED.{cause}" for cause in ("BY_CLIENT", "PREEMPTED", "HALTED", "PREDECESSOR")}
    assert endings.keys() == {None, "TIMEOUT.DURATION", *causes}
    assert sum(event.state == "PAUSED" for event in bench.events) > 50
