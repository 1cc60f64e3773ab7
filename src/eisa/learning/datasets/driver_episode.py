"""What only a plug-in driver can give of an episode: its cameras' videos, and its own record."""

import io

from eisa.api.session import Session
from eisa.hardware.abilities import KeepsNativeRecord, NativeRecord
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.learning.datasets.statistics import Stats, video_stats
from eisa.learning.datasets.video import VideoEncoder, pictures_in
from eisa.learning.driver_cameras import driver_pictures

NATIVE = "native."  # begins the names of a native record's arrays, among an episode's states
Videos = dict[str, tuple[bytes, Stats]]


class DriverVideos:
    """Videos that are taken as an episode runs, since no state of a driver's world can be drawn later."""

    def __init__(self, session: Session, cameras: tuple[CameraConfig, ...], fps: int) -> None:
        self._session = session
        self._cameras = () if session.simulator else cameras
        self._encoders = {camera.key: VideoEncoder(camera.pixels, fps) for camera in self._cameras}
        self._frames = 0

    def add_frame(self) -> None:
        """Takes a picture with each camera."""
        for key, picture in driver_pictures(self._session, self._cameras).items():
            self._encoders[key].add(picture)
        self._frames += 1

    def finish(self) -> Videos:
        """Each video with its statistics, by key."""
        videos = {key: encoder.finish() for key, encoder in self._encoders.items()}
        return {key: (each, video_stats(pictures_in(io.BytesIO(each)), self._frames)) for key, each in videos.items()}


def native_record(session: Session) -> NativeRecord:
    """The driver's record, with its arrays named as they are stored. It is empty if the driver keeps none."""
    if not isinstance(session.driver, KeepsNativeRecord):
        return NativeRecord({}, {})
    arrays, attributes = session.driver.native_record()
    return NativeRecord({NATIVE + key: rows for key, rows in arrays.items()}, attributes)
