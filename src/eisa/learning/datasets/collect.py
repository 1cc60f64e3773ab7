"""`eisa.collect`: demonstrations of a task, seed after seed, until enough are accepted."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import Field

from eisa._util.process_pool import Pool, in_order, worker_pool
from eisa.api.command_result import CommandResult
from eisa.api.config import OWN_ROBOT, File, RunConfig, Whole
from eisa.api.sentence_loader import is_sentence
from eisa.api.stored import take_snapshot
from eisa.api.task import TaskSource, scene_file
from eisa.deployment.sources import Assets, fingerprint
from eisa.hardware.plugins import environment_kind, workers_for
from eisa.hardware.sim.rgb_camera import CameraSource, parse_cameras
from eisa.isa.base import Flag, Model
from eisa.isa.errors import Code, Error, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import CollectJob, Demonstration, demonstrate, recipe_of
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.format import Attempt, Header
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.render import Rendered, render_missing
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.stored_world import open_world
from eisa.learning.datasets.wording_tally import WordingTally, tally_wordings
from eisa.learning.env_factory import EnvFactory
from eisa.learning.language.wording_list import WordingSource
from eisa.learning.noise import NoiseLevel
from eisa.tasks import bundled_tasks

PATIENCE = 20  # attempts in a row that may come to nothing
PATIENCE_FACTOR = 10  # or this many times the attempts that an episode has taken so far
DIED = Error(code=str(Code.INTERNAL), message="each worker that tried this seed died")


class CollectOptions(RunConfig):
    """The validated arguments of `collect`."""

    episodes: Annotated[Whole, Field(ge=1, le=1_000_000)]
    out: File
    vary: Flag
    noise: NoiseLevel
    keep_failures: Flag
    object_poses: Flag | None


class Cause(Model):
    """An error code that ended attempts. `example` is the message of the first such attempt, which had this `seed`."""

    code: str
    count: int
    seed: int
    example: str


class Collected(CommandResult):
    """What `collect` returns. The counts are the whole folder's, but for `added`. `error` says why it gave up.

    With a `fixed_layout`, the objects start in the same places in every episode.
    """

    status: Literal["succeeded", "failed", "refused"]
    error: Error | None
    folder: Path
    episodes: int
    frames: int
    attempts: int
    verified: int
    causes: tuple[Cause, ...]
    added: int
    seconds: float
    rendered: Rendered | None
    wordings: WordingTally
    fixed_layout: bool


def collect(
    task: TaskSource,
    *,
    episodes: int,
    out: str | Path,
    fps: int | None = None,
    actions: str | None = None,
    cameras: CameraSource | Iterable[CameraSource] = (),
    object_poses: bool | None = None,
    vary: bool = True,
    noise: float = 0.0,
    randomize: str | Sequence[str] = (),
    textures: str | Path | Sequence[str | Path] = (),
    distractor_meshes: str | Path | Sequence[str | Path] = (),
    wordings: WordingSource | None = None,
    keep_failures: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
    **options: Any,
) -> Collected:
    """Writes a LeRobot v3 dataset, or goes on with the one that the same call began.

    Raises `InputError` for bad input, and `Failure` if the robot's capability profile rules the task out.

    Args:
        task: A sentence, or as for `eisa.run`, which also has `robot`, `disturb` and the other `options`. `seed` is
            the first.
        episodes: How many the dataset is to hold.
        out: The dataset's folder.
        fps: Frames a second, by default the control rate.
        actions: `joint` (the default) for joint targets, `pose` for the tool's, or `delta` for the change of that.
        cameras: `scene`, `wrist` or one of the scene's own; any of those with `_depth` or `_segmentation`, and with
            a size as in `wrist:640x480`; a file of cameras; or one as a dict.
        object_poses: Whether LeRobot is given the true poses of the objects, which it makes an input of a policy.
            By default only a dataset without cameras has them.
        vary: Whether a seed varies the arms' start, the grasp, the motion and the looks, besides the scene.
        noise: From 0 to 3. At 1 the arm is pushed about 2 cm off the expert's path and a fifth of the grasps slip.
            The stored actions are the expert's corrections.
        randomize: Parts of the looks to vary besides the scene's usual ones, or with `no-` not to, as in `no-room`.
        textures: Folders of pictures, in place of the procedural textures.
        distractor_meshes: Folders of meshes, in place of the procedural distractors.
        wordings: Where each episode's task in words comes from: `generated` (the default with `vary`), the task's one
            `instruction`, or your own in a file or a list.
        keep_failures: Also accept episodes that failed, labeled as such.
        workers: Processes on this machine, by default one for each core.
        cluster: The address of a Dask scheduler, whose workers are used instead.
        on_progress: Called with `collecting` or `rendering`, the episodes done, and the episodes to do.
    """
    began_s = time.perf_counter()
    options |= {"actions": actions, "randomize": randomize, "textures": textures}
    options |= {"distractor_meshes": distractor_meshes, "wordings": wordings}
    given = CollectOptions.given(
        episodes=episodes,
        out=out,
        vary=vary,
        noise=noise,
        keep_failures=keep_failures,
        object_poses=object_poses,
        **options,
    )
    if given.time_limit:
        raise InputError("only an agent has a time limit, so the expert takes no `time_limit`")
    workers = workers_for(given.driver, workers, cluster)
    factory = EnvFactory.load(task, given, vary=given.vary)
    job, header = _prepare(task, factory, given, factory.frame_rate(fps), cameras)
    fixed_layout = factory.layout.has_fixed_layout()
    with worker_pool(workers, cluster) as pool, _opened(given, header, factory) as store:
        before = len(store.episodes)
        try:
            publish(store)
            error = _gather(store, replace(job, cameras=store.header.cameras), given.episodes, pool, on_progress)
        except (KeyboardInterrupt, CancelledError):
            with suppress(InputError):
                publish(store)
            raise
        publish(store)
        seconds = time.perf_counter() - began_s
        rendered = None
        if store.header.cameras and store.episodes:
            with open_world(store, RunConfig()) as world:
                rendered = render_missing(store, world, pool, on_progress)
    refused = all(attempt.status == "refused" for attempt in store.attempts)
    return Collected(
        status="refused" if refused else "failed" if error else "succeeded",
        error=error,
        folder=store.path,
        episodes=len(store.episodes),
        frames=store.starts[-1],
        attempts=len(store.attempts),
        verified=sum(attempt.status == "succeeded" for attempt in store.attempts),
        causes=_causes(store.attempts),
        added=len(store.episodes) - before,
        seconds=seconds,
        rendered=rendered,
        wordings=tally_wordings(store.attempts),
        fixed_layout=fixed_layout,
    )


def _prepare(
    task: TaskSource,
    factory: EnvFactory,
    given: CollectOptions,
    fps: int,
    cameras: CameraSource | Iterable[CameraSource],
) -> tuple[CollectJob, Header]:
    """The workers' job and the dataset's header. Paths are absolute, since a worker may be in another folder."""
    spec = factory.workcell.spec
    factory.check_demonstrable(fps, given.noise)
    if not given.keep_failures:
        factory.check_judgeable(", or keep its episodes unverified with --keep-failures")
    if environment := factory.workcell.environment:  # the scene and the robot are only those of the first seed
        spec = replace(spec, scene=str(environment.file), robot=OWN_ROBOT)
    recipe = recipe_of(factory, given, fps, given.keep_failures, given.noise)
    if given.noise:
        factory.check_enforceable("noise", "collect without it")
    if isinstance(task, os.PathLike) or (
        isinstance(task, str) and task not in bundled_tasks() and not is_sentence(task)
    ):
        task = Path(task).absolute()
    paths = {key: value.absolute() for key, value in given if isinstance(value, Path)}
    names = {key: getattr(spec, key) for key in ("scene", "robot") if getattr(given, key)}
    header = Header(
        recipe=recipe,
        scene=spec.scene,
        robot=spec.robot,
        overrides=spec.overrides,
        scene_overrides=spec.scene_overrides,
        names=factory.vectors(fps).names,
        robot_type=layout.robot_type if (layout := factory.workcell.robot.embodiment.lerobot) else None,
        cameras=factory.aimed(parse_cameras(cameras)),
        object_poses=given.object_poses,
        subtasks=True,
        environment=environment.portable if environment else {},
    )
    options = given.model_copy(update=paths | names | {"wordings": factory.wordings})
    return CollectJob(uuid4(), task, options, recipe), header


@contextmanager
def _opened(given: CollectOptions, header: Header, factory: EnvFactory) -> Iterator[Store]:
    """Opens the dataset, touching the folder only once it is known to be new, or of the same task and files."""
    with ExitStack() as stack:
        with tempfile.TemporaryDirectory(prefix="eisa-") as scratch:
            snapshot = take_snapshot(factory.workcell.spec, factory.workcell.robot, Path(scratch))
            store = stack.enter_context(Store.open(given.out, header.model_copy(update={"snapshot": snapshot})))
            if other := next((camera for camera in header.cameras if camera not in store.header.cameras), None):
                cause = f"was made with other cameras than this {other.name!r}"
                raise InputError(f"{cause}; name another folder, or see `eisa render`", code=Code.FILE, file=store.path)
            store.keep(snapshot, Assets(Path(scratch)))
        poses = store.header.object_poses if given.object_poses is None else given.object_poses
        store.amend(scene=header.scene, robot=header.robot, object_poses=poses)  # the same files may have moved
        yield store


def _demonstrate(job: CollectJob, scene: str, expected: str, seed: int) -> Demonstration:
    """Demonstrates one seed, and then checks that the scene's files still have the dataset's fingerprint."""
    outcome = demonstrate(job, seed)
    if environment_kind(job.recipe.driver):  # which has read its files once, and its digest was checked then
        return outcome
    if fingerprint(file := scene_file(scene)) != expected:
        cause = "is not the dataset's scene any more: it, or a file that it reads, has changed or differs on a worker"
        raise InputError(f"{cause}; restore it, and the same command goes on", code=Code.FILE, file=file)
    return outcome


def _gather(store: Store, job: CollectJob, wanted: int, pool: Pool, on_progress: Progress | None) -> Error | None:
    """Adds episodes in the order of their seeds, whichever worker finishes first. Returns why it gave up, if so."""
    seeds = (seed % 2**32 for seed in count(job.recipe.seed + len(store.attempts)))
    fruitless = 0
    assert store.header.snapshot
    work = partial(_demonstrate, job, store.header.scene, store.header.snapshot.scene.fingerprint)
    for seed, outcome in in_order(pool, work, seeds, lambda: wanted - len(store.episodes)):
        attempt, data, videos = outcome or Demonstration(Attempt(seed=seed, status="failed", error=DIED))
        for key, (video, stats) in (videos or {}).items():  # before the ledger, since they cannot be drawn again
            add_video(store, len(store.episodes), key, video, stats)
        store.add(attempt, data)
        if data:
            publish(store, newest=True)
        if on_progress:
            on_progress("collecting", len(store.episodes), wanted)
        fruitless = 0 if data else fruitless + 1
        usual = (len(store.attempts) - fruitless) / len(store.episodes) if store.episodes else 0
        if fruitless >= max(PATIENCE, PATIENCE_FACTOR * usual):
            cause = _causes(store.attempts[-fruitless:])[0]
            message = f"gave up after {fruitless} seeds in a row came to nothing; seed {cause.seed}: {cause.example}"
            return Error(code=cause.code, message=message)
    return None


def _causes(attempts: Sequence[Attempt]) -> tuple[Cause, ...]:
    """The error codes of these attempts, the commonest first."""
    counts = Counter(attempt.error.code for attempt in attempts if attempt.error)
    firsts = {each.error.code: (each.seed, each.error.message) for each in reversed(attempts) if each.error}
    return tuple(
        Cause(code=code, count=total, seed=firsts[code][0], example=firsts[code][1])
        for code, total in counts.most_common()
    )
