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
from eisa.api.workcell import Workcell
from eisa.executor.learned.spaces import ENVIRONMENT
from eisa.hardware.sim.camera_placement import aimed, like_its_view
from eisa.hardware.sim.rgb_camera import CameraConfig, CameraSource, parse_cameras
from eisa.isa.base import Flag, Model
from eisa.isa.errors import Code, Failure, InputError
from eisa.learning.datasets import HEADER, Progress
from eisa.learning.datasets.contact_sheet import CONTACT_SHEET, contact_sheet
from eisa.learning.datasets.demonstration import EpisodeData, model_digest
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.pose_padding import PoseWidth
from eisa.learning.datasets.statistics import Stats, video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.stored_world import StoredWorld, open_world
from eisa.learning.datasets.video import VideoEncoder, pictures_in

CUT_SHORT = (Code.FILE, Code.FEATURE)  # a full disk, and lost workers
TRIED_EPISODES = 5  # new cameras that see none of a dataset's first episodes are refused


class RenderOptions(RunConfig):
    """The validated arguments of `render`."""

    object_poses: Flag | None
    pose_width: PoseWidth | None


class Unseen(Model):
    """An episode whose videos do not show the task's objects, and why."""

    episode: int
    cause: str


class Rendered(CommandResult):
    """What `render` returns: how much this call rendered. `renderer` is OpenGL's name for what did it.

    `unseen` are those of the episodes that it rendered in which the dataset's cameras do not see the task's objects.
    """

    videos: int
    pictures: int
    seconds: float
    renderer: str | None
    contact_sheet: Path | None = None
    unseen: tuple[Unseen, ...] = ()


class RenderJob(NamedTuple):
    """One episode, and the cameras that have no video of it. `all_cameras` must see the task's objects."""

    episode: int
    cameras: list[CameraConfig]
    data: EpisodeData
    all_cameras: tuple[CameraConfig, ...]


class Drawn(NamedTuple):
    """An episode's videos with their statistics, by key, and why they do not show the task's objects, if so."""

    videos: dict[str, tuple[bytes, Stats]]
    renderer: str
    blindness: str | None


