"""`eisa robots`, with `add` and `verify`."""

import shlex
from typing import Annotated, Any

import typer
from rich.text import Text

import eisa
from eisa.cli import options
from eisa.cli.terminal import EXIT_STATUS, console, guarded, plain, print_json, print_table, print_text

commands = typer.Typer()
group = typer.Typer()
commands.add_typer(group, name="robots")


@group.callback(invoke_without_command=True)
@options.shared(scene=options.Scene, integration=options.Integration, policy=options.Policy, seed=options.Seed)
def robots(
    context: typer.Context,
    task: Annotated[str | None, typer.Option("--for", metavar="TASK", help="Say which can do this task.")] = None,
    robot: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="Ask only of this robot. May be repeated.")
    ] = None,
    uncertainty: Annotated[
        float | None, typer.Option(metavar="METERS", help="How far an object may be from where the scene has it.")
    ] = None,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """List the bundled robots, or say which can do a task and why the others cannot. Add or verify your own."""
    if context.invoked_subcommand:
        return
    with guarded(as_json):
        if task is not None:
            routes = eisa.route_task(task, robots=robot or (), uncertainty=uncertainty or 0, **shared)
        elif robot or any(value is not None for value in (uncertainty, *shared.values())):
            raise eisa.InputError("these options ask about a task; give --for TASK")
    if task is None:
        _list_robots(as_json)
        return
    if as_json:
        print_json([route.model_dump(mode="json") for route in routes])
    else:
        print_table(("robot", "can do it", "why"), map(_verdict, routes))
    if not any(route.tolerant for route in routes):
        raise typer.Exit(EXIT_STATUS["refused"])


def _verdict(route: "eisa.Route") -> tuple[str, str, str]:
    if route.error:
        return route.robot, "no", f"{route.error.message} [{route.error.code}]"
    why = "no grasp was planned"
    if route.envelope_m is not None:
        why = f"its grasp of {route.tightest!r} tolerates an error of {route.envelope_m * 1000:.1f} mm"
    if route.unrehearsed:
        why += f"; {len(route.unrehearsed)} motions depend on the run, and were not planned"
    return route.robot, "yes" if route.tolerant else "not at this uncertainty", why


def _list_robots(as_json: bool) -> None:
    from eisa.robots import bundled_robots, load_robot

    entries: list[dict[str, Any]] = [
        {
            "name": name,
            "description": (robot := load_robot(name)).embodiment.description,
            "file": str(file),
            "needs": robot.body.installer,
            "mobile": robot.base is not None,
            "manipulators": [
                {
                    "id": manipulator.id,
                    "joints": len(manipulator.arm.home),
                    "payload_kg": manipulator.arm.payload_kg,
                    "opening_m": manipulator.span.opening_m if manipulator.grasps else None,
                    "grip_force_n": manipulator.span.force_n if manipulator.grasps else None,
                }
                for manipulator in robot.manipulators.values()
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
            f"{len(entry['manipulators'])} of {arm['joints']} joints" + (", mobile" if entry["mobile"] else ""),
            f"{arm['payload_kg']:g} kg",
            f"{arm['opening_m'] * 1000:g} mm" if arm["opening_m"] else "-",
            "{:g} to {:g} N".format(*arm["grip_force_n"]) if arm["grip_force_n"] else "-",
            entry["description"] + (f" (first: {entry['needs']})" if entry["needs"] else ""),
        )
        for entry in entries
        for arm in entry["manipulators"][:1]
    )
    print_table(("robot", "arms", "payload", "opening", "grip", "description"), rows)


@group.command()
def add(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A URDF or MJCF file, or PACKAGE:FILE for an installed one.")
    ],
    gripper: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For an arm that has none.", show_default="a Robotiq 2F-85")
    ] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", show_default="the file's")] = None,
    out: Annotated[str | None, typer.Option(metavar="FILE", show_default="NAME.yaml")] = None,
    as_json: options.Json = False,
) -> None:
    """Write a robot's file from its model, and name what had to be guessed."""
    with guarded(as_json):
        added = eisa.add_robot(model, gripper=gripper, name=name, out=out)
    if as_json:
        print_json(added.to_dict())
        return
    print_table(("guessed", "how"), ((key.removeprefix("simulation."), why) for key, why in added.guesses.items()))
    print_text(f"wrote {added.file}; next: eisa robots verify {shlex.quote(str(added.file))}")


@group.command()
def verify(
    robot: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A robot's file, or a bundled name.")],
    as_json: options.Json = False,
) -> None:
    """Have a robot hold, track, stop and grip in physics, and say what to change."""
    with guarded(as_json):
        verified = eisa.verify_robot(robot)
    if as_json:
        print_json(verified.to_dict())
    for trial in () if as_json else verified.trials:
        mark = Text("✗ ", "red") if trial.fault else Text("✓ ", "green")
        said = trial.fault or ", ".join(map(str, trial.measurements))
        console().print(Text.assemble(mark, (f"{trial.name}: ", "bold"), plain(said)), soft_wrap=True)
        if trial.remedy:
            console().print(f"  {trial.remedy}", style="yellow", soft_wrap=True)
    raise typer.Exit(EXIT_STATUS[verified.status])
