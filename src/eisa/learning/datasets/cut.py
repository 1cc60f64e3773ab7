"""`eisa.cut`: each use of an opcode in a dataset becomes an episode of a new one."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from eisa._util.process_pool import worker_pool
from eisa.api.command_result import CommandResult
from eisa.api.config import RunConfig
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.isa.base import suggest
from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import Progress
from eisa.learning.datasets.demonstration import DONE, OPCODE, SUCCESS, EpisodeData
from eisa.learning.datasets.driver_episode import NATIVE
from eisa.learning.datasets.episode_index import add_video
from eisa.learning.datasets.episode_packing import pack_episodes
from eisa.learning.datasets.format import Attempt, Episode
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.recording import ACTION_NOISE
from eisa.learning.datasets.render import render_missing
from eisa.learning.datasets.statistics import video_stats
from eisa.learning.datasets.store import Store
from eisa.learning.datasets.stored_world import open_world
from eisa.learning.datasets.subtasks import SUBTASK
from eisa.learning.datasets.video import VideoEncoder, damaged_video, pictures_in
from eisa.learning.expert import Span


class Cut(CommandResult):
    """What `cut` returns: the new dataset and its size."""

    folder: Path
    episodes: int
    frames: int


def cut(
    dataset: str | Path, *, opcodes: str | Sequence[str], out: str | Path, on_progress: Progress | None = None
) -> Cut:
    """Writes a dataset with an episode for each successful use of these opcodes in a successful episode.

    The same call goes on where it stopped, and adds the episodes and cameras that the source has gained.
    """
    source = Dataset(dataset)
    folder = RunConfig.given(out=out).out or Path()
    wanted = sorted({each.upper() for each in ([opcodes] if isinstance(opcodes, str) else opcodes)})
    if source.header.recipe.cut:
        raise InputError("is already cut; give the dataset of whole episodes", code=Code.FILE, file=source.path)
    _check_present(source, wanted)
    _check_rendered(source)
    recipe = source.header.recipe.model_copy(update={"cut": "+".join(wanted)})
    with Store.open(folder, source.header.model_copy(update={"recipe": recipe, "packed": True})) as store:
        poses = store.header.object_poses if source.header.object_poses is None else source.header.object_poses
        store.amend(cameras=store.cameras_with(source.header.cameras), object_poses=poses)
        if source.header.snapshot:
            store.keep(source.header.snapshot, source.assets)
        for number, (index, data, span) in enumerate(_spans(source, wanted)):
            is_new = number == len(store.episodes)
            part = _part(data, span)
            length = len(part.columns[DONE])
            for camera in store.header.cameras if is_new else store.lacking_videos(number):
                if camera in source.header.cameras:
                    clip = _clip(source, index, camera, span)
                    stats = video_stats(pictures_in(io.BytesIO(clip)), length)
                    add_video(store, number, camera.key, clip, stats)
            if is_new:
                episode = Episode(task=_text(data, span), length=length, source="generated")
                store.add(Attempt(seed=data.notes.seed, status="succeeded", episode=episode), part)
                pack_episodes(store, full_only=True)
            if on_progress:
                on_progress("cutting", index + 1, len(source.episodes))
        _finish(store, on_progress)
    return Cut(folder=folder, episodes=len(store.episodes), frames=store.starts[-1])


def _clip(source: Dataset, index: int, camera: CameraConfig, span: Span) -> bytes:
    encoder = VideoEncoder(camera.pixels, source.header.recipe.fps, camera.modality)
    for picture in islice(source.pictures(index, camera.key), span.first, span.end):
        encoder.add(picture)
    return encoder.finish()


def _finish(store: Store, on_progress: Progress | None) -> None:
    """Publishes the dataset, after rendering any camera that its source lacks."""
    if any(map(store.lacking_videos, range(len(store.episodes)))):
        with worker_pool() as pool, open_world(store, RunConfig()) as world:
            render_missing(store, world, pool, on_progress)
    else:
        publish(store)


def _check_rendered(source: Dataset) -> None:
    for index, attempt in enumerate(source.episodes):
        if attempt.status == "succeeded" and (cameras := source.lacking_videos(index)):
            raise damaged_video(source.video_file(index, cameras[0].key), "it is not there")


def _spans(source: Dataset, opcodes: Sequence[str] | None = None) -> Iterator[tuple[int, EpisodeData, Span]]:
    for index in (index for index, each in enumerate(source.episodes) if each.status == "succeeded"):
        for span in (data := source.episode_data(index)).notes.spans:
            if span.succeeded and span.end != span.first and (opcodes is None or span.opcode in opcodes):
                yield index, data, span


def _check_present(source: Dataset, wanted: Sequence[str]) -> None:
    found = set[str]()
    for _, _, span in _spans(source):
        if wanted and (found := found | {span.opcode}).issuperset(wanted):
            return
    absent = next((each for each in wanted if each not in found), "")
    raise InputError(f"has no opcode {absent!r}; {suggest(absent, found)}", code=Code.UNKNOWN_NAME, file=source.path)


def _text(data: EpisodeData, span: Span) -> str:
    """The step's text. A check or a wait has that of its first frame, and an old dataset's step only its label."""
    if SUBTASK not in data.columns:
        return f"{span.opcode}: {span.label}"
    return span.text or str(data.columns[SUBTASK][span.first])


def _part(data: EpisodeData, span: Span) -> EpisodeData:
    frames = slice(span.first, span.end)
    columns = {key: column[frames] for key, column in data.columns.items()}
    last = np.arange(length := len(columns[DONE])) == length - 1
    if SUBTASK in columns:
        columns[SUBTASK] = np.full(length, _text(data, span))
    return EpisodeData(
        data.notes.model_copy(update={"spans": (replace(span, first=0, end=length),), "waits": {}}),
        columns | {OPCODE: np.full(length, span.opcode), SUCCESS: last, DONE: last},
        {key: rows for key, rows in data.states.items() if not key.startswith(NATIVE)}
        | {key: data.states[key][frames] for key in data.states.keys() & {"qpos", "mocap", ACTION_NOISE}},
    )
