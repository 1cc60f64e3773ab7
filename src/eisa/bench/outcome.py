"""One episode of the benchmark: run, timed, and checked by the oracle."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self, cast

from eisa.api.config import RunConfig
from eisa.api.local_client import LocalClient
from eisa.api.local_run import run_locally
from eisa.api.result import Verdict
from eisa.api.run_folder import PHYSICS
from eisa.api.runner import Runner
from eisa.api.task import load_task
from eisa.api.workcell import load_workcell
from eisa.bench.oracle.claims import Claims
from eisa.compiler.replan import GraphSource
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.isa.base import Model
from eisa.isa.errors import Code
from eisa.tasks import bundled_tasks

STATUSES = ("succeeded", "refused", "failed", "false")


class Outcome(Model):
    """How an episode ended. `false` is a success that the physics contradicts; `bare_cpu_s` is that of `mj_step`."""

    seed: int
    status: Literal["succeeded", "failed", "refused", "false"]
    code: str = ""
    message: str = ""
    sim_time_s: float = 0
    cpu_s: float = 0
    bare_cpu_s: float | None = None

    @classmethod
    def of_dead_worker(cls, seed: int | None) -> Self:
        """The outcome of a seed on which the worker process died."""
        return cls(seed=seed, status="failed", code=str(Code.INTERNAL))


def measure(task: str | Path, options: RunConfig, untouched: tuple[str, ...] = (), *, timed: bool = False) -> Outcome:
    """Runs and checks a bundled task or a program file. The time is that of `eisa.run` without a folder."""
    episodes = list[LocalClient]()
    began_s = time.process_time()

    def control(runner: Runner, client: LocalClient, source: GraphSource) -> Verdict:
        episodes.append(client)
        return runner.run(client, source)

    loaded, workcell = load_workcell(load_task(task, options), options)
    result = run_locally(loaded, workcell, None, Runner(), save_physics=True, control=control)
    figures = {"seed": workcell.spec.seed, "sim_time_s": result.sim_time_s, "cpu_s": time.process_time() - began_s}
    if result.error:
        return Outcome(status=result.status, code=result.error.code, message=result.error.message, **figures)
    claims = Claims.of(task if isinstance(task, Path) else bundled_tasks()[task].program)
    claims = replace(claims, untouched=untouched, max_speed=options.max_speed or claims.max_speed)
    with TemporaryDirectory() as folder:
        cast(MujocoDriver, episodes[0].session.simulator).save_record(Path(folder, PHYSICS))
        record = claims.record(Path(folder))
    if faults := claims.faults(record):
        return Outcome(status="false", code="FALSE_SUCCESS", message="; ".join(faults), **figures)
    return Outcome(status="succeeded", bare_cpu_s=record.bare_cpu_s() if timed else None, **figures)
