"""Pictures of an episode that is under way. Policies, Gymnasium and videos of failures all get theirs here."""

from collections.abc import Iterable
from typing import Self

from eisa.api.session import Session
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.learning.driver_cameras import driver_pictures
from eisa.learning.env_factory import EnvFactory


class LiveCameras:
    """Some cameras on a session, with the look that a dataset of its seed has. Close it after use."""

    def __init__(self, env: EnvFactory, session: Session, cameras: Iterable[CameraConfig]) -> None:
        self._session = session
        self._cameras = env.aimed(cameras)
        self._renderer = env.workcell.renderer(self._cameras) if self._cameras and session.simulator else None

    def pictures(self) -> dict[str, Picture]:
        """What each camera sees now, by its key in an observation."""
        if not (simulator := self._session.simulator):
            return driver_pictures(self._session, self._cameras)
        return self._renderer.pictures(simulator.qpos, simulator.mocap) if self._renderer else {}

    def close(self) -> None:
        """Frees the renderer."""
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
