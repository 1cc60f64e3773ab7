"""`eisa robots` and `eisa tasks`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from rich.table import Table

import eisa
from eisa.cli import options
from eisa.cli.terminal import EXIT_STATUS, console, guarded, plain, print_json

commands = typer.Typer()


@commands.command()
def robots(
    task: Annotated[str | None, typer.Option("--for", metavar="TASK", help="Say which can do this task.")] = None,
    robot: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="Ask only of this robot. May be repeated.")
    ] = None,
    uncertainty: Annotated[
        float | None, typer.Option(metavar="METRES", help="How far an object may be from where the scene has it.")
    ] = None,
    scene: options.Scene = None,
    integration: options.Integration = None,
    policy: options.Policy = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """List the bundled robots, or say which can do a task and why the others cannot."""
    with guarded(as_json):
        if task is not None:
            setting: dict[str, Any] = {"scene": scene, "integration": integration, "policy": policy, "seed": seed}
            routes = eisa.route_task(task, robots=robot or (), uncertainty=uncertainty or 0, **setting)
        elif robot or any(each is not None for each in (uncertainty, scene, integration, policy, seed)):
            raise eisa.InputError("these options ask about a task; give --for TASK")
    if task is None:
        _list_robots(as_json)
        return
    if as_json:
        print_json([each.model_dump(mode="json") for each in routes])
    else:
        _print_table(("robot", "can do it", "why"), map(_verdict, routes))
    if not any(each.tolerant for each in routes):
        raise typer.Exit(EXIT_STATUS["refused"])


def _verdict(route: "eisa.Route") -> tuple[str, str, str]:
    if route.error:
        return route.robot, "no", f"{route.error.message} [{route.error.code}]"
    why = "no grasp was rehearsed"
    if route.envelope_m is not None:
        why = f"its grasp of {route.tightest!r} tolerates an error of {route.envelope_m * 1000:.1f} mm"
    if route.unrehearsed:
        why += f"; {len(route.unrehearsed)} motions depend on the run, and were not rehearsed"
    return route.robot, "yes" if route.tolerant else "not at this uncertainty", why


def _list_robots(as_json: bool) -> None:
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
