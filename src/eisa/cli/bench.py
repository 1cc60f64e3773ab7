"""`eisa bench`."""

from typing import Annotated, Any

import typer

import eisa
from eisa.cli import options
from eisa.cli.progress import LiveProgress
from eisa.cli.terminal import Line, guarded, print_json, print_lines, print_table

SEEDS = 10

commands = typer.Typer()


@commands.command()
@options.shared(perception=options.Perception, **options.POOL)
def bench(
    task: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.", show_default="all")] = None,
    robot: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="May be repeated.", show_default="all")
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Episodes for each task and robot.", show_default=str(SEEDS))
    ] = None,
    awkward: Annotated[
        int | None, typer.Option(metavar="N", help="Run this many generated awkward tasks instead.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The first seed.")] = 0,
    max_speed: options.MaxSpeed = None,
    disturb: options.Disturb = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write the results here, with any generated tasks.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Run each bundled task on each robot, and check each success in its physics. Exits with 1 if one was false."""
    if awkward is not None:
        given = {"--task": task, "--robot": robot, "--seeds": seeds, "--max-speed": max_speed, "--disturb": disturb}
        clashing = [flag for flag, value in given.items() if value not in (None, [])]
        raise typer.Exit(_run_awkward(awkward, clashing, as_json, out, seed=seed, overwrite=overwrite, **shared))
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        from eisa.bench.views import HEADINGS, headline, rows

        matrix = eisa.benchmark(
            tasks=task or (),
            robots=robot or (),
            seeds=SEEDS if seeds is None else seeds,
            seed=seed,
            max_speed=max_speed,
            disturb=disturb or (),
            out=out,
            overwrite=overwrite,
            on_progress=progress.count,
            **shared,
        )
    if as_json:
        print_json(matrix.to_dict())
    else:
        print_table(HEADINGS, rows(matrix))
        print_lines([Line("in all", headline(matrix)), *([Line("written to", out)] if out else [])])
    raise typer.Exit(1 if matrix.false_successes else 0)


def _run_awkward(episodes: int, clashing: list[str], as_json: bool, out: str | None, **how: Any) -> int:
    """Prints the tally, and gives the exit status."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        from eisa.bench.awkward.run import run_awkward
        from eisa.bench.awkward.tally import HEADINGS

        if clashing:
            raise eisa.InputError(f"with --awkward the seed decides the task and its robot; drop {', '.join(clashing)}")
        tally = run_awkward(episodes, out=out, on_progress=progress.count, **how)
    if as_json:
        print_json(tally.to_dict())
    else:
        print_table(HEADINGS, tally.rows())
        lines = [Line("false", f"seed {run.seed}, {run.family}: {run.message}") for run in tally.false_successes]
        print_lines([*lines, Line("in all", tally.headline()), *([Line("written to", out)] if out else [])])
    return 1 if tally.false_successes else 0
