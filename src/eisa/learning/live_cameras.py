"""Pictures of an episode that is under way. Policies, Gymnasium and videos of failures all get theirs here."""

from collections.abc import Iterable
from typing import Self

from eisa.api.session import Session
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.isa.errors import Code, InputError
from eisa.learning.env_factory import EnvFactory


class LiveCameras:
    """Some cameras on a session, with the look that a dataset of its seed has. Close it after use."""

    def __init__(self, env: EnvFactory, session: Session, cameras: Iterable[CameraConfig]) -> None:
        cameras = tuple(cameras)
        self._simulator = session.simulator
        if cameras and not self._simulator:
            raise InputError("a policy's cameras need the built-in simulator", code=Code.FEATURE)
        self._renderer = env.workcell.renderer(env.aimed(cameras)) if cameras else None

    def pictures(self) -> dict[str, Picture]:
        """What each camera sees now, by its key in an observation."""
        if not (self._renderer and self._simulator):
            return {}
        return self._renderer.pictures(self._simulator.qpos, self._simulator.mocap)

    def close(self) -> None:
        """Frees the renderer."""
        if self._renderer:
            self._renderer.close()
            self._renderer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
