"""`eisa run`."""

from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

import eisa
from eisa.cli import options
from eisa.cli.progress import LiveProgress
from eisa.cli.terminal import EXIT_STATUS, console, guarded, print_json

commands = typer.Typer()
AGENT = typer.Option(metavar="FILE.py:NAME|CHECKPOINT", help="A policy for the whole task, or a LeRobot checkpoint.")
Agent = Annotated[str | None, AGENT]
PolicyFps = Annotated[int | None, typer.Option(metavar="N", help="A policy's frames a second.", show_default="its own")]
PolicyCameras = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME[:WxH]|FILE", help="A policy's camera. May be repeated.", show_default="its own"),
]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="The simulated time that an agent has.")]
Learned = Annotated[
    list[str] | None, typer.Option(metavar="OPCODE=FILE.py:NAME", help="A policy for one opcode. May be repeated.")
]


@commands.command()
@options.shared(**options.TASK, **options.DRIVER)
def run(
    task: options.Task,
    executor: options.Executor = None,
    agent: Agent = None,
    time_limit: TimeLimit = None,
    learned: Learned = None,
    fps: PolicyFps = None,
    actions: options.Actions = None,
    camera: PolicyCameras = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    save_physics: options.SavePhysics = False,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Run a task in simulation or on a served executor, and say what was verified."""
    with guarded(as_json):
        from eisa.api.remote_report import remote_report

        with LiveProgress(quiet=as_json) as progress:
            result = eisa.run(
                task,
                executor=executor,
                agent=agent,
                time_limit=time_limit,
                learned=dict(map(_assignment, learned or ())),
                fps=fps,
                actions=actions,
                cameras=camera or (),
                out=out,
                save_physics=save_physics,
                overwrite=overwrite,
                on_graph=progress.on_graph,
                on_event=progress.on_event,
                **shared,
            )
            progress.say("writing the report")
            report = (remote_report(result) if executor else result.write_report()) if out else None
    finish(result, report, as_json)


def _assignment(text: str) -> tuple[str, str]:
    opcode, equals, policy = text.partition("=")
    if not equals:
        raise eisa.InputError(f"--learned takes an opcode and a policy, as in REACH=reach.py:Policy, not {text!r}")
    return opcode.upper(), policy


def finish(result: "eisa.RunResult", report: Path | None, as_json: bool) -> NoReturn:
    """Prints a run's result, and exits with its status."""
    from eisa.cli.summary import summary

    if as_json:
        print_json(result.to_dict())
    else:
        summary(console(), result, report)
    raise typer.Exit(EXIT_STATUS[result.status])
