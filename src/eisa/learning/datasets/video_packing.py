"""Packs loose videos into MP4 files of many episodes, and their statistics into ZIP files."""

from collections.abc import Iterator
from itertools import takewhile

from eisa.isa.errors import Code, InputError
from eisa.learning.datasets import packs
from eisa.learning.datasets.files import archive, remove_files
from eisa.learning.datasets.format import LOOSE_VIDEO, VIDEO, VIDEO_ARCHIVE, VIDEO_STATS, member, numbered_files, place
from eisa.learning.datasets.remux import coding_of, join_videos
from eisa.learning.datasets.store import Store

INDEX_BYTES = 16  # that a frame takes in an MP4 file's index, at most


def pack_videos(store: Store, key: str) -> None:
    """Packs a key's loose videos, up to the first episode that has none. A lost pack is made again as it was."""
    if not store.header.packed or not (loose := set(numbered_files(store.path, LOOSE_VIDEO, key))):
        return
    held = packs.ranges(store.packs.videos.get(key, ()))
    last = held.pop() if held else range(0)
    for number, episodes in enumerate(held):
        if not loose.isdisjoint(episodes) and all(store.has_video(index, key) for index in episodes):
            _write(store, key, number, episodes, list(store.videos(episodes, key)))
    rendered = takewhile(lambda index: store.has_video(index, key), range(last.start, len(store.episodes)))
    tail = range(last.start, last.start + len(list(rendered)))
    if len(tail) >= len(last) and not loose.isdisjoint(tail):
        for number, (episodes, videos) in enumerate(_groups(store, key, tail, last.stop), len(held)):
            if not loose.isdisjoint(episodes):
                _write(store, key, number, episodes, videos)


def _groups(store: Store, key: str, episodes: range, packed: int) -> Iterator[tuple[range, list[bytes]]]:
    """The episodes and videos of each pack, as many as fit. Those before `packed` share a file already, and stay."""
    videos = list[bytes]()
    size = 0
    coding = None
    for index, video in zip(episodes, store.videos(episodes, key), strict=True):
        own_size = len(video) + INDEX_BYTES * store.episode(index).length
        own_coding = coding_of(video)
        fits = index % packs.MOST_EPISODES and size + own_size <= packs.VIDEO_FILE_MB * packs.MB
        if videos and index >= packed and not (fits and own_coding == coding):
            yield range(index - len(videos), index), videos
            videos = []
            size = 0
        videos.append(video)
        size += own_size
        coding = own_coding
    yield episodes[-len(videos) :], videos


def _write(store: Store, key: str, number: int, episodes: range, videos: list[bytes]) -> None:
    if len(set(map(coding_of, videos))) > 1:
        cause = "has videos of two encoders that must share a file; remove its .mp4 files, and run `eisa render`"
        raise InputError(cause, code=Code.FILE, file=store.path / place(LOOSE_VIDEO, episodes.start, key).parents[1])
    stats = {member(VIDEO_STATS, index): store.kept_video_stats(index, key) for index in episodes}
    files = {
        place(VIDEO_ARCHIVE, number, key): archive({name: kept for name, kept in stats.items() if kept}),
        place(VIDEO, number, key): join_videos(videos, store.header.recipe.fps),
    }
    ends = store.packs.videos.get(key, ())
    ends = (*ends[:number], episodes.stop, *ends[number + 1 :])
    store.write_packs(files, videos=dict(sorted((store.packs.videos | {key: ends}).items())))
    remove_files(store.path / place(kind, index, key) for index in episodes for kind in (VIDEO_STATS, LOOSE_VIDEO))
