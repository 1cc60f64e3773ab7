"""Wires a session, its runtime and the HTTP server together."""

import gc
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from eisa.api.folder import TRACE, RunFolder
from eisa.api.job import Setting
from eisa.api.options import DEFAULT_ROBOT, Options
from eisa.api.session import Session
from eisa.api.tracing import record
from eisa.isa.errors import Error, InputError
from eisa.model import assemble
from eisa.server.app import create_app
from eisa.server.hosting import Host, listen
from eisa.server.spool import spooled
from eisa.server.view import View
from eisa.trace import Recorder
from eisa.transport.pace import Worker
from eisa.transport.runtime import Runtime
from eisa.transport.wire import bearer_token

SWITCH_INTERVAL_S = 2e-4


class Served(NamedTuple):
    """`new_token` is one that had to be made up, and that the user must be told."""

    url: str
    state: Path
    new_token: str | None


def default_state(port: int) -> Path:
    """By port, since a client that tries again after a crash comes back to the same address."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    return Path(os.environ.get("XDG_STATE_HOME") or usual).expanduser() / "eisa" / f"server-{port}.sqlite"


def serve(
    options: Options,
    *,
    port: int,
    speed: float = 1,
    state: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    on_ready: Callable[[Served], object],
) -> Error | None:
    """Takes the process over until a signal comes. Returns the fault that ended it, if one did."""
    if not options.scene:
        raise InputError("needs a scene; give --scene a file or a bundled task's name")
    setting = Setting(options.scene, options.robot or DEFAULT_ROBOT, options.seed or 0, options.perception or "state")
    folder = RunFolder(options.out, overwrite) if options.out else None
    given, (scene, robot) = bearer_token(), setting.load()
    token, viewer = given or secrets.token_urlsafe(24), None

    def open_session(worker: Worker) -> Session:
        nonlocal viewer
        session = Session(
            scene,
            robot,
            seed=setting.seed,
            worker=worker,
            disturb=options.disturb,
            driver=options.driver,
            perception=setting.perception,
        )
        viewer = View(assemble(session.scene, robot, visuals=True), session.shown) if view else None
        return session

    def open_trace(session: Session) -> Recorder:
        if folder:
            folder.begin(None)
        file = folder.path / TRACE if folder else None
        return record(session, setting, file, disturb=options.disturb, driver=options.driver, opener=spooled)

    with listen(port) as listener:
        port = listener.getsockname()[1]
        state = state or default_state(port)
        with Runtime(open_session, speed=speed, state=state, record=open_trace) as runtime:
            host = Host(create_app(runtime, token, viewer), runtime)
            with _punctual(), host.capture_signals():
                on_ready(Served(f"http://127.0.0.1:{port}", state, None if given else token))
                host.run([listener])
                runtime.close()
    return runtime.fault


@contextmanager
def _punctual() -> Iterator[None]:
    """Each physics step gives up the interpreter's lock, and would wait 5 ms to get it back from a busy thread.

    A full garbage collection would also walk all that was imported, within some tick.
    """
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_s)
