"""`eisa eval`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import eisa
from eisa.cli import options
from eisa.cli.datasets import FIXED_LAYOUT
from eisa.cli.progress import LiveProgress
from eisa.cli.run import AGENT, PolicyCameras, PolicyFps, TimeLimit
from eisa.cli.terminal import Line, guarded, print_json, print_lines

commands = typer.Typer()
FirstSeed = Annotated[int | None, typer.Option(metavar="N", help="The first seed.", show_default="10000000")]
Out = Annotated[str | None, typer.Option(metavar="DIR", help="Write eval.json and videos of failures here.")]
Videos = Annotated[int | None, typer.Option(metavar="N", help="The most videos of failures.", show_default="5")]


@commands.command("eval")
@options.shared(
    **options.TASK | {"seed": FirstSeed},
    disturb=options.Disturb,
    driver=options.Driver,
    perception=options.Perception,
    **options.LOOKS,
    wordings=options.Wordings,
    time_limit=TimeLimit,
    fps=PolicyFps,
    actions=options.Actions,
    videos=Videos,
    **options.POOL,
)
def evaluate(
    task: options.TaskOrSentence,
    agent: Annotated[str, AGENT],
    episodes: Annotated[int, typer.Option(metavar="N", help="How many to score.")],
    out: Out = None,
    overwrite: options.Overwrite = False,
    camera: PolicyCameras = None,
    vary: Annotated[bool, typer.Option(help="Let seeds vary the start and the looks too, as in collect.")] = True,
    viewpoint: options.Viewpoint = "robot",
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Score a learned policy over many seeds. Exits with 0 once all are scored, whatever the rate."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        done = eisa.evaluate(
            task,
            agent=agent,
            episodes=episodes,
            out=out,
            overwrite=overwrite,
            cameras=camera or (),
            vary=vary,
            viewpoint=viewpoint,
            on_progress=progress.count,
            **shared,
        )
    print_json(done.to_dict()) if as_json else print_lines(_lines(done, out))
    raise typer.Exit(1 if done.error else 0)


def _lines(done: "eisa.Evaluated", out: str | None) -> Iterator[Line]:
    conditions = done.conditions
    seeds = f"seeds {done.results[0].seed} to {done.results[-1].seed}"
    yield Line(
        "task",
        f"{conditions.task} on {conditions.robot}, {conditions.actions} actions at {conditions.fps} fps; {seeds}",
    )
    for subgoal in done.subgoals:
        yield Line(f"  {subgoal.label}", f"{subgoal.met} of {done.episodes} ({subgoal.rate:.0%})", "")
    for cause in done.causes:
        where = f" before '{cause.subgoal}'" if cause.subgoal else ""
        yield Line(f"  {cause.count} x {cause.code}{where}", f"seed {cause.seed}: {cause.example}", "yellow")
    if skipped := next((result for result in done.results if result.status == "skipped" and result.error), None):
        example = f"seed {skipped.seed}: {skipped.error and skipped.error.message}"
        yield Line("skipped", f"{done.skipped} that could not be set up, and do not count; {example}", "yellow")
    if conditions.fixed_layout and done.episodes > 1:
        yield FIXED_LAYOUT
    if out:
        videos = sum(bool(result.video) for result in done.results)
        yield Line("written to", f"{out}: eval.json, and videos of {videos} of the failures")
    if done.error:
        yield Line(done.status, done.error.message, "bold red")
    low, high = done.interval
    rate = f"{done.successes} of {done.episodes} ({done.rate:.1%}; 95% interval {low:.1%} to {high:.1%})"
    yield Line("success", f"{rate}, in {done.seconds:.1f} s")
