"""Offering a held object where another hand can grasp it too."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.constraints import turned_rad
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.jaws import retreat_directions
from eisa.planning.stage import Choice, Rejection, Solution, Solutions, hinted, prefixed
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.reorient import onward_turn

# The share of the way to the taker, and the height over the shoulders.
MEETINGS = ((0.5, 0.1), (0.42, 0.2), (0.58, 0.1))
HINT_TILT_RAD = 0.1
QUARTERS_RAD = (0, math.pi / 2, -math.pi / 2, math.pi)


class Offer(CarryStage):
    """Chooses the pose of a handover. Whether the other hand has a grasp there is for the next stages to find."""

    relations = ("offered",)
    max_solutions = 4

    def solutions(self, group: GroupState) -> Solutions:
        checker = group.checker(group.tolerances.transit_clearance_m).allow_contacts_at(group.joints)
        for tool in chain(self._hinted(group), self._meetings(group)):
            try:
                (joints,) = group.approach(tool, UP, (), checker)
                there = group.at(joints)
                there.retreat(retreat_directions(there), STANDOFFS_M[1:2])  # as it must, once it has let go
            except Failure as failure:
                yield Rejection(failure)
                continue
            choices = (Choice("placement", self.entity),)
            yield Solution(there, (), self.held_as_in(there), group.transit(joints), choices=choices, sample=tool)

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return prefixed(f"{self.entity!r} cannot be handed over", failure)

    def _hinted(self, giver: GroupState) -> list[Transform]:
        """The tool's pose of an earlier search, if the present grasp still has the load the right way up there."""
        load = giver.load
        assert load
        tools = hinted(None if self.relation.pose else self.hint, giver, ())
        if self._is_to_be_tipped(giver):
            return tools
        steady = giver.constraints.steady
        return [tool for tool in tools if turned_rad(load, (tool @ load.grip).rotation, steady) < HINT_TILT_RAD]

    def _meetings(self, giver: GroupState) -> Iterator[Transform]:
        """The tool's poses with the load between the two arms, or where the goal has it."""
        assert giver.load
        if not (takers := free_hands(giver)):
            raise Failure(Code.RESOURCE, "no other hand is free")
        position, rotation = giver.frames.pose(self.relation.pose) if self.relation.pose else (None, None)
        if rotation is not None:
            self.check_turn(giver, rotation)
        here = giver.arm.shoulder
        for taker in takers:
            between = [here + share * (taker.arm.shoulder - here) + UP * height_m for share, height_m in MEETINGS]
            rotations = self._rotations(giver, taker) if rotation is None else [rotation]
            for point, turned in product(between if position is None else [position], rotations):
                yield Transform(point, turned) @ giver.load.grip.inverse()

    def _rotations(self, giver: GroupState, taker: GroupState) -> list[Array]:
        """The load's rotations at a meeting: as it stood, turned about the vertical by as little as will do.

        One that is to be tipped is held out level instead, with the side that the giver leaves free toward the taker.
        """
        load = giver.load
        assert load
        if not self._is_to_be_tipped(giver):
            return [rotation_about(UP, turn_rad) @ load.rest_rotation for turn_rad in QUARTERS_RAD]
        outward = (taker.arm.shoulder - giver.arm.shoulder) * (1, 1, 0)
        outward /= norm(outward)
        level = np.column_stack([UP, cross(outward, UP), outward])
        return [rotation_about(outward, turn_rad) @ level @ load.grip.rotation for turn_rad in QUARTERS_RAD]

    def _is_to_be_tipped(self, giver: GroupState) -> bool:
        """Whether the final goal has the load another way up. Raises if it may not be tipped."""
        onward = onward_turn(self.request)
        return onward is not None and onward.oriented(giver) is not giver


def free_hands(group: GroupState) -> list[GroupState]:
    """The arms that hold nothing, each as a group in the same state. A torso would carry the full hand off."""
    free = (name for name in group.scene.arms if name not in group.state.loads)
    return [replace(group, resource=name, torso_still=True) for name in free]
