"""`eisa replay`."""

from typing import Annotated

import typer
from rich.text import Text

import eisa
from eisa.cli import options
from eisa.cli.terminal import console, guarded, plain, print_json

commands = typer.Typer()
Elsewhere = typer.Option(metavar="NAME|FILE", help="Where its file is now; with --semantic, also another one.")


@commands.command()
def replay(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run folder, or a trace file.")],
    semantic: Annotated[
        bool,
        typer.Option(
            "--semantic/--diagnostic",
            help="Run the graphs again and compare outcomes, or feed an executor the recorded observations and "
            "compare each command and event.",
        ),
    ] = False,
    robot: Annotated[str | None, Elsewhere] = None,
    scene: Annotated[str | None, Elsewhere] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="With --semantic, another seed.")] = None,
    as_json: options.Json = False,
) -> None:
    """Verify a trace and replay it. Exits with 1 if the replay differs, and with 2 if the trace was edited."""
    with guarded(as_json):
        replayed = eisa.replay(run, semantic=semantic, robot=robot, scene=scene, seed=seed)
    if as_json:
        print_json(replayed.to_dict())
    else:
        alike = " and ".join(f"{count} {kind}" for kind, count in replayed.compared.items()) or "nothing"
        lines = [("trace: ", "bold", f"the chain is intact, and ends in {replayed.trace_digest}")]
        lines += [("note: ", "yellow", note) for note in replayed.notes]
        if replayed.difference:
            lines.append(("different: ", "bold red", f"{replayed.difference}; {alike} matched before"))
        else:
            lines.append(("same: ", "bold green", f"{alike} matched in {replayed.mode} replay"))
        for heading, style, text in lines:
            console().print(Text.assemble((heading, style), plain(text)), soft_wrap=True)
    raise typer.Exit(1 if replayed.difference else 0)
