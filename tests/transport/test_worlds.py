"""A stored result is given only for its own world, and the state that holds it is bounded."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from eisa.isa.instruction import Instruction
from eisa.transport import store
from eisa.transport.journal import RESTARTED, closing_events
from eisa.transport.submission import entries_of
from tests.executor.rig import graph, pick, wait
from tests.transport.mock_robot import REAL
from tests.transport.served import FOREVER_S, Rig, alone, code_of, hosted, outcome, running

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parents[1] / "stored" / "0.1.0"


def perform(plan, **options):
    with Rig(**options).runtime as plane:
        assert plane.submit(plan).error is None
        assert outcome(plane, plan.nodes[-1]).state == "SUCCEEDED"
        return plane.world().snapshot


def test_a_simulation_started_afresh_does_the_work_again_and_another_scene_rejects_it(tmp_path):
    state, plan = tmp_path / "state", graph(*pick())
    last = plan.nodes[-1].instruction_id
    for _ in range(2):
        assert list(perform(plan, state=state).held.values()) == ["cube"]

    with Rig("open_door", "ur5e", state=state).runtime as plane, hosted(plane) as (http, client):
        for route in ("", "/events"):
            answer = http.get(f"/v1/instructions/{last}{route}")
            assert (answer.status_code, answer.json()["error"]["code"]) == (410, "REFERENCE.OTHER_WORLD")
        receipt = client.submit(plan)
        assert receipt.error.matches("REFERENCE") and {each.state for each in receipt.handles} == {"REJECTED"}
        history = http.get(f"/v1/instructions/{last}/history").json()
    assert [(each["world"]["robot"], each["events"][-1]["state"]) for each in history] == [
        *(("panda", "SUCCEEDED"), ("panda", "SUCCEEDED"), ("ur5e", "REJECTED"))
    ]


def test_a_real_robot_never_does_the_same_work_twice(tmp_path):
    state, plan = tmp_path / "state", graph(wait(0.02))
    perform(plan, state=state)  # tried in simulation first
    perform(plan, state=state, driver=REAL)
    with Rig(state=state, driver=REAL).runtime as plane:
        assert plane.submit(plan).handles[0].state == "SUCCEEDED"
        assert len(plane.history(plan.nodes[0].instruction_id)) == 2
    for other in ({"scene": "open_drawer", "driver": REAL}, {"robot": "ur5e", "driver": REAL}, {}):
        with Rig(state=state, **other).runtime as plane:
            receipt = plane.submit(plan)
        assert (receipt.error.code, receipt.handles) == ("INVALID.IDEMPOTENCY_CONFLICT", ())


def test_half_a_plan_that_a_crash_cut_off_is_neither_passed_as_done_nor_run_again(tmp_path):
    plan = graph(wait(0.02), wait(FOREVER_S))
    with Rig(state=tmp_path / "state").runtime as plane:
        plane.submit(plan)
        outcome(plane, plan.nodes[0])
        with closing(sqlite3.connect(tmp_path / "state")) as live, closing(sqlite3.connect(tmp_path / "copy")) as copy:
            live.backup(copy)
    with Rig(state=tmp_path / "copy").runtime as plane:
        assert plane.submit(plan).error.code == "INVALID.IDEMPOTENCY_CONFLICT"
        assert outcome(plane, plan.nodes[1]).error.code == "INTERNAL.RESTARTED"


def test_state_of_version_1_is_migrated_whole(tmp_path):
    file = Path(shutil.copy(RELEASED / "server.sqlite", tmp_path))
    done = Instruction.model_validate_json((RELEASED / "instruction.json").read_text())
    (unfinished,) = entries_of(cut_off := alone(wait(1)))
    with closing(sqlite3.connect(file)) as database, database:
        written = [json.loads(row) for (row,) in database.execute("SELECT event FROM events ORDER BY sequence")]
        row = str(cut_off.instruction_id), unfinished.model_dump_json(exclude={"principal", "trace"})
        database.execute("INSERT INTO instructions VALUES (?, ?, 0)", row)
    for _ in range(2):
        with Rig(state=file).runtime as plane:
            events = list(plane.subscribe(done.instruction_id))
            assert events == [type(events[0]).model_validate(each) for each in written]
            assert plane.submit(done).error.code == "INVALID.IDEMPOTENCY_CONFLICT"
            assert plane.submit(cut_off).handles[0].result.error.code == "INTERNAL.RESTARTED"
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_oldest_ended_plans_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 200_000)
    open_plan, ended = entries_of(graph(wait(1), wait(1))), [entries_of(alone(wait(1)))[0] for _ in range(300)]
    with closing(store.Store(file := tmp_path / "state")) as kept:
        kept.write(open_plan, list(closing_events(open_plan[0], None, RESTARTED)))
        for first in range(0, 300, 5):
            batch = ended[first : first + 5]
            kept.write(batch, [event for each in batch for event in closing_events(each, None, RESTARTED)])
        known = [kept.record(each.instruction_id) is not None for each in ended]
        assert known == sorted(known) and 20 < sum(known) < 100
        assert all(kept.record(each.instruction_id) for each in open_plan)
        assert kept._writer.execute("PRAGMA fullfsync").fetchone() == (1,)
    assert file.stat().st_size < 250_000 + 300 * store.TOMBSTONE_BYTES


def removed(plane):
    """An instruction that has run, and has then made room for the next."""
    for work in (first := alone(wait(0.02)), alone(wait(0.02))):
        plane.submit(work)
        outcome(plane, work)
    return first


def test_what_was_removed_does_not_run_again(monkeypatch, rig):
    monkeypatch.setattr(store, "MOST_BYTES", 0)
    with hosted(rig.runtime) as (http, client):
        client.pause(running(client, paused := alone(wait(FOREVER_S))).instruction_id)
        client.cancel(paused.instruction_id)
        first = removed(client)
        receipt = client.submit(first)
        assert (receipt.error.code, receipt.handles) == ("INVALID.IDEMPOTENCY_CONFLICT", ())
        for operation in (client.inspect, client.cancel):
            assert code_of(operation, first.instruction_id) == "REFERENCE.EXPIRED"
        assert http.get(f"/v1/instructions/{paused.instruction_id}").status_code == 410
        client.pause(running(client, alone(wait(FOREVER_S))).instruction_id)


@pytest.mark.parametrize(("driver", "runs_again"), [(REAL, False), (None, True)])
def test_a_tombstone_outlives_a_restart_unless_the_world_was_simulated(monkeypatch, tmp_path, driver, runs_again):
    monkeypatch.setattr(store, "MOST_BYTES", 0)
    with Rig(state=tmp_path / "state", driver=driver).runtime as plane:
        first = removed(plane)
    with Rig(state=tmp_path / "state", driver=driver).runtime as plane:
        assert (plane.submit(first).error is None) == runs_again


def test_only_the_newest_tombstones_are_kept(monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 0)
    monkeypatch.setattr(store, "MOST_TOMBSTONES", 3)
    entries = [entries_of(alone(wait(1)))[0] for _ in range(6)]
    with closing(store.Store(None)) as kept:
        for entry in entries:
            kept.write([entry], list(closing_events(entry, None, RESTARTED)))
        assert [kept.was_removed(each.instruction_id) for each in entries] == [False, False, True, True, True, False]
