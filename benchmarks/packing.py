"""The processor time that storing takes as a dataset grows, and the files that it ends with.

python -m benchmarks.packing [EPISODES]

One stored episode, with its video, is written again and again as `eisa collect` writes each.
"""

import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eisa.learning.datasets.episode_index import add_video, episode_video_stats
from eisa.learning.datasets.lerobot import publish
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.store import Store

SOURCE = Path(__file__).parents[1] / "tests/stored/0.2.0/dataset"
BLOCK = 1000


@contextmanager
def timed(doing, episodes):
    began_s = time.process_time()
    yield
    each_ms = (time.process_time() - began_s) / len(episodes) * 1e3
    print(f"{doing} {episodes.start} to {episodes.stop}: {each_ms:.1f} ms each")


def measure(folder, count):
    source = Dataset(SOURCE)
    data = source.episode_data(0)
    (key,) = (camera.key for camera in source.header.cameras)
    video, stats = source.video(0, key), episode_video_stats(source, 0, key)
    blocks = [range(count)[first : first + BLOCK] for first in range(0, count, BLOCK)]
    with Store.open(folder, source.header.model_copy(update={"packed": True})) as store:
        for block in blocks:
            with timed("episodes", block):
                for seed in block:
                    notes = data.notes.model_copy(update={"seed": seed})
                    store.add(source.episodes[0].model_copy(update={"seed": seed}), data._replace(notes=notes))
                    publish(store, newest=True)
        for block in blocks:
            with timed("videos", block):
                for index in block:
                    add_video(store, index, key, video, stats)
        with timed("finishing", range(count)):
            publish(store)
    dataset = Dataset(folder)
    for block in blocks:
        with timed("reading every tenth of", block[::10]):
            for index in block[::10]:
                assert dataset.episode_data(index).notes.seed == index and dataset.video(index, key) == video
    print(f"{count} episodes are in {sum(file.is_file() for file in folder.rglob('*'))} files")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        measure(Path(name), int(sys.argv[1]) if sys.argv[1:] else 2 * BLOCK)
