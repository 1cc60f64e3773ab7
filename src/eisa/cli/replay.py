"""`eisa replay`."""

from typing import Annotated

import typer

import eisa
from eisa.cli import datasets, options
from eisa.cli.terminal import Line, guarded, print_json, print_lines
from eisa.learning.datasets import is_dataset

commands = typer.Typer()
Elsewhere = typer.Option(
    metavar="NAME|FILE", help="With --semantic, another one. For what 0.1.0 stored, where it is now."
)


@commands.command()
def replay(
    run: Annotated[str, typer.Argument(metavar="DIR", help="A dataset, a run folder, or a trace file.")],
    semantic: Annotated[
        bool,
        typer.Option(
            "--semantic/--diagnostic",
            help="Run the graphs again and compare outcomes, or feed an executor the recorded observations and "
            "compare each command and event.",
        ),
    ] = False,
    robot: Annotated[str | None, Elsewhere] = None,
    scene: Annotated[str | None, Elsewhere] = None,
    driver: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one that a dataset was collected over.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="With --semantic, another seed.")] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Replay a dataset's episodes from their actions, or verify a trace and replay it. Exits with 1 if it differs."""
    if is_dataset(run) and not semantic and seed is None:
        datasets.replay(run, as_json, robot=robot, scene=scene, driver=driver, workers=workers, cluster=cluster)
    with guarded(as_json):
        if driver:
            raise eisa.InputError("a trace replays without its driver; drop --driver")
        if is_dataset(run) or workers or cluster:
            raise eisa.InputError("--semantic and --seed are for a run, and --workers and --cluster for a dataset")
        replayed = eisa.replay(run, semantic=semantic, robot=robot, scene=scene, seed=seed)
    if as_json:
        print_json(replayed.to_dict())
    else:
        alike = " and ".join(f"{count} {kind}" for kind, count in replayed.compared.items()) or "nothing"
        lines = [Line("trace", f"the chain is intact, and ends in {replayed.trace_digest}")]
        lines += [Line("note", note, "yellow") for note in replayed.notes]
        if replayed.difference:
            lines.append(Line("different", f"{replayed.difference}; {alike} matched before", "bold red"))
        else:
            lines.append(Line("same", f"{alike} matched in {replayed.mode} replay", "bold green"))
        print_lines(lines)
    raise typer.Exit(1 if replayed.difference else 0)
