"""`eisa robots` and `eisa tasks`."""

from collections.abc import Iterable, Sequence
from typing import Any

import typer
from rich.table import Table

from eisa.cli import options
from eisa.cli.terminal import console, plain, print_json

commands = typer.Typer()


@commands.command()
def robots(as_json: options.Json = False) -> None:
    """List the bundled robots."""
    from eisa.robots import bundled_robots, load_robot

    entries: list[dict[str, Any]] = [
        {
            "name": name,
            "description": (robot := load_robot(name)).embodiment.description,
            "file": str(file),
            "manipulators": [
                {
                    "id": each.id,
                    "joints": len(each.arm.home),
                    "payload_kg": each.arm.payload_kg,
                    "opening_m": each.gripper.opening_m,
                    "grip_force_n": each.gripper.force_n,
                }
                for each in robot.manipulators.values()
            ],
        }
        for name, file in bundled_robots().items()
    ]
    if as_json:
        print_json(entries)
        return
    rows = (
        (
            entry["name"],
            arm["joints"],
            f"{arm['payload_kg']:g} kg",
            f"{arm['opening_m'] * 1000:g} mm",
            "{:g} to {:g} N".format(*arm["grip_force_n"]),
            entry["description"],
        )
        for entry in entries
        for arm in entry["manipulators"]
    )
    _print_table(("robot", "joints", "payload", "opening", "grip", "description"), rows)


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
        _print_table(("task", "description"), ((entry["name"], entry["description"]) for entry in entries))


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=None, header_style="dim", pad_edge=False)
    table.columns[0].style = "bold"
    for column in table.columns[:-1]:
        column.no_wrap = True
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)
