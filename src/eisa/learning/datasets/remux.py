"""Joins and splits MP4 videos without encoding them again. Each part starts on a key frame."""

import io
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import IO, Any

from eisa._util.extras import extra

with extra("data"):
    import av

MUXER = {"write_btrt": "0"}  # that box would copy the source's bit rate, so equal frames would give unequal files
VIDEO_DAMAGE = (OSError, IndexError, ValueError, av.FFmpegError)


def split_video(source: IO[bytes], fps: int, first_frame: int, lengths: Iterable[int]) -> Iterator[bytes]:
    """Consecutive parts of a video, from this frame on. Raises one of `VIDEO_DAMAGE` if it lacks any."""
    with av.open(source, "r", format="mp4") as container:
        stream = container.streams.video[0]
        assert stream.time_base
        if first_frame:
            container.seek(round(Fraction(first_frame, fps) / stream.time_base), stream=stream)
        packets = (packet for packet in _packets(stream, fps) if (packet.pts or 0) >= first_frame)
        for length in lengths:
            part = list(islice(packets, length))
            if len(part) != length or part[0].pts != first_frame or not part[0].is_keyframe:
                raise ValueError(f"it lacks the {length} pictures from picture {first_frame} on")
            muxer = _Muxer(stream)
            muxer.add(part, -first_frame)
            yield muxer.finish()
            first_frame += length


def join_videos(videos: Iterable[bytes], fps: int) -> bytes:
    """Videos of one `coding_of`, end to end."""
    muxer = None
    frames = 0
    for video in videos:
        with av.open(io.BytesIO(video), "r", format="mp4") as container:
            stream = container.streams.video[0]
            muxer = muxer or _Muxer(stream)
            muxer.add(_packets(stream, fps), frames)
            frames += stream.frames
    assert muxer
    return muxer.finish()


def coding_of(video: bytes) -> tuple[object, ...]:
    """What a decoder is set up with. An MP4 track has one such setup, which another encoder's pictures may not fit."""
    with av.open(io.BytesIO(video), "r", format="mp4") as container:
        codec = container.streams.video[0].codec_context
        return codec.name, codec.width, codec.height, codec.extradata


def _packets(stream: av.VideoStream, fps: int) -> Iterator["av.Packet[Any]"]:
    """The stream's packets, with their times counted in frames."""
    assert isinstance(stream.container, av.container.InputContainer) and stream.time_base
    frames_per_tick = stream.time_base * fps
    for packet in stream.container.demux(stream):
        if packet.pts is not None and packet.dts is not None and not packet.is_corrupt:
            packet.pts = round(packet.pts * frames_per_tick)
            packet.dts = round(packet.dts * frames_per_tick)
            packet.duration = 1
            packet.time_base = Fraction(1, fps)
            yield packet


class _Muxer:
    """An MP4 file in memory, with one stream that is coded as the `template` is."""

    def __init__(self, template: av.VideoStream) -> None:
        self._file = io.BytesIO()
        self._container = av.open(self._file, "w", format="mp4", options=MUXER)
        self._stream = self._container.add_stream_from_template(template, opaque=True)
        self._stream.time_base = template.time_base

    def add(self, packets: Iterable["av.Packet[Any]"], shift_frames: int) -> None:
        for packet in packets:
            assert packet.pts is not None and packet.dts is not None
            packet.pts += shift_frames
            packet.dts += shift_frames
            packet.stream = self._stream
            self._container.mux(packet)

    def finish(self) -> bytes:
        self._container.close()
        return self._file.getvalue()
