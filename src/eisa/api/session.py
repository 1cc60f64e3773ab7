"""A scene, a robot, a driver and an executor, wired together. Whoever holds it supplies the loop."""

from typing import NamedTuple

from eisa.executor import Executor
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.protocol import Command, Observation
from eisa.isa.errors import Code, Failure
from eisa.model import assemble
from eisa.robots import Robot
from eisa.scene import Scene


class Tick(NamedTuple):
    observation: Observation
    command: Command


class Session:
    """`opening` holds what the executor observed before its first step, which a replay must feed it too."""

    def __init__(self, scene: Scene, robot: Robot, *, seed: int = 0, record: bool = False) -> None:
        self.assembly = assemble(scene, robot)
        self.driver = MujocoDriver(self.assembly, record=record)
        self.executor = Executor(self.assembly, self.driver.info, seed=seed)
        self.opening: list[Observation] = []
        self._observation = self._look()

    def settle(self) -> None:
        """Lets the scene come to rest. Raises `Failure` if the robot starts in collision, or the scene blows up."""
        self.executor.check_start()
        self.driver.settle()
        if fault := self.driver.observe().fault:
            raise Failure(Code.DRIVE_FAULT, fault)
        self._observation = self._look()

    def tick(self) -> Tick:
        """Advances by one control period."""
        tick = Tick(self._observation, self.executor.step(self._observation))
        self.driver.apply(tick.command)
        self._observation = self.driver.observe()
        return tick

    @property
    def time_s(self) -> float:
        return self._observation.time_s

    def _look(self) -> Observation:
        observation = self.driver.observe()
        self.executor.observe(observation)
        self.opening.append(observation)
        return observation
