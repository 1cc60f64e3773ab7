"""Where a trial takes place: one seed's scene, with its robot."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from eisa.api.job import Setting
from eisa.api.session import Session
from eisa.geometry.transform import Array
from eisa.hardware.sim.disturbances import with_props
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Renderer
from eisa.learning.initial_state import with_start_varied
from eisa.model import Assembly, assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.loader import ENV_SUFFIXES


@dataclass(frozen=True)
class Venue:
    """With `vary`, the seed also varies where the arms start, how the expert grasps, and the looks."""

    setting: Setting
    scene: Scene
    robot: Robot
    disturb: tuple[str, ...]
    vary: bool

    @property
    def staged(self) -> Scene:
        return with_props(self.scene, self.disturb, self.setting.seed)

    def seeded(self, seed: int) -> Self:
        """The robot is kept, since to build one from its file takes longer than an episode."""
        setting = replace(self.setting, seed=seed)
        scene = self.scene
        if scene.file.suffix.lower() in ENV_SUFFIXES:  # MJCF has no use for the seed
            scene = replace(setting.load_scene(), mount=scene.mount, robot_posture=scene.robot_posture)
        return replace(self, setting=setting, scene=scene)

    def assembly(self) -> Assembly:
        return assemble(self.staged, self.robot)

    def session(self, start_qpos: Array | None = None) -> Session:
        """One that has settled. Raises `Failure` if it cannot start."""
        seed = self.setting.seed
        perception = self.setting.perception

        def restage(assembly: Assembly) -> Assembly:
            if start_qpos is not None and start_qpos.shape == assembly.start_qpos.shape:
                return replace(assembly, start_qpos=start_qpos)
            return with_start_varied(assembly, seed) if self.vary else assembly

        session = Session(
            self.scene, self.robot, seed=seed, disturb=self.disturb, perception=perception, restage=restage
        )
        session.settle()
        return session

    def studio(self, shots: Iterable[CameraConfig], named: Collection[str]) -> Renderer:
        return Renderer(self.staged, self.robot, shots, self.setting.seed if self.vary else None, named)
