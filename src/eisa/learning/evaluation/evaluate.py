"""`eisa.evaluate`: a policy's success rate over many seeds."""

import json
import os
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

from loky.backend.reduction import dumps
from pydantic import Field

from eisa._util.process_pool import Pool, in_order, worker_pool
from eisa.api.config import RunConfig, Whole
from eisa.api.out_folder import OutFolder
from eisa.api.task import TaskSource
from eisa.hardware.plugins import workers_for
from eisa.hardware.sim.rgb_camera import CameraSource, parse_cameras
from eisa.isa.base import Flag
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.learning.datasets import Progress
from eisa.learning.evaluation.job import EvalJob, describe
from eisa.learning.evaluation.result import Conditions, Evaluated, summarize
from eisa.learning.evaluation.tally import Tally
from eisa.learning.lerobot.interface import Interface
from eisa.learning.policy_loader import PolicySource

FIRST_SEED = 10_000_000  # far past those that a collection reaches from 0
VIDEOS = 5
RESULT = "eval.json"
INTERRUPTED = Error(code=str(Code.BY_CLIENT), message="the evaluation was interrupted")


class _Options(RunConfig):
    episodes: Annotated[Whole, Field(ge=1, le=100_000)]
    videos: Annotated[Whole, Field(ge=0, le=1000)] | None
    vary: Flag


class _Folder(OutFolder):
    kind = "eval"


def evaluate(
    task: TaskSource,
    *,
    agent: PolicySource,
    episodes: int,
    out: str | Path | None = None,
    fps: int | None = None,
    actions: str | None = None,
    cameras: CameraSource | Iterable[CameraSource] = (),
    vary: bool = True,
    videos: int | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
    **options: Any,
) -> Evaluated:
    """Scores a policy on seed after seed. Each is the episode that `collect` and Gymnasium make of it.

    Raises `InputError` for bad input, and `Failure` if the robot cannot do the task or no seed can be set up.

    Args:
        task: A sentence, or as for `eisa.run`, which also has `robot`, `time_limit` and the other `options`. `seed`
            is the first, by default 10,000,000. `wordings` is as for `collect`.
        agent: A policy, its name as `file.py:name` or `module:name`, or a LeRobot checkpoint.
        episodes: How many are scored.
        out: A folder for `eval.json` and the videos. Without one nothing is written.
        fps: Frames a second, in place of the policy's own.
        actions: `joint` (the default), `pose` or `delta`, unless the policy states it.
        cameras: As for `collect`, in place of the policy's own.
        vary: Whether a seed varies the arms' start and the looks, besides the scene.
        videos: The most videos of failures, by default 5. They are shared among the causes.
        overwrite: Accept a folder that is not empty, and replace an earlier evaluation in it.
        workers: Processes on this machine, by default one for each core. Each loads the policy once.
        cluster: The address of a Dask scheduler, whose workers are used instead.
        on_progress: Called with `evaluating` or `rendering`, the episodes done, and the episodes to do.
    """
    began_s = time.perf_counter()
    given = _Options.given(episodes=episodes, out=out, actions=actions, vary=vary, videos=videos, **options)
    workers = workers_for(given.driver, workers, cluster)
    if given.videos and not given.out:
        raise InputError("videos need a folder; give --out too")
    most_videos = (VIDEOS if given.videos is None else given.videos) if given.out else 0
    if most_videos:
        from eisa.learning.evaluation.failure_video import write_videos  # it needs an extra
    unseeded = given.model_copy(update={"seed": None})
    interface = Interface(fps, given.actions, parse_cameras(cameras))
    job = EvalJob(uuid4(), task, unseeded, given.vary, _pickled(agent), interface, Path.cwd())
    folder = _Folder(given.out, overwrite, [RESULT]) if given.out else None
    tally = Tally(given.episodes, most_videos)

    def finish(error: Error | None) -> Evaluated:
        done = summarize(_name(agent), conditions, tally.results, error, time.perf_counter() - began_s)
        if folder:
            folder.write(RESULT, json.dumps(done.to_dict(), indent=2).encode() + b"\n")
        return done

    with folder or nullcontext(), worker_pool(workers, cluster) as pool:
        conditions = _conditions(job, pool)
        job = replace(job, conditions=conditions)
        if folder:
            folder.lock()
            folder.clear()
        try:
            error = tally.gather(job, FIRST_SEED if given.seed is None else given.seed, pool, on_progress)
        except (KeyboardInterrupt, CancelledError):
            if tally.scored:
                finish(INTERRUPTED)
            raise
        done = finish(error)
        if folder and (failures := tally.failures_to_show()):
            tally.note_videos(write_videos(job, failures, folder, pool, on_progress))
            done = finish(error)
    return done


def _conditions(job: EvalJob, pool: Pool) -> Conditions:
    """Has one worker load the job, so that this process never holds a copy of the policy."""
    ((_, found),) = in_order(pool, describe, [job])
    if found is None:
        raise InputError("each worker that loaded the task and the policy died; is there memory for them?")
    if isinstance(found, Error):
        raise Failure(found.code, found.message, **found.details)
    return found


def _pickled(agent: PolicySource) -> bytes:
    try:
        return bytes(dumps(agent))
    except Exception as fault:  # an object may refuse in any way
        cause = f"the policy cannot be sent to a worker: {fault!s:.200}"
        raise InputError(f"{cause}; give its class, or its name as file.py:name") from None


def _name(agent: PolicySource) -> str:
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    return str(getattr(agent, "__qualname__", type(agent).__qualname__))
