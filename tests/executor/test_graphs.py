"""Edges, failure policies, inheritance and contracts (A.3, A.10)."""

import pytest

from tests.executor.rig import HAND, Bench, check, graph, node, pick, q, reach, region, wait

FAILS = check({"type": "grasped", "object": "cube"})
OK, FAILED, SKIPPED = "SUCCEEDED", "FAILED", "CANCELLED"
LEFT = {"type": "pose_in", "subject": HAND, "region": region((0.4, 0.6, 0.4), (1, 1, 1))}


def edge(kind, sources, target, **more):
    return {"type": kind, "sources": [f"n{each}" for each in sources], "target": f"n{target}", **more}


@pytest.fixture(scope="module")
def bench():
    return Bench()


@pytest.mark.parametrize(
    ("nodes", "edges", "policy", "states"),
    [
        ([FAILS, wait(0)], [edge("AFTER_SUCCESS", [0], 1)], "continue", [FAILED, SKIPPED]),
        ([FAILS, wait(0)], [edge("AFTER_TERMINAL", [0], 1)], "recover", [FAILED, OK]),
        ([FAILS, wait(0)], [edge("AFTER_TERMINAL", [0], 1)], "stop", [FAILED, SKIPPED]),
        ([FAILS, wait(0)], [edge("ON_ERROR", [0], 1, code="EXECUTION.*")], "recover", [FAILED, OK]),
        ([FAILS, wait(0)], [edge("ON_ERROR", [0], 1, code="SAFETY")], "recover", [FAILED, SKIPPED]),
        ([wait(0), wait(0)], [edge("ON_ERROR", [0], 1, code="*")], "recover", [OK, SKIPPED]),
        ([FAILS, wait(0.1), wait(0)], [edge("JOIN_ANY", [0, 1], 2)], "recover", [FAILED, OK, OK]),
        ([FAILS, FAILS, wait(0)], [edge("JOIN_ANY", [0, 1], 2)], "recover", [FAILED, FAILED, SKIPPED]),
        ([FAILS, wait(0.1), wait(0)], [edge("JOIN_ALL", [0, 1], 2)], "continue", [FAILED, OK, SKIPPED]),
        ([wait(0.1), FAILS, wait(0)], [edge("AFTER_SUCCESS", [0], 2)], "continue", [OK, FAILED, OK]),
        ([wait(0.1), FAILS, wait(0)], [edge("AFTER_SUCCESS", [0], 2)], "recover", [OK, FAILED, SKIPPED]),
    ],
)
def test_edges_and_policies_decide_what_runs(bench, nodes, edges, policy, states):
    assert [result.state for result in bench.run(*nodes, edges=edges, on_failure=policy)] == states


def test_joins_start_after_the_last_or_the_first_source(bench):
    edges = [edge("JOIN_ALL", [0, 1], 2), edge("JOIN_ANY", [0, 1], 3)]
    quick, slow, after_all, after_any = bench.succeed(wait(0.1), wait(0.3), wait(0), wait(0), edges=edges)
    assert (after_all.started_s, after_any.started_s) == (slow.ended_s, quick.ended_s)


def test_when_starts_a_node_as_the_world_comes_to_fit_or_times_out():
    bench, when = Bench(), [edge("WHEN", [], 1, predicate=LEFT)]
    assert bench.run(wait(0), wait(0, contract={"timeout": q(0.2, "s")}), edges=when)[1].state == "TIMED_OUT"
    moving, waiting = bench.succeed(reach((0.4, 0.3, 0.4)), wait(0), edges=when)
    assert moving.started_s + 0.2 < waiting.started_s < moving.ended_s - 0.1


def test_parallel_nodes_on_one_arm_take_turns():
    first, second = Bench().succeed(reach((0.4, 0.1, 0.4)), reach((0.4, -0.1, 0.4)), edges=[])
    assert first.ended_s <= second.started_s


def test_a_node_may_tighten_its_graphs_limit_but_not_relax_it():
    def limit(speed):
        return {"kinematic_limits": {"max_speed": q(speed, "m/s")}}

    bench = Bench()
    assert (
        bench.submit(graph(reach((0.4, 0.2, 0.4), safety=limit(0.3)), safety=limit(0.2))).code
        == "INVALID.RELAXED_CONSTRAINT"
    )
    bench.succeed(reach((0.4, 0.2, 0.4), safety=limit(0.1)), safety=limit(0.2))
    assert 0.08 < bench.speeds().max() < 0.1


@pytest.mark.parametrize(
    ("contract", "code", "moves"),
    [
        ({"preconditions": [LEFT]}, "PRECONDITION.UNSATISFIED", False),
        ({"invariants": [{"type": "not", "of": LEFT}]}, "SAFETY.INVARIANT", True),
        ({"failure": LEFT}, "EXECUTION.FAILURE_PREDICATE", True),
    ],
)
def test_a_contract_is_kept_before_and_throughout(contract, code, moves):
    bench = Bench()
    (result,) = bench.run(reach((0.4, 0.55, 0.4), contract=contract))
    assert (result.error.code, bool(result.evidence)) == (code, True)
    assert bench.track()[-1][1] < 0.5
    assert bench.speeds(commanded=True).any() == moves


def test_revalidation_is_repeated_just_before_contact():
    high = {"type": "pose_in", "subject": HAND, "region": region((0.5, 0, 0.55), (1, 1, 1))}
    bench = Bench()
    result = bench.run(pick()[0], node("GRASP", {"object": "cube"}, contract={"policy": {"revalidate": [high]}}))[1]
    assert result.error.code == "PRECONDITION.UNSATISFIED"
    assert bench.track()[-1][2] < 0.05
    assert all(tick.command.grips["eef"].gap_m > 0.04 for tick in bench.ticks)
