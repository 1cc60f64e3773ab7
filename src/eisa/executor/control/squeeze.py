"""Regulates the internal force of a load that two hands hold, from the wrenches at their wrists.

Let n be the direction from one hand to the other, and F each hand's measured force. In each period:

    squeeze = (F_follower - F_leader) . n / 2         what the hands exert on each other; weight and inertia cancel
    T v'    = rate * C * (setpoint - squeeze) - v     each hand goes inward at v; C is its compliance along n
    effort  = J^T (setpoint n + the weight that the hand is felt to bear)

The setpoint is the planned squeeze for hands that press, and zero for hands that each have a grasp. While they close,
each hand goes by its own force, so that the first to touch does not shove the object. T is the arm's `admittance`.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eisa.executor.world_model import WorldModel
from eisa.geometry.transform import UP, Array, cross
from eisa.planning.state import AttachedObject
from eisa.retarget.grip_force import FORCE_ERROR, GRAVITY

RATE_PER_S = 3.0
HAND_M_PER_N = 0.00002  # by which the stiffest pads give, besides the arm's servos
FEELING_M_PER_N = 0.0004  # what stands for that, until a hand that is to press has met its face
TOUCH_N = 1.0
RINGING_N = 2.0  # a force that goes up by this much in one period, and down in the next
LEAST_GAIN = 1 / 32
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


class _Hand:
    """One hand's part of the law. `push_n` is its measured force toward the other, and `weight_n` is fed forward."""

    def __init__(self, world: WorldModel, resource: str) -> None:
        self._world = world
        self._resource = resource
        self._limb = world.assembly.limbs[resource]
        self._load: AttachedObject | None = None
        self.push_n = 0.0
        self.weight_n = 0.0
        self._inward = np.zeros(3)
        self._speed_m_s = 0.0
        self._offset_m = 0.0
        self._change_n = 0.0
        self._gain = 1.0

    @property
    def load(self) -> AttachedObject:
        """What it holds, or held last."""
        assert self._load
        return self._load

    def hold(self, load: AttachedObject, *, anew: bool) -> None:
        """Tells it its load as that is now."""
        self._load = load
        if anew:
            self._speed_m_s = self._offset_m = 0.0
            self._gain = 1.0

    @property
    def share_n(self) -> float:
        """Its share of the load's weight."""
        assert self.load.grasp.shared
        return GRAVITY * self._world.scene.mass_kg(self.load.grips) * self.load.grasp.shared.share

    def measure(self) -> None:
        """Reads its wrist, and lowers its gain if the force rings."""
        assert self.load.grasp.shared
        tool = self._world.tool(self._resource)
        self._inward = tool.rotation @ (self.load.grip.rotation @ self.load.grasp.shared.inward)
        push_n = -float(self._world.hand_wrench(self._resource).force_n @ self._inward)
        change_n = push_n - self.push_n
        if change_n * self._change_n < -(RINGING_N**2):  # the wrist feels the hand's own steps, as near a singularity
            self._gain = max(LEAST_GAIN, self._gain / 2)
        self.push_n = push_n
        self._change_n = change_n

    def feel_weight(self) -> None:
        """Takes the feed-forward one period toward the weight that it bears."""
        felt_n = FED_SHARE * min(max(-self._world.hand_wrench(self._resource).force_n[2], 0), self.share_n)
        self.weight_n += (felt_n - self.weight_n) * min(1, self._world.info.period_s / WEIGHT_LAG_S)

    def correction(self, joints: Array, setpoint_n: float, error_n: float) -> Correction:
        """Its step for this error, and its effort for this setpoint, with its arm at these joint positions."""
        world = self._world
        limb = self._limb
        arm = world.arm(self._resource)
        jacobian = arm.jacobian(joints)
        lever = world.tool(self._resource).rotation @ self.load.grip.apply(self.load.grasp.contact)
        levers_m, lifts_m = (
            (np.array([way, cross(lever, way)]) @ world.mount.rotation).ravel() @ jacobian for way in (self._inward, UP)
        )
        give = FEELING_M_PER_N if setpoint_n and abs(self.push_n) < TOUCH_N else HAND_M_PER_N
        give += float(levers_m @ (levers_m / limb.stiffness))
        step_m = self._step_m(self._gain * RATE_PER_S * give * error_n)
        effort = np.clip(levers_m * setpoint_n + lifts_m * self.weight_n, -limb.max_efforts, limb.max_efforts)
        return Correction(arm.nudge(joints, self._inward * step_m) if step_m else np.zeros_like(joints), effort)

    def _step_m(self, wanted_m_s: float) -> float:
        gains = self._limb.manipulator.arm.admittance
        period_s = self._world.info.period_s
        wanted_m_s = min(max(wanted_m_s, -gains.max_speed_m_s), gains.max_speed_m_s)
        self._speed_m_s += (wanted_m_s - self._speed_m_s) * min(1, period_s / gains.time_constant_s)
        step_m = self._speed_m_s * period_s
        if abs(step_m) < 1e-8 or abs(self._offset_m + step_m) > gains.max_offset_m:  # with nothing between the hands
            return 0.0
        self._offset_m += step_m
        return step_m


