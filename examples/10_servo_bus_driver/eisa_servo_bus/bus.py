"""Stands in for a maker's SDK. MuJoCo is the hardware behind it, and only encoder readings come back."""

import time

from eisa.geometry.transform import Array
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, GripCommand, JointCommand
from eisa.model import Assembly


class SimulatedBus:
    """`world` is the truth, which a test may look at and the driver never does.

    In `real_time` each cycle lasts a period of the wall clock, as a real bus's does.
    """

    def __init__(self, assembly: Assembly, *, real_time: bool = False) -> None:
        self.real_time = real_time
        self._due_s = 0.0
        self.world = MujocoDriver(assembly)
        self.period_s = self.world.info.period_s
        self._readings = self.world.observe()
        self._goals: dict[str, JointCommand] = {}
        self._grips: dict[str, GripCommand] = {}

    def read_positions(self, arm: str) -> Array:
        return self._readings.joints[arm].position

    def read_gap_m(self, gripper: str) -> float:
        return self._readings.grips[gripper].gap_m

    def write_goal(self, arm: str, position: Array, velocity: Array) -> None:
        self._goals[arm] = JointCommand(position, velocity)

    def write_grip(self, gripper: str, gap_m: float, most_n: float) -> None:
        self._grips[gripper] = GripCommand(gap_m, most_n)

    def cycle(self) -> None:
        """Sends the goals, and returns after one period with fresh readings."""
        self.world.apply(Command(self._goals, self._grips))
        self._goals = {}
        self._grips = {}
        self._readings = self.world.observe()
        if self.real_time:
            self._due_s = max(self._due_s + self.period_s, time.monotonic())
            time.sleep(max(0.0, self._due_s - time.monotonic()))
