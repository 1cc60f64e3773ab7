import json
import shutil

import pytest
from typer.testing import CliRunner

import eisa
from eisa.api.session import Session
from eisa.api.trace_start import record
from eisa.api.workcell_spec import WorkcellSpec
from eisa.cli import app
from eisa.trace import read_trace
from eisa.trace.format import FIRST_LINK, contents, seal
from tests.api import runs
from tests.trace.test_trace import rewritten

pytestmark = pytest.mark.slow


def resealed(messages):
    link = FIRST_LINK
    for topic, time, data in messages:
        link, message = seal(link, topic, time, contents(data))
        yield topic, time, message


def nudged(messages):
    """One joint's target at one second, by a microradian."""
    for topic, time, data in messages:
        if topic == "/tick" and time == 10**9:
            tick = json.loads(contents(data))
            next(iter(tick["command"]["joints"].values()))["position"][2] += 1e-6
            data = seal(FIRST_LINK, topic, time, json.dumps(tick).encode())[1]
        yield topic, time, data


def test_a_disturbed_run_with_a_recovery_replays_both_ways(tmp_path_factory):
    result, folder = runs.recovered(tmp_path_factory)
    trace, replayed = read_trace(folder / "trace.mcap"), eisa.replay(folder)
    assert (replayed.status, replayed.anchored, replayed.notes) == ("same", True, ())
    assert replayed.compared == {
        "commands": sum(bool(each.command) for each in trace.ticks),
        "events": len(trace.events),
    }
    assert eisa.replay(folder, semantic=True).compared == {"outcomes": len(result.instructions)}


def test_semantic_replay_takes_another_robot_and_seed(tmp_path_factory):
    result, folder = runs.succeeded(tmp_path_factory)
    replayed = eisa.replay(folder, semantic=True, robot="ur5e", seed=5)
    assert (replayed.status, replayed.compared) == ("same", {"outcomes": len(result.instructions)})
    with pytest.raises(eisa.InputError, match="not the robot of this trace"):
        eisa.replay(folder, robot="ur5e")


def test_semantic_replay_names_the_outcome_that_differs(tmp_path_factory, tmp_path):
    folder = runs.failed(tmp_path_factory).folder
    heavy = runs.scene(tmp_path, mass=20)
    difference = eisa.replay(folder, semantic=True, scene=heavy).difference
    assert (difference.where, difference.recorded) == ("the outcome of segment0.baseline", "SUCCEEDED")
    assert difference.replayed == "REJECTED (PLANNING.TOO_HEAVY)"
    with pytest.raises(eisa.InputError, match="not the scene of this trace"):
        eisa.replay(folder, scene=heavy)


def test_pause_resume_and_cancel_are_replayed_at_their_ticks(tmp_path):
    setting, graph = WorkcellSpec("pick_place", "panda", 0), eisa.compile_task("pick_place")
    (session := Session(*setting.load())).settle()
    with record(session, setting, tmp_path / "trace.mcap") as recorder:
        recorder.submit(graph)
        calls = {5: recorder.pause, 55: recorder.resume, 60: recorder.cancel}
        for tick in range(110):
            recorder.tick(*session.tick())
            if tick in calls:
                calls[tick](graph.nodes[0].instruction_id)
            recorder.drain()
        recorder.end("stopped")
    trace = read_trace(tmp_path / "trace.mcap")
    assert [call.operation for call in trace.calls] == ["submit", "pause", "resume", "cancel"]
    assert {"PAUSED", "CANCELLED"} < {event.state for event in trace.events}
    assert eisa.replay(tmp_path).compared == {"commands": 110, "events": len(trace.events)}
    assert eisa.replay(tmp_path, semantic=True).compared == {"outcomes": len(graph.nodes)}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (nudged, "chain breaks"),
        (lambda messages: [*messages[:40], messages[41], messages[40], *messages[42:]], "chain breaks"),
        (lambda messages: messages[:-1], "cut short"),
        (lambda messages: resealed(nudged(messages)), "rewritten"),
    ],
    ids=["edited", "reordered", "truncated", "re-chained"],
)
def test_tampering_is_bad_input(tmp_path_factory, tmp_path, edit, cause):
    folder = runs.succeeded(tmp_path_factory).folder
    shutil.copy(folder / "result.json", tmp_path)
    rewritten(folder / "trace.mcap", tmp_path / "trace.mcap", lambda messages: list(edit(messages)))
    with pytest.raises(eisa.InputError, match=cause):
        eisa.replay(tmp_path)


def test_an_edited_verdict_is_bad_input(tmp_path_factory, tmp_path):
    result, folder = runs.failed(tmp_path_factory)
    shutil.copy(folder / "trace.mcap", tmp_path)
    (tmp_path / "result.json").write_text(json.dumps(result.to_dict() | {"status": "succeeded"}))
    with pytest.raises(eisa.InputError, match="the trace ends 'failed'"):
        eisa.replay(tmp_path)


def test_a_forgery_with_no_result_beside_it_is_found_by_its_first_difference(tmp_path_factory, tmp_path):
    source = runs.succeeded(tmp_path_factory).folder / "trace.mcap"
    file = rewritten(source, tmp_path / "trace.mcap", lambda messages: list(resealed(nudged(messages))))
    done = CliRunner().invoke(app, ["replay", str(file), "--json"])
    replayed = json.loads(done.stdout)
    assert (done.exit_code, replayed["anchored"], replayed["difference"]["time_s"]) == (1, False, 1)
    assert replayed["difference"]["where"].endswith(".position[2]")


def test_a_missing_event_is_a_difference(tmp_path_factory, tmp_path):
    def without_bindings(messages):
        return list(resealed(each for each in messages if b'"kind":"RESOURCE_BOUND"' not in each[2]))

    source = runs.succeeded(tmp_path_factory).folder / "trace.mcap"
    difference = eisa.replay(rewritten(source, tmp_path / "trace.mcap", without_bindings)).difference
    assert "of call0.reach" in difference.where
