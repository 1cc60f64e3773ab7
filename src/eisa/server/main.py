"""Wires a session, its runtime and the HTTP server together."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from eisa.api.config import RunConfig
from eisa.api.run_folder import run_folder
from eisa.api.runtime_factory import open_runtime
from eisa.api.session import Session
from eisa.api.task import scene_defaults
from eisa.api.workcell_spec import WorkcellSpec
from eisa.command.permissions import Permissions
from eisa.command.principals import load_principals
from eisa.isa.errors import Error, InputError
from eisa.isa.world import Manifest
from eisa.model import assemble
from eisa.server.app import create_app
from eisa.server.http_host import Host, listen
from eisa.server.view import View
from eisa.transport.rate import punctual
from eisa.transport.state_folder import state_folder
from eisa.transport.wire import bearer_token


class Served(NamedTuple):
    """A server that is ready.

    `new_token` had to be generated, so the user must be told. `stopped` says why it starts in an emergency stop.
    """

    url: str
    state: Path
    new_token: str | None
    stopped: str | None


def default_state(port: int) -> Path | None:
    """The state file for a port, to which a client comes back after a crash. Port 0 has none."""
    return state_folder() / f"server-{port}.sqlite" if port else None


def serve(
    options: RunConfig,
    *,
    port: int,
    speed: float = 1,
    state: Path | None = None,
    view: bool = False,
    overwrite: bool = False,
    principals: Path | None = None,
    on_ready: Callable[[Served], object],
) -> Error | None:
    """Serves a robot until a signal comes. Returns the fault that ended it, if one did."""
    spec = WorkcellSpec.of(scene_defaults(options.scene), options)
    given = bearer_token()
    spec, scene, robot = spec.load_resolved()
    token = given or secrets.token_urlsafe(24)
    viewer = None
    others = _tokens(principals, token, scene.manifest) if principals else {}

    def on_session(session: Session) -> None:
        nonlocal viewer
        viewer = View(assemble(session.scene, robot, visuals=True), session.shown) if view else None

    with run_folder(options, overwrite) as folder, listen(port) as listener:
        state = state or default_state(port)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with open_runtime(
            spec, scene, robot, options, folder, speed=speed, state=state, on_session=on_session
        ) as runtime:
            host = Host(create_app(runtime, token, viewer, others), runtime)
            with punctual(), host.capture_signals():
                on_ready(Served(url, state or state_folder(), None if given else token, runtime.stopped))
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
