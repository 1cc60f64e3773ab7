"""`eisa serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eisa.cli import options
from eisa.cli.terminal import EXIT_STATUS, guarded, print_text

if TYPE_CHECKING:
    from eisa.server.main import Served

commands = typer.Typer()


@commands.command()
@options.shared(**options.SERVED, **options.DRIVER)
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="On 127.0.0.1. 0 takes a free one.")] = 8472,
    speed: options.Speed = 1,
    view: Annotated[bool, typer.Option("--view", help="Also serve a live 3D view for a browser.")] = False,
    state: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keeps ids and outcomes.", show_default="in the user's state folder"),
    ] = None,
    out: options.SessionOut = None,
    overwrite: options.Overwrite = False,
    principals: options.Principals = None,
    **shared: Any,
) -> None:
    """Serve a robot's executor over HTTP. Clients need the token in EISA_TOKEN, or else the one that it prints."""

    def announce(served: "Served") -> None:
        lines = [f"serving at {served.url}", f"state in {served.state}"]
        if view:
            lines.append(f"view at {served.url}/view")
        if served.new_token:
            lines.append(f"export EISA_TOKEN={served.new_token}")
        if served.stopped:
            lines += [served.stopped, f"eisa reset --executor {served.url}"]
        for line in lines:
            print_text(line)

    with guarded():
        from eisa import server
        from eisa.api.config import RunConfig

        fault = server.serve(
            RunConfig.given(out=out, **shared),
            port=port,
            speed=speed,
            state=state,
            view=view,
            overwrite=overwrite,
            principals=Path(principals) if principals else None,
            on_ready=announce,
        )
    if fault:
        print_text(f"stopped: {fault.message} [{fault.code}]", stderr=True)
        raise typer.Exit(EXIT_STATUS["failed"])


@commands.command()
def reset(
    robot: Annotated[str | None, typer.Argument(metavar="ROBOT", help="The id of the robot that was stopped.")] = None,
    executor: options.Executor = None,
    state: Annotated[Path | None, typer.Option(metavar="FILE", help="As given to `eisa serve --state`.")] = None,
) -> None:
    """Clear an emergency stop: a served robot's at once, or a recorded one for the next start."""
    with guarded():
        from eisa.isa.errors import InputError
        from eisa.transport.reset import clear_stops

        if executor and (robot or state):
            raise InputError("a served executor has its own robot and state; give only --executor")
        if executor:
            from eisa.transport.client import Client

            with Client(executor) as client:
                client.reset()
            lines = [f"the robot at {executor} may move"]
        else:
            lines = [f"cleared: {stop}" for stop in clear_stops(robot, state)] or ["no emergency stop is recorded"]
    for line in lines:
        print_text(line)
