"""A robosuite or LIBERO environment as the source of a run's scene, robot and driver."""

import os
import shutil
import sys
import tempfile
import weakref
from collections import deque
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from eisa.hardware.abilities import Environment, Reset
from eisa.hardware.protocol import DriverInfo, Sense
from eisa.isa.base import digest_of
from eisa.isa.errors import Code, InputError
from eisa.model import Assembly
from eisa.robosuite.driver import RobosuiteDriver
from eisa.robosuite.process import ServerProcess
from eisa.robosuite.robot_file import robot_file
from eisa.robosuite.settings import EnvironmentSettings, is_environment_file, read_settings
from eisa.robosuite.tracking import ArmDescription

PYTHON_VARIABLE = "EISA_ROBOSUITE_PYTHON"
SERVER = "eisa.robosuite.server.environment_server"
SENSES = frozenset[Sense]({"joint_position", "grip_force", "object_pose", "contact", "wrist_wrench"})
KEPT_SCENES = 64


class RobosuiteEnvironment(Environment):
    """It keeps a process for each episode that is open at once, and uses it again for the next."""

    accepts = staticmethod(is_environment_file)

    @staticmethod
    def runs_code(file: Path) -> bool:
        return read_settings(file).factory is not None

    @classmethod
    def open(cls, file: Path) -> "RobosuiteEnvironment":
        settings = read_settings(file)
        content = settings.own_file.read_bytes() if settings.own_file else b""
        meaning = settings.model_dump_json(exclude={"bddl", "factory"}) + (settings.factory or "").rpartition("/")[2]
        python = os.environ.get(PYTHON_VARIABLE) or sys.executable
        return _opened(file.absolute(), python, digest_of(meaning.encode() + content))

    def __init__(self, file: Path, python: str, digest: str) -> None:
        self.file = file
        self.digest = digest
        self._python = python
        self._settings: EnvironmentSettings = read_settings(file)
        self.portable = self._settings.portable()
        self._processes: list[ServerProcess] = []
        self._drivers = weakref.WeakSet[RobosuiteDriver]()
        self._folder = tempfile.TemporaryDirectory(prefix="eisa-")
        self._scenes = deque[Path]()
        told = self._launch()
        self.instruction = self._settings.instruction or told["instruction"]
        self.viewpoint = self._settings.viewpoint or told["viewpoint"]
        self._info = DriverInfo("robosuite", told["period_s"], SENSES, simulated=True)

    def reset(self, seed: int) -> Reset:
        self._scenes.append(folder := Path(tempfile.mkdtemp(dir=self._folder.name)))
        if len(self._scenes) > KEPT_SCENES:
            shutil.rmtree(self._scenes.popleft())
        robot = self._ask(self._idle_process(), "export", seed=seed, folder=str(folder))
        arm = ArmDescription.model_validate(robot["arm"])
        try:
            file = robot_file(robot["mjcf"], arm, self._info.period_s)
        except InputError as fault:
            raise InputError(fault.cause, code=fault.code, file=fault.file or self.file) from None
        return Reset(folder / "scene.xml", file, self._info, partial(self._connect, arm, seed))

    def _connect(self, arm: ArmDescription, seed: int, assembly: Assembly) -> RobosuiteDriver:
        self._drivers.add(driver := RobosuiteDriver(assembly, self._info, arm, self._idle_process(), seed))
        return driver

    def _idle_process(self) -> ServerProcess:
        self._processes = [process for process in self._processes if process.running]
        busy = [driver.process for driver in self._drivers]
        if all(process in busy for process in self._processes):
            self._launch()
        return next(process for process in self._processes if process not in busy)

    def _launch(self) -> Any:
        try:
            process = ServerProcess(self._python, SERVER, variables={"OMP_NUM_THREADS": "1"})
        except OSError as error:
            cause = f"{PYTHON_VARIABLE} is {self._python!r}, which cannot be run: {error.strerror}"
            raise InputError(cause, code=Code.FILE) from None
        told = self._ask(process, "open", settings=self._settings.model_dump(mode="json"))
        self._processes.append(process)
        return told

    def _ask(self, process: ServerProcess, method: str, **arguments: Any) -> Any:
        try:
            return process.call(method, **arguments)
        except OSError as error:
            raise InputError(f"the environment cannot be used: {error}", code=Code.SCENE, file=self.file) from None


_opened = lru_cache(maxsize=1)(RobosuiteEnvironment)  # it takes longer to make than an episode takes
