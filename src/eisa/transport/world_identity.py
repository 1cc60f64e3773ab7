"""Which world a stored result is about."""

from typing import Self
from uuid import uuid4

from eisa.hardware.protocol import DriverInfo
from eisa.isa.base import Model, digest_of
from eisa.isa.world import Manifest
from eisa.scene.identity import physical_digest


class WorldIdentity(Model):
    """A robot in a scene. A simulation is a new world at each start; a real robot's stays the same."""

    id: str
    robot: str
    scene: str
    simulated: bool

    @classmethod
    def of(cls, robot: str, manifest: Manifest, driver: DriverInfo) -> Self:
        """The world of a session that is starting."""
        lasting = digest_of(f"{driver.name} {physical_digest(manifest)}".encode())
        key = uuid4().hex if driver.simulated else lasting
        return cls(id=key, robot=robot, scene=manifest.scene_id, simulated=driver.simulated)

    def __str__(self) -> str:
        return f"{'an earlier simulation of ' if self.simulated else ''}{self.robot} in {self.scene}"
