"""A biped's gait: it stands rigidly while it can, and walks or balances when it must."""

import math

import mujoco

from eisa.geometry.transform import Array, Transform
from eisa.hardware.sim.legs.biped.balance import GROWTH
from eisa.hardware.sim.legs.biped.pendulum import Pendulum
from eisa.hardware.sim.legs.biped.walk import Walk
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.standing import Standing
from eisa.hardware.sim.legs.support import Support

MARGIN_M = 0.014  # of the capture point from the edge of the feet, at which a rigid stand ends
JUMP_M = 0.015  # of the posture in one period, which a rigid stand cannot follow; a radian counts as half a meter


class Biped:
    """Switches between `Standing`, which is cheap and exact, and `Walk`, which minds the center of pressure."""

    def __init__(self, walker: Walker, qpos: Array) -> None:
        self._walker = walker
        self._standing = Standing(walker, qpos)
        self._walk = Walk(walker, qpos)
        self._walking = False
        self._posture = Posture()
        self._center: complex | None = None

    @property
    def stepping(self) -> bool:
        """Whether it has yet to come to rest on both feet."""
        return self._walk.stepping

    @property
    def frame(self) -> Transform:
        """The base's frame."""
        if self.stepping:
            return self._walker.reference.frame
        return self._walk.support.frame if self._walking else self._standing.frame

    def controls(self, data: mujoco.MjData, posture: Posture) -> Array:
        """The servos' targets for a period."""
        if not self._walking:
            self._walking = self._must_walk(data, posture, self._standing.support)
            if self._walking:
                self._walk.start(data, self._standing.support)
        elif not self._walk.rigid:
            self._center = None
        elif not self._must_walk(data, posture, self._walk.support):
            self._walking = False
            self._standing.start(data)
        self._posture = posture
        return (self._walk if self._walking else self._standing).controls(data, posture)

    def _must_walk(self, data: mujoco.MjData, posture: Posture, support: Support) -> bool:
        before = self._posture
        if posture != before:
            jump_m = max(math.dist(posture[:2], before[:2]), abs(posture.pitch_rad - before.pitch_rad) / 2)
            if jump_m > JUMP_M:
                return True
        return self._walker.reference.leaves(self.frame) or self._walker.load.shoved or self._tips(data, support)

    def _tips(self, data: mujoco.MjData, support: Support) -> bool:
        """Whether the capture point, under the whole of the present load, is near the edge of the feet."""
        walker = self._walker
        center = data.subtree_com[walker.base.body]
        before = self._center
        self._center = now = complex(center.item(0), center.item(1))
        velocity = 0j if before is None else (now - before) / walker.period_s
        pendulum = Pendulum.of(center, velocity, support.frame.position.item(2), walker.load)
        dcm = pendulum.center + (1 + GROWTH) * pendulum.shove + velocity / pendulum.omega
        return support.depth_m(dcm) < MARGIN_M
