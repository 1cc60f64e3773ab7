"""Gives an agent its robot: a world of its own, or one that is served."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from eisa.api.config import RunConfig
from eisa.api.remote_client import check_remote
from eisa.api.run_folder import run_folder
from eisa.api.task import scene_defaults
from eisa.command.permissions import Permissions
from eisa.command.principals import load_principal
from eisa.isa.errors import InputError
from eisa.mcp_server.approvals import Approvals
from eisa.mcp_server.restricted_client import RestrictedClient, Robot
from eisa.mcp_server.runs import RunManager

AGENT = Permissions(name="agent", max_speed=0.25)  # unless a file says otherwise


@contextmanager
def open_run_manager(
    options: RunConfig,
    *,
    executor: str | None = None,
    principals: Path | None = None,
    name: str | None = None,
    approvals: Path | None = None,
    speed: float = 1,
    overwrite: bool = False,
) -> Iterator[RunManager]:
    """Connects an agent to its robot. Leaving the context stops whatever the agent has under way."""
    if name and not principals:
        raise InputError("--as names a principal; give --principals too")
    principal = load_principal(principals, name) if principals else None
    if waiting := Approvals(approvals) if approvals else None:
        waiting.open()
    with ExitStack() as stack:
        robot = _served(executor, options, speed, stack) if executor else _own(options, speed, overwrite, stack)
        permissions = (
            principal.permissions_in(robot.world().manifest, principals) if principal and principals else AGENT
        )
        manager = RunManager(RestrictedClient(robot, permissions, waiting, served=bool(executor)), options.viewpoint)
        stack.callback(manager.leave)
        yield manager


def _served(url: str, options: RunConfig, speed: float, stack: ExitStack) -> Robot:
    from eisa.transport.client import Client

    check_remote(options, out=options.out, speed=speed != 1)
    return stack.enter_context(Client(url))


def _own(options: RunConfig, speed: float, overwrite: bool, stack: ExitStack) -> Robot:
    from eisa.api.runtime_factory import open_runtime  # only this needs MuJoCo
    from eisa.api.workcell_spec import WorkcellSpec

    spec = WorkcellSpec.of(scene_defaults(options.scene), options)
    folder = stack.enter_context(run_folder(options, overwrite))
    return stack.enter_context(open_runtime(*spec.load_resolved(), options, folder, speed=speed))
