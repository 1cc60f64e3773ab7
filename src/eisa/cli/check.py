"""`eisa check` and `eisa compile`, which step no physics."""

from typing import Any

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import Line, guarded, print_json, print_lines

commands = typer.Typer()


@commands.command()
@options.shared(**options.TASK, perception=options.Perception)
def check(task: options.Task, as_json: options.Json = False, **shared: Any) -> None:
    """Check a task without running it, and list the settings that have no effect."""
    with guarded(as_json):
        checked = eisa.check(task, **shared)
    if as_json:
        print_json(checked.to_dict())
        return
    scope = f"{checked.instructions} instructions for {checked.robot} in {checked.scene}"
    if checked.scene is None:
        scope = f"a {checked.kind}, checked alone; give --scene to check its names too"
    print_lines([Line("valid", f"{checked.task}: {scope}", "bold green")])
    print_lines(Line("unused", spec, "yellow") for spec in checked.unused)


@commands.command("compile")
@options.shared(**options.TASK, perception=options.Perception)
def compile_(task: options.Task, as_json: options.Json = False, **shared: Any) -> None:
    """Print a task's action graph as JSON, which `eisa run` accepts."""
    with guarded(as_json):
        graph = eisa.compile_task(task, **shared)
    print_json(graph.to_wire(brief=True))
