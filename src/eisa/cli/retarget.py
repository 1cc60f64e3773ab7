"""`eisa retarget`."""

import sys

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import console, guarded, plain

commands = typer.Typer()


@commands.command()
def retarget(
    task: options.Task,
    robot: options.Robot = None,
    scene: options.Scene = None,
    integration: options.Integration = None,
    policy: options.Policy = None,
    program: options.Program = None,
    seed: options.Seed = None,
    max_speed: options.MaxSpeed = None,
) -> None:
    """Print a task's canonical actions for one robot as JSON Lines, without running it."""
    with guarded():
        retargeted = eisa.retarget_task(
            task,
            robot=robot,
            scene=scene,
            integration=integration,
            policy=policy,
            program=program,
            seed=seed,
            max_speed=max_speed,
        )
    sys.stdout.write(retargeted.json_lines())
    if left := retargeted.unrehearsed:
        note = f"left out, since they depend on the run: {', '.join(left)}"
        console(stderr=True).print(plain(note, "yellow"), soft_wrap=True)
