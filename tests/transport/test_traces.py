"""A served executor traces each instruction, and a remote run gets a trace that replays by itself."""

import json
import math
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from typer.testing import CliRunner

import eisa
from eisa.api.config import RunConfig
from eisa.api.runtime_factory import open_runtime
from eisa.api.workcell_spec import WorkcellSpec
from eisa.cli import app
from eisa.command.permissions import Permissions
from eisa.trace import read_trace
from eisa.transport import Client, archive, trace_folder
from tests.api import runs
from tests.executor.rig import node, wait
from tests.report.browser import browser, needs_browser
from tests.transport.served import FOREVER_S, TOKEN, alone, code_of, hosted, outcome, process, running, until

pytestmark = pytest.mark.slow


@contextmanager
def serving(scene="pick_place", robot="panda", perception="state", disturb=(), **options):
    setting = WorkcellSpec(str(scene), robot, 0, perception)
    with open_runtime(*setting.load_resolved(), RunConfig(disturb=disturb), None, speed=math.inf, **options) as runtime:
        yield runtime


def parts_in(state_home):
    return sorted(state_home.glob("eisa/eisa-traces/*/*.mcap"))


def perform(plane, step=None):
    plane.submit(work := alone(step or wait(0.04)))
    outcome(plane, work)
    return work.instruction_id


@pytest.fixture
def three_runs(tmp_path):
    """The second begins with the cube in the hand, and the third with it on the plate. The scene's file is gone."""
    (source := tmp_path / "source").mkdir()
    sentences = ("pick up the cube", "put the cube on the plate", "pick up the cube")
    scene = runs.scene(source)
    scene.write_text(f"{scene.read_text()}<!-- {os.urandom(500_000).hex()} -->")  # too large to go into a trace
    with serving(scene) as plane, hosted(plane) as (_, client):
        results = [eisa.do(each, executor=client, out=tmp_path / str(n)) for n, each in enumerate(sentences)]
    shutil.rmtree(source)
    assert [each.status for each in results] == ["succeeded"] * 3
    return results


def test_each_run_on_one_server_gets_only_its_own_trace_and_that_replays(three_runs, tmp_path):
    for number, result in enumerate(three_runs):
        trace, replayed = read_trace(tmp_path / f"{number}/trace.mcap"), eisa.replay(tmp_path / str(number))
        assert {event.instruction_id for event in trace.events} == {each.instruction_id for each in result.instructions}
        assert (replayed.difference, replayed.anchored) == (None, True)
        assert replayed.compared == {"commands": len(trace.ticks) - 1, "events": len(trace.events)}
    assert any((tmp_path / "2" / "inputs").iterdir())
    assert eisa.replay(tmp_path / "2", semantic=True).difference is None
    with pytest.raises(eisa.InputError, match="in the hand"):
        eisa.replay(tmp_path / "1", semantic=True)


@needs_browser
def test_the_report_of_a_later_run_spans_that_run(three_runs, tmp_path):
    result = three_runs[1]
    with browser(tmp_path) as page:
        page.open(result.write_report().as_uri())
        page.until("byId('clock').textContent")
        ended_s = max(each.ended_s for each in result.instructions)
        assert float(page.text("#clock").split()[0]) == pytest.approx(ended_s, abs=0.05)
        bars = page.value("[...document.querySelectorAll('.bar')].map((each) => parseFloat(each.style.left))")
        assert 0 <= min(bars) < 5 and 50 < max(bars) <= 100


def test_a_run_with_cameras_replays_from_what_the_executor_had_seen(tmp_path):
    with serving(perception="camera") as plane:
        for number, sentence in enumerate(("pick up the cube", "put the cube on the plate")):
            assert eisa.do(sentence, executor=plane, out=tmp_path / str(number)).status == "succeeded"
    assert eisa.replay(tmp_path / "1").difference is None


