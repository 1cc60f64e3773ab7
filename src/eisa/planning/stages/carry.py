"""What the stages of a CARRY share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from eisa.geometry.transform import Array
from eisa.isa.contract import Preferences
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, RelationGoal
from eisa.isa.parameters import Carry
from eisa.isa.predicates import PoseIn
from eisa.isa.quantities import Angle, Length
from eisa.isa.spatial import Tolerance
from eisa.planning.checks.scene_constraints import check_meets
from eisa.planning.constraints import turned_rad
from eisa.planning.group import GroupState
from eisa.planning.stage import Hint, TargetStage
from eisa.planning.stages.move_to import pose_value
from eisa.planning.stages.pick import GraspTest

HELD_TOLERANCE = Tolerance(position=Length(0.015), orientation=Angle(0.15))


@dataclass(frozen=True)
class CarryRequest:
    """A CARRY as its stage needs it. A robot that `feels` contact lowers an object until its support bears it.

    `stage_for` gives the stage of the same object to another goal.
    """

    parameters: Carry
    preferences: Preferences
    node: str
    feels: bool
    stage_for: Callable[[Goal], "CarryStage"]


class CarryStage(TargetStage):
    """One way to move a held object. By default it serves the goals with one of its `relations`."""

    relations: ClassVar[tuple[str, ...]] = ()

    def __init__(self, request: CarryRequest) -> None:
        self.request = request
        self.subject = request.parameters.object
        self.entity = self.subject.id
        self.hint: Hint | None = None
        self.is_recheck = False  # whether an earlier search has planned it

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        """Whether this is the stage for the goal."""
        return isinstance(goal, RelationGoal) and goal.relation in cls.relations

    @property
    def relation(self) -> RelationGoal:
        """The goal, of a stage that serves only relations."""
        goal = self.request.parameters.goal
        assert isinstance(goal, RelationGoal)
        return goal

    def grasp_test(self) -> GraspTest | None:
        """A cheap test of whether a grasp suits this stage, if there is one."""
        return None

    def work_points(self, group: GroupState) -> list[Array]:
        """Where on its target it works, for a mobile base to stand by. None means anywhere."""
        return []

    def stands_in(self, stage: "CarryStage", group: GroupState) -> bool:
        """Of a stage in `STAND_INS`: whether, for this load and scene, it is to be used in place of the goal's own."""
        return False

    def check_turn(self, group: GroupState, rotation: Array) -> None:
        """Raises if this rotation turns the load further than its handling allows."""
        assert group.load
        most_rad = group.constraints.tilt_rad / 2 if group.constraints.tilt_rad < math.pi else math.inf
        if (angle_rad := turned_rad(group.load, rotation, group.constraints.steady)) > most_rad:
            cause = f"its goal turns {self.entity!r} by {angle_rad:.2f} rad; its handling allows {most_rad:g}"
            raise Failure(Code.PARAMETER, cause, entity=self.entity)

    def check_support(self, group: GroupState, support: str) -> None:
        """Raises if the load would pass through the support, or takes it along."""
        check_meets(group.scene, group.scene.subtree(self.entity), support, repr(self.entity))
        if support in group.carried:
            cause = f"{self.entity!r} cannot be put on {support!r}, which it carries"
            raise Failure(Code.UNSATISFIED, cause, entity=self.entity)

    def held_as_in(self, after: GroupState) -> PoseIn:
        """The predicate that the object is where this state has it."""
        return PoseIn(subject=self.subject, pose=pose_value(after.state.poses[self.entity], tolerance=HELD_TOLERANCE))
