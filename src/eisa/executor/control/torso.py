"""The controller of a torso, which goes where the arm whose trajectory moves it says."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.protocol import JointCommand


class TorsoController:
    """Holds the commanded `position`, which is empty for a robot with no torso. Update it after the arms."""

    def __init__(self, position: Array) -> None:
        self.position = position
        self._velocity: Array | None = None

    def move(self, position: Array, velocity: Array) -> None:
        """Commands this for the end of the period."""
        self.position = position
        self._velocity = velocity

    def rest_at(self, position: Array) -> None:
        """Holds this position from now on."""
        self.position = position
        self._velocity = None

    def update(self) -> JointCommand:
        """The command of this period."""
        velocity = np.zeros_like(self.position) if self._velocity is None else self._velocity
        self._velocity = None
        return JointCommand(self.position, velocity)
