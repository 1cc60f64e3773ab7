"""The drive of a hand with fingers: from a synergy, a gap and a force to a target for each joint's own servo."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.protocol import GripCommand, GripState
from eisa.hardware.sim.actuators import next_aim_m
from eisa.model.assembly import Limb
from eisa.model.hand import STIFFNESS_N_PER_M
from eisa.model.synergy import OnSynergy


class Yield(NamedTuple):
    """For how long the fingers yield to an object once they have met it, and what share of their stiffness goes."""

    duration_s: float
    share: float


PINCH_YIELD = Yield(0.3, 0.7)
WRAP_YIELD = Yield(1.5, 0.98)
BLOCKED_M = 0.0002  # a period, under which a closing hand has met something
FADE_M = 0.012  # of the gap, from where it took hold, over which a conformed shape gives way to the synergy's
SETTLING_PERIODS = 3


class FingerDrive:
    """Keeps the fingers on the synergy's postures, and adds the torques that press across its gap.

    As it takes hold it goes soft for a moment, so that each link comes to lie on the object, and then keeps that shape.
    To change its synergy, all the joints go straight to the new posture. Until then it reports the old one,
    and a command that names none halts it on the way.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, limb: Limb, period_s: float) -> None:
        assert limb.manipulator.hand
        self._hand = limb.manipulator.hand
        self._limb = limb
        self._data = data
        self._period_s = period_s
        self._dofs = model.jnt_dofadr[model.actuator_trnid[limb.jaw_drive, 0]]
        self._stiffness = model.actuator_gainprm[limb.jaw_drive, 0]
        self._synergy = self._hand.first
        self._command = GripCommand(limb.manipulator.gripper.opening_m, limb.manipulator.gripper.force_n[0])
        self._gap_m = self._aim_m = self._command.gap_m
        self._last_gap_m = self._held_m = self._gap_m
        self._conformed = np.zeros(len(self._dofs))
        self._pressed_s = 0.0
        self._changing: Array | None = None  # the joints' targets, on the way to another synergy
        self._settling = 0
        self._measured_s = math.nan

    def state(self) -> GripState:
        """The gap, the force at each group of pads, the synergy and the joints' positions."""
        positions = self._data.qpos[self._limb.jaw_qpos]
        if self._changing is not None:
            return GripState(self._gap_m, 0.0, self._synergy, positions)
        at = self._measure()
        along = (
            at.lever if self._limb.synergies[self._synergy].wraps else at.slope
        )  # in which only the squeeze does work
        efforts = self._data.qfrc_actuator[self._dofs] - self._weight()
        return GripState(self._gap_m, float(-(efforts @ along) / (at.lever @ along)), self._synergy, positions)

    def control(self, command: GripCommand | None) -> Array:
        """The servos' targets for this period."""
        self._command = command or self._command
        if (wanted := self._command.synergy) and (wanted != self._synergy or self._changing is not None):
            return np.asarray(self._change(wanted) + self._weight() / self._stiffness)
        if self._changing is not None:
            return np.asarray(self._changing + self._weight() / self._stiffness)
        at = self._measure()
        gripper = self._limb.shaped(self._synergy).manipulator.gripper
        self._aim_m = next_aim_m(self._command, gripper, self._gap_m, self._aim_m, self._period_s, STIFFNESS_N_PER_M)
        self._conform(at)
        efforts = STIFFNESS_N_PER_M * (self._aim_m - self._gap_m) * at.lever + self._weight()
        if (kept := 1 - abs(self._gap_m - self._held_m) / FADE_M) <= 0:
            self._conformed[:] = 0
        return np.asarray(at.posture + kept * self._conformed + efforts / self._stiffness)

    def _weight(self) -> Array:
        return np.asarray(self._data.qfrc_bias[self._dofs] - self._data.qfrc_gravcomp[self._dofs])

    def _measure(self) -> OnSynergy:
        """Finds the gap, and gives the synergy there."""
        if self._data.time != self._measured_s:
            self._measured_s = self._data.time
            jaws = self._limb.synergies[self._synergy]
            positions = self._data.qpos[self._limb.jaw_qpos]
            for _ in range(2):  # Newton's method
                at = jaws.on(self._gap_m)
                self._gap_m = at.gap_m + at.wider_m(positions)
            self._at_gap = jaws.on(self._gap_m)
        return self._at_gap

    def _conform(self, at: OnSynergy) -> None:
        blocked = self._last_gap_m - self._gap_m < BLOCKED_M < self._gap_m - self._aim_m - BLOCKED_M
        self._last_gap_m = self._gap_m
        duration_s, share = WRAP_YIELD if self._limb.synergies[self._synergy].wraps else PINCH_YIELD
        if self._command.gap_m > self._gap_m:
            self._pressed_s = 0.0
        elif self._command.gap_m == 0 and self._pressed_s < duration_s and (blocked or self._pressed_s):
            self._pressed_s += self._period_s
            self._held_m = self._gap_m
            positions = self._data.qpos[self._limb.jaw_qpos]
            self._conformed = share * (positions - at.posture - at.slope * at.wider_m(positions))

    def _change(self, wanted: str) -> Array:
        """One period of the way to the wanted synergy, at the commanded gap."""
        jaws = self._limb.synergies[wanted]
        opening_m = self._hand.synergies[wanted].opening_m
        gap_m, goal, *_ = jaws.on(min(self._command.gap_m, opening_m))
        targets = self._data.qpos[self._limb.jaw_qpos] if self._changing is None else self._changing
        way = goal - targets
        stride = self._hand.max_joint_speed * self._period_s
        self._changing = targets = targets + way * min(1, stride / max(np.abs(way).max(), 1e-9))
        self._settling = self._settling + 1 if np.abs(way).max() < 1e-6 else 0
        if self._settling >= SETTLING_PERIODS:
            self._synergy = wanted
            self._gap_m = self._aim_m = self._last_gap_m = gap_m
            self._conformed[:] = self._pressed_s = self._settling = 0
            self._changing = None
        return np.asarray(targets)