def test_a_client_without_mujoco_gets_its_recovery_in_one_trace(tmp_path):
    code = "import sys, eisa.cli; sys.modules['mujoco'] = None; eisa.cli.main()"
    with serving(disturb=("tug",)) as plane, hosted(plane) as (_, client):
        command = [sys.executable, "-c", code, "run", "pick_place", "--executor", client.url, "--out", "run", "--json"]
        environment = os.environ | {"EISA_TOKEN": TOKEN}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "no report" in done.stderr, done.stderr + done.stdout
    assert len(json.loads(done.stdout)["recoveries"]) == 1
    replayed = eisa.replay(tmp_path / "run")
    assert replayed.difference is None
    assert replayed.compared["events"] == len((tmp_path / "run/events.jsonl").read_text().splitlines())


def test_a_run_beside_work_that_never_ends_gets_its_trace_and_report(tmp_path, monkeypatch, state_home):
    monkeypatch.setattr(archive, "TICKS_A_PART", 20)
    monkeypatch.setenv("EISA_TOKEN", TOKEN)
    (task := tmp_path / "graph.json").write_text(json.dumps(runs.graph(runs.wait("a", seconds=0.5))))
    with serving() as plane, hosted(plane) as (_, client):
        plane._loop.pace._speed = 1
        running(plane, alone(wait(FOREVER_S)))
        ended = CliRunner().invoke(app, ["run", str(task), "--executor", client.url, "--out", str(tmp_path / "run")])
    assert ended.exit_code == 0 and (tmp_path / "run/report.html").is_file(), ended.output
    with pytest.raises(eisa.InputError, match="intact, but begins in the middle"):
        eisa.replay(parts_in(state_home)[1])
    assert eisa.replay(tmp_path / "run").difference is None


def test_only_the_owner_and_the_submitter_may_read_it(state_home):
    principals = {name: Permissions(name=name) for name in ("first", "second")}
    with serving() as plane, hosted(plane, principals=principals) as (http, owner):
        with Client(owner.url, "first") as first, Client(owner.url, "second") as second:
            key = perform(first)
            (part,) = first.trace(key).parts
            assert first.trace_file(key, part) == owner.trace_file(key, part) == parts_in(state_home)[0].read_bytes()
            assert code_of(second.trace, key) == code_of(second.trace_file, key, part) == "PRECONDITION.FORBIDDEN"

            until(lambda: plane._executor._open is None)
            own = perform(second, node("HALT", {}))
            assert second.trace(own).parts != (part,)
            assert code_of(second.trace_file, own, part) == "REFERENCE.NO_TRACE"
        assert http.get(f"/v1/instructions/{key}/trace/{part}", headers={"Authorization": ""}).status_code == 401
    assert parts_in(state_home)[0].parent.stat().st_mode & 0o077 == 0


def test_the_oldest_traces_make_room(monkeypatch, state_home):
    monkeypatch.setattr(trace_folder, "MOST_FILES", 3)
    monkeypatch.setattr(archive, "CHECK_EVERY_FILES", 1)
    with serving() as plane:
        keys = []
        for _ in range(5):
            keys.append(perform(plane))
            plane.trace(keys[-1])
            until(lambda: plane._executor._open is None)
        assert [code_of(plane.trace, key) for key in keys[:2]] == ["REFERENCE.NO_TRACE"] * 2
        assert plane.trace(keys[-1]).parts
    assert len(parts_in(state_home)) == 3

    monkeypatch.setattr(trace_folder, "MOST_BYTES", parts_in(state_home)[-1].stat().st_size)
    newest = parts_in(state_home)[-1]
    with serving():
        assert parts_in(state_home) == [newest]


def test_a_crash_keeps_the_trace_and_a_start_on_any_port_leaves_nothing_else(state_home):
    with process(state_home) as (_, url), Client(url, TOKEN) as client:
        work = running(client, alone(wait(FOREVER_S)))
        client.trace(work.instruction_id)  # which waits until all so far is written
    with process(state_home):
        pass
    with serving():
        pass
    part, *_ = files = sorted(each for each in state_home.rglob("*") if each.is_file())
    assert files == parts_in(state_home)
    assert list(part.parents[1].iterdir()) == [part.parent]
    assert {event.instruction_id for event in read_trace(part).events} == {work.instruction_id}
    assert eisa.replay(part).difference is None


