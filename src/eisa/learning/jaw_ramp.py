"""Turns the executor's command of a gap, which is a step, into the trajectory that the jaws are to follow."""

from eisa.hardware.protocol import GripCommand, GripState
from eisa.robots.description import Gripper


class JawRamp:
    """A target that goes to each commanded gap at the gripper's own speed, as a teleoperator's trigger would.

    The jaws move just as they do on the step. But each frame's action says how far they are to go in that frame.
    """

    def __init__(self, gripper: Gripper, start: GripState, period_s: float) -> None:
        self._stride_m = gripper.speed_m_s * period_s
        self._goal_m = start.gap_m
        self.command = GripCommand(start.gap_m, gripper.force_n[0], start.synergy)

    def advance(self, command: GripCommand, measured_m: float) -> None:
        """Moves the target for one period. To let go it starts from the measured gap, so the squeeze ends at once."""
        synergy = command.synergy or self.command.synergy
        gap_m = self.command.gap_m if synergy == self.command.synergy else command.gap_m  # it has a gap of its own
        if synergy != self.command.synergy:
            self._goal_m = gap_m
        if command.gap_m > self._goal_m:
            gap_m = max(gap_m, min(command.gap_m, measured_m))
        self._goal_m = command.gap_m
        gap_m = min(max(command.gap_m, gap_m - self._stride_m), gap_m + self._stride_m)
        self.command = GripCommand(gap_m, command.force_n, synergy)
