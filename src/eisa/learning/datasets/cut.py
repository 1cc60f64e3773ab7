"""`eisa.cut`: each use of an opcode in a dataset becomes an episode of a new one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eisa._util.process_pool import worker_pool
from eisa.api.options import Options
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.base import Model, suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import DONE, OPCODE, SUCCESS, Take
from eisa.learning.datasets.format import VIDEO, Attempt, Episode, place
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.render import film
from eisa.learning.datasets.store import Dataset, Store
from eisa.learning.datasets.stored_world import site_of
from eisa.learning.datasets.video import Reel, damaged_video
from eisa.learning.expert import Span


class Cut(Model):
    folder: Path
    episodes: int
    frames: int

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def cut(
    dataset: str | Path, *, opcodes: str | Sequence[str], out: str | Path, on_progress: Progress | None = None
) -> Cut:
    """Takes only what succeeded, in episodes that did.

    The same call goes on where it stopped, and adds the episodes and cameras that the source has gained.
    """
    source = Dataset(dataset)
    folder = Options.given(out=out).out or Path()
    wanted = sorted({each.upper() for each in ([opcodes] if isinstance(opcodes, str) else opcodes)})
    if source.header.recipe.cut:
        raise InputError("is already cut; give the dataset of whole episodes", code=Code.FILE, file=source.path)
    _check_present(source, wanted)
    _check_drawn(source)
    recipe = source.header.recipe.model_copy(update={"cut": "+".join(wanted)})
    with Store.open(folder, source.header.model_copy(update={"recipe": recipe})) as store:
        poses = store.header.object_poses if source.header.object_poses is None else source.header.object_poses
        store.amend(cameras=store.cameras_with(source.header.cameras), object_poses=poses)
        if source.header.snapshot:
            store.keep(source.header.snapshot, source.assets)
        for number, (index, take, span) in enumerate(_spans(source, wanted)):
            is_new = number == len(store.episodes)
            for shot in store.header.cameras if is_new else store.lacking_videos(number):
                if shot in source.header.cameras:
                    store.write(place(VIDEO, number, shot.key), _clip(source, index, shot, span))
            if is_new:
                part = _part(take, span)
                episode = Episode(task=f"{span.opcode}: {span.label}", length=len(part.columns[DONE]))
                store.add(Attempt(seed=take.notes.seed, status="succeeded", episode=episode), part)
            if on_progress:
                on_progress("cutting", index + 1, len(source.episodes))
        _finish(store, on_progress)
    return Cut(folder=folder, episodes=len(store.episodes), frames=store.starts[-1])


def _clip(source: Dataset, index: int, shot: CameraConfig, span: Span) -> bytes:
    reel = Reel(shot.pixels, source.header.recipe.fps)
    for picture in islice(source.pictures(index, shot.key), span.first, span.end):
        reel.add(picture)
    return reel.finish()


def _finish(store: Store, on_progress: Progress | None) -> None:
    """A camera that was added to the cut, and not to its source, has no video to cut from, so it is drawn."""
    if any(map(store.lacking_videos, range(len(store.episodes)))):
        with worker_pool() as hired, site_of(store, Options()) as site:
            film(store, site, hired, on_progress)
    else:
        publish(store)


def _check_drawn(source: Dataset) -> None:
    for index, attempt in enumerate(source.episodes):
        if attempt.status == "succeeded" and (shots := source.lacking_videos(index)):
            raise damaged_video(source.path / place(VIDEO, index, shots[0].key), "it is not there")


def _spans(source: Dataset, opcodes: Sequence[str] | None = None) -> Iterator[tuple[int, Take, Span]]:
    for index in (index for index, each in enumerate(source.episodes) if each.status == "succeeded"):
        for span in (take := source.take(index)).notes.spans:
            if span.succeeded and span.end != span.first and (opcodes is None or span.opcode in opcodes):
                yield index, take, span


def _check_present(source: Dataset, wanted: Sequence[str]) -> None:
    found = set[str]()
    for _, _, span in _spans(source):
        if wanted and (found := found | {span.opcode}).issuperset(wanted):
            return
    absent = next((each for each in wanted if each not in found), "")
    raise InputError(f"has no opcode {absent!r}; {suggest(absent, found)}", code=Code.UNKNOWN_NAME, file=source.path)


def _part(take: Take, span: Span) -> Take:
    frames = slice(span.first, span.end)
    columns = {key: column[frames] for key, column in take.columns.items()}
    last = np.arange(length := len(columns[DONE])) == length - 1
    return Take(
        take.notes.model_copy(update={"spans": (replace(span, first=0, end=length),)}),
        columns | {OPCODE: np.full(length, span.opcode), SUCCESS: last, DONE: last},
        take.states | {key: take.states[key][frames] for key in ("qpos", "mocap")},
    )
