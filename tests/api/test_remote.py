import json
import math
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

import eisa
from eisa.api.session import Session
from eisa.api.trace_start import record
from eisa.api.workcell_spec import WorkcellSpec
from eisa.server import Host, create_app, listen
from eisa.transport import Runtime
from tests.api import runs

pytestmark = pytest.mark.slow

SETTING = WorkcellSpec("pick_place", "panda", 0)
TOKEN = "a-token-for-these-tests"
SECONDS = {"value": 0.4, "unit": "s"}


def runtime(*, speed=math.inf, disturb=(), trace=None):
    return Runtime(
        lambda worker: Session(*SETTING.load(), worker=worker, disturb=disturb),
        speed=speed,
        record=lambda session: record(session, SETTING, trace),
    )


@contextmanager
def served(plane):
    with listen(0) as listener:
        host = Host(create_app(plane, TOKEN, None), plane)
        thread = threading.Thread(target=host.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            host.should_exit = True
            thread.join()


def test_a_client_without_mujoco_recovers_and_the_served_trace_replays(tmp_path):
    code = "import sys, eisa.cli; sys.modules['mujoco'] = None; eisa.cli.main()"
    with runtime(speed=5, disturb=["tug"], trace=tmp_path / "served.mcap") as plane, served(plane) as url:
        command = [sys.executable, "-c", code, "run", "pick_place", "--executor", url, "--out", "run", "--json"]
        environment = os.environ | {"EISA_TOKEN": TOKEN}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr + done.stdout
    result = json.loads(done.stdout)
    assert (result["status"], result["seed"], len(result["recoveries"])) == ("succeeded", None, 1)
    assert {file.stem for file in (tmp_path / "run").glob("[!.]*")} == {"result", "graph", "recovery", "events"}
    replayed = eisa.replay(tmp_path / "served.mcap")
    assert replayed.difference is None
    assert replayed.compared["events"] == len((tmp_path / "run/events.jsonl").read_text().splitlines())


def test_an_interrupt_cancels_all_and_waits_for_the_stop(tmp_path):
    def interrupt(event):
        if event.state == "RUNNING":
            raise KeyboardInterrupt

    edges = [{"type": "AFTER_TERMINAL", "sources": ["a"], "target": "b"}]
    task, graphs = runs.graph(runs.wait("a", seconds=200), runs.wait("b", seconds=200), edges=edges), []
    with runtime(speed=1, trace=tmp_path / "served.mcap") as plane:
        with pytest.raises(KeyboardInterrupt):
            eisa.run(task, executor=plane, on_graph=graphs.append, on_event=interrupt)
        assert [plane.inspect(node.instruction_id).state for node in graphs[0].nodes] == ["CANCELLED"] * 2
    assert eisa.replay(tmp_path / "served.mcap").difference is None
    assert eisa.replay(tmp_path / "served.mcap", semantic=True).compared == {"outcomes": 2}


def test_a_run_feeds_the_watchdog():
    task = runs.graph(runs.wait("a", seconds=1), safety={"timeout": {"max_silence": SECONDS}})
    assert eisa.run(task, scene="pick_place").status == "succeeded"
    with runtime(speed=1) as plane:
        assert eisa.run(task, executor=plane, on_event=lambda _: time.sleep(0.1)).status == "succeeded"


def test_an_executor_lost_in_the_run_is_a_failure_and_no_refusal():
    def lose(*_):
        raise eisa.Failure("INTERNAL.UNREACHABLE", "no answer")

    with runtime() as plane:
        plane.subscribe = lose
        result = eisa.run(runs.graph(runs.wait("a")), executor=plane)
    assert (result.status, result.error.message) == ("failed", "no answer")


def test_a_run_that_loses_its_executor_keeps_what_it_had_heard(tmp_path):
    def lose_in_the_carry(instruction_id, sequence):
        for event in subscribe(instruction_id, sequence):
            yield event
            if event.state == "RUNNING" and opcodes[instruction_id] == "CARRY":
                raise eisa.Failure("INTERNAL.UNREACHABLE", "no answer")

    def lose(_):
        raise eisa.Failure("INTERNAL.UNREACHABLE", "no answer")

    def note(graph):
        opcodes.update({node.instruction_id: node.opcode for node in graph.nodes})

    opcodes = {}
    with runtime() as plane:
        subscribe, plane.subscribe, plane.cancel = plane.subscribe, lose_in_the_carry, lose
        result = eisa.run("pick_place", executor=plane, on_graph=note, out=tmp_path)
    first = list(opcodes.values()).index("CARRY")
    known, unknown = result.instructions[:first], result.instructions[first:]
    assert (result.status, result.error.code) == ("failed", "INTERNAL.UNREACHABLE")
    assert {each.state for each in known} == {"SUCCEEDED"} and len(known) + len(unknown) == len(opcodes)
    assert {each.error.message for each in unknown} == {"its outcome is not known: no answer"}
    assert result.sim_time_s == pytest.approx(unknown[0].started_s - known[0].started_s) and result.sim_time_s > 1
    assert result.segments[-1].state == result.final_check.state == "FAILED"
    assert json.loads((tmp_path / "result.json").read_text()) == result.to_dict()


@pytest.mark.parametrize("option", [{"seed": 0}, {"robot": "ur5e"}, {"disturb": "tug"}])
def test_local_options_are_bad_input(option):
    with pytest.raises(eisa.InputError, match=f"--{next(iter(option))} is for a local run"):
        eisa.run("pick_place", executor=object(), **option)
