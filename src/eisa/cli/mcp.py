"""`eisa mcp` and `eisa approve`."""

import json
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from eisa.cli import options
from eisa.cli.terminal import console, guarded, plain

commands = typer.Typer()


@commands.command()
@options.shared(**options.SERVED, **options.DRIVER)
def mcp(
    executor: options.Executor = None,
    principals: options.Principals = None,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="The agent's entry in that file.")] = None,
    approvals: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Each plan waits here for `eisa approve DIR`.")
    ] = None,
    viewpoint: options.Viewpoint = "robot",
    speed: options.Speed = 1,
    out: options.SessionOut = None,
    overwrite: options.Overwrite = False,
    **shared: Any,
) -> None:
    """Give an agent a robot, by the Model Context Protocol on standard input and output."""
    with ExitStack() as stack:
        with guarded():
            from eisa._util.extras import extra
            from eisa.api.config import RunConfig

            with extra("mcp"):
                from eisa.mcp_server.main import open_run_manager
                from eisa.mcp_server.tools import create_server

            opened = open_run_manager(
                RunConfig.given(out=out, viewpoint=viewpoint, **shared),
                executor=executor,
                principals=Path(principals) if principals else None,
                name=name,
                approvals=approvals,
                speed=speed,
                overwrite=overwrite,
            )
            server = create_server(stack.enter_context(opened))

        def leave(number: int, _: object) -> None:
            """Cleans up and dies by the signal. The transport's reader would delay an exception until its next line."""
            stack.close()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, leave)
        server.run()


@commands.command()
def approve(folder: Annotated[Path, typer.Argument(metavar="DIR", help="As given to `eisa mcp --approvals`.")]) -> None:
    """Show each plan that an agent waits to run, and ask whether it may."""
    with guarded():
        from eisa.isa.errors import Code, InputError
        from eisa.mcp_server.approvals import Approvals

        if not folder.is_dir():
            raise InputError("is no folder", code=Code.FILE, file=folder)
        approvals = Approvals(folder)
        say = console(stderr=True)
        if not (graphs := approvals.waiting()):
            say.print("no plan is waiting")
        for graph in graphs:
            for node in graph.nodes:  # a label is the author's word, so what will run is shown in its place
                said = node.parameters.to_wire(brief=True)
                say.print(plain(f"{node.name}  {node.opcode}  {json.dumps(said, ensure_ascii=False)}"), soft_wrap=True)
            say.print(f"Run these {len(graph.nodes)} instructions? [y/N] ", end="")
            if not (line := sys.stdin.readline()):
                raise InputError("no answer was given, so the plan still waits")
            if not approvals.answer(graph, yes=line.strip().casefold() in ("y", "yes")):
                say.print("that plan no longer waits")
