"""An arm that is stopping, paused or waiting is watched like any other."""

from uuid import uuid4

import pytest

from tests.executor.rig import CUBE, Bench, box, check, graph, node, pick, prop, q, reach, region, relation, wait

FAR = (0.45, 0.45, 0.2)
GENTLE = {"kinematic_limits": {"max_acceleration": q(0.1, "m/s2")}}


@pytest.mark.parametrize("name", ["person", "wall"])
def test_what_appears_in_the_way_of_a_gentle_stop_makes_it_a_hard_one(name):
    bench = Bench(prop(name, (0, 0, 5), (0.3, 0.01, 0.3)))
    (only,) = bench.start(reach(FAR, safety=GENTLE))
    bench.tick(130)
    bench.executor.cancel(only)
    bench.tick(2)
    x, y, z = bench.tool().position
    bench.shift(name, (x + 0.2, y + 0.16, z - 5))
    bench.finish()
    assert bench.state(only) == "CANCELLED"
    assert not any(tick.observation.contacts for tick in bench.ticks)


def test_a_grasp_cancelled_at_any_tick_is_either_recorded_or_let_go():
    bench = Bench()
    bench.succeed(pick()[0])
    for late in range(6):
        (only,) = bench.start(pick()[1])
        bench.until(lambda: (bench.ticks[-1].observation.grips["eef"].force_n or 0) > 7)
        bench.tick(late)
        bench.executor.cancel(only)
        bench.tick(25)
        touched = any("robot/" in each.first + each.second for each in bench.ticks[-1].observation.contacts)
        held = bench.executor.snapshot().held
        assert touched == bool(held)
        if held:
            bench.succeed(node("RELEASE", {"object": "cube"}))


def test_closing_jaws_stop_for_a_person_and_go_on_afterwards():
    bench = Bench(CUBE, prop("person", (0.7, -0.15, 5), (0.1, 0.1, 0.3)))
    _, grasp = bench.start(*pick()[:2])
    bench.until(lambda: bench.ticks and bench.ticks[-1].command.grips["eef"].gap_m == 0)
    bench.shift("person", (0, 0, -4.7))
    bench.tick(50)
    assert bench.ticks[-1].observation.grips["eef"].gap_m > 0.06
    bench.shift("person", (0, 0, 4.7))
    bench.finish()
    assert bench.state(grasp) == "SUCCEEDED"


def test_a_halt_acts_though_the_client_is_silent_and_refuses_an_unknown_target():
    bench = Bench()
    (moving,) = bench.start(reach(FAR, safety=GENTLE))
    (stray,) = bench.start(node("HALT", {"scope": "plan", "target": str(uuid4())}))
    edges = [{"type": "ON_ERROR", "code": "SAFETY", "sources": ["n0"], "target": "n1"}]
    bench.start(wait(5), node("HALT", {}), edges=edges, safety={"timeout": {"max_silence": q(0.2, "s")}})
    bench.finish()
    assert (bench.error(stray).code, bench.error(moving).code) == ("REFERENCE.UNKNOWN_INSTRUCTION", "CANCELLED.HALTED")


def test_a_wait_answers_for_its_envelope():
    bench = Bench()
    bench.succeed(*pick())
    for safety, code in (
        ({"wrench_limits": [{"max_force": q(0.5, "N")}]}, "SAFETY.WRENCH"),
        ({"workspace": {"prohibited": [region(bench.tool().position, (0.1,) * 3)]}}, "SAFETY.WORKSPACE"),
        ({"stability": {"min_grasp_margin": 1000}}, "SAFETY.STABILITY"),
    ):
        assert bench.run(wait(0.1), safety=safety)[0].error.code == code


@pytest.mark.parametrize("swap", [False, True])
def test_a_list_of_prohibited_things_does_not_narrow_a_general_clearance(swap):
    bench = Bench(box("vase", (0.5, 0.2, 0.2), (0.02, 0.02, 0.2)), box("far", (2, 2, 0.02)))
    policies = [{"collision_policy": each} for each in ({"min_clearance": q(6, "cm")}, {"prohibited": ["far"]})]
    outer, inner = policies[::-1] if swap else policies
    assert "vase" in bench.submit(graph(reach((0.41, 0.2, 0.3), safety=inner), safety=outer)).message


def test_claims_that_mean_nothing_are_refused():
    bench = Bench(CUBE, '<body name="marker" pos="0.5 0 0.1"/>')
    observed = {"type": "observed", "entity": "cube", "fields": ["temperature"]}
    for claim in (
        relation("marker", "caught_by", "cube"),
        relation("cube", "inside", "marker"),
        relation("cube", "on", "cube"),
        observed,
    ):
        assert bench.submit(graph(check(claim))).matches("UNSUPPORTED", "PERCEPTION")
