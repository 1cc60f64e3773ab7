"""What a driver may do besides `observe` and `apply`. Each ability is optional, and is found by its method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from eisa.hardware.protocol import Driver, DriverInfo, Observation
from eisa.model import Assembly

DriverFactory = Callable[[Assembly], Driver]


class NativeRecord(NamedTuple):
    """An episode in its driver's own terms. `arrays` have a row for each period, and `attributes` are plain JSON."""

    arrays: dict[str, NDArray[Any]]
    attributes: dict[str, Any]


@runtime_checkable
class Resets(Protocol):
    """A driver that can bring its world to the start of an episode."""

    def reset(self, seed: int) -> None:
        """Returns once the robot is at rest and the scene is ready. It is called before the first command."""


@runtime_checkable
class ChecksSuccess(Protocol):
    """A driver with its own idea of success. It can deny a success, and never grant one."""

    def check_success(self) -> bool:
        """Whether the task is done now."""


@runtime_checkable
class KnowsGroundTruth(Protocol):
    """A driver that knows more than its robot senses, as a simulator or motion capture does."""

    def ground_truth(self) -> Observation:
        """The latest observation with all poses and contacts, to judge an episode by. The executor never gets it."""


@runtime_checkable
class TakesPictures(Protocol):
    """A driver with cameras."""

    def picture(self, camera: str, width: int, height: int) -> NDArray[np.uint8]:
        """A camera's RGB rows now, top first. Raises `OSError` or `ValueError` if it has no such picture."""


@runtime_checkable
class KeepsNativeRecord(Protocol):
    """A driver whose own actions and states are worth keeping in a dataset."""

    def native_record(self) -> NativeRecord:
        """The episode so far."""


@runtime_checkable
class Closes(Protocol):
    """A driver that holds something which the next one needs, such as a port."""

    def close(self) -> None:
        """Lets go of it. It is called at the end of an episode, with the robot at rest."""


def judge_info(driver: Driver) -> DriverInfo:
    """The driver's info, with the senses by which its episodes can be judged."""
    if not isinstance(driver, KnowsGroundTruth):
        return driver.info
    return replace(driver.info, senses=driver.info.senses - {"camera"} | {"object_pose", "contact"})


class Reset(NamedTuple):
    """One seed of an environment: the files of its scene and robot, and the factory of a driver that starts there."""

    scene: Path
    robot: Path
    info: DriverInfo
    connect: DriverFactory


class Environment(ABC):
    """A plug-in that brings its own scene and robot, which it makes from the `file` that is given as the scene.

    `digest` changes with what that file means. `instruction` is its task in words, as seen from `viewpoint`.
    `portable` has the texts, by name, of files from whose first it opens anywhere. It is empty if that takes code.
    """

    file: Path
    digest: str
    portable: dict[str, str]
    instruction: str | None = None
    viewpoint: Literal["robot", "facing"] = "robot"

    @staticmethod
    @abstractmethod
    def accepts(file: Path) -> bool:
        """Whether the file describes such an environment."""

    @staticmethod
    @abstractmethod
    def runs_code(file: Path) -> bool:
        """Whether to open the file would run code that it names, and so it must come from the user."""

    @classmethod
    @abstractmethod
    def open(cls, file: Path) -> "Environment":
        """The environment of a file. Raises `InputError`."""

    @abstractmethod
    def reset(self, seed: int) -> Reset:
        """Draws a seed's scene. Raises `InputError`."""
