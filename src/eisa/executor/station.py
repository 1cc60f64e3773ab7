"""What all running instructions share: the world, the arms' pilots and the planner."""

from concurrent.futures import Executor as Worker
from typing import Any

from eisa.executor.pilot import Pilot
from eisa.executor.world import World
from eisa.hardware.protocol import Command, DriverInfo, GripCommand, Observation
from eisa.model import Assembly
from eisa.motion.cell import Cell
from eisa.motion.situation import Situation


class Station:
    """`cell` is for planning alone, so that a `worker` with one thread can use it. `actions` logs each begun."""

    def __init__(self, assembly: Assembly, info: DriverInfo, seed: int, worker: Worker | None) -> None:
        self.assembly, self.worker = assembly, worker
        self.world, self.cell = World(assembly, info), Cell(assembly, seed)
        self.pilots: dict[str, Pilot] = {}
        self.actions: list[dict[str, Any]] = []

    def observe(self, observation: Observation) -> None:
        world = self.world
        world.update(observation)
        if not self.pilots:
            for resource, limb in self.assembly.limbs.items():
                grip = GripCommand(world.gap_m(resource), limb.manipulator.gripper.force_n[0])
                self.pilots[resource] = Pilot(world.joints(resource), grip, world.info.period_s)

    def situation(self) -> Situation:
        return self.world.situation({resource: pilot.position for resource, pilot in self.pilots.items()})

    def command(self) -> Command:
        hands = [(self.assembly.limbs[resource].manipulator, pilot) for resource, pilot in self.pilots.items()]
        return Command(
            joints={manipulator.arm_part: pilot.command() for manipulator, pilot in hands},
            grips={manipulator.gripper_part: pilot.grip for manipulator, pilot in hands},
        )
