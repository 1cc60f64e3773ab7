"""A packed copy of a dataset, as `eisa collect` writes one today. It is how a dataset of format 1 or 2 is packed."""

from pathlib import Path

from eisa.learning.datasets import Progress
from eisa.learning.datasets.episode_index import add_video, episode_video_stats
from eisa.learning.datasets.episode_packing import pack_episodes
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.store import Store
from eisa.learning.exports.export import Written
from eisa.learning.exports.source import whole_dataset


def write(source: Path, out: Path, on_progress: Progress) -> Written:
    """Writes the folder."""
    dataset = whole_dataset(source)
    with Store.open(out, dataset.header.model_copy(update={"packed": True})) as store:
        if dataset.header.snapshot:
            store.keep(dataset.header.snapshot, dataset.assets)
        for attempt in dataset.attempts:
            index = len(store.episodes)
            store.add(attempt, dataset.episode_data(index) if attempt.episode else None)
            for key in (camera.key for camera in dataset.header.cameras if attempt.episode):
                add_video(store, index, key, dataset.video(index, key), episode_video_stats(dataset, index, key))
            pack_episodes(store, full_only=True)
            on_progress("exporting", len(store.episodes), len(dataset.episodes))
        publish(store)
    return Written(len(store.episodes), store.starts[-1])
