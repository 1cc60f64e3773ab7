"""The drive of a legged base: from a twist and a posture a period to a control for each physics step."""

import cmath
import math
from collections.abc import Callable, Mapping

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.hardware.protocol import Stance, Twist
from eisa.hardware.sim.legs.biped.gait import Biped
from eisa.hardware.sim.legs.gait import Gait, Walker
from eisa.hardware.sim.legs.load import LoadSensor
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.quadruped.trot import Trot
from eisa.hardware.sim.legs.reference import Reference
from eisa.hardware.sim.legs.terrain import Terrain
from eisa.model.mobile_base import Base

GAITS: dict[str, Callable[[Walker, Array], Gait]] = {
    "biped": Biped,
    "quadruped": Trot,
}


class LegDrive:
    """Integrates the twist into a reference frame, and runs the gait that follows it."""

    def __init__(self, model: mujoco.MjModel, base: Base, qpos: Array, steps: int) -> None:
        assert base.legs
        period_s = steps * model.opt.timestep
        self._base = base
        self._legs = base.legs
        self._reference = Reference(base.chassis, base.mount, period_s)
        self._load = LoadSensor(model, base, period_s)
        walker = Walker(model, base, steps, self._reference, Terrain(model, qpos), self._load)
        self._gait = GAITS[base.legs.drive.kind](walker, qpos)
        self._trunk_offset = complex(*base.trunk.position[:2])
        self._fallen = False
        self.posture = Posture()

    def give_up(self) -> None:
        """Ends the gait for good, so that a fallen robot does not kick. The servos then only damp the legs."""
        self._fallen = True

    def base(self, data: mujoco.MjData) -> Transform:
        """The base's frame: level, on the ground, and free of the gait's sway."""
        return self._gait.frame

    def stance(self, data: mujoco.MjData) -> Stance:
        """The measured state of the trunk and the legs."""
        stepping = self._gait.stepping and not self._fallen
        return Stance(self._base.trunk_pose(data), data.qpos[self._legs.qpos], stepping, self._load.shoved)

    def controls(self, data: mujoco.MjData, values: Mapping[str, float] | None) -> Array:
        """The servos' targets for a twist."""
        if self._fallen:
            return np.asarray(data.qpos[self._legs.qpos])
        mujoco.mj_kinematics(data.model, data)  # a step leaves poses one step behind the joints
        self._load.update(data)
        if values or self._reference.moving:
            self._reference.advance(Twist(**values or {}))
        if self._gait.stepping or self._reference.moving:
            self._leash(data)
        return self._gait.controls(data, self.posture)

    def _leash(self, data: mujoco.MjData) -> None:
        """The trunk's left axis gives its heading, since that does not change as it pitches."""
        x, y, _ = data.xpos[self._base.body].tolist()
        rotation = data.xmat[self._base.body]
        heading_rad = math.atan2(-rotation.item(1), rotation.item(4))
        position = complex(x, y) - self._trunk_offset * cmath.rect(1, heading_rad)
        legs = zip(self._legs.soles, self._legs.drive.legs, strict=True)
        ground_m = min(data.site_xpos.item(site, 2) - leg.stance_m[2] for site, leg in legs)
        self._reference.leash(position, heading_rad, ground_m, slack_m=abs(self.posture.forward_m))