class SqueezeController:
    """Runs whenever both hands hold one load, also between instructions. `closing` has the loads that a GRASP takes.

    `force_n` is the measured squeeze, and `bound_n` the most that it may be, which is infinite with nothing held. It is
    `slack` once the hands have ceased to press and to bear.
    """

    def __init__(self, world: WorldModel) -> None:
        self._world = world
        self.closing: Mapping[str, AttachedObject] = {}
        self.force_n = 0.0
        self.bound_n = math.inf
        self._target_n = 0.0
        self._setpoint_n = 0.0
        self.slack = True
        self._hands = {name: _Hand(world, name) for name in world.assembly.robot.pair}

    @property
    def settled(self) -> bool:
        """Whether the squeeze is at its target."""
        is_near = abs(self.force_n - self._target_n) <= 3 * self._deadband_n()
        return is_near and self._setpoint_n == self._target_n and not self.slack

    def update(self, postures: list[Array], *, frozen: bool) -> list[Correction]:
        """One period of the law, for each arm at its commanded joints. While `frozen` it keeps what it has."""
        world = self._world
        loads = self.closing or ({name: each.load for name, each in world.grasps.items()} if world.shared_load else {})
        for name, load in loads.items():
            self._hands[name].hold(load, anew=self.slack)
        self.slack &= not loads
        if self.slack:
            return []
        hands = list(self._hands.values())
        for hand in hands:
            hand.measure()
        self.force_n = sum(hand.push_n for hand in hands) / 2
        errors_n = [0.0, 0.0]
        if not loads:
            self._let_go(hands)
        elif not frozen:
            self._take_up(hands)
            errors_n = [self._error_n(hand.push_n if self.closing else self.force_n) for hand in hands]
        return list(map(_Hand.correction, hands, postures, [self._setpoint_n] * 2, errors_n))

    def _take_up(self, hands: list[_Hand]) -> None:
        load = hands[0].load
        self._target_n = load.force_n if load.grasp.presses else 0.0
        self.bound_n = FORCE_ERROR * load.ceiling_n if load.grasp.presses else PULL_N
        rising_n = min(self._setpoint_n + self._target_n * self._world.info.period_s / RAMP_S, self.force_n + LEAD_N)
        self._setpoint_n = min(self._target_n, max(self._setpoint_n, rising_n))
        for hand in hands:
            hand.feel_weight()

    def _let_go(self, hands: list[_Hand]) -> None:
        share = self._world.info.period_s / RAMP_S
        self.bound_n = math.inf
        self._setpoint_n = max(0, self._setpoint_n - self._target_n * share)
        for hand in hands:
            hand.weight_n = max(0, hand.weight_n - hand.share_n * share)
        self.slack = not (self._setpoint_n or any(hand.weight_n for hand in hands))

    def _error_n(self, force_n: float) -> float:
        error_n = self._setpoint_n - force_n
        return math.copysign(max(0, abs(error_n) - self._deadband_n()), error_n)

    def _deadband_n(self) -> float:
        return max(DEADBAND_N, DEADBAND_SHARE * self._target_n)
