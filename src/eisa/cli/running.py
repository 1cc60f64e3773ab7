"""`eisa run`."""

from typing import Annotated

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import EXIT_STATUS, console, guarded, print_json

commands = typer.Typer()


@commands.command()
def run(
    task: options.Task,
    robot: options.Robot = None,
    scene: options.Scene = None,
    integration: options.Integration = None,
    policy: options.Policy = None,
    program: options.Program = None,
    seed: options.Seed = None,
    max_speed: options.MaxSpeed = None,
    disturb: options.Disturb = None,
    driver: options.Driver = None,
    perception: options.Perception = None,
    executor: Annotated[
        str | None, typer.Option(metavar="URL", help="Run on a served executor, with the token in EISA_TOKEN.")
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write the result, the graph, the trace and the report here.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
    save_physics: Annotated[
        bool, typer.Option("--save-physics", help="Also write a record that stock MuJoCo can step again.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Run a task in simulation or on a served executor, and say what was verified."""
    with guarded(as_json):
        from eisa.cli.progress import LiveProgress
        from eisa.cli.summary import summary

        with LiveProgress(console(stderr=True), quiet=as_json) as progress:
            result = eisa.run(
                task,
                robot=robot,
                scene=scene,
                integration=integration,
                policy=policy,
                program=program,
                seed=seed,
                max_speed=max_speed,
                disturb=disturb or (),
                driver=driver,
                perception=perception,
                executor=executor,
                out=out,
                save_physics=save_physics,
                overwrite=overwrite,
                on_graph=progress.on_graph,
                on_event=progress.on_event,
            )
            progress.say("writing the report")
            report = result.write_report() if out and executor is None else None
    if as_json:
        print_json(result.to_dict())
    else:
        summary(console(), result, report)
    raise typer.Exit(EXIT_STATUS[result.status])
