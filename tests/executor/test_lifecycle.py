"""The control plane and the state machine (A.5, A.8)."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from uuid import uuid4

import numpy as np
import pytest

from eisa.isa.errors import Failure
from eisa.isa.quantities import Timestamp
from tests.executor.rig import ARM, Bench, carry, graph, node, pick, q, reach, wait

GRASPED = {"type": "grasped", "object": "cube"}
FAR, NEAR = (0.5, 0.35, 0.25), (0.36, 0.02, 0.54)


def told(bench, instruction_id):
    return [event.state for event in bench.executor.events(instruction_id) if event.kind in ("STATE_CHANGED", "RESULT")]


def test_an_instruction_passes_through_the_states_in_order():
    bench = Bench()
    (only,) = bench.start(reach(NEAR))
    bench.finish()
    assert told(bench, only) == ["SUBMITTED", "ACCEPTED", "QUEUED", "RUNNING", "SUCCEEDED"]
    assert bench.kinds("RESOURCE_BOUND")[0].details == {"resource": ARM, "reason": "it is the only one that fits"}
    with pytest.raises(Failure, match="no instruction"):
        bench.executor.inspect(uuid4())


def test_the_same_submission_moves_nothing_again_and_another_under_its_id_conflicts():
    bench, plan = Bench(), graph(reach(NEAR))
    bench.submit(plan)
    bench.finish()
    again = bench.executor.submit(plan.model_validate(plan.to_wire()))
    assert (again.error, again.handles[0].state, bench.executor.idle) == (None, "SUCCEEDED", True)
    assert not bench.executor.drain()
    other = plan.model_copy(update={"nodes": (plan.nodes[0].model_copy(update={"priority": 1}),)})
    assert bench.executor.submit(other).error.code == "INVALID.IDEMPOTENCY_CONFLICT"


def test_a_cancel_at_any_tick_gives_one_result_a_reply_and_no_gap():
    bench, outcomes = Bench(), []
    while outcomes[-2:] != ["SUCCEEDED"] * 2:
        bench.succeed(reach((0.36, 0, 0.54)))
        (only,) = bench.start(reach((0.36, 0.03, 0.54)))
        bench.tick(len(outcomes))
        assert bench.executor.cancel(only).instruction_id == only
        bench.finish()
        events = bench.executor.events(only)
        assert [event.sequence for event in events] == list(range(len(events)))
        assert [event.state.terminal for event in events] == [False] * (len(events) - 1) + [True]
        outcomes.append(events[-1].state)
    assert outcomes.count("CANCELLED") == len(outcomes) - 2 > 8


def test_a_cancelled_carry_stops_first_and_keeps_its_load_for_the_next():
    bench = Bench()
    bench.succeed(*pick())
    (moving,) = bench.start(carry(FAR))
    bench.tick(25)
    assert bench.executor.cancel(moving).state == "RUNNING"
    bench.finish()
    result = bench.executor.inspect(moving).result
    assert (result.state, result.error.code) == ("CANCELLED", "CANCELLED.BY_CLIENT")
    assert {each.effect for each in result.side_effects} == {"moved", "held"}
    assert bench.speeds()[-1] < 0.01 < 0.5 < bench.speeds().max()
    assert np.abs(np.diff(bench.speeds(commanded=True), 2)).max() / 0.02**2 < 150
    bench.succeed(carry((0.45, 0, 0.2)))
    assert bench.holds(GRASPED)


def test_a_grasp_cancelled_while_closing_leaves_nothing_squeezed():
    bench = Bench()
    *_, closing = bench.start(*pick()[:2])
    bench.until(lambda: bench.ticks and bench.ticks[-1].command.grips["eef"].gap_m == 0)
    bench.executor.cancel(closing)
    bench.tick(50)
    assert bench.state(closing) == "CANCELLED"
    assert not bench.holds(GRASPED)


def test_a_preempted_arm_has_stopped_before_its_next_owner_starts():
    bench = Bench()
    (low,) = bench.start(reach(FAR))
    bench.tick(20)
    (equal,), (high,) = bench.start(reach(FAR)), bench.start(reach(NEAR, priority=1))
    bench.until(lambda: bench.state(high) == "RUNNING")
    assert (bench.error(low).code, bench.state(equal)) == ("CANCELLED.PREEMPTED", "QUEUED")
    assert bench.speeds()[-1] < 0.01
    bench.finish()
    assert bench.state(high) == bench.state(equal) == "SUCCEEDED"


def test_a_pause_in_step_two_holds_still_and_resumes_without_step_one():
    bench = Bench()
    first, second, third = bench.start(reach(NEAR), reach(FAR), reach(NEAR))
    bench.until(lambda: bench.executor.inspect(second).progress > 0.3)
    bench.executor.pause(second)
    bench.until(lambda: bench.state(second) == "PAUSED")
    bench.tick(50)
    assert not bench.speeds(commanded=True)[-50:].any()
    bench.executor.resume(second)
    bench.finish()
    assert told(bench, first).count("RUNNING") == 1
    assert told(bench, second)[3:] == ["RUNNING", "PAUSED", "RUNNING", "SUCCEEDED"]
    assert bench.state(third) == "SUCCEEDED"


def test_the_stricter_of_timeout_and_deadline_applies():
    bench = Bench()

    def due(seconds):
        return Timestamp.at(bench.executor.epoch_s + bench.session.time_s + seconds).to_wire()

    timeout = {"timeout": q(0.3, "s")}
    for deadline_s, code in ((5, "TIMEOUT.DURATION"), (0.1, "TIMEOUT.DEADLINE"), (-1, "TIMEOUT.DEADLINE")):
        (result,) = bench.run(reach(FAR, contract=timeout, deadline=due(deadline_s)))
        assert (result.state, result.error.code, result.started_s is None) == ("TIMED_OUT", code, deadline_s < 0)


def test_release_with_an_empty_hand_ends_at_once_naming_the_predicate():
    bench = Bench()
    for more in ({}, {"on_failure": "continue"}):
        (result,) = bench.run(node("RELEASE", {"object": "cube"}), **more)
        assert result.error.code == "PRECONDITION.UNSATISFIED"
        assert "grasped(cube)" in result.error.message
    assert bench.session.time_s < 0.1
    assert "NAVIGATE" not in bench.executor.discover().operations


def test_a_preference_out_of_range_is_clipped_with_a_word():
    bench = Bench()
    bench.succeed(reach(FAR, preferences={"speed": q(9, "m/s"), "colour": "red"}))
    assert bench.kinds("PREFERENCE_CLIPPED")[0].details["used"] == q(0.8, "m/s")


def test_the_arm_holds_and_is_watched_while_a_worker_plans():
    with ThreadPoolExecutor(1) as worker:
        bench, busy = Bench(worker=worker), Event()
        worker.submit(busy.wait)
        (late,), (patient,) = bench.start(reach(FAR, contract={"timeout": q(0.1, "s")})), bench.start(reach(FAR))
        bench.tick(20)
        waited = bench.executor.planning
        busy.set()
        worker.submit(int).result()
        assert (waited, bench.state(late)) == (True, "TIMED_OUT")
        assert not bench.speeds(commanded=True).any()
        bench.finish()
        assert bench.state(patient) == "SUCCEEDED"


def stopping_ticks(mode):
    bench = Bench()
    bench.start(reach(FAR))
    bench.tick(25)
    (halt,) = bench.start(node("HALT", {"stop_mode": mode}))
    bench.finish()
    assert bench.state(halt) == "SUCCEEDED"
    assert bench.speeds()[-1] < 0.03
    return bench, len(bench.ticks) - 25


def test_a_protective_halt_is_quicker_and_an_emergency_one_latches():
    (_, controlled), (_, protective), (bench, _) = map(stopping_ticks, ("controlled", "protective", "emergency"))
    assert protective < 0.7 * controlled
    assert bench.run(reach(NEAR))[0].error.code == "HARDWARE.EMERGENCY_STOP"
    assert bench.run(node("HALT", {}))[0].outputs["trigger"] == "HARDWARE.EMERGENCY_STOP"
    bench.tick(25)
    bench.session.supervisor.reset()
    bench.tick(2)
    bench.succeed(reach(NEAR))


@pytest.mark.parametrize(
    ("scope", "halted"),
    [("instruction", [1, 0, 0, 0]), ("resources", [1, 0, 1, 0]), ("plan", [1, 1, 0, 0]), ("robot", [1, 1, 1, 1])],
)
def test_halt_stops_its_scope_and_no_more(scope, halted):
    bench = Bench()
    ids = [*bench.start(reach(FAR), wait(2), edges=[]), *bench.start(reach(NEAR)), *bench.start(wait(2))]
    bench.tick(15)
    target = {"instruction": {"target": str(ids[0])}, "plan": {"target": str(bench.executor.inspect(ids[0]).plan_id)}}
    parameters = {"scope": scope, **(target | {"resources": {"resources": [ARM]}}).get(scope, {})}
    after = bench.start(node("HALT", parameters), wait(0.1))
    bench.finish()
    assert [bench.state(each) for each in after] == ["SUCCEEDED"] * 2
    assert [bench.error(each) and bench.error(each).code for each in ids] == [
        "CANCELLED.HALTED" if x else None for x in halted
    ]
