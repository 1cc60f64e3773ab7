"""`eisa.render`: the second pass, which draws each episode's videos from its stored states."""

import io
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from eisa._util.documents.writer import writing
from eisa._util.process_pool import Crew, in_order, worker_pool
from eisa.api.options import Options
from eisa.hardware.sim.rgb_camera import CameraConfig, ShotSource, aimed, shots_of
from eisa.isa.base import Flag, Model
from eisa.isa.errors import Code, Failure, InputError
from eisa.learning.datasets import HEADER, Progress
from eisa.learning.datasets.demonstration import Take, model_digest
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.format import VIDEO, VIDEO_FIGURES, place
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.statistics import Figures, video_figures
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.stored_world import Site, site_of
from eisa.learning.datasets.video import Reel, pictures_in

CUT_SHORT = (Code.FILE, Code.FEATURE)  # a full disk, and lost workers


class RenderOptions(Options):
    object_poses: Flag | None


class Rendered(Model):
    """What this call drew. `renderer` is OpenGL's name for what drew it."""

    videos: int
    pictures: int
    seconds: float
    renderer: str | None

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Shoot(NamedTuple):
    episode: int
    shots: list[CameraConfig]
    take: Take


def render(
    dataset: str | Path,
    *,
    cameras: ShotSource | Iterable[ShotSource] = (),
    object_poses: bool | None = None,
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> Rendered:
    """Adds `cameras` to a dataset, draws each video that it lacks, and writes LeRobot's metadata anew.

    `object_poses` is as for `collect`. `robot` and `scene` say where the files of a dataset of 0.1.0 are now.
    """
    shots = shots_of(cameras)
    options = RenderOptions.given(robot=robot, scene=scene, out=dataset, object_poses=object_poses)
    with worker_pool(workers, cluster) as hired, Store.open(Path(dataset)) as store, site_of(store, options) as site:
        known = store.cameras_with(aimed(shots, site.venue(store.header.recipe.seed).assembly()))
        if not known and object_poses is None:
            raise InputError("has no cameras; add one, such as --camera scene", code=Code.FILE, file=store.path)
        for index in range(len(store.episodes)):  # so that a damaged one is found before anything changes
            store.take(index)
        with _amended(store, known, store.header.object_poses if object_poses is None else object_poses):
            return film(store, site, hired, on_progress)


@contextmanager
def _amended(store: Store, cameras: tuple[CameraConfig, ...], object_poses: bool | None) -> Iterator[None]:
    """A refusal puts the dataset back as it was. Work that was only cut short is kept, to go on with."""
    before = (store.path / HEADER).read_bytes()
    added = [shot for shot in cameras if shot not in store.header.cameras]
    store.amend(cameras=cameras, object_poses=object_poses)
    try:
        yield
    except (InputError, Failure) as fault:
        every = product((VIDEO, VIDEO_FIGURES), range(len(store.episodes)), added)
        files = (store.path / place(pattern, index, shot.key) for pattern, index, shot in every)
        drawn = [file for file in files if file.exists()]
        if not drawn or fault.error.code not in CUT_SHORT:
            for file in drawn:
                _remove(file)
            store.write(HEADER, before)
        raise


def _remove(file: Path) -> None:
    """With each folder that this leaves empty."""
    with writing(file):
        file.unlink()
    with suppress(OSError):
        os.removedirs(file.parent)


def film(store: Store, site: Site, hired: Crew, on_progress: Progress | None) -> Rendered:
    def shoots() -> Iterator[Shoot]:
        for index in range(len(store.episodes)):
            if missing := store.lacking_videos(index):
                yield Shoot(index, missing, store.take(index))

    began_s = time.perf_counter()
    videos = 0
    pictures = 0
    renderer = None
    for shoot, drawn in in_order(hired, partial(_draw, site), shoots()):
        if drawn is None:
            cause = f"each worker that drew episode {shoot.episode} died; check its OpenGL, and run `eisa render`"
            raise InputError(cause, code=Code.FEATURE, file=store.path)
        renderer, reels = drawn
        for key, (video, figures) in reels.items():
            add_video(store, shoot.episode, key, video, figures)
        videos = videos + len(reels)
        pictures = pictures + len(reels) * store.episode(shoot.episode).length
        if on_progress:
            on_progress("rendering", shoot.episode + 1, len(store.episodes))
    publish(store)
    return Rendered(videos=videos, pictures=pictures, seconds=time.perf_counter() - began_s, renderer=renderer)


def _draw(site: Site, shoot: Shoot) -> tuple[str, dict[str, tuple[bytes, Figures]]]:
    notes, _, states = shoot.take
    venue = site.venue(notes.seed)
    model = venue.assembly().model
    fits = (states["qpos"].shape[1], states["mocap"].shape[1]) == (model.nq, model.nmocap)
    if not fits or model_digest(model) != notes.digests["model"]:
        cause = f"the scene or the robot is not that of episode {shoot.episode}, which cannot be drawn in it"
        raise InputError(f"{cause}; give its own with --scene and --robot", code=Code.SCENE)
    reels = {shot.key: Reel(shot.pixels, site.header.recipe.fps) for shot in shoot.shots}
    with venue.studio(shoot.shots, notes.terms.named) as studio:
        for qpos, mocap in zip(states["qpos"], states["mocap"], strict=True):
            for key, picture in studio.pictures(qpos, mocap).items():
                reels[key].add(picture)
    videos = {key: reel.finish() for key, reel in reels.items()}
    frames = len(states["qpos"])
    return studio.renderer, {
        key: (video, video_figures(pictures_in(io.BytesIO(video)), frames)) for key, video in videos.items()
    }
