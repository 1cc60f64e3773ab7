"""One episode: the suite resets a task, `eisa` does it in its own simulator, and the suite judges the states."""

import contextlib
import functools
import io
import json
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import eisa
from benchmarks.suites.outcome import Outcome
from benchmarks.suites.setups import Setup, load_setup
from benchmarks.suites.states import write_states
from benchmarks.suites.suite_process import open_suite
from eisa.robosuite.process import ServerError

suite_process = functools.cache(open_suite)  # one for each worker


@dataclass(frozen=True)
class Job:
    """An episode to run. With `keep`, its files stay in a folder below that."""

    suite: str
    python: Path
    task: str
    seed: int
    robot: str
    keep: Path | None = None

    @property
    def key(self) -> tuple[str, int, str]:
        """That of its outcome."""
        return self.task, self.seed, self.robot


def run_episode(job: Job) -> Outcome:
    """Runs an episode and has it judged. One in which the suite fails is a miss, and the next gets a new process."""
    try:
        return _run_in_folder(job)
    except ServerError as error:
        suite_process(job.suite, job.python).close()
        suite_process.cache_clear()
        return Outcome(*job.key, "error", f"the suite failed: {str(error).strip().splitlines()[-1]}")


def _run_in_folder(job: Job) -> Outcome:
    if job.keep is None:
        with tempfile.TemporaryDirectory() as folder:
            return _run_in(Path(folder), job)
    folder = job.keep.absolute() / job.task / str(job.seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return _run_in(folder, job)


def _run_in(folder: Path, job: Job) -> Outcome:
    suite = suite_process(job.suite, job.python)
    setup = load_setup(job.suite, job.task, job.robot)
    scene = str(folder / "scene.xml")
    told = suite.call("reset", task=job.task, seed=job.seed, mount_offset_m=setup.mount_offset_m, scene=scene)
    began_s = time.process_time()
    claim, cause = _attempt(folder, setup, told, job.seed)
    cpu_s = time.process_time() - began_s
    verdict = {}
    if (folder / "run" / "physics" / "run.npz").exists():
        write_states(folder / "run", setup.robot, told["period_s"], folder / "states.npz")
        verdict = suite.call("judge", states=str(folder / "states.npz"))
    return Outcome(job.task, job.seed, setup.robot, claim, cause, cpu_s, told["horizon_s"], told["sentence"], **verdict)


def _attempt(folder: Path, setup: Setup, told: dict, seed: int) -> tuple[str, str]:
    """The status of `eisa`'s run, and the cause if it failed."""
    options = {"scene": folder / "scene.xml", "robot": setup.robot, "seed": seed, "out": folder / "run"}
    if setup.scene_overrides:
        options["integration"] = folder / "overrides.json"
        options["integration"].write_text(json.dumps({"scene_overrides": setup.scene_overrides}))
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # notes on the scene, the same for each episode
            if told["sentence"]:
                result = eisa.do(told["sentence"], viewpoint="facing", save_physics=True, **options)
            elif setup.program:
                setup.write_program(told["goal_m"], folder / "program.json")
                result = eisa.run(folder / "program.json", save_physics=True, **options)
            else:
                return "error", "the task has no program"
    except Exception as error:  # a crash loses one episode, and must not end the others
        return "error", f"{type(error).__name__}: {error}"
    return result.status, f"{result.error.code}: {result.error.message}" if result.error else ""
