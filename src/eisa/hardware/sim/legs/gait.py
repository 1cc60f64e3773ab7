"""What a way of stepping is given, and what it must do."""

from typing import NamedTuple, Protocol

import mujoco

from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.legs.load import LoadSensor
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.reference import Reference
from eisa.hardware.sim.legs.terrain import Terrain
from eisa.model.legs import Legs
from eisa.model.mobile_base import Base


class Walker(NamedTuple):
    """The robot that a gait moves. Before each period of `steps` steps, its drive updates `reference` and `load`."""

    model: mujoco.MjModel
    base: Base
    steps: int
    reference: Reference
    terrain: Terrain
    load: LoadSensor

    @property
    def legs(self) -> Legs:
        """Those of its base."""
        assert self.base.legs
        return self.base.legs

    @property
    def period_s(self) -> float:
        """The control period."""
        return float(self.steps * self.model.opt.timestep)


class Gait(Protocol):
    """Keeps the robot on its feet: it steps after the reference frame, and stands when that rests."""

    @property
    def stepping(self) -> bool:
        """Whether it has yet to come to rest on all its feet."""

    @property
    def frame(self) -> Transform:
        """The base's frame: the reference while it steps, and that of the feet when it stands."""

    def controls(self, data: mujoco.MjData, posture: Posture) -> Array:
        """The servos' targets for a period, at the end of which the trunk is to have this posture."""
