"""`eisa.render`: the second pass, which draws each episode's videos from its stored states."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from eisa.api.options import Options
from eisa.datasets import Progress
from eisa.datasets.demonstration import Take, model_digest
from eisa.datasets.format import VIDEO, Header, Site, place
from eisa.datasets.lerobot import publish
from eisa.datasets.store import Store
from eisa.datasets.video import Reel
from eisa.isa.base import Model
from eisa.isa.errors import Code, InputError
from eisa.perception.shots import Shot, ShotSource, aimed, shots_of
from eisa.workers import Crew, crew, in_order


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
    shots: list[Shot]
    take: Take


def render(
    dataset: str | Path,
    *,
    cameras: ShotSource | Iterable[ShotSource] = (),
    robot: str | Path | None = None,
    scene: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Progress | None = None,
) -> Rendered:
    """Adds `cameras` to a dataset, and draws each video that it lacks. `robot` and `scene` say where those are now."""
    shots, options = shots_of(cameras), Options.given(robot=robot, scene=scene, out=dataset)
    with crew(workers, cluster) as hired, Store.open(Path(dataset)) as store:
        header, known = store.header.relocated(options), {each.name: each for each in store.header.cameras}
        for shot in aimed(shots, header.venue().assembly()):
            if known.setdefault(shot.name, shot) != shot:
                cause = f"already has another camera {shot.name!r}; give this one a name of its own, in a file"
                raise InputError(cause, code=Code.FILE, file=store.path)
        if not known:
            raise InputError("has no cameras; add one, such as --camera scene", code=Code.FILE, file=store.path)
        store.amend(cameras=tuple(known.values()))
        return film(store, hired, on_progress, header)


def film(store: Store, hired: Crew, on_progress: Progress | None, header: Header | None = None) -> Rendered:
    def shoots() -> Iterator[Shoot]:
        for index in range(len(store.episodes)):
            files = ((shot, store.path / place(VIDEO, index, shot.key)) for shot in store.header.cameras)
            if missing := [shot for shot, file in files if not file.is_file()]:
                yield Shoot(index, missing, store.take(index))

    began_s, videos, pictures, renderer = time.perf_counter(), 0, 0, None
    for shoot, drawn in in_order(hired, partial(_draw, Site(header or store.header)), shoots()):
        if drawn is None:
            cause = f"each worker that drew episode {shoot.episode} died; check its OpenGL, and run `eisa render`"
            raise InputError(cause, code=Code.FEATURE, file=store.path)
        renderer, reels = drawn
        for key, video in reels.items():
            store.write(place(VIDEO, shoot.episode, key), video)
        videos, pictures = videos + len(reels), pictures + len(reels) * store.episode(shoot.episode).length
        if on_progress:
            on_progress("rendering", shoot.episode + 1, len(store.episodes))
    publish(store)
    return Rendered(videos=videos, pictures=pictures, seconds=time.perf_counter() - began_s, renderer=renderer)


def _draw(site: Site, shoot: Shoot) -> tuple[str, dict[str, bytes]]:
    notes, _, states = shoot.take
    venue = site.venue(notes.seed)
    if model_digest(venue.assembly().model) != notes.digests["model"]:
        cause = f"the scene or the robot is not that of episode {shoot.episode}, which cannot be drawn in it"
        raise InputError(f"{cause}; give its own with --scene and --robot", code=Code.SCENE)
    reels = {shot.key: Reel(shot.pixels, site.header.recipe.fps) for shot in shoot.shots}
    with venue.studio(shoot.shots, notes.terms.named) as studio:
        for qpos, mocap in zip(states["qpos"], states["mocap"], strict=True):
            for key, picture in studio.pictures(qpos, mocap).items():
                reels[key].add(picture)
    return studio.renderer, {key: reel.finish() for key, reel in reels.items()}
