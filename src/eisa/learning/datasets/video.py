"""Pictures to MP4 and back."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from eisa._util.extras import extra
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.isa.errors import Code, InputError

with extra("data"):
    import av

STREAM = {"codec": "h264", "pix_fmt": "yuv420p"}
# Training reads frames at random, so key frames are close. One thread gives the same bytes on any number of cores.
ENCODER = {"crf": "20", "g": "8", "bf": "0", "preset": "veryfast", "threads": "1"}
ENCODER["x264-params"] = "cpu-independent=1"  # or one small video in fifteen differs from run to run


class VideoEncoder:
    """Encodes pictures as an H.264 video in memory."""

    def __init__(self, pixels: tuple[int, int], fps: int) -> None:
        self._file = io.BytesIO()
        self._container = av.open(self._file, "w", format="mp4")
        self._stream = self._container.add_stream("h264", rate=fps, options=ENCODER)
        self._stream.width, self._stream.height = pixels
        self._stream.pix_fmt = STREAM["pix_fmt"]

    def add(self, picture: Picture) -> None:
        """Appends a frame."""
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))

    def finish(self) -> bytes:
        """Ends the video, and returns its MP4 file."""
        self._container.mux(self._stream.encode())
        self._container.close()
        return self._file.getvalue()


def decode(file: Path) -> Iterator[Picture]:
    """The pictures of a video file. Raises `InputError` if it is missing or damaged."""
    try:
        with file.open("rb") as stream:
            yield from pictures_in(stream)
    except (OSError, IndexError, av.FFmpegError) as fault:
        raise damaged_video(file, getattr(fault, "strerror", None) or "it has no pictures") from None


def pictures_in(stream: IO[bytes]) -> Iterator[Picture]:
    """The RGB pictures of an MP4 stream."""
    with av.open(stream, "r", format="mp4") as container:
        for frame in container.decode(video=0):
            yield cast(Picture, frame.to_ndarray(format="rgb24"))


def damaged_video(file: Path, cause: str) -> InputError:
    """The error for a video that cannot be read."""
    message = f"is missing or damaged ({cause}); `eisa render` draws each video that is not there"
    return InputError(message, code=Code.FILE, file=file)
