"""`eisa bench`."""

from typing import Annotated

import typer

import eisa
from eisa.cli import options
from eisa.cli.terminal import Line, counting, print_json, print_lines, print_table

commands = typer.Typer()


@commands.command()
def bench(
    task: Annotated[list[str] | None, typer.Option(metavar="NAME", help="May be repeated.", show_default="all")] = None,
    robot: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="May be repeated.", show_default="all")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Episodes for each task and robot.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="The first seed.")] = 0,
    max_speed: options.MaxSpeed = None,
    disturb: options.Disturb = None,
    perception: options.Perception = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Write the table, JSON and a picture here.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Run each bundled task on each robot, and check each success in its physics. Exits with 1 if one was false."""
    with counting(as_json) as progress:
        from eisa.bench.views import HEADINGS, headline, rows

        matrix = eisa.benchmark(
            tasks=task or (),
            robots=robot or (),
            seeds=seeds,
            seed=seed,
            max_speed=max_speed,
            disturb=disturb or (),
            perception=perception,
            workers=workers,
            cluster=cluster,
            out=out,
            overwrite=overwrite,
            on_progress=progress,
        )
    if as_json:
        print_json(matrix.to_dict())
    else:
        print_table(HEADINGS, rows(matrix))
        print_lines([Line("in all", headline(matrix)), *([Line("written to", out)] if out else [])])
    raise typer.Exit(1 if matrix.false_successes else 0)
