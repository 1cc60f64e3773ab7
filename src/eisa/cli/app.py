"""Gathers the command groups."""

from typing import Annotated

import typer

import eisa
from eisa.cli import (
    bench,
    check,
    conformance,
    datasets,
    do,
    evaluate,
    export,
    mcp,
    replay,
    retarget,
    robots,
    run,
    scene,
    serve,
    tasks,
)
from eisa.cli.streams import checked_output

app = typer.Typer(
    help=eisa.__doc__,
    epilog="Exit status: 0 succeeded or projected, 1 ran and failed, 2 bad input, 3 refused before motion.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    run,
    do,
    datasets,
    evaluate,
    export,
    serve,
    mcp,
    replay,
    check,
    scene,
    retarget,
    robots,
    tasks,
    bench,
    conformance,
):
    app.add_typer(group.commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"eisa {eisa.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Runs the `eisa` command."""
    with checked_output():
        app(prog_name="eisa")
