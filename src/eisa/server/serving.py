"""Wires a session, its runtime and the HTTP server together."""

import gc
import os
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from eisa.api.folder import RunFolder
from eisa.api.hosting import open_runtime
from eisa.api.job import Setting
from eisa.api.options import Options
from eisa.api.session import Session
from eisa.api.task import scene_defaults
from eisa.command.permissions import Permissions
from eisa.command.principals import load_principals
from eisa.isa.errors import Error, InputError
from eisa.isa.world import Manifest
from eisa.model import assemble
from eisa.server.app import create_app
from eisa.server.hosting import Host, listen
from eisa.server.view import View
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
    principals: Path | None = None,
    on_ready: Callable[[Served], object],
) -> Error | None:
    """Takes the process over until a signal comes. Returns the fault that ended it, if one did."""
    setting, folder = Setting.of(scene_defaults(options.scene), options), RunFolder.of(options.out, overwrite)
    given = bearer_token()
    setting, scene, robot = setting.staged()
    token, viewer = given or secrets.token_urlsafe(24), None
    others = _tokens(principals, token, scene.manifest) if principals else {}

    def on_session(session: Session) -> None:
        nonlocal viewer
        viewer = View(assemble(session.scene, robot, visuals=True), session.shown) if view else None

    with listen(port) as listener:
        port = listener.getsockname()[1]
        state = state or default_state(port)
        with open_runtime(
            setting, scene, robot, options, folder, speed=speed, state=state, on_session=on_session
        ) as runtime:
            host = Host(create_app(runtime, token, viewer, others), runtime)
            with _punctual(), host.capture_signals():
                on_ready(Served(f"http://127.0.0.1:{port}", state, None if given else token))
                host.run([listener])
                runtime.close()
    return runtime.fault


def _tokens(file: Path, owners: str, manifest: Manifest) -> dict[str, Permissions]:
    tokens: dict[str, Permissions] = {}
    for principal in load_principals(file).values():
        permissions = principal.permissions_in(manifest, file)
        if not principal.token_env:  # it is for `eisa mcp` alone
            continue
        if not (token := bearer_token(variable=principal.token_env)) or token in (owners, *tokens):
            raise InputError(f"set {principal.token_env} to a token that only {principal.name!r} has", file=file)
        tokens[token] = permissions
    return tokens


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
