"""REACH: brings the tool somewhere, and neither takes nor lets go of anything."""

from contextlib import suppress
from itertools import takewhile
from typing import ClassVar

import numpy as np

from eisa.executor.motion_plan import MotionPlan
from eisa.executor.opcodes.base import LOCAL_M, Motion, check_movable, check_unbound, frames_of, own
from eisa.executor.opcodes.destination import destination_of
from eisa.executor.opcodes.exert import plan_exertion
from eisa.executor.opcodes.grasp import line_up
from eisa.executor.references import referenced
from eisa.geometry.transform import UP, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Reach
from eisa.isa.predicates import Clearance, Condition, PoseIn, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import ResourceSelector
from eisa.isa.spatial import ENTITY_ORIGIN, Placement, PoseSE3, Position
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState, PathSegment, place
from eisa.planning.stages.pick import STANDOFFS_M, backing_space, ways_out
from eisa.retarget.targets import tool_targets, turns_freely


class ReachOperation(Motion[Reach]):
    choices: ClassVar = {
        "relation": ("pregrasp", "precontact", "clear_of"),
        "contact_policy": ("forbid", "allow_target"),
    }
    preemptible = retreats = True

    @property
    def agent(self) -> ResourceSelector:
        return self.parameters.resource

    @property
    def targets(self) -> list[str]:
        """What it backs away from may well move: it may just have been dropped."""
        return [] if getattr(self.parameters.goal, "relation", None) == "clear_of" else referenced(self.parameters.goal)

    def check(self, manifest: Manifest) -> None:
        goal = self.parameters.goal
        if isinstance(goal, RelationGoal) and goal.relation == "pregrasp":
            check_movable(manifest, goal.entity.id)

    def plan(self, group: GroupState) -> MotionPlan:
        check_unbound(group)
        goal = self.parameters.goal
        frames = frames_of(group)
        if isinstance(goal, PoseGoal | RegionGoal):
            where = {"pose": goal.pose} if isinstance(goal, PoseGoal) else {"region": goal.region}
            return _to(
                group, tool_targets(goal, frames, group.tool), turns_freely(goal), PoseIn(subject=own(group), **where)
            )
        ways = {"pregrasp": self._pregrasp, "precontact": self._precontact, "clear_of": self._clear_of}
        return ways[goal.relation](group, goal)

    def _precontact(self, group: GroupState, goal: RelationGoal) -> MotionPlan:
        """To where the work that follows begins its approach. With none in view, to just above the entity."""
        entity = goal.entity.id
        work = self.instruction.preferences.next_exert
        if work is None:
            corners = group.state.poses[entity].apply(group.scene.solid(entity).vertices)
            above = np.array(
                [
                    *group.scene.center(entity, group.state.poses)[:2],
                    corners[:, 2].max(initial=group.state.poses[entity].position[2]) + STANDOFFS_M[0],
                ]
            )
            near = Relation(subject=own(group), relation="near", object=goal.entity, distance=Length(LOCAL_M))
            return _to(group, [Transform(above, group.tool.rotation)], True, near)
        segments = list(
            takewhile(
                lambda segment: segment.phase != "approach", plan_exertion(self.instruction, group, work).segments
            )
        )
        after = group.at(segments[-1].path[-1]) if segments else group
        after = after.opened(segments[-1].gap_m) if segments and segments[-1].gap_m else after
        return MotionPlan(segments, after, _there(after, entity))

    def _pregrasp(self, group: GroupState, goal: RelationGoal) -> MotionPlan:
        entity = goal.entity.id
        wishes = self.instruction.preferences
        destination = destination_of(group, entity, wishes.next_goal, wishes)
        standoffs_m = (
            (goal.distance, *(each for each in STANDOFFS_M if each < goal.distance)) if goal.distance else STANDOFFS_M
        )
        segments, (aim, approach, _) = line_up(self.instruction, group, entity, destination, standoffs_m)
        after = group.at(approach[0]).opened(aim.gap_m).with_grasp_target(aim)
        touchable = self.parameters.contact_policy == "allow_target"
        return MotionPlan(
            segments, after, _there(after, entity), group.scene.subtree(entity) if touchable else frozenset()
        )

    def _clear_of(self, group: GroupState, goal: RelationGoal) -> MotionPlan:
        family = group.scene.subtree(goal.entity.id)
        least_m = goal.distance or Length(0.01)
        travel_m = self.instruction.preferences.travel or STANDOFFS_M[1]
        checker = backing_space(group, goal.entity.id)
        ways = ways_out(group)
        failure = None
        clear = Clearance(subject=own(group), obstacles=(goal.entity,), distance=least_m)

        def is_clear(there: GroupState) -> bool:
            return group.scene.distance_m(there.state, group.limb.hand, family, 1 + least_m) > least_m + 0.001

        for distance_m in (travel_m, travel_m + least_m, STANDOFFS_M[0] + least_m, STANDOFFS_M[-1]):
            try:
                path = group.retreat(ways, [distance_m], checker)
            except Failure as blocked:
                failure = failure or blocked
                continue
            if is_clear(after := group.at(path[-1])):
                return MotionPlan([PathSegment("depart", path)], after, clear, family)
        if is_clear(group):  # at full stretch no line may be possible, and what was dropped is far enough off
            return MotionPlan([], group, clear)
        with suppress(Failure):  # near a joint's limit the arm can still get out, if the tool may turn
            away = _to(group, [group.tool.shifted(way * STANDOFFS_M[0]) for way in ways], True, clear)
            if is_clear(away.after):
                return MotionPlan(away.segments, away.after, clear, family)
        cause = f"no straight move takes the hand {least_m:g} m clear of {goal.entity.id!r}"
        raise failure or Failure(Code.OUT_OF_REACH, cause, entity=goal.entity.id, distance_m=least_m)


def _there(after: GroupState, entity: str) -> PoseIn:
    """The tool is where this stance has it, relative to the entity."""
    offset = Position.of(after.tool.position - after.state.poses[entity].position)
    value = Placement(position=offset, quaternion_xyzw=after.tool.quaternion_xyzw.tolist())
    return PoseIn(subject=own(after), pose=PoseSE3(frame=ENTITY_ORIGIN + entity, value=value))


def _to(group: GroupState, targets: list[Transform], may_turn: bool, goal: Condition) -> MotionPlan:
    """Where the arm can meet no target and `may_turn`, the tool turns by as little as the solver needs."""
    failures = []
    checker = group.checker().allow_contacts_at(group.joints)
    for free in (False, True)[: 1 + may_turn]:
        for target in targets:
            try:
                group.check_reach(target.position, f"the goal {place(target)}")
                joints = group.approach(target, UP, (), checker, free=free)[0]
            except Failure as failure:
                failures.append(failure)
            else:
                return MotionPlan(group.connect(joints), group.at(joints), goal)
    raise next((each for each in failures if each.error.code != Code.OUT_OF_REACH), failures[0])
