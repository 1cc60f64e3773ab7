"""`eisa export`."""

from typing import Annotated

import typer

import eisa
from eisa.cli import options
from eisa.cli.progress import LiveProgress
from eisa.cli.terminal import Line, guarded, print_json, print_lines

commands = typer.Typer()


@commands.command()
def export(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A dataset's folder; for mcap, a run or a trace.")],
    format: Annotated[str, typer.Option(metavar="NAME", help="lerobot-v2.1, lerobot-v3, robomimic, libero or mcap.")],
    out: Annotated[str, typer.Option(metavar="PATH", help="The new file or folder. Nothing is replaced.")],
    as_json: options.Json = False,
) -> None:
    """Write a dataset or a trace in another tool's format."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        done = eisa.export(source, format=format, out=out, on_progress=progress.count)
    if as_json:
        print_json(done.to_dict())
        return
    lines = [Line("note", note, "yellow") for note in done.notes]
    print_lines([*lines, Line(done.format, f"{done.path} has {done.episodes} episodes, {done.frames} frames")])