def test_a_trace_that_cannot_be_written_stops_the_robot(state_home):
    with serving() as plane:
        shutil.rmtree(state_home / "eisa" / "eisa-traces")
        work = alone(wait(FOREVER_S))
        with suppress(eisa.Failure):  # the fault may overtake the receipt
            plane.submit(work)
        until(lambda: plane.fault)
        assert "cannot be written" in plane.fault.message
        until(lambda: plane.stopped)


@pytest.mark.parametrize("kind", ["os:system", "eisa.executor.executor:Executor", "eisa.executor.gone:Thing"])
def test_a_checkpoint_makes_nothing_but_values(rig, kind):
    rig.runtime.stop()
    with pytest.raises(eisa.InputError, match="cannot restore"):
        rig.session.executor.restore({"values": [[kind]], "attributes": {}})


def three_waits():
    edges = [{"type": "AFTER_SUCCESS", "sources": [first], "target": then} for first, then in ("ab", "bc")]
    return runs.graph(runs.wait("a", seconds=0.1), runs.wait("b", seconds=30), runs.wait("c"), edges=edges)


def test_a_run_whose_server_shuts_down_gets_every_result_and_its_trace(state_home, tmp_path):
    def shut_down(event):
        if (event.node_id, event.kind, event.state) == ("b", "STATE_CHANGED", "RUNNING"):
            server.terminate()

    with process(state_home) as (server, url), Client(url, TOKEN) as client:
        result = eisa.run(three_waits(), executor=client, out=tmp_path / "run", on_event=shut_down)
        assert server.wait(60) == 0
    assert [each.state for each in result.instructions] == ["SUCCEEDED", "CANCELLED", "CANCELLED"]
    assert (result.status, result.error.details["node_id"]) == ("failed", "b") and result.sim_time_s > 0.1
    assert "the executor is shutting down" in result.error.message
    replayed = eisa.replay(tmp_path / "run")
    assert (replayed.difference, replayed.anchored) == (None, True)


def test_an_interrupted_run_has_its_trace_and_its_events_up_to_the_stop(tmp_path):
    def interrupt(event):
        if (event.node_id, event.state) == ("b", "RUNNING"):
            raise KeyboardInterrupt

    setting = WorkcellSpec("pick_place", "panda", 0)
    with open_runtime(*setting.load_resolved(), RunConfig(), None, speed=1) as plane, pytest.raises(KeyboardInterrupt):
        eisa.run(three_waits(), executor=plane, out=tmp_path / "run", on_event=interrupt)
    events = read_trace(tmp_path / "run/trace.mcap").events
    assert {each.node_id: each.state for each in events} == {"a": "SUCCEEDED", "b": "CANCELLED", "c": "CANCELLED"}
    assert len((tmp_path / "run/events.jsonl").read_text().splitlines()) == len(events)
    assert not (tmp_path / "run/result.json").exists()
    assert eisa.replay(tmp_path / "run").difference is None


def test_only_its_own_client_feeds_the_watchdog_of_an_instruction_and_that_replays(state_home):
    def watched():
        return alone(wait(FOREVER_S, safety={"timeout": {"max_silence": {"value": 1, "unit": "s"}}}))

    setting = WorkcellSpec("pick_place", "panda", 0)
    with open_runtime(*setting.load_resolved(), RunConfig(), None, speed=1) as plane, hosted(plane) as (http, client):
        own = running(client, watched())
        with Client(client.url, TOKEN) as gone:
            orphan = running(gone, watched())

        def has_ended():
            client.world()
            http.post("/v1/heartbeat")
            return client.inspect(orphan.instruction_id).state.terminal

        until(has_ended)
        result = client.inspect(orphan.instruction_id).result
        assert result.error.code == "SAFETY.WATCHDOG" and result.ended_s - result.started_s < 2
        assert client.cancel(own.instruction_id).state != "FAILED" and outcome(client, own).state == "CANCELLED"
    assert eisa.replay(parts_in(state_home)[0]).difference is None
