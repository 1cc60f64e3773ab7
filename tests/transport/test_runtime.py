import math
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from eisa.isa.errors import InputError
from eisa.transport import submission
from tests.executor.rig import graph, node, pick, place, q, reach, wait
from tests.transport.served import AWAY, FOREVER_S, PATIENCE_S, Rig, alone, code_of, outcome, running, until


def under_review(rig, pool, instruction):
    receipt = pool.submit(rig.runtime.submit, instruction)
    until(lambda: rig.runtime._intake.holding(instruction.instruction_id))
    return receipt


def test_a_plan_runs_and_is_then_known_only_from_the_state(rig):
    plane, plan = rig.runtime, graph(*pick(), *place())
    assert plane.submit(plan).error is None
    assert [outcome(plane, each).state for each in plan.nodes] == ["SUCCEEDED"] * len(plan.nodes)
    assert code_of(rig.session.executor.inspect, plan.nodes[0].instruction_id) == "REFERENCE.UNKNOWN_INSTRUCTION"

    handles = tuple(plane.inspect(each.instruction_id) for each in plan.nodes)
    assert plane.submit(plan).handles == handles
    assert plane.cancel(handles[0].instruction_id) == handles[0]
    assert rig.session.executor.idle


def test_a_used_id_with_other_content_or_company_conflicts(rig):
    plan = graph(wait(0.02), edges=[])
    rig.runtime.submit(plan)
    first = plan.nodes[0]
    for nodes in ((first.model_copy(update={"priority": 1}),), (first, alone(wait(1, plan_id=plan.plan_id)))):
        receipt = rig.runtime.submit(plan.model_copy(update={"nodes": nodes}))
        assert (receipt.error.code, receipt.handles) == ("INVALID.IDEMPOTENCY_CONFLICT", ())


def test_a_rejection_is_repeated(rig):
    receipt = rig.runtime.submit(hopeless := alone(reach((5, 0, 0.3))))
    assert receipt.error.matches("PLANNING") and receipt.handles[0].state == "REJECTED"
    assert rig.runtime.submit(hopeless) == receipt


def test_copies_that_race_run_once(rig):
    work = alone(wait(0.1))
    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(rig.runtime.submit, [work] * 8))
    assert {(each.error, each.handles[0].state != "SUBMITTED") for each in receipts} == {(None, True)}
    events = list(rig.runtime.subscribe(work.instruction_id))
    assert [event.state for event in events if event.kind in ("STATE_CHANGED", "RESULT")] == [
        *("SUBMITTED", "ACCEPTED", "QUEUED", "RUNNING", "SUCCEEDED")
    ]


@pytest.mark.parametrize("operation", ["inspect", "subscribe", "cancel", "pause", "resume"])
def test_an_unknown_id_is_refused_at_once(rig, operation):
    assert code_of(getattr(rig.runtime, operation), uuid4()) == "REFERENCE.UNKNOWN_INSTRUCTION"


@pytest.mark.parametrize("stop", ["cancel", "halt"])
def test_work_stopped_under_review_never_starts(rig, stop):
    plane, move = rig.runtime, alone(reach(AWAY))
    with ThreadPoolExecutor() as pool, rig.worker_held():
        receipt = under_review(rig, pool, move)
        if stop == "cancel":
            assert plane.cancel(move.instruction_id).state == "SUBMITTED"
            plane.resume(move.instruction_id)
        else:
            plane.submit(halt := alone(node("HALT", {})))
            assert outcome(plane, halt).state == "SUCCEEDED"
    assert receipt.result().handles[0].state == "CANCELLED"
    assert outcome(plane, move).started_s is None


def test_open_instructions_are_bounded_but_a_repeat_is_answered(rig, monkeypatch):
    monkeypatch.setattr(submission, "MOST_OPEN", 1)
    plane = rig.runtime
    first, second = running(plane, alone(wait(FOREVER_S))), alone(wait(0.02))
    assert code_of(plane.submit, second) == "PRECONDITION.QUEUE_FULL"
    assert plane.submit(first).handles[0].state == "RUNNING"
    plane.cancel(first.instruction_id)
    assert outcome(plane, first).state == "CANCELLED"
    assert plane.submit(second).error is None


def test_a_stalled_disk_holds_back_new_work_but_neither_the_tick_nor_a_halt(rig, monkeypatch):
    plane, store, moving = rig.runtime, rig.runtime.journal.store, threading.Event()
    first, write = running(plane, alone(wait(FOREVER_S))), store.write
    monkeypatch.setattr(store, "write", lambda *rows: (moving.wait(PATIENCE_S), write(*rows)))
    with ThreadPoolExecutor() as pool:
        under_review(rig, pool, move := alone(reach(AWAY)))
        ticks = rig.session.supervisor.periods
        until(lambda: rig.session.supervisor.periods > ticks + 20)
        assert code_of(rig.session.executor.inspect, move.instruction_id) == "REFERENCE.UNKNOWN_INSTRUCTION"

        pool.submit(plane.submit, alone(node("HALT", {"scope": "instruction", "target": first.instruction_id})))
        until(lambda: rig.session.executor.idle)
        assert plane.inspect(first.instruction_id).state == "RUNNING"  # nothing is shown that a crash could undo
        moving.set()
    assert outcome(plane, first).state == "CANCELLED"


def test_a_full_disk_stops_the_robot(rig, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    plane = rig.runtime
    first = running(plane, alone(wait(FOREVER_S)))
    monkeypatch.setattr(plane.journal.store, "write", fail)
    assert code_of(plane.submit, alone(reach(AWAY))) == "INTERNAL.UNAVAILABLE"
    assert code_of(outcome, plane, first) == "INTERNAL.UNAVAILABLE"
    until(lambda: plane.fault and rig.session.executor.idle)
    assert "disk is full" in plane.fault.message


def test_a_broken_executor_is_stopped_from_below(rig, monkeypatch, caplog):
    plane, supervisor = rig.runtime, rig.session.supervisor
    slowly = {"kinematic_limits": {"max_speed": q(0.02, "m/s")}}
    move = running(plane, alone(reach(AWAY, safety=slowly)))
    until(lambda: not supervisor.at_rest)
    monkeypatch.setattr(rig.session.executor, "step", lambda _: 1 / 0)
    error = outcome(plane, move).error
    assert error.code == "INTERNAL.FAULT" and error.details["diagnostic_id"] in caplog.text
    assert supervisor.at_rest and supervisor.fault.code == "HARDWARE.EMERGENCY_STOP"
    assert code_of(plane.submit, alone(wait(1))) == "INTERNAL.UNAVAILABLE"


def test_stopping_cancels_and_closing_refuses(rig):
    plane = rig.runtime
    work = running(plane, alone(wait(FOREVER_S)))
    plane.stop()
    assert outcome(plane, work).state == "CANCELLED"
    plane.close()
    assert code_of(plane.inspect, work.instruction_id) == code_of(plane.submit, work) == "INTERNAL.UNAVAILABLE"


def test_a_silent_client_trips_the_watchdog(rig):
    rig.runtime.submit(watched := alone(wait(FOREVER_S, safety={"timeout": {"max_silence": q(0.2, "s")}})))
    assert outcome(rig.runtime, watched).error.code == "SAFETY.WATCHDOG"


@pytest.mark.parametrize("speed", [0, -1, math.nan])
def test_time_must_pass(speed):
    with pytest.raises(InputError, match="speed"):
        Rig(speed=speed)
