"""End effectors: what the supervisor and the executor need to know of a hand, whatever its fingers."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from eisa.hardware.protocol import GripCommand, GripState, Proprioception
from eisa.robots.description import Gripper
from eisa.robots.descriptor import Manipulator, as_jaws
from eisa.robots.hand import Hand

PRESSING_SHARE = 0.9  # of the commanded force, at which a grip is made
FINGERS_STILL_RAD = 0.0015  # over two periods, under which no link is still on its way to the object
CLOSING_TICKS = 7  # within which jaws that sense no force must have moved, for their rest to be a grip


class EndEffector(Protocol):
    """A hand that takes a `GripCommand`."""

    def state(self, seen: Proprioception) -> GripState:
        """Its measured opening and force."""

    def limit(self, command: GripCommand) -> GripCommand:
        """The nearest command that it can follow."""

    def has_reached(self, command: GripCommand, past: Callable[[int], Proprioception]) -> bool:
        """Whether it has carried out the command. `past` gives the reading of so many periods ago."""

    def could_hold(self, width_m: float, seen: Proprioception) -> bool:
        """Whether its posture leaves room for a load of this width. A hand that has closed further is empty."""

    def timeout_s(self, speed_m_s: float | None) -> float:
        """The longest that a command may take, at this speed or else at its own."""


class ParallelJaw(EndEffector):
    """Two jaws on one actuator, whose state is the gap between their pads."""

    def __init__(self, part: str, gripper: Gripper) -> None:
        self._part = part
        self._gripper = gripper
        self._tolerances = gripper.tolerances

    def state(self, seen: Proprioception) -> GripState:
        return seen.grips[self._part]

    def limit(self, command: GripCommand) -> GripCommand:
        widest_m = self._gripper.opening_m
        most_n = self._gripper.force_n[1]
        if command.gap_m <= widest_m and command.force_n <= most_n:
            return command
        return GripCommand(min(command.gap_m, widest_m), min(command.force_n, most_n), command.synergy)

    def has_reached(self, command: GripCommand, past: Callable[[int], Proprioception]) -> bool:
        gap_m, force_n = self.state(past(0))
        if (goal_m := self._gripper.attainable_gap_m(command.gap_m)) > 0:
            return abs(gap_m - goal_m) < self._tolerances.goal_m
        if self._gripper.gap_steps and gap_m < self._tolerances.goal_m / 2:  # it only aims at shut, so no force follows
            return True
        if abs(gap_m - self.state(past(2)).gap_m) >= self._tolerances.rest_m:
            return False
        if force_n is None:
            return self.state(past(CLOSING_TICKS)).gap_m - gap_m > self._tolerances.rest_m
        return force_n > PRESSING_SHARE * command.force_n

    def could_hold(self, width_m: float, seen: Proprioception) -> bool:
        return self.state(seen).gap_m > max(width_m - 2 * self._tolerances.width_m, width_m / 2)

    def timeout_s(self, speed_m_s: float | None) -> float:
        return self._gripper.opening_m / (speed_m_s or self._gripper.speed_m_s) + self._tolerances.settle_s


class Fingers(EndEffector):
    """A hand with fingers, which in each of its synergies works like a pair of jaws."""

    def __init__(self, part: str, hand: Hand) -> None:
        self._part = part
        self._hand = hand
        self._jaws = {name: ParallelJaw(part, as_jaws(hand, name)) for name in hand.synergies}
        widest = max(hand.synergies, key=lambda name: hand.synergies[name].opening_m)
        self._widest = self._jaws[widest]

    def state(self, seen: Proprioception) -> GripState:
        return seen.grips[self._part]

    def limit(self, command: GripCommand) -> GripCommand:
        if command.synergy:
            return self._jaws[command.synergy].limit(command)
        most_n = self._hand.force_n[1]
        return command if command.force_n <= most_n else GripCommand(command.gap_m, most_n)

    def has_reached(self, command: GripCommand, past: Callable[[int], Proprioception]) -> bool:
        synergy = self._synergy(past(0))
        if command.synergy not in (None, synergy) or not self.has_still_fingers(past):
            return False
        if 0 < command.gap_m < (least_m := self._hand.synergies[synergy].min_gap_m or 0):
            return self.state(past(0)).gap_m < least_m + self._hand.tolerances.goal_m
        jaws = self._jaws[synergy]
        return jaws.has_reached(jaws.limit(command), past)

    def could_hold(self, width_m: float, seen: Proprioception) -> bool:
        return self._jaws[self._synergy(seen)].could_hold(width_m, seen)

    def timeout_s(self, speed_m_s: float | None) -> float:
        return self._widest.timeout_s(speed_m_s) + math.pi / self._hand.max_joint_speed

    def has_still_fingers(self, past: Callable[[int], Proprioception]) -> bool:
        """Whether no joint moves, as one may while the gap does not. It is taken to be so if they are not sensed."""
        now, before = (self.state(past(ago)).joints for ago in (0, 2))
        return now is None or before is None or bool(np.abs(now - before).max() < FINGERS_STILL_RAD)

    def _synergy(self, seen: Proprioception) -> str:
        return self.state(seen).synergy or self._hand.first


class BareTip(EndEffector):
    """The end of an arm that has no gripper. It is always shut, and holds nothing."""

    def state(self, seen: Proprioception) -> GripState:
        return GripState(0.0, 0.0)

    def limit(self, command: GripCommand) -> GripCommand:
        return GripCommand(0.0, 0.0)

    def has_reached(self, command: GripCommand, past: Callable[[int], Proprioception]) -> bool:
        return True

    def could_hold(self, width_m: float, seen: Proprioception) -> bool:
        return False

    def timeout_s(self, speed_m_s: float | None) -> float:
        return 0.0


def end_effector(manipulator: Manipulator) -> EndEffector:
    """The end effector of a manipulator, of whichever kind."""
    if manipulator.hand:
        return Fingers(manipulator.gripper_part, manipulator.hand)
    return ParallelJaw(manipulator.gripper_part, manipulator.gripper) if manipulator.grasps else BareTip()
