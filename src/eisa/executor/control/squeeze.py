"""Regulates the internal force of a load that two hands hold, from the wrenches at their wrists.

Let n be the direction from one hand to the other, and F each hand's measured force. In each period:

    squeeze = (F_follower - F_leader) . n / 2      what the hands exert on each other; weight and inertia cancel
    x'      = rate * C * (setpoint - squeeze)      each hand goes inward by x; C is its arm's compliance along n
    effort  = J^T (setpoint n + the weight that the hand is felt to bear)

The setpoint is the planned squeeze for hands that press, and zero for hands that each have a grasp. While they close,
each hand goes by its own force, so that the first to touch does not shove the object.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import UP, Array, cross
from eisa.planning.state import AttachedObject
from eisa.retarget.grip_force import FORCE_ERROR, GRAVITY

RATE_PER_S = 4.0
HAND_M_PER_N = 0.00025  # by which fingers and pads give, besides the arm's servos
RAMP_S = 0.4  # for the setpoint to rise, or to fall
LEAD_N = 3.0  # the most by which a rising setpoint is ahead of the squeeze, so that the hands meet the faces gently
DEADBAND_N = 0.2
DEADBAND_SHARE = 0.04  # of the setpoint. Without it, a joint's dry friction makes the force hunt.
FED_SHARE = 0.8  # of the felt weight. The rest is left to the servos, so that a support can take it over.
WEIGHT_LAG_S = 0.1
PULL_N = 30.0  # the most with which hands that each have a grasp may work against each other


class Correction(NamedTuple):
    """For one arm and one period: the change of its joint positions, and its feed-forward."""

    step: Array
    effort: Array


class SqueezeController:
    """Runs whenever both hands hold one load, also between instructions. `closing` has the loads that a GRASP takes.

    `force_n` is the measured squeeze, and `bound_n` the most that it may be. It is infinite with nothing held.
    """

    def __init__(self, world: WorldModel, hands: tuple[str, ...]) -> None:
        self._world = world
        self._hands = hands
        self.closing: Mapping[str, AttachedObject] = {}
        self.force_n = 0.0
        self.bound_n = math.inf
        self._target_n = 0.0
        self._setpoint_n = 0.0
        self._offset_m = 0.0
        self._weights_n = [0.0, 0.0]
        self._loads: list[AttachedObject] = []  # as they last were

    @property
    def settled(self) -> bool:
        """Whether the squeeze is at its target."""
        return abs(self.force_n - self._target_n) <= 3 * self._deadband_n() and self._setpoint_n == self._target_n

    @property
    def slack(self) -> bool:
        """Whether the hands have ceased to press and to bear."""
        return not self._loads

    def update(self, postures: list[Array], *, frozen: bool) -> list[Correction]:
        """One period of the law, for each arm at its commanded joints. While `frozen` it keeps what it has."""
        world = self._world
        loads = self._held()
        self._loads = loads or self._loads
        if not self._loads:
            return []
        inwards = [self._inward(hand, load) for hand, load in zip(self._hands, self._loads, strict=True)]
        forces = [world.hand_wrench(hand).force_n for hand in self._hands]
        pushes_n = [-float(force @ inward) for force, inward in zip(forces, inwards, strict=True)]
        self.force_n = sum(pushes_n) / 2
        errors_n = [0.0, 0.0]
        if not loads:
            self._let_go()
        elif not frozen:
            self._ramp(loads, forces)
            errors_n = [self._error_n(push_n if self.closing else self.force_n) for push_n in pushes_n]
        corrections = [self._correction(side, postures[side], inwards[side], errors_n[side]) for side in (0, 1)]
        if not (loads or self._setpoint_n or any(self._weights_n)):
            self._loads = []
            self._offset_m = 0.0
        return corrections

    def _held(self) -> list[AttachedObject]:
        if self.closing:
            return [self.closing[hand] for hand in self._hands]
        grasps = self._world.grasps
        return [grasps[hand].load for hand in self._hands] if self._world.shared_load else []

    def _inward(self, hand: str, load: AttachedObject) -> Array:
        assert load.grasp.shared
        return np.asarray(self._world.tool(hand).rotation @ (load.grip.rotation @ load.grasp.shared.inward))

    def _ramp(self, loads: list[AttachedObject], forces: list[Array]) -> None:
        """Moves the setpoint and the weights on by one period."""
        period_s = self._world.info.period_s
        presses = loads[0].grasp.presses
        self._target_n = loads[0].force_n if presses else 0.0
        self.bound_n = FORCE_ERROR * loads[0].ceiling_n if presses else PULL_N
        rising_n = min(self._setpoint_n + self._target_n * period_s / RAMP_S, self.force_n + LEAD_N)
        self._setpoint_n = min(self._target_n, max(self._setpoint_n, rising_n))
        for side, (load, force) in enumerate(zip(loads, forces, strict=True)):
            assert load.grasp.shared
            share_n = GRAVITY * self._world.scene.mass_kg(load.grips) * load.grasp.shared.share
            felt_n = FED_SHARE * min(max(-force[2], 0), share_n)
            self._weights_n[side] += (felt_n - self._weights_n[side]) * min(1, period_s / WEIGHT_LAG_S)

    def _error_n(self, force_n: float) -> float:
        error_n = self._setpoint_n - force_n
        return math.copysign(max(0, abs(error_n) - self._deadband_n()), error_n)

    def _let_go(self) -> None:
        share = self._world.info.period_s / RAMP_S
        weight_n = GRAVITY * self._world.scene.mass_kg(self._loads[0].grips)
        self.bound_n = math.inf
        self._setpoint_n = max(0, self._setpoint_n - self._loads[0].force_n * share)
        self._weights_n = [max(0, each - weight_n * share) for each in self._weights_n]

    def _deadband_n(self) -> float:
        return max(DEADBAND_N, DEADBAND_SHARE * self._target_n)

    def _correction(self, side: int, joints: Array, inward: Array, error_n: float) -> Correction:
        world = self._world
        hand = self._hands[side]
        limb = world.assembly.limbs[hand]
        gains = limb.manipulator.arm.admittance
        load = self._loads[side]
        arm = world.arm(hand)
        jacobian = arm.jacobian(joints)
        lever = world.tool(hand).rotation @ load.grip.apply(load.grasp.contact)

        def efforts(force: Array) -> Array:
            return np.asarray((np.array([force, cross(lever, force)]) @ world.mount.rotation).ravel() @ jacobian)

        levers_m = efforts(inward)
        speed_m_s = RATE_PER_S * (HAND_M_PER_N + float(levers_m @ (levers_m / limb.stiffness))) * error_n
        step_m = min(max(speed_m_s, -gains.max_speed_m_s), gains.max_speed_m_s) * world.info.period_s
        if abs(self._offset_m + step_m / 2) > gains.max_offset_m:  # there is nothing between the hands
            step_m = 0.0
        self._offset_m += step_m / 2
        effort = levers_m * self._setpoint_n + efforts(UP * self._weights_n[side])
        step = arm.nudge(joints, inward * step_m) if step_m else np.zeros_like(joints)
        return Correction(step, np.clip(effort, -limb.max_efforts, limb.max_efforts))
