"""`eisa.render`: the second pass, which renders each episode's videos from its stored states."""

import io
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from eisa._util.process_pool import Pool, in_order, worker_pool
from eisa.api.command_result import CommandResult
from eisa.api.config import RunConfig
from eisa.hardware.sim.rgb_camera import CameraConfig, CameraSource, aimed, parse_cameras
from eisa.isa.base import Flag
from eisa.isa.errors import Code, Failure, InputError
from eisa.learning.datasets import HEADER, Progress
from eisa.learning.datasets.demonstration import EpisodeData, model_digest
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.statistics import Stats, video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.stored_world import StoredWorld, open_world
from eisa.learning.datasets.video import VideoEncoder, pictures_in

CUT_SHORT = (Code.FILE, Code.FEATURE)  # a full disk, and lost workers


class RenderOptions(RunConfig):
    """The validated arguments of `render`."""

    object_poses: Flag | None


class Rendered(CommandResult):
    """What `render` returns: how much this call rendered. `renderer` is OpenGL's name for what did it."""

    videos: int
    pictures: int
    seconds: float
    renderer: str | None


class RenderJob(NamedTuple):
    """One episode, and the cameras that have no video of it."""

    episode: int
    cameras: list[CameraConfig]
    data: EpisodeData


def render(
    dataset: str | Path,
    *,
    cameras: CameraSource | Iterable[CameraSource] = (),
    object_poses: bool | None = None,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> Rendered:
    """Adds `cameras` to a dataset, renders each video that it lacks, and writes LeRobot's metadata again.

    `object_poses` is as for `collect`. `robot` and `scene` say where the files of a dataset of 0.1.0 are now.
    """
    shots = parse_cameras(cameras)
    options = RenderOptions.given(robot=robot, scene=scene, out=dataset, object_poses=object_poses)
    with worker_pool(workers, cluster) as pool, Store.open(Path(dataset)) as store, open_world(store, options) as world:
        known = store.cameras_with(aimed(shots, world.workcell(store.header.recipe.seed).assembly()))
        if not known and object_poses is None:
            raise InputError("has no cameras; add one, such as --camera scene", code=Code.FILE, file=store.path)
        for index in range(len(store.episodes)):  # so that a damaged one is found before anything changes
            store.episode_data(index)
        with _amended(store, known, store.header.object_poses if object_poses is None else object_poses):
            return render_missing(store, world, pool, on_progress)


@contextmanager
def _amended(store: Store, cameras: tuple[CameraConfig, ...], object_poses: bool | None) -> Iterator[None]:
    """Changes the header. A refusal puts the dataset back as it was, but work that was only cut short is kept."""
    before = (store.path / HEADER).read_bytes()
    added = [camera for camera in cameras if camera not in store.header.cameras]
    store.amend(cameras=cameras, object_poses=object_poses)
    try:
        yield
    except (InputError, Failure) as fault:
        every = product(range(len(store.episodes)), added)
        has_drawn = any(store.has_video(index, camera.key) for index, camera in every)
        if not has_drawn or fault.error.code not in CUT_SHORT:
            for camera in added:
                store.discard_videos(camera.key)
            store.write(HEADER, before)
        raise


def render_missing(store: Store, world: StoredWorld, pool: Pool, on_progress: Progress | None) -> Rendered:
    """Renders each video that the dataset lacks, and publishes it."""

    def jobs() -> Iterator[RenderJob]:
        for index in range(len(store.episodes)):
            if missing := store.lacking_videos(index):
                yield RenderJob(index, missing, store.episode_data(index))

    began_s = time.perf_counter()
    videos = 0
    pictures = 0
    renderer = None
    for job, drawn in in_order(pool, partial(_render_episode, world), jobs()):
        if drawn is None:
            cause = f"each worker that drew episode {job.episode} died; check its OpenGL, and run `eisa render`"
            raise InputError(cause, code=Code.FEATURE, file=store.path)
        renderer, encoded = drawn
        for key, (video, stats) in encoded.items():
            add_video(store, job.episode, key, video, stats)
        videos += len(encoded)
        pictures += len(encoded) * store.episode(job.episode).length
        if on_progress:
            on_progress("rendering", job.episode + 1, len(store.episodes))
    publish(store)
    return Rendered(videos=videos, pictures=pictures, seconds=time.perf_counter() - began_s, renderer=renderer)


def _render_episode(world: StoredWorld, job: RenderJob) -> tuple[str, dict[str, tuple[bytes, Stats]]]:
    notes, _, states = job.data
    workcell = world.workcell(notes.seed)
    model = workcell.assembly().model
    fits = (states["qpos"].shape[1], states["mocap"].shape[1]) == (model.nq, model.nmocap)
    if not fits or model_digest(model) != notes.digests["model"]:
        cause = f"the scene or the robot is not that of episode {job.episode}, which cannot be drawn in it"
        raise InputError(f"{cause}; give its own with --scene and --robot", code=Code.SCENE)
    encoders = {camera.key: VideoEncoder(camera.pixels, world.header.recipe.fps) for camera in job.cameras}
    with workcell.renderer(job.cameras, notes.terms.named) as studio:
        for qpos, mocap in zip(states["qpos"], states["mocap"], strict=True):
            for key, picture in studio.pictures(qpos, mocap).items():
                encoders[key].add(picture)
    videos = {key: encoder.finish() for key, encoder in encoders.items()}
    frames = len(states["qpos"])
    return studio.renderer, {
        key: (video, video_stats(pictures_in(io.BytesIO(video)), frames)) for key, video in videos.items()
    }
