"""How a legged robot holds its trunk."""

from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Transform, rotation_about

LEFT = np.array([0.0, 1.0, 0.0])
WALKS_BELOW_M = 0.08  # the deepest crouch in which it takes steps
WALKS_PITCHED_RAD = 0.2


class Posture(NamedTuple):
    """How the trunk is to stand, as a change from the standing pose of the robot's file."""

    forward_m: float = 0.0
    up_m: float = 0.0
    pitch_rad: float = 0.0

    def trunk(self, standing: Transform) -> Transform:
        """The trunk's pose in the base's frame, given the one at which it usually stands."""
        shift = np.array([self.forward_m, 0, self.up_m])
        return Transform(standing.position + shift, rotation_about(LEFT, self.pitch_rad))

    def walkable(self) -> "Posture":
        """The nearest posture in which steps are safe."""
        pitch_rad = min(max(self.pitch_rad, -WALKS_PITCHED_RAD), WALKS_PITCHED_RAD)
        return Posture(0.0, min(max(self.up_m, -WALKS_BELOW_M), 0.0), pitch_rad)
