"""The command, against our server and against stand-ins that misbehave, all on loopback."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from typer.testing import CliRunner

from eisa.cli import app
from eisa.conformance import HttpTarget
from eisa.conformance.verdicts import Violation

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-tests"
PROFILE = {"robot_id": "mock", "versions": {"highest": "0.1.0"}, "frames": {"world": "map"}, "operations": {"WAIT": {}}}


def invoke(url, *arguments, token=TOKEN, typed=""):
    command = ["conformance", url, *arguments]
    return CliRunner().invoke(app, command, env={"EISA_TOKEN": token}, input=typed, catch_exceptions=False)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    state = tmp_path_factory.mktemp("server") / "state.sqlite"
    options = ["--scene", "pick_place", "--robot", "ur5e", "--speed", "max", "--port", "0", "--state", state]
    command = [sys.executable, "-c", "from eisa.cli import main; main()", "serve", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"EISA_TOKEN": TOKEN}, **pipes) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.terminate()


@contextmanager
def standing_in(answer):
    """`answer` gives a request's status, and its body in pieces."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            status, pieces = answer(self)
            self.send_response(status)
            self.end_headers()
            with suppress(OSError):
                for piece in pieces:
                    self.wfile.write(piece.encode())

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_our_server_conforms(served):
    run = invoke(served, "--json")
    report = json.loads(run.stdout)
    assert [each for each in report["cases"] if each["verdict"] == "failed"] == []
    assert run.exit_code == 0 and report["conforms"]
    reasons = [each["reason"] for each in report["cases"] if each["verdict"] == "skipped"]
    lacking = ("the profile's operations lack NAVIGATE", "there is no slide with a handle")  # a fixed arm, and a cube
    assert len([reason for reason in reasons if reason not in lacking]) <= 3


def test_the_table_goes_by_clause(served):
    run = invoke(served, "--clause", "A.12")
    assert re.search(r"^A\.12 +Versions.* \d+", run.stdout, re.MULTILINE) and "A.7" not in run.stdout
    assert run.exit_code == 0 and "conforms: ur5e" in run.stdout


def test_bad_input_is_explained(served):
    for run, cause in (
        (invoke(served, token="another"), "token is missing or wrong"),
        (invoke(served, "--clause", "A.99"), "no clause 'A.99'"),
        (invoke(served, "--patience", "nan"), "must be above 0"),
        (invoke("robot"), "is no URL"),
    ):
        assert run.exit_code == 2 and cause in run.stderr


@pytest.mark.parametrize(
    ("arguments", "typed", "asks", "submits"),
    [((), "", True, False), ((), "n\n", True, False), ((), "y\n", True, True), (("--yes",), "", False, True)],
)
def test_a_robot_that_is_no_simulation_needs_consent(arguments, typed, asks, submits):
    methods = set()

    def answer(request):
        methods.add(request.command)
        return (200, [json.dumps(PROFILE)]) if request.path == "/v1/profile" else (500, ["\x1b[2Jbroken"])

    with standing_in(answer) as url:
        run = invoke(url, "--clause", "A.12", *arguments, typed=typed)
    assert ("[y/N]" in run.stderr, "POST" in methods) == (asks, submits)
    assert run.exit_code == (1 if submits else 2)
    assert ("does not conform" in run.stdout) == submits and "\x1b" not in run.stdout


def trickle():
    for _ in range(200):
        time.sleep(0.02)
        yield ": waiting\n\n"


def test_a_stream_that_trickles_without_end_is_cut_off():
    with standing_in(lambda _: (200, trickle())) as url:
        began_s = time.monotonic()
        with pytest.raises(Violation, match=r"did not end within 0\.3 s"):
            HttpTarget(url).subscribe("any", 0, 0.3)
        assert time.monotonic() - began_s < 3


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, "[]", "no JSON object"),
        (422, "{}", "came with no error"),
        (202, '{"error": {"code": "INVALID.X"}}', "came with an error"),
        (302, "{}", "HTTP 302"),
    ],
)
def test_a_garbled_answer_is_a_violation(status, body, cause):
    with standing_in(lambda _: (status, [body])) as url, pytest.raises(Violation, match=cause):
        HttpTarget(url).submit({})


def test_events_are_read_with_any_line_ending_and_over_several_lines():
    stream = ': hello\r\n\r\nid: 0\r\ndata: {"sequence":\r\ndata: 0}\r\n\r\ndata:{"sequence": 1}\n\n'
    with standing_in(lambda _: (200, [stream])) as url:
        assert HttpTarget(url).subscribe("any", 0, 5) == [{"sequence": 0}, {"sequence": 1}]
