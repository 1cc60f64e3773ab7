"""REACH: brings the tool somewhere, and neither takes nor lets go of anything."""

from typing import ClassVar

import numpy as np

from eisa.executor.motion_search import FULL_HORIZON
from eisa.executor.opcodes.base import LOCAL_M, Motion, check_movable, check_unbound
from eisa.executor.opcodes.exert import contact_stage
from eisa.executor.opcodes.grasp import pick_stage
from eisa.executor.references import referenced
from eisa.geometry.transform import Transform
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Grasp, Reach
from eisa.isa.predicates import PoseIn, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import ResourceSelector
from eisa.isa.world import Manifest
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.reshape import ReturnToFirstSynergy
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.contact import ApproachContact
from eisa.planning.stages.lead_in import LeadIn
from eisa.planning.stages.move_to import MoveTo
from eisa.planning.stages.retreat import Retreat
from eisa.retarget.targets import tool_targets, turns_freely
from eisa.robots import Robot


class ReachOperation(Motion[Reach]):
    """Moves the tool to a pose or a region, up to an entity, or away from one."""

    choices: ClassVar = {
        "relation": ("pregrasp", "precontact", "clear_of"),
        "contact_policy": ("forbid", "allow_target"),
    }
    preemptible = retreats = flies_by = True

    @classmethod
    def choices_on(cls, robot: Robot) -> dict[str, tuple[str, ...]]:
        relations = tuple(each for each in cls.choices["relation"] if robot.graspers or each != "pregrasp")
        return cls.choices | {"relation": relations}

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    @property
    def able(self) -> tuple[str, ...]:
        return self.profile.operations["GRASP"].resources if self.relation == "pregrasp" else super().able

    @property
    def targets(self) -> list[str]:
        """What it backs away from may well move: it may just have been dropped."""
        return [] if self.relation == "clear_of" else referenced(self.parameters.goal)

    @property
    def horizon(self) -> int:
        return FULL_HORIZON if self.relation in ("pregrasp", "precontact") else 0

    @property
    def starts_at_rest(self) -> bool:
        return bool(self.begins_with)

    def check(self, manifest: Manifest) -> None:
        goal = self.parameters.goal
        if isinstance(goal, RelationGoal) and goal.relation == "pregrasp":
            check_movable(manifest, goal.entity.id)

    def solutions(self, group: GroupState) -> Solutions:
        check_unbound(group)
        goal = self.parameters.goal
        if isinstance(goal, PoseGoal | RegionGoal):
            where = {"pose": goal.pose} if isinstance(goal, PoseGoal) else {"region": goal.region}
            there = PoseIn(subject=group.selector, **where)
            stage: Stage = MoveTo(tool_targets(goal, group.frames, group.tool), there, may_turn=turns_freely(goal))
        elif goal.relation == "clear_of":
            travel_m = self.instruction.preferences.travel or STANDOFFS_M[1]
            stage = Retreat(goal.entity, goal.distance or Length(0.01), travel_m)
        elif goal.relation == "precontact":
            stage = self._precontact(group, goal)
        else:
            shorter_m = (standoff_m for standoff_m in STANDOFFS_M if standoff_m < (goal.distance or np.inf))
            stage = pick_stage(self, group, goal.entity.id, tuple(filter(None, (goal.distance, *shorter_m))))
        touchable = self.relation == "pregrasp" and self.parameters.contact_policy == "allow_target"
        lead_in = LeadIn(optional=self.instruction.opcode in group.scene.learned)
        stages: tuple[Stage, ...] = (stage, lead_in) if self._leads_in and not group.anchor else (stage,)
        if self.relation == "precontact" and group.limb.synergies and not group.load:
            stages = (ReturnToFirstSynergy(), *stages)
        yield Solution(group, then=stages, handled=group.scene.subtrees(self.targets[:1] if touchable else ()))

    @property
    def _leads_in(self) -> bool:
        """Whether the next motion of its graph is the GRASP, with no standoff asked for and no camera to look first."""
        goal = self.parameters.goal
        if not (isinstance(goal, RelationGoal) and goal.relation == "pregrasp" and goal.distance is None):
            return False
        following = (each.instruction for each in self.lookahead.later[:1])
        return "camera" not in self.profile.sensing and any(
            isinstance(each.parameters, Grasp)
            and each.parameters.object.id == goal.entity.id
            and each.instruction_id != self.instruction.instruction_id  # as one has that is only announced
            for each in following
        )

    def _precontact(self, group: GroupState, goal: RelationGoal) -> Stage:
        """To where the work that follows begins its approach. With none in view, to just above the entity."""
        if work := self.instruction.preferences.next_exert:
            return ApproachContact(contact_stage(self.instruction, group, work), goal.entity.id)
        pose = group.state.poses[goal.entity.id]
        top_m = pose.apply(group.scene.solid(goal.entity.id).vertices)[:, 2].max(initial=pose.position[2])
        above = np.array([*group.scene.center(goal.entity.id, group.state.poses)[:2], top_m + STANDOFFS_M[0]])
        near = Relation(subject=group.selector, relation="near", object=goal.entity, distance=Length(LOCAL_M))
        return MoveTo([Transform(above, group.tool.rotation)], near, may_turn=True)
