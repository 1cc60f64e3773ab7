"""Runtimes and servers for tests, all on loopback."""

import math
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

from eisa.api.session import Session
from eisa.api.workcell_spec import WorkcellSpec
from eisa.isa.errors import Failure
from eisa.isa.instruction import Instruction
from eisa.server import Host, create_app, listen
from eisa.transport import Client, Runtime

TOKEN = "a-token-for-tests"
PATIENCE_S = 60
FOREVER_S = 1e6
AWAY = (0.45, 0.2, 1.1)  # within reach
EISA = Path(sys.executable).with_name("eisa")


class Rig:
    """A runtime whose session and worker a test can reach."""

    def __init__(self, scene="pick_place", robot="panda", driver=None, **options):
        def open_session(worker):
            self.worker, self.session = (
                worker,
                Session(*WorkcellSpec(scene, robot, 0).load(), worker=worker, driver=driver),
            )
            return self.session

        self.runtime = Runtime(open_session, **{"speed": 1 if driver else math.inf, **options})

    @contextmanager
    def worker_held(self):
        """As by a long rehearsal."""
        released = threading.Event()
        self.worker.submit(released.wait, PATIENCE_S)
        try:
            yield
        finally:
            released.set()


@contextmanager
def hosted(runtime, view=None, wrap=lambda app: app, principals=None):
    """Gives a bare HTTP client that has the token, and a typed one."""
    with listen(0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        host = Host(wrap(create_app(runtime, TOKEN, view, principals)), runtime)
        (thread := threading.Thread(target=host.run, args=([listener],))).start()
        try:
            headers = {"Authorization": f"Bearer {TOKEN}"}
            http = httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=PATIENCE_S)
            with http, Client(url, TOKEN) as client:
                yield http, client
        finally:
            host.should_exit = True
            thread.join()


@contextmanager
def process(folder, *arguments, token=TOKEN):
    """`eisa serve` with its state folder in `folder`. Gives the process and its address."""
    environment = {**os.environ, "EISA_TOKEN": token, "XDG_STATE_HOME": str(folder)}
    command = [EISA, "serve", "--scene", "pick_place", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            first = server.stderr.readline()
            found = re.search(r"http://\S+", first)
            assert found, first + server.stderr.read()
            yield server, found[0]
        finally:
            server.kill()


def alone(node):
    ids = {"instruction_id": uuid4(), "plan_id": uuid4(), "eisa_version": "0.1.0"}
    return Instruction.model_validate({**ids, "bindings": {}, "contract": {}, "safety": {}, **node})


def until(condition):
    end_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < end_s, "it never came true"
        time.sleep(0.005)


def outcome(plane, instruction):
    return list(plane.subscribe(instruction.instruction_id))[-1].result


def running(plane, instruction):
    assert plane.submit(instruction).error is None
    until(lambda: plane.inspect(instruction.instruction_id).state == "RUNNING")
    return instruction


def code_of(call, *arguments):
    with pytest.raises(Failure) as raised:
        call(*arguments)
    return raised.value.error.code