def render(
    dataset: str | Path,
    *,
    cameras: CameraSource | Iterable[CameraSource] = (),
    object_poses: bool | None = None,
    pose_width: int | None = None,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> Rendered:
    """Adds `cameras` to a dataset, renders each video that it lacks, and writes LeRobot's metadata again.

    `object_poses` is as for `collect`. With `pose_width` LeRobot is given them padded with zeros to that many values,
    so that it can merge datasets of different scenes. `robot` and `scene` say where the files of a dataset of 0.1.0
    are now.
    """
    shots = parse_cameras(cameras)
    options = RenderOptions.given(
        robot=robot, scene=scene, out=dataset, object_poses=object_poses, pose_width=pose_width
    )
    with worker_pool(workers, cluster) as pool, Store.open(Path(dataset)) as store, open_world(store, options) as world:
        known = _with_cameras(store, world, shots)
        poses = _pose_fields(store, options)
        if not known and not poses:
            raise InputError("has no cameras; add one, such as --camera scene", code=Code.FILE, file=store.path)
        for index in range(len(store.episodes)):  # so that a damaged one is found before anything changes
            store.episode_data(index)
        with _amended(store, known, poses):
            return render_missing(store, world, pool, on_progress)


def _pose_fields(store: Store, options: RenderOptions) -> dict[str, object]:
    """The fields of the header that the options about the objects' poses change."""
    if not (width := options.pose_width):
        return {} if options.object_poses is None else {"object_poses": options.object_poses, "pose_width": None}
    if options.object_poses is False:
        raise InputError("--pose-width gives LeRobot the objects' poses; drop it, or --no-object-poses")
    if width < (least := len(store.header.names.get(ENVIRONMENT, ()))):
        raise InputError(f"has {least} values of object poses, so --pose-width {width} is too few", file=store.path)
    return {"object_poses": True, "pose_width": width}


def _with_cameras(store: Store, world: StoredWorld, shots: tuple[CameraConfig, ...]) -> tuple[CameraConfig, ...]:
    """The dataset's cameras and these, aimed. Raises `InputError` if its first cameras would see nothing."""
    own = store.header.cameras
    if not shots:
        return own
    if not store.episodes:
        raise InputError("has no episodes to render; collect some first", code=Code.FILE, file=store.path)
    workcell = _workcell_of(world, 0, store.episode_data(0))
    known = store.cameras_with(
        aimed((like_its_view(shot, own) for shot in shots), workcell.assembly, workcell.overview)
    )
    tried = map(store.episode_data, range(min(len(store.episodes), TRIED_EPISODES)))
    causes = (
        _workcell_of(world, index, data).blindness(known, data.states["qpos"], data.states["mocap"])
        for index, data in enumerate(tried)
    )
    if known != own and not store.header.recipe.cut and (cause := next(causes)) and all(causes):
        raise InputError(f"{cause} in the first episodes; move a camera, or add `scene`", file=store.path)
    return known


@contextmanager
def _amended(store: Store, cameras: tuple[CameraConfig, ...], poses: dict[str, object]) -> Iterator[None]:
    """Changes the header. A refusal puts the dataset back as it was, but work that was only cut short is kept."""
    before = (store.path / HEADER).read_bytes()
    added = [camera for camera in cameras if camera not in store.header.cameras]
    store.amend(cameras=cameras, **poses)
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

    judged = () if store.header.recipe.cut else store.header.cameras  # a part of an episode need not show all

    def jobs() -> Iterator[RenderJob]:
        for index in range(len(store.episodes)):
            if missing := store.lacking_videos(index):
                yield RenderJob(index, missing, store.episode_data(index), judged)

    began_s = time.perf_counter()
    videos = 0
    pictures = 0
    renderer = None
    unseen = []
    for job, drawn in in_order(pool, partial(_render_episode, world), jobs()):
        if drawn is None:
            cause = f"each worker that drew episode {job.episode} died; check its OpenGL, and run `eisa render`"
            raise InputError(cause, code=Code.FEATURE, file=store.path)
        encoded, renderer, blindness = drawn
        unseen += [Unseen(episode=job.episode, cause=blindness)] if blindness else []
        for key, (video, stats) in encoded.items():
            add_video(store, job.episode, key, video, stats)
        videos += len(encoded)
        pictures += len(encoded) * store.episode(job.episode).length
        if on_progress:
            on_progress("rendering", job.episode + 1, len(store.episodes))
    publish(store)
    sheet = store.path / CONTACT_SHEET if store.header.cameras and store.episodes else None
    if sheet:
        store.write(CONTACT_SHEET, contact_sheet(store))
    return Rendered(
        videos=videos,
        pictures=pictures,
        seconds=time.perf_counter() - began_s,
        renderer=renderer,
        contact_sheet=sheet,
        unseen=tuple(unseen),
    )


def _workcell_of(world: StoredWorld, episode: int, data: EpisodeData) -> Workcell:
    """An episode's workcell. Raises `InputError` if that is not the one in which it was collected."""
    if driver := world.header.recipe.driver:
        cause = f"was collected over the driver {driver!r}, whose pictures can only be taken as an episode runs"
        raise InputError(f"{cause}; collect it anew with --camera", code=Code.FEATURE, file=world.folder.parent)
    notes, _, states = data
    workcell = world.workcell(notes)
    model = workcell.assembly().model
    fits = (states["qpos"].shape[1], states["mocap"].shape[1]) == (model.nq, model.nmocap)
    if not fits or model_digest(model) != notes.digests["model"]:
        cause = f"the scene or the robot is not that of episode {episode}, which cannot be drawn in it"
        raise InputError(f"{cause}; give its own with --scene and --robot", code=Code.SCENE)
    return workcell


def _render_episode(world: StoredWorld, job: RenderJob) -> Drawn:
    workcell = _workcell_of(world, job.episode, job.data)
    qpos = job.data.states["qpos"]
    mocap = job.data.states["mocap"]
    fps = world.header.recipe.fps
    encoders = {camera.key: VideoEncoder(camera.pixels, fps, camera.modality) for camera in job.cameras}
    with workcell.renderer(job.cameras) as studio:
        renderer = studio.renderer
        for state in zip(qpos, mocap, strict=True):
            for key, picture in studio.pictures(*state).items():
                encoders[key].add(picture)
    videos = {key: encoder.finish() for key, encoder in encoders.items()}
    measured = {key: (video, video_stats(pictures_in(io.BytesIO(video)), len(qpos))) for key, video in videos.items()}
    return Drawn(measured, renderer, workcell.blindness(job.all_cameras, qpos, mocap))
