"""`eisa check` and `eisa compile`, which step no physics."""

import typer
from rich.text import Text

import eisa
from eisa.cli import options
from eisa.cli.terminal import console, guarded, plain, print_json

commands = typer.Typer()


@commands.command()
def check(
    task: options.Task,
    robot: options.Robot = None,
    scene: options.Scene = None,
    integration: options.Integration = None,
    policy: options.Policy = None,
    program: options.Program = None,
    seed: options.Seed = None,
    max_speed: options.MaxSpeed = None,
    perception: options.Perception = None,
    as_json: options.Json = False,
) -> None:
    """Check a task without running it, and list the settings that have no effect."""
    with guarded(as_json):
        checked = eisa.check(
            task,
            robot=robot,
            scene=scene,
            integration=integration,
            policy=policy,
            program=program,
            seed=seed,
            max_speed=max_speed,
            perception=perception,
        )
    if as_json:
        print_json(checked.to_dict())
        return
    scope = f"{checked.instructions} instructions for {checked.robot} in {checked.scene}"
    if checked.scene is None:
        scope = f"a {checked.kind}, checked alone; give --scene to check its names too"
    screen = console()
    screen.print(Text.assemble(("valid: ", "bold green"), plain(f"{checked.task}: {scope}")), soft_wrap=True)
    for setting in checked.unused:
        screen.print(Text.assemble(("unused: ", "yellow"), plain(setting)), soft_wrap=True)


@commands.command("compile")
def compile_(
    task: options.Task,
    robot: options.Robot = None,
    scene: options.Scene = None,
    integration: options.Integration = None,
    policy: options.Policy = None,
    program: options.Program = None,
    seed: options.Seed = None,
    max_speed: options.MaxSpeed = None,
    perception: options.Perception = None,
    as_json: options.Json = False,
) -> None:
    """Print a task's action graph as JSON, which `eisa run` accepts."""
    with guarded(as_json):
        graph = eisa.compile_task(
            task,
            robot=robot,
            scene=scene,
            integration=integration,
            policy=policy,
            program=program,
            seed=seed,
            max_speed=max_speed,
            perception=perception,
        )
    print_json(graph.to_wire(brief=True))
