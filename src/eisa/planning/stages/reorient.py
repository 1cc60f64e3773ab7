"""Setting an object down turned: stood up, laid down, turned over, rotated, or facing some way."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from eisa.geometry.orientation import Aim, Grounding
from eisa.geometry.posture import resting_axes
from eisa.geometry.transform import UP, Array, rotation_about, rotation_between, tilt_between
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, RelationGoal
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.oriented_placement import sample_oriented_placements
from eisa.planning.stages.carry import CarryRequest
from eisa.planning.stages.place import Place
from eisa.planning.state import AttachedObject

SAME_WAY_UP_RAD = 0.05
ONE_GRASP_RAD = math.radians(115)  # the most that a hand can tip a thing and stay above the table


class Reorient(Place):
    """A place in which the object ends as its goal's `Orientation` asks, whichever way it lay."""

    reorients = True

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        return isinstance(goal, RelationGoal) and goal.is_oriented and super().serves(goal)

    def aim(self, group: GroupState) -> Aim:
        """The goal's orientation, grounded in this state."""
        assert group.load
        grounding = Grounding(group.scene.assembly.manifest, group.frames, group.scene.body, group.state.earlier.get)
        return grounding.aim(self.relation, self.entity, group.load.rest_rotation)

    def oriented(self, group: GroupState) -> GroupState:
        assert group.load
        aim = self.aim(group)
        if aim.side is not None and group.constraints.steady:
            raise Failure(Code.PARAMETER, f"the handling of {self.entity!r} forbids turning it", entity=self.entity)
        if aim.tilt_rad(group.load.rest_rotation) < SAME_WAY_UP_RAD:
            return group
        return self._tipped(group, aim.ups)

    def halfway(self, group: GroupState) -> GroupState:
        """With the load's `rest_rotation` as it is to be set down for a regrasp.

        That is the final way up if one grasp can tip it so far, and else a resting pose in between. What only turns
        about the vertical goes half of the way.
        """
        load = group.load
        assert load
        rests = load.rest_rotation
        final = self.oriented(group)
        assert final.load
        if final is group:
            turn_rad = self.aim(group).turn_rad(rests, group.scene.center(self.entity, group.state.poses))
            return _resting(group, rotation_about(UP, turn_rad / 2) @ rests)
        if tilt_between(rests, final.load.rest_rotation) < ONE_GRASP_RAD:
            return final
        ups = resting_axes(group.scene.solid(self.entity), group.scene.entities[self.entity].center_of_mass_m)
        between = ups[np.minimum(ups @ rests[2], ups @ final.load.rest_rotation[2]) > math.cos(ONE_GRASP_RAD)]
        if not len(between):
            cause = f"{self.entity!r} has no side to rest on half-way, where the hand could take it anew"
            raise Failure(Code.UNSTABLE, cause, entity=self.entity)
        return self._tipped(group, between)

    def destination(self, group: GroupState) -> Destination:
        aim = self.aim(group)
        sampler = partial(sample_oriented_placements, aim)
        return replace(super().destination(group), keep_heading=aim.side is not None, sampler=sampler)

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        """A grasp that suits it as it was may not suit it turned, so a rejection of the robot invites a regrasp."""
        error = super().explain(group, failure).error
        return Failure(error.code, error.message, **{**error.details, "regrasp": self.has_placements(group)})

    def _tipped(self, group: GroupState, ups: Array) -> GroupState:
        """With the load to rest the one of these ways up that suits its grasp best."""
        load = group.load
        assert load
        if others := [name for name in load.grips if name != self.entity]:
            cause = f"{others[0]!r} would fall as {self.entity!r} is turned; move it first"
            raise Failure(Code.UNSTABLE, cause, entity=self.entity)
        if group.constraints.tilt_rad < math.pi:
            raise Failure(Code.PARAMETER, f"the handling of {self.entity!r} forbids tipping it", entity=self.entity)
        up = load.rest_rotation @ _handiest(load, ups)
        return _resting(group, rotation_between(up, UP) @ load.rest_rotation)


def onward_turn(request: CarryRequest) -> Reorient | None:
    """For a carry to a regrasp: the stage of its final goal, if that turns the object."""
    final_goal = request.preferences.final_goal
    stage = final_goal and request.stage_for(final_goal)
    return stage if isinstance(stage, Reorient) else None


def _handiest(load: AttachedObject, ups: Array) -> Array:
    """The way up that has the hand pointing most downward, with neither pad under the load. Of equals, the first."""
    _, closing, approach = load.grip.rotation @ ups.T
    return np.asarray(ups[(approach + np.abs(closing) / 2).round(2).argmin()])


def _resting(group: GroupState, rotation: Array) -> GroupState:
    assert group.load
    loads = {**group.state.loads, group.resource: replace(group.load, rest_rotation=rotation)}
    return replace(group, state=replace(group.state, loads=loads))
