"""`eisa.benchmark`: each task on each robot, over the same seeds."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import Field

from eisa._util.documents import read_document
from eisa._util.process_pool import in_order, worker_pool
from eisa.api.config import RunConfig, Whole
from eisa.api.out_folder import OutFolder
from eisa.api.trace_start import VERSIONS
from eisa.bench.matrix import Cell, Matrix
from eisa.bench.outcome import Outcome, measure
from eisa.bench.views import markdown, picture
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, InputError
from eisa.model.assembly import rig_of
from eisa.robots import bundled_robots, installed_robots, load_robot
from eisa.tasks import bundled_tasks

TIMED_EVERY = 5  # seeds; to time the bare physics is to step it once more
TABLES = ("bench.json", "bench.md", "bench.svg")
HEADLINE = re.compile(rb"\d+ of \d+ episodes succeeded .* possible pairings")  # near the start of each view


class _Folder(OutFolder):
    """The `--out` folder of `eisa bench`."""

    kind = "bench"

    def _unmarked(self) -> Iterable[str]:
        with suppress(OSError, ValueError, RecursionError):
            data = json.loads((self.path / TABLES[0]).read_bytes())
            if isinstance(data, dict) and data.keys() >= {"versions", "first_seed", "cells"}:
                return [TABLES[0], *filter(self._is_view, TABLES[1:])]
        return ()

    def _is_view(self, name: str) -> bool:
        file = self.path / name
        return file.is_file() and bool(HEADLINE.search(file.read_bytes(), endpos=1024))


class _Options(RunConfig):
    seeds: Annotated[Whole, Field(ge=1, le=10_000)]


class _Exclusion(Model):
    tasks: tuple[str, ...]
    robots: tuple[str, ...]
    why: str


class _Exclusions(Model):
    impossible: tuple[_Exclusion, ...]


def impossible() -> dict[tuple[str, str], str]:
    """The bundled pairings of task and robot that no executor could do, each with the physical reason."""
    exclusions = read_document(Path(__file__).with_name("impossible.yaml")).parse(_Exclusions).impossible
    return {pairing: entry.why for entry in exclusions for pairing in product(entry.tasks, entry.robots)}


def benchmark(
    *,
    tasks: Sequence[str] = (),
    robots: Sequence[str | Path] = (),
    seeds: int = 10,
    seed: int = 0,
    max_speed: float | None = None,
    disturb: str | Sequence[str] = (),
    perception: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    on_progress: Callable[[str, int, int], object] | None = None,
) -> Matrix:
    """Runs tasks on robots, by default all on all, from `seed` on. `out` gets a table, JSON and a picture."""
    given = _Options.given(seeds=seeds, seed=seed, max_speed=max_speed, disturb=disturb, perception=perception, out=out)
    for task in (tasks := list(dict.fromkeys([tasks] if isinstance(tasks, str) else tasks or bundled_tasks()))):
        if task not in bundled_tasks():
            raise InputError(f"there is no task {task!r}; {suggest(task, bundled_tasks())}", code=Code.UNKNOWN_NAME)
    robots = [robots] if isinstance(robots, str) else robots or list(installed_robots())
    sources = {str(robot): _source(robot) for robot in robots}
    if not given.out:
        return _matrix(tasks, sources, given, workers, cluster, on_progress)
    with _Folder(given.out, overwrite, TABLES) as folder:
        folder.lock()
        matrix = _matrix(tasks, sources, given, workers, cluster, on_progress)
        folder.clear()  # only now, so that a benchmark which is cut short costs no earlier one
        texts = json.dumps(matrix.to_dict(), indent=1), markdown(matrix), picture(matrix)
        for name, text in zip(TABLES, texts, strict=True):
            folder.write(name, f"{text}\n".encode())
    return matrix


def _matrix(
    tasks: Sequence[str],
    sources: dict[str, str],
    given: _Options,
    workers: int | None,
    cluster: str | None,
    on_progress: Callable[[str, int, int], object] | None,
) -> Matrix:
    first = given.seed or 0
    pairings = list(product(tasks, sources))
    outcomes = list[Outcome]()
    jobs = (
        (
            task,
            given.model_copy(update={"robot": sources[robot], "seed": (first + index) % 2**32}),
            index % TIMED_EVERY == TIMED_EVERY // 2 or given.seeds < TIMED_EVERY,
        )
        for (task, robot), index in product(pairings, range(given.seeds))
    )
    with worker_pool(workers, cluster) as pool:
        for (_, options, _), outcome in in_order(pool, _measure, jobs):
            outcomes.append(outcome or Outcome.of_dead_worker(options.seed))
            if on_progress:
                on_progress("running", len(outcomes), len(pairings) * given.seeds)
    excluded = impossible()
    starts = range(0, len(outcomes), given.seeds)
    return Matrix(
        versions=VERSIONS,
        first_seed=first,
        seeds=given.seeds,
        conditions={key: value for key in ("max_speed", "disturb", "perception") if (value := getattr(given, key))},
        cells=tuple(
            Cell(
                task=task, robot=robot, impossible=excluded.get((task, robot)), outcomes=outcomes[at : at + given.seeds]
            )
            for (task, robot), at in zip(pairings, starts, strict=True)
        ),
    )


def _source(robot: str | Path) -> str:
    """A robot as a worker in any folder can load it. A bad file is refused now, and not in the middle of the matrix."""
    rig_of(load_robot(robot))
    return str(robot if robot in bundled_robots() else Path(robot).absolute())


def _measure(job: tuple[str, RunConfig, bool]) -> Outcome:
    return measure(job[0], job[1], timed=job[2])
