"""Tells the frames in which the expert only waits, which a dataset leaves out."""

import numpy as np

from eisa.executor.learned.spaces import Targets, Vector
from eisa.hardware.end_effector import Fingers
from eisa.learning.rollout import Rollout

SAME = 1e-4  # in an action's own units
STILL_S = 0.06
JAWS_STILL_M = 1e-4  # in a period


class Dwell:
    """Follows the expert's targets from frame to frame."""

    def __init__(self, rollout: Rollout) -> None:
        self._rollout = rollout
        self._last: Targets | None = None

    def is_waiting(self, targets: Targets, action: Vector, *, passive: bool) -> bool:
        """Whether a frame asks for nothing new, while only a verdict is awaited or while nothing at all moves."""
        last = self._last
        self._last = targets
        if any(targets.twist) or np.abs(action - self._rollout.holding()).max() > SAME:
            return False
        if last and not _are_same(targets, last):
            return False
        return passive or self._is_still()

    def _is_still(self) -> bool:
        world = self._rollout.world
        jaws = (abs(world.gap_m(name) - world.gap_m(name, ago=1)) < JAWS_STILL_M for name in world.assembly.limbs)
        objects = (world.time_s - each.time_s > STILL_S for each in world.sightings.values())
        fingers = (
            hand.has_still_fingers(world.past) for hand in world.end_effectors.values() if isinstance(hand, Fingers)
        )
        return all(jaws) and all(fingers) and all(objects) and all(map(world.at_rest, world.groups))


def _are_same(targets: Targets, last: Targets) -> bool:
    arms = (np.array_equal(joints, last.joints[name]) for name, joints in targets.joints.items())
    return targets.grips == last.grips and all(arms) and np.array_equal(targets.torso, last.torso)
