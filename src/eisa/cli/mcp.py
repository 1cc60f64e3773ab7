"""`eisa mcp` and `eisa approve`."""

import json
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from eisa.cli import options
from eisa.cli.terminal import console, guarded, plain

commands = typer.Typer()


@commands.command()
def mcp(
    scene: options.Scene = None,
    robot: options.Robot = None,
    integration: options.SceneOverrides = None,
    executor: options.Executor = None,
    principals: options.Principals = None,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="The agent's entry in that file.")] = None,
    approvals: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Each plan waits here for `eisa approve DIR`.")
    ] = None,
    viewpoint: options.Viewpoint = "robot",
    speed: options.Speed = 1,
    seed: options.Seed = None,
    disturb: options.Disturb = None,
    driver: options.Driver = None,
    perception: options.Perception = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Also write one trace of the whole session here.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Give an agent a robot, by the Model Context Protocol on standard input and output."""
    with ExitStack() as stack:
        with guarded():
            from eisa._util.extras import extra
            from eisa.api.options import Options

            with extra("mcp"):
                from eisa.mcp_server.main import open_desk
                from eisa.mcp_server.tools import create_server

            given = Options.given(
                scene=scene,
                robot=robot,
                integration=integration,
                seed=seed,
                out=out,
                disturb=disturb,
                driver=driver,
                perception=perception,
                viewpoint=viewpoint,
            )
            opened = open_desk(
                given,
                executor=executor,
                principals=Path(principals) if principals else None,
                name=name,
                approvals=approvals,
                speed=speed,
                overwrite=overwrite,
            )
            server = create_server(stack.enter_context(opened))

        def leave(number: int, _: object) -> None:
            """The transport's reader would hold an exception up until its next line."""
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
