import math
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from eisa.cli import app
from eisa.server import listen
from eisa.trace import read_trace
from eisa.transport import Client
from tests.executor.rig import graph, q, reach, wait
from tests.transport.served import AWAY, PATIENCE_S, TOKEN, alone, code_of, outcome, process, until

pytestmark = pytest.mark.slow

SLOWLY = {"kinematic_limits": {"max_speed": q(5, "mm/s")}}


def tool(client):
    return next(iter(client.world().snapshot.tool_poses.values())).position_m


def set_moving(client):
    plan, start = graph(reach(AWAY, safety=SLOWLY), wait(1)), tool(client)
    assert client.submit(plan).error is None
    until(lambda: math.dist(tool(client), start) > 0.002)
    return plan


def test_after_a_kill_nothing_moves_twice(tmp_path):
    state, done = tmp_path / "state.sqlite", alone(wait(0.02))
    with process(tmp_path, "--state", state) as (server, url), Client(url, TOKEN) as client:
        client.submit(done)
        outcome(client, done)
        plan = set_moving(client)
        move = plan.nodes[0].instruction_id
        stream = client.subscribe(move)
        seen = [next(stream) for _ in range(client.inspect(move).sequence + 1)]
        server.send_signal(signal.SIGKILL)
        server.wait()

    with process(tmp_path, "--state", state) as (_, url), Client(url, TOKEN) as client:
        start, receipt = tool(client), client.submit(plan)
        assert [(each.state, each.result.error.code) for each in receipt.handles] == [
            ("FAILED", "INTERNAL.RESTARTED")
        ] * 2
        events = list(client.subscribe(move))
        assert events[: len(seen)] == seen
        assert [event.sequence for event in events] == list(range(len(events)))
        assert code_of(client.inspect, done.instruction_id) == "REFERENCE.OTHER_WORLD"
        client.submit(later := alone(wait(1)))
        assert outcome(client, later).state == "SUCCEEDED"
        assert tool(client) == pytest.approx(start, abs=5e-4)


def test_a_signal_stops_the_robot_and_then_the_server(tmp_path):
    with process(tmp_path, "--out", tmp_path / "out", token="") as (server, url):
        state, export = server.stderr.readline(), server.stderr.readline()
        assert str(tmp_path / "eisa") in state
        with Client(url, token := export.strip().removeprefix("export EISA_TOKEN=")) as client:
            next(stream := client.subscribe(set_moving(client).nodes[0].instruction_id))
            server.send_signal(signal.SIGTERM)
            assert list(stream)[-1].state == "CANCELLED"
        assert (server.wait(PATIENCE_S), server.stderr.read()) == (0, "")
    trace = read_trace(file := tmp_path / "out" / "trace.mcap")
    assert trace.ending.status == "stopped" and token.encode() not in file.read_bytes()
    assert not any(joints.velocity.any() for joints in trace.ticks[-1].command.joints.values())


def test_bad_options_are_bad_input(tmp_path):
    with listen(0) as taken:
        for arguments, cause in {
            (): "needs a scene",
            ("--scene", "pick_place", "--speed", "fast"): "a number or max",
            ("--scene", "pick_place", "--port", str(taken.getsockname()[1])): "cannot listen on port",
            ("--scene", "pick_place", "--port", "0", "--state", str(tmp_path)): "cannot hold the server's state",
        }.items():
            result = CliRunner().invoke(app, ["serve", *arguments])
            assert result.exit_code == 2 and cause in result.output


def test_without_the_extra_it_says_how_to_install_it():
    script = "import sys; sys.modules['fastapi'] = None; from eisa.cli import main; main()"
    ended = subprocess.run([sys.executable, "-c", script, "serve"], capture_output=True, text=True)
    assert ended.returncode == 2 and "pip install '.[server]'" in ended.stderr
