"""Standing a lying object up as it is set down."""

import math
from dataclasses import replace

from eisa.geometry.posture import standing_axes
from eisa.geometry.transform import UP, rotation_between
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, RelationGoal
from eisa.planning.group import GroupState
from eisa.planning.stages.place import Place

STANDS_RAD = 0.05  # it stands already


class Stand(Place):
    """A place in which the object ends on its base, whichever way it lay."""

    reorients = True

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        return isinstance(goal, RelationGoal) and goal.attitude == "standing" and super().serves(goal)

    def oriented(self, group: GroupState) -> GroupState:
        load = group.load
        assert load
        center = group.scene.entities[self.entity].center_of_mass_m
        ups = standing_axes(group.scene.solid(self.entity), center) @ load.rest_rotation.T
        if not len(ups):
            cause = f"{self.entity!r} has no face on which it would stand: it would roll or topple off each"
            raise Failure(Code.UNSTABLE, cause, entity=self.entity)
        up = ups[(ups @ UP).round(2).argmax()]
        if up @ UP > math.cos(STANDS_RAD):
            return group
        if others := [name for name in load.grips if name != self.entity]:
            cause = f"{others[0]!r} would fall as {self.entity!r} is stood up; move it first"
            raise Failure(Code.UNSTABLE, cause, entity=self.entity)
        if group.constraints.tilt_rad < math.pi:
            raise Failure(Code.PARAMETER, f"the handling of {self.entity!r} forbids standing it up", entity=self.entity)
        standing = replace(load, rest_rotation=rotation_between(up, UP) @ load.rest_rotation)
        return replace(group, state=replace(group.state, loads={**group.state.loads, group.resource: standing}))

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        """A grasp that suits it lying may not suit it standing, so a rejection of the robot invites a regrasp."""
        error = super().explain(group, failure).error
        return Failure(error.code, error.message, **error.details, regrasp=self.has_placements(group))
