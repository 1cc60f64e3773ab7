"""Setting an object down under a roof, as on a shelf: in from the open side, and then down."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import CollisionChecker
from eisa.planning.constrained_motion import ConstrainedMotion
from eisa.planning.group import GroupState
from eisa.planning.samplers.stable_poses import heading_of
from eisa.planning.stages.lower import FIRST_TRIES, LowerOnto

HIGHEST_ROOF_M = 0.5  # over the placement; under a higher one an arm can come from above
LIFTS_M = (0.012, 0.005)  # over the support, on the way in
DEPTHS_M = np.arange(0.02, 0.6, 0.02)  # at which the roof's edge is sought
OUTSIDE_M = 0.03  # between the roof's edge and the load, where the insertion begins
SIDES_TRIED = 2


class InsertFromSide(LowerOnto):
    """Carries the load level to a placement that has a roof, along an axis of the support, and lowers it there."""

    max_tries = FIRST_TRIES

    def placements(self, group: GroupState) -> Iterable[Transform]:
        """All, if the best has a roof over it. Walls round it would leave no side to come from."""
        best = next(self.placing.placements())
        is_open_to_a_side = self.destination.support and (self.destination.region or not self.destination.enclosed)
        if is_open_to_a_side and _is_roofed(group, _top(group, best)[None])[0]:
            return self.placing.placements()
        return ()

    def approaches(self, group: GroupState, tool: Transform, checker: CollisionChecker) -> Iterator[list[Array]]:
        assert group.load
        failure = None
        for (joints,) in group.approaches(tool, UP, (), checker):
            for outward, length_m in islice(self._exits(group, tool), SIDES_TRIED):
                try:
                    rise = group.at(joints).retreat([UP], LIFTS_M, checker)
                    way_out = _slide(group.at(rise[-1]), outward, length_m, checker)
                except Failure as blocked:
                    failure = failure or blocked
                    continue
                yield [way_out[::-1], rise[::-1]]
                return
        raise failure or Failure(Code.NO_FREE_SPOT, f"no side of {self.destination.support!r} is open to the hand")

    def _exits(self, group: GroupState, tool: Transform) -> Iterator[tuple[Array, float]]:
        """The level directions in which the hand could back out, each with how far it is to the open air."""
        load = group.load
        assert load and self.destination.support
        heading_rad = heading_of(group.state.poses[self.destination.support].rotation)
        sides = [rotation_about(UP, heading_rad + quarter * math.pi / 2)[:, 0] for quarter in range(4)]
        homeward = (group.arm.shoulder - tool.position) * (1, 1, 0)
        back = homeward / norm(homeward) / 2 - tool.rotation[:, 2]
        pose = tool @ load.grip
        top = _top(group, pose)
        corners = pose.apply(group.scene.solid(load.entity).vertices)
        for side in sorted((side for side in sides if side @ back > 0.1), key=lambda side: -(side @ back)):
            roofed = _is_roofed(group, top + np.outer(DEPTHS_M, side))
            if not roofed.all():
                yield side, DEPTHS_M[roofed.argmin()] + ((top - corners) @ side).max() + OUTSIDE_M


def _slide(group: GroupState, direction: Array, length_m: float, checker: CollisionChecker) -> Array:
    return group.follow(ConstrainedMotion(direction).poses(group.tool, length_m), checker)


def _top(group: GroupState, pose: Transform) -> Array:
    """The middle of the load's top, at this pose."""
    assert group.load
    corners = pose.apply(group.scene.solid(group.load.entity).vertices)
    return np.array([*(corners.min(axis=0) + corners.max(axis=0))[:2] / 2, corners[:, 2].max()])


def _is_roofed(group: GroupState, points: Array) -> Array:
    """Whether each point has something that is not loose close above it."""
    scene = group.scene
    heights_m = np.full(len(points), np.inf)
    for name, pose in group.state.poses.items():
        if name not in scene.loose and scene.solid(name).parts:
            heights_m = np.minimum(heights_m, scene.solid(name).cast(pose.inverse().apply(points), pose.rotation[2]))
    return np.asarray(heights_m < HIGHEST_ROOF_M)
