"""`eisa.replay_dataset`: each episode again, from its stored actions and in a fresh process, judged anew."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from eisa._util.process_pool import in_order, worker_pool
from eisa.api.command_result import CommandResult
from eisa.api.config import RunConfig
from eisa.api.trace_start import VERSIONS
from eisa.executor.learned.spaces import ACTION
from eisa.hardware.plugins import workers_for
from eisa.isa.base import Model
from eisa.isa.errors import Code, Failure, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import SUCCESS, EpisodeData, model_digest
from eisa.learning.datasets.format import Header
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.recording import replayed
from eisa.learning.datasets.stored_world import StoredWorld, open_world
from eisa.learning.rollout import Rollout

MOST_DRIFT = 0.01  # meters or radians between what is observed and what was stored


class Rerun(Model):
    """One replayed episode. `drift` is the largest difference from a stored observation."""

    episode: int
    succeeded: bool = False
    drift: float | None = None
    mismatches: tuple[str, ...] = ()


class DatasetReplayed(CommandResult):
    """What `replay_dataset` returns. `exact` counts the episodes whose observations all match to the bit."""

    status: Literal["same", "different"]
    episodes: int
    succeeded: int
    exact: int
    different: tuple[Rerun, ...]
    notes: tuple[str, ...]


def replay_dataset(
    dataset: str | Path,
    *,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    driver: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> DatasetReplayed:
    """Replays each episode from its stored actions, with no expert, and judges it again.

    `robot` and `scene` say where the files of a dataset of 0.1.0 are now. One that was collected over a `driver`
    replays only if that is named, since it may move a real robot.
    """
    source = Dataset(dataset)
    options = RunConfig.given(robot=robot, scene=scene)
    if source.header.recipe.cut or not source.episodes:
        raise InputError("has no whole episodes to replay", code=Code.FILE, file=source.path)
    if driver != (own := source.header.recipe.driver):
        cause = f"was collected over the driver {own!r}; give --driver {own}" if own else "needs no --driver"
        raise InputError(cause, code=Code.FEATURE, file=source.path)
    workers = workers_for(driver, workers, cluster)
    count = len(source.episodes)
    reruns = list[Rerun]()
    notes = set(source.header.snapshot.notes if source.header.snapshot else ())
    with worker_pool(workers, cluster) as pool, open_world(source, options) as world:
        jobs = ((index, source.episode_data(index)) for index in range(count))
        for (index, data), rerun in in_order(pool, partial(_rerun, world), jobs):
            reruns.append(rerun or Rerun(episode=index, mismatches=("each worker that tried it died",)))
            notes |= {
                f"recorded with {name} {version}, and replayed with {VERSIONS.get(name)}"
                for name, version in data.notes.versions.items() - VERSIONS.items()
            }
            if on_progress:
                on_progress("replaying", len(reruns), count)
    different = tuple(rerun for rerun in reruns if rerun.mismatches)
    return DatasetReplayed(
        status="different" if different else "same",
        episodes=count,
        succeeded=sum(rerun.succeeded for rerun in reruns),
        exact=sum(rerun.drift == 0 for rerun in reruns),
        different=different,
        notes=tuple(sorted(notes)),
    )


def _rerun(world: StoredWorld, job: tuple[int, EpisodeData]) -> Rerun:
    header = world.header
    index, (notes, _, states) = job
    try:
        rollout = Rollout(world.workcell(notes).settled(states["start_qpos"]), notes.terms, header.recipe.fps)
    except Failure as failure:
        return Rerun(episode=index, mismatches=(f"it cannot start: {failure}",))
    rollout.attend()
    with closing(rollout):
        return _compare(rollout, header, *job)


def _compare(rollout: Rollout, header: Header, index: int, data: EpisodeData) -> Rerun:
    notes, columns, states = data
    same_model = model_digest(rollout.session.assembly.model) == notes.digests["model"]
    mismatches = [] if same_model else ["the scene or the robot is not as it was recorded"]
    drift = 0.0
    if rollout.vectors.names != header.names:
        return Rerun(episode=index, mismatches=("the scene or the robot has other parts than were recorded",))
    for frame in replayed(rollout, columns[ACTION], notes.waits, states):
        gaps = [np.abs(seen - columns[key][frame]) for key, seen in rollout.observe().items() if seen.size]
        drift = max(drift, float(np.nan_to_num(np.concatenate(gaps), nan=1e9).max()))
    if columns[SUCCESS][-1] and not rollout.succeeded:
        mismatches.append(rollout.shortfall("after its last action").message)
    if drift > MOST_DRIFT:
        mismatches.append(f"it strays up to {drift:.3g} from the stored observations; the most is {MOST_DRIFT}")
    return Rerun(episode=index, succeeded=rollout.succeeded, drift=drift, mismatches=tuple(mismatches))
