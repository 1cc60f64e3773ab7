"""The controller of a torso, which goes where the arm whose trajectory moves it says."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.protocol import JointCommand


class TorsoController:
    """Holds the commanded `position`, which is empty for a robot with no torso. Update it after the arms."""

    def __init__(self, position: Array) -> None:
        self.position = position
        self.velocity = np.zeros_like(position)  # as last commanded
        self._moved = False

    def move(self, position: Array, velocity: Array) -> None:
        """Commands this for the end of the period."""
        self.position = position
        self.velocity = velocity
        self._moved = True

    def rest_at(self, position: Array) -> None:
        """Holds this position from now on."""
        self.move(position, np.zeros_like(position))

    def update(self) -> JointCommand:
        """The command of this period."""
        if not self._moved:
            self.rest_at(self.position)
        self._moved = False
        return JointCommand(self.position, self.velocity)
