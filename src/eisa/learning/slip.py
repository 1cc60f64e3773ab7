"""Makes a grasp slip just after the lift begins, so that the expert shows how to take the object again."""

from collections.abc import Mapping

import numpy as np

from eisa.executor.world_model import WorldModel
from eisa.hardware.protocol import GripCommand

CHANCE = 0.2  # at level 1, for each object that is lifted
MOST_CHANCE = 0.5
RISE_M = (0.004, 0.012)  # at which the jaws let go: the fall does no harm
OPEN_M = 0.006
OPEN_S = 0.2


class Slips:
    """Decides by the seed which grasps slip. No object slips twice."""

    def __init__(self, level: float, random: np.random.Generator) -> None:
        self._chance = min(CHANCE * level, MOST_CHANCE)
        self._random = random
        self._heights_m: dict[str, float] = {}  # at which each object is to slip
        self._open: dict[str, tuple[float, float]] = {}  # by hand: its gap, and until when

    def look(self, world: WorldModel, held: Mapping[str, str]) -> None:
        """Takes in the end of a frame. `held` has what each hand holds."""
        self._open = {hand: each for hand, each in self._open.items() if world.time_s < each[1] - 1e-9}
        for hand, name in held.items():
            height_m = world.poses[name].position[2]
            if name not in self._heights_m:
                slips = name in world.scene.movable and self._random.random() < self._chance
                self._heights_m[name] = height_m + self._random.uniform(*RISE_M) if slips else np.inf
            if height_m > self._heights_m[name]:
                self._heights_m[name] = np.inf
                self._open[hand] = world.gap_m(hand) + OPEN_M, world.time_s + OPEN_S

    def applied(self, hand: str, command: GripCommand) -> GripCommand:
        """What a hand gets in place of this command."""
        return command.at(self._open[hand][0]) if hand in self._open else command
