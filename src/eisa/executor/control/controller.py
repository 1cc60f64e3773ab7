"""The protocol of a controller, after ros2_control: what the manager asks of each, whatever it drives."""

from enum import Enum, auto
from typing import Protocol


class Slowdown(Enum):
    """A reason for a controller to slow down or stop. Each holds until it is lifted, and the strictest counts."""

    BEHAVIOR = auto()  # the opcode asked for it
    EFFORT = auto()  # a force nears its budget
    ENDING = auto()  # the instruction has failed or been cancelled
    TARGET_SEEN = auto()  # a camera has found what the motion was to look for
    PAUSE = auto()
    PERSON = auto()


class Controller(Protocol):
    """Turns a goal into a command for one endpoint in each control period. It alone changes its state."""

    @property
    def at_rest(self) -> bool:
        """Whether it commands no motion, now or in the next period."""

    def update(self) -> object | None:
        """Advances one period, and gives the payload for its endpoint, if it has any."""

    def stop(self, reason: Slowdown, *, protective: bool = False) -> None:
        """Begins to come to rest. A protective stop brakes as hard as the robot's limits allow."""

    def resume(self, reason: Slowdown) -> None:
        """Lifts one reason to slow down."""

    def reset(self) -> None:
        """Holds its last command, and forgets the instruction that has ended. Call it only at rest."""
