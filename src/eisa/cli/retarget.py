"""`eisa retarget`."""

import sys
from typing import Any

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import guarded, print_text

commands = typer.Typer()


@commands.command()
@options.shared(**options.TASK)
def retarget(task: options.Task, **shared: Any) -> None:
    """Print a task's canonical actions for one robot as JSON Lines, without running it."""
    with guarded():
        retargeted = eisa.retarget_task(task, **shared)
    sys.stdout.write(retargeted.json_lines())
    if left := retargeted.unrehearsed:
        print_text(f"left out, since they depend on the run: {', '.join(left)}", "yellow", stderr=True)
