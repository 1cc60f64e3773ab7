"""`eisa.replay_dataset`: each episode again, from its stored actions and in a fresh process, judged anew."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from eisa._util.process_pool import in_order, worker_pool
from eisa.api.options import Options
from eisa.api.trace_start import VERSIONS
from eisa.executor.learned.spaces import ACTION
from eisa.isa.base import Model
from eisa.isa.errors import Code, Failure, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import SUCCESS, Take, model_digest
from eisa.learning.datasets.store import Dataset
from eisa.learning.datasets.stored_world import Site, site_of
from eisa.learning.rollout import Rollout

ASTRAY = 0.01  # metres or radians between what is observed and what was stored


class Rerun(Model):
    """`drift` is the largest difference from a stored observation. `mismatches` are how it belies what was stored."""

    episode: int
    succeeded: bool = False
    drift: float | None = None
    mismatches: tuple[str, ...] = ()


class DatasetReplayed(Model):
    """`exact` counts the episodes whose every observation came again to the bit."""

    status: Literal["same", "different"]
    episodes: int
    succeeded: int
    exact: int
    different: tuple[Rerun, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def replay_dataset(
    dataset: str | Path,
    *,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> DatasetReplayed:
    """No expert takes part. `robot` and `scene` say where the files of a dataset of 0.1.0 are now."""
    source = Dataset(dataset)
    options = Options.given(robot=robot, scene=scene)
    if source.header.recipe.cut or not source.episodes:
        raise InputError("has no whole episodes to replay", code=Code.FILE, file=source.path)
    count = len(source.episodes)
    reruns = list[Rerun]()
    notes = set(source.header.snapshot.notes if source.header.snapshot else ())
    with worker_pool(workers, cluster) as hired, site_of(source, options) as site:
        jobs = ((index, source.take(index)) for index in range(count))
        for (index, take), rerun in in_order(hired, partial(_rerun, site), jobs):
            reruns.append(rerun or Rerun(episode=index, mismatches=("each worker that tried it died",)))
            notes |= {
                f"recorded with {name} {version}, and replayed with {VERSIONS.get(name)}"
                for name, version in take.notes.versions.items() - VERSIONS.items()
            }
            if on_progress:
                on_progress("replaying", len(reruns), count)
    different = tuple(each for each in reruns if each.mismatches)
    return DatasetReplayed(
        status="different" if different else "same",
        episodes=count,
        succeeded=sum(each.succeeded for each in reruns),
        exact=sum(each.drift == 0 for each in reruns),
        different=different,
        notes=tuple(sorted(notes)),
    )


def _rerun(site: Site, job: tuple[int, Take]) -> Rerun:
    header = site.header
    (index, (notes, columns, states)) = job
    try:
        trial = Rollout(site.venue(notes.seed).session(states["start_qpos"]), notes.terms, header.recipe.fps)
    except Failure as failure:
        return Rerun(episode=index, mismatches=(f"it cannot start: {failure}",))
    same_model = model_digest(trial.session.assembly.model) == notes.digests["model"]
    mismatches = ["the scene or the robot is not as it was recorded"] * (not same_model)
    drift = 0.0
    if trial.vectors.names != header.names:
        return Rerun(episode=index, mismatches=("the scene or the robot has other parts than were recorded",))
    for frame, action in enumerate(columns[ACTION]):
        gaps = [np.abs(seen - columns[key][frame]) for key, seen in trial.observe().items() if seen.size]
        drift = max(drift, float(np.nan_to_num(np.concatenate(gaps), nan=1e9).max()))
        trial.step(action)
    if columns[SUCCESS][-1] and not trial.succeeded:
        mismatches.append((trial.error or trial.scorecard.shortfall("after its last action")).message)
    if drift > ASTRAY:
        mismatches.append(f"it strays up to {drift:.3g} from the stored observations; the most is {ASTRAY}")
    return Rerun(episode=index, succeeded=trial.succeeded, drift=drift, mismatches=tuple(mismatches))
