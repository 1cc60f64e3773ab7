"""Pictures to MP4 and back."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np

from eisa._util.extras import extra
from eisa.hardware.sim.rgb_camera import CameraConfig, Modality
from eisa.hardware.sim.rgb_renderer import DEPTH_RANGE_M, Picture
from eisa.isa.errors import Code, InputError

with extra("data"):
    import av


class Coding(NamedTuple):
    """A video's codec and pixel format, and the encoder that writes it, with its options."""

    codec: str
    pix_fmt: str
    encoder: str
    options: dict[str, str]


# Training reads frames at random, so key frames are close. One thread gives the same bytes on any number of cores.
SHARED = {"g": "8", "bf": "0", "preset": "veryfast", "threads": "1"}
X264 = SHARED | {"x264-params": "cpu-independent=1"}  # or one small video in fifteen differs from run to run
X265 = SHARED | {"x265-params": "lossless=1:bframes=0:open-gop=0:pools=none:frame-threads=1:info=0:log-level=none"}
CODINGS: dict[Modality, Coding] = {
    "rgb": Coding("h264", "yuv420p", "libx264", X264 | {"crf": "20"}),
    "depth": Coding("hevc", "gray12le", "libx265", X265),
    "segmentation": Coding("hevc", "gbrp", "libx265", X265),
}
# LeRobot's depth is 12 bits, spread evenly over the logarithm of the depth plus a shift.
DEPTH_SHIFT_M = 0.5
DEPTH_LOGS = np.log(np.add(DEPTH_RANGE_M, DEPTH_SHIFT_M))
DEPTH_CODES = (0, 4095)


def stream_info(camera: CameraConfig, fps: int) -> dict[str, object]:
    """What LeRobot is told of a camera's videos."""
    height, width, channels = camera.shape
    codec, pix_fmt, *_ = CODINGS[camera.modality]
    is_depth = camera.modality == "depth"
    stream = {"codec": codec, "pix_fmt": pix_fmt, "height": height, "width": width, "channels": channels, "fps": fps}
    others: dict[str, object] = {"has_audio": False}
    if camera.modality != "rgb":  # so that LeRobot's own tools lose nothing when they encode it again
        stream |= {"extra_options": {"x265-params": "lossless=1"}}
    if is_depth:
        stream |= {
            "depth_min": DEPTH_RANGE_M[0],
            "depth_max": DEPTH_RANGE_M[1],
            "shift": DEPTH_SHIFT_M,
            "use_log": True,
        }
        others |= {"is_depth_map": True, "depth_unit": "m"}
    return {f"video.{key}": value for key, value in (stream | {"is_depth_map": is_depth}).items()} | others


class VideoEncoder:
    """Encodes pictures as a video in memory. Only color is lossy; depth is rounded to 12 bits."""

    def __init__(self, pixels: tuple[int, int], fps: int, modality: Modality = "rgb") -> None:
        coding = CODINGS[modality]
        self._is_depth = modality == "depth"
        self._file = io.BytesIO()
        self._container = av.open(self._file, "w", format="mp4")
        self._stream = cast(
            av.VideoStream, self._container.add_stream(coding.encoder, rate=fps, options=coding.options)
        )
        self._stream.width, self._stream.height = pixels
        self._stream.pix_fmt = coding.pix_fmt

    def add(self, picture: Picture) -> None:
        """Appends a frame."""
        if self._is_depth:
            picture = np.interp(np.log(picture[..., 0] + DEPTH_SHIFT_M), DEPTH_LOGS, DEPTH_CODES).round().astype("u2")
        frame = av.VideoFrame.from_ndarray(picture, CODINGS["depth"].pix_fmt if self._is_depth else "rgb24")
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> bytes:
        """Ends the video, and returns its MP4 file."""
        self._container.mux(self._stream.encode())
        self._container.close()
        return self._file.getvalue()


def pictures_in(stream: IO[bytes]) -> Iterator[Picture]:
    """The pictures of an MP4 stream, as they were added: RGB bytes, or one channel of meters."""
    with av.open(stream, "r", format="mp4") as container:
        for frame in container.decode(video=0):
            if frame.format.name == CODINGS["depth"].pix_fmt:
                logs = np.interp(frame.to_ndarray(), DEPTH_CODES, DEPTH_LOGS)
                yield (np.exp(logs) - DEPTH_SHIFT_M).astype(np.float32)[..., None]
            else:
                yield frame.to_ndarray(format="rgb24")


def damaged_video(file: Path, cause: str) -> InputError:
    """The error for a video that cannot be read."""
    message = f"is missing or damaged ({cause}); `eisa render` draws each video that is not there"
    return InputError(message, code=Code.FILE, file=file)
