"""A gripper's part of an action: a gap and a force, or one number that says how far it is closed."""

from abc import ABC, abstractmethod

import numpy as np

from eisa.executor.learned.arm_actions import Component
from eisa.geometry.transform import Array
from eisa.hardware.protocol import GripCommand
from eisa.model.assembly import Limb

NO_GRIP = GripCommand(0.0, 0.0)
PRESSING_SHARE = 0.05  # of the opening; a target under it presses, since a regression seldom gives the very end


class GripperActions(ABC):
    """Converts between a gripper's command and its part of an action."""

    components: list[Component]

    @abstractmethod
    def encode(self, grip: GripCommand) -> list[float]:
        """The values that ask for this command."""

    @abstractmethod
    def decode(self, values: Array) -> GripCommand:
        """The command that these values ask for. They are within their bounds."""


class NoGripper(GripperActions):
    """An arm that has no gripper takes no values for one."""

    def __init__(self) -> None:
        self.components = []

    def encode(self, grip: GripCommand) -> list[float]:
        return []

    def decode(self, values: Array) -> GripCommand:
        return NO_GRIP


class GapAndForce(GripperActions):
    """The gap to go to, and the most force at each pad."""

    def __init__(self, limb: Limb) -> None:
        part = limb.manipulator.gripper_part
        gripper = limb.manipulator.span
        gap = Component(f"{part}.gap_m", 0, gripper.opening_m)
        self.components = [gap, Component(f"{part}.force_n", *gripper.force_n)]

    def encode(self, grip: GripCommand) -> list[float]:
        return list(grip)

    def decode(self, values: Array) -> GripCommand:
        return GripCommand(*values.tolist())


class Closure(GripperActions):
    """From -1, wide open, to 1, closed, as in LIBERO. The jaws press with at most `force_n`."""

    def __init__(self, limb: Limb, force_n: float) -> None:
        self._opening_m = limb.manipulator.span.opening_m
        self._force_n = force_n
        self.components = [Component(f"{limb.manipulator.gripper_part}.closure", -1, 1)]

    def encode(self, grip: GripCommand) -> list[float]:
        return [max(1 - 2 * grip.gap_m / self._opening_m, -1)]

    def decode(self, values: Array) -> GripCommand:
        share = (1 - values.item()) / 2
        return GripCommand(share * self._opening_m * (share > PRESSING_SHARE), self._force_n)


class WithSynergy(GripperActions):
    """For a hand with fingers: the `closing` values, and then the number of its synergy in the file, from 0."""

    def __init__(self, limb: Limb, closing: GripperActions) -> None:
        self._closing = closing
        self._names = list(limb.synergies)
        synergy = Component(f"{limb.manipulator.gripper_part}.synergy", 0, len(self._names) - 1)
        self.components = [*closing.components, synergy]

    def number(self, synergy: str | None) -> float:
        """The value that stands for a synergy."""
        return float(self._names.index(synergy) if synergy else 0)

    def encode(self, grip: GripCommand) -> list[float]:
        return [*self._closing.encode(grip), self.number(grip.synergy)]

    def decode(self, values: Array) -> GripCommand:
        return GripCommand(*self._closing.decode(values[:-1]), self._names[round(values[-1])])


class MotorPercent(GripperActions):
    """The jaw's joint from 0, closed, to 100 at the end of its `travel`, as LeRobot has a gripper's motor."""

    def __init__(self, limb: Limb, joint: str, travel: tuple[float, float], force_n: float) -> None:
        jaws = limb.jaws
        closed, opened = travel
        self._gaps_m = jaws.gaps_m
        self._percents = 100 * (jaws.joint_positions[:, jaws.joint_names.index(joint)] - closed) / (opened - closed)
        self._opening_m = limb.manipulator.gripper.opening_m
        self._force_n = force_n
        self.components = [Component(f"{joint}.pos", 0, 100)]

    def percent(self, gap_m: float) -> float:
        """The motor's position at this gap."""
        return max(float(np.interp(gap_m, self._gaps_m, self._percents)), 0)

    def encode(self, grip: GripCommand) -> list[float]:
        return [self.percent(grip.gap_m) if grip.gap_m > 0 else 0]

    def decode(self, values: Array) -> GripCommand:
        gap_m = min(float(np.interp(values.item(), self._percents, self._gaps_m)), self._opening_m)
        return GripCommand(gap_m if gap_m > PRESSING_SHARE * self._opening_m else 0, self._force_n)
