"""`eisa tasks`."""

import typer

from eisa.cli import options
from eisa.cli.terminal import print_json, print_table

commands = typer.Typer()


@commands.command()
def tasks(as_json: options.Json = False) -> None:
    """List the bundled tasks."""
    from eisa.tasks import bundled_tasks

    entries = [
        {"name": task.name, "description": task.description, "program": str(task.program), "scene": str(task.scene)}
        for task in bundled_tasks().values()
    ]
    if as_json:
        print_json(entries)
    else:
        print_table(("task", "description"), ((entry["name"], entry["description"]) for entry in entries))
