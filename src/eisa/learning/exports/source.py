"""A dataset that is to be exported."""

from pathlib import Path

from eisa.isa.errors import Code, InputError
from eisa.learning.datasets.reader import Dataset
from eisa.learning.datasets.video import damaged_video


def whole_dataset(path: Path) -> Dataset:
    """Opens a dataset. Raises `InputError` unless it has episodes, and each has all its videos."""
    dataset = Dataset(path)
    if not dataset.episodes:
        raise InputError("has no episodes to export", code=Code.FILE, file=path)
    for index in range(len(dataset.episodes)):
        if cameras := dataset.lacking_videos(index):
            raise damaged_video(dataset.video_file(index, cameras[0].key), "it is not there")
    return dataset
