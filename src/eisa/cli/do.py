"""`eisa do`."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import eisa
from eisa.cli import options
from eisa.cli.progress import LiveProgress
from eisa.cli.run import finish
from eisa.cli.terminal import guarded, plain

commands = typer.Typer()


@commands.command()
@options.shared(**options.SETTING, **options.DRIVER)
def do(
    sentence: Annotated[str, typer.Argument(metavar="SENTENCE", help='Such as "put the cube on the plate".')],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the goals and the plan, and move nothing.")] = False,
    viewpoint: options.Viewpoint = "robot",
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Ask this model for the goals.")] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="The model's. A key goes in EISA_MODEL_KEY.")
    ] = None,
    picture: Annotated[bool, typer.Option("--picture", help="Also show the model the scene.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Run a model's goals without asking.")] = False,
    executor: options.Executor = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    save_physics: options.SavePhysics = False,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Understand a command, plan for it, run that, and verify all its goals."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        asking: dict[str, Any] = _dialogue(progress) if sys.stdin.isatty() else {}
        result = eisa.do(
            sentence,
            executor=executor,
            out=out,
            save_physics=save_physics,
            overwrite=overwrite,
            dry_run=dry_run,
            viewpoint=viewpoint,
            model=model,
            endpoint=endpoint,
            picture=picture,
            yes=yes,
            on_goals=lambda goals: progress.tell(f"goals: {goals}"),
            on_graph=progress.on_graph,
            on_event=progress.on_event,
            **asking,
            **shared,
        )
        progress.say("writing the report")
        from eisa.api.remote_report import remote_report  # loaded late, so that --help is quick

        report = (remote_report(result) if executor else result.write_report()) if out and not dry_run else None
    finish(result, report, as_json)


def _dialogue(progress: LiveProgress) -> dict[str, Any]:
    def ask(question: str, choices: Sequence[str]) -> str | None:
        lines = [question, *(f"  {number}. {choice}" for number, choice in enumerate(choices, 1))]
        answer = progress.ask([plain(line) for line in lines], "number, or nothing to give up: ")
        return dict(zip(map(str, range(1, len(choices) + 1)), choices, strict=True)).get(answer, answer)

    def confirm(goals: str) -> bool:
        return progress.ask([plain(f"The model proposes: {goals}")], "Run that? [y/N] ").casefold() in ("y", "yes")

    return {"ask": ask, "confirm": confirm}
