"""A mobile robot's margins against tipping over, from what it senses."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import Array, cross
from eisa.planning.base.tipping import Balance, Margins, Weighing

WINDOW_S = 0.1  # over which acceleration and the hands' wrenches are averaged; nothing tips in less


class BalanceEstimator:
    """Gives the margins from the center of mass, its measured motion and the wrench on each hand, loads included.

    They are of the zero-moment point. While legs step, that point is always at the foot that bears the weight, so they
    are then of the capture point about the moving base: where it would have to stand to bring its sway to rest.
    """

    def __init__(self, world: WorldModel) -> None:
        self._world = world
        self._balance = Balance(world.scene)
        self._stride = round(WINDOW_S / world.info.period_s) or 1
        self._centers = deque[Array](maxlen=2 * self._stride + 1)
        self._wrenches = deque[Array](maxlen=2 * self._stride + 1)
        self._time_s = -math.inf

    def margins(self) -> Margins:
        """The margins now. Its averages are over the ticks in a row in which it was asked."""
        world = self._world
        balance = self._balance
        stance = world.now.stance
        weighing = self._weigh(0)
        if world.time_s != self._time_s:
            self._note(weighing.center)
        acceleration = self._braking(weighing.center) if stance and stance.stepping else self._acceleration()
        force, torque = np.mean(self._wrenches, axis=0)
        force = force + balance.mass_kg * (balance.gravity - acceleration)
        return balance.margins(world.base, weighing, force, torque)

    def _weigh(self, ago: int) -> Weighing:
        seen = self._world.past(ago)
        state = replace(self._world.state(), base=seen.base)
        if seen.stance is None:
            return self._balance.weigh(state)
        return self._balance.weigh(state, (seen.stance.trunk, seen.stance.joints), stepping=seen.stance.stepping)

    def _note(self, center: Array) -> None:
        world = self._world
        if world.past(1).time_s != self._time_s:
            self._centers.clear()
            self._wrenches.clear()
        self._time_s = world.time_s
        self._centers.append(center)
        wrench = np.zeros((2, 3))
        for arm in world.assembly.limbs:
            force, torque = world.hand_wrench(arm)
            wrench += force, torque + cross(world.tool(arm).position - center, force)
        self._wrenches.append(wrench)

    def _acceleration(self) -> Array:
        centers = self._centers
        if len(centers) != centers.maxlen:
            return np.zeros(3)
        window_s = self._stride * self._world.info.period_s
        return np.asarray((centers[-1] - 2 * centers[self._stride] + centers[0]) / window_s**2)

    def _braking(self, center: Array) -> Array:
        """The acceleration whose zero-moment point is the capture point: -v sqrt(g / h), of its sway's velocity v."""
        world = self._world
        before = self._centers[-2] if len(self._centers) > 1 else self._weigh(1).center
        base_before = world.past(1).base or world.base
        shift = (center - world.base.position) - (before - base_before.position)
        height_m = max(center[2] - world.base.position[2], 1e-3)
        return np.asarray(-shift * (1, 1, 0) / world.info.period_s * math.sqrt(-self._balance.gravity[2] / height_m))
