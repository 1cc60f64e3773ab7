"""A scene, a robot, a driver and an executor, wired together. Whoever holds it supplies the loop."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor as Worker
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from eisa.api.config import Perception
from eisa.executor import Executor
from eisa.hardware.abilities import ChecksSuccess, Closes, DriverFactory, KnowsGroundTruth, judge_info
from eisa.hardware.mujoco_driver import MujocoDriver
from eisa.hardware.plugins import open_driver
from eisa.hardware.protocol import Command, Driver, DriverInfo, Observation
from eisa.hardware.sim.camera_driver import CameraDriver
from eisa.hardware.sim.disturbances import Disturbance, Scenario, with_props
from eisa.hardware.supervisor import Supervisor
from eisa.hardware.watchdog import Watchdog
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.model import Assembly, assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.transport.rate import Worker as Planner

STOP_WITHIN_S = 5.0


class Tick(NamedTuple):
    """One control period: what the executor observed, and what it commanded."""

    observation: Observation
    command: Command


class Session:
    """One robot in one scene, with its driver, supervisor and executor.

    `opening` holds what the executor observed before its first step, which a replay must feed it too.
    `simulator` is the driver, or what its cameras see. It is None with a plug-in, which has no `qpos` or record.
    `scene` is the given one with whatever `disturb` brings into it. `restage` may change how it all starts.
    Plans are made on the `worker`. Without one, a driver in real time gets a thread for them, which is `planner`.
    `connect` makes the named `driver`, if that is an environment's.
    """

    def __init__(
        self,
        scene: Scene,
        robot: Robot,
        *,
        seed: int = 0,
        record: bool = False,
        worker: Worker | None = None,
        disturb: Sequence[str] = (),
        driver: str | None = None,
        connect: DriverFactory | None = None,
        perception: Perception = "state",
        restage: Callable[[Assembly], Assembly] | None = None,
    ) -> None:
        if driver is not None and (disturb or record):
            needs = "disturbances need" if disturb else "the physics record needs"
            raise InputError(f"{needs} the built-in simulator, not the driver {driver!r}", code=Code.FEATURE)
        if driver is not None and perception == "camera":
            raise InputError(f"simulated cameras need the built-in simulator, not {driver!r}", code=Code.FEATURE)
        self.disturb = tuple(disturb)
        self.driver_name = driver
        self.scene = with_props(scene, disturb, seed)
        self.assembly = restage(assemble(self.scene, robot)) if restage else assemble(self.scene, robot)
        self._scenario = Scenario(self.assembly, disturb, seed) if disturb else None
        self._blind = perception == "camera" and not robot.body.cameras
        self.simulator: MujocoDriver | None = None
        self.driver: Driver
        if driver is None:
            self.driver = self.simulator = MujocoDriver(self.assembly, record=record, scenario=self._scenario)
            if perception == "camera" and robot.body.cameras:
                self.driver = CameraDriver(self.simulator, self.assembly, seed)
        else:
            self.driver = open_driver(driver, self.assembly, connect, seed)
        self.supervisor = Supervisor(self.driver, self.assembly)
        self.planner = None if worker or self.driver.info.simulated else Planner()
        self.executor = Executor(self.assembly, self.driver.info, seed=seed, worker=worker or self.planner)
        self.opening: list[Observation] = []
        self._look()

    def settle(self) -> None:
        """Lets the scene come to rest. Raises `Failure` if the robot starts in collision, or has a fault."""
        if self._blind:
            raise Failure(Code.FEATURE, f"{self.assembly.robot.id} has no cameras, which perception 'camera' takes")
        self.executor.check_start()
        if self.simulator:
            self.simulator.settle(self.supervisor)
        if fault := self.supervisor.fault:
            raise Failure(*fault)
        self._look()

    @contextmanager
    def attended(self) -> Iterator[None]:
        """Guards the caller's loop: a robot in real time is stopped if that hangs, or is left while it moves."""
        if self.simulator:
            yield
            return
        with nullcontext() if self.driver.info.simulated else Watchdog(self.supervisor):
            try:
                yield
            finally:
                for _ in range(round(STOP_WITHIN_S / self.driver.info.period_s)):
                    if self.supervisor.at_rest:
                        break
                    self.supervisor.apply(None)

    def tick(self) -> Tick:
        """Advances by one control period."""
        observation = self.supervisor.observe()
        tick = Tick(observation, self.executor.step(observation))
        self.supervisor.apply(tick.command)
        return tick

    def shown(self) -> Observation:
        """The observation for a viewer, which includes what the robot's cameras miss. Any thread may ask."""
        return self.driver.actual if isinstance(self.driver, CameraDriver) else self.supervisor.observe()

    @property
    def judge_info(self) -> DriverInfo:
        """The period and the senses of `ground_truth`."""
        return self.simulator.info if self.simulator else judge_info(self.driver)

    def ground_truth(self) -> Observation:
        """The observation to judge an episode by, which may hold more than the robot senses."""
        return self.driver.ground_truth() if isinstance(self.driver, KnowsGroundTruth) else self.shown()

    def denial(self) -> Error | None:
        """Why the task is not done, if the driver has its own check and that does not hold."""
        try:
            if not isinstance(self.driver, ChecksSuccess) or self.driver.check_success():
                return None
        except OSError as error:
            return Error(code=str(Code.DRIVE_FAULT), message=f"the driver failed in its success check: {error}")
        cause = f"the task's goals are met, but the own success check of {self.driver.info.name!r} does not hold"
        return Error(code=str(Code.GOAL_NOT_REACHED), message=cause, details={"own_check": False})

    def close(self) -> None:
        """Frees the driver for the next session."""
        if isinstance(self.driver, Closes):
            self.driver.close()

    @property
    def time_s(self) -> float:
        """The driver's clock."""
        return self.supervisor.observe().time_s

    @property
    def disturbances(self) -> list[Disturbance]:
        """What has been done to the robot so far, as plain data."""
        return self._scenario.log if self._scenario else []

    def _look(self) -> None:
        observation = self.supervisor.observe()
        self.executor.observe(observation)
        self.opening.append(observation)
