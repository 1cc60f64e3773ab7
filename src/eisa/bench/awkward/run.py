"""`eisa bench --awkward`: runs generated problems, and judges each claimed success from its physics."""

import json
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field

from eisa._util.process_pool import in_order, worker_pool
from eisa.api.config import RunConfig, Whole
from eisa.api.do import do
from eisa.api.out_folder import OutFolder
from eisa.api.result import RunResult
from eisa.api.run import run
from eisa.api.trace_start import VERSIONS
from eisa.bench.awkward.problems import ROBOTS, SCENE, Problem, generate
from eisa.bench.awkward.tally import Episode, Tally
from eisa.bench.outcome import Outcome
from eisa.robots import load_robot

TALLY = "awkward.json"


class _Folder(OutFolder):
    kind = "awkward"

    def add(self, problem: Problem) -> None:
        with TemporaryDirectory() as scratch:
            problem.write(Path(scratch))
            for file in sorted(Path(scratch).iterdir()):
                self.write(f"{problem.seed}/{file.name}", file.read_bytes())


class _Options(RunConfig):
    awkward: Annotated[Whole, Field(ge=1, le=100_000)]


def run_awkward(
    episodes: int,
    *,
    seed: int = 0,
    perception: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    on_progress: Callable[[str, int, int], object] | None = None,
) -> Tally:
    """Runs the problems from `seed` on. `out` gets `awkward.json`, and each seed's scene and task in a folder."""
    given = _Options.given(awkward=episodes, seed=seed, perception=perception, out=out)
    for robot in ROBOTS:  # one that is not installed is found out now
        load_robot(robot)
    seeds = (((given.seed or 0) + index) % 2**32 for index in range(given.awkward))
    done = list[Episode]()
    with _Folder(given.out, overwrite, [TALLY]) if given.out else nullcontext() as folder:
        with worker_pool(workers, cluster) as pool:
            if folder:
                folder.lock()
            for number, outcome in in_order(pool, partial(judge, perception=given.perception), seeds):
                done.append(Episode.of(generate(number), outcome or Outcome.of_dead_worker(number)))
                if on_progress:
                    on_progress("running", len(done), given.awkward)
        tally = Tally(versions=VERSIONS, perception=given.perception, episodes=done)
        if folder:
            folder.clear()  # only now, so that a run which is cut short costs no earlier one
            folder.write(TALLY, (json.dumps(tally.to_dict(), indent=1) + "\n").encode())
            for episode in done:
                folder.add(generate(episode.seed))
    return tally


def attempt(problem: Problem, folder: Path, perception: str | None = None) -> RunResult:
    """Writes the problem into the folder and runs it as a user would. The physics record goes into `run` there."""
    problem.write(folder)
    entry = partial(do, problem.sentence) if problem.spoken else partial(run, problem.program)
    return entry(
        scene=folder / SCENE,
        robot=problem.robot,
        seed=problem.seed,
        perception=perception,
        out=folder / "run",
        save_physics=True,
    )


def judge(seed: int, perception: str | None = None) -> Outcome:
    """Runs this seed's problem, and checks a claimed success against its physics record."""
    problem = generate(seed)
    began_s = time.process_time()
    with TemporaryDirectory() as folder:
        result = attempt(problem, Path(folder), perception)
        measured = {"seed": seed, "sim_time_s": result.sim_time_s, "cpu_s": time.process_time() - began_s}
        if result.error:
            return Outcome(status=result.status, code=result.error.code, message=result.error.message, **measured)
        if faults := problem.claims.faults(Path(folder, "run")):
            return Outcome(status="false", code="FALSE_SUCCESS", message="; ".join(faults), **measured)
    return Outcome(status="succeeded", **measured)
