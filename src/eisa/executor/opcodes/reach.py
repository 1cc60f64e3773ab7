"""REACH: brings the tool somewhere, and neither takes nor lets go of anything."""

from contextlib import suppress
from itertools import takewhile
from typing import ClassVar

import numpy as np

from eisa.executor.manoeuvre import Manoeuvre
from eisa.executor.opcodes.base import LOCAL_M, Motion, check_movable, check_unbound, frames_of, own
from eisa.executor.opcodes.destination import destination_of
from eisa.executor.opcodes.exert import plan_exertion
from eisa.executor.opcodes.grasp import line_up
from eisa.executor.tracking import referenced
from eisa.geometry.transform import UP, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Reach
from eisa.isa.predicates import Clearance, Condition, PoseIn, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import ResourceSelector
from eisa.isa.spatial import ENTITY_ORIGIN, Placement, PoseSE3, Position
from eisa.isa.world import Manifest
from eisa.motion.handling import STANDOFFS_M, backing_space, ways_out
from eisa.motion.stance import Leg, Stance, place
from eisa.retarget.aiming import aims, turns_freely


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

    def plan(self, stance: Stance) -> Manoeuvre:
        check_unbound(stance)
        goal, frames = self.parameters.goal, frames_of(stance)
        if isinstance(goal, PoseGoal | RegionGoal):
            where = {"pose": goal.pose} if isinstance(goal, PoseGoal) else {"region": goal.region}
            return _to(
                stance, aims(goal, frames, stance.tool), turns_freely(goal), PoseIn(subject=own(stance), **where)
            )
        ways = {"pregrasp": self._pregrasp, "precontact": self._precontact, "clear_of": self._clear_of}
        return ways[goal.relation](stance, goal)

    def _precontact(self, stance: Stance, goal: RelationGoal) -> Manoeuvre:
        """To where the work that follows begins its approach. With none in view, to just above the entity."""
        entity, work = goal.entity.id, self.instruction.preferences.next_exert
        if work is None:
            corners = stance.situation.poses[entity].apply(stance.cell.solid(entity).vertices)
            above = np.array(
                [
                    *stance.cell.center(entity, stance.situation.poses)[:2],
                    corners[:, 2].max(initial=stance.situation.poses[entity].position[2]) + STANDOFFS_M[0],
                ]
            )
            near = Relation(subject=own(stance), relation="near", object=goal.entity, distance=Length(LOCAL_M))
            return _to(stance, [Transform(above, stance.tool.rotation)], True, near)
        legs = list(takewhile(lambda leg: leg.phase != "approach", plan_exertion(self.instruction, stance, work).legs))
        after = stance.at(legs[-1].path[-1]) if legs else stance
        after = after.opened(legs[-1].gap_m) if legs and legs[-1].gap_m else after
        return Manoeuvre(legs, after, _there(after, entity))

    def _pregrasp(self, stance: Stance, goal: RelationGoal) -> Manoeuvre:
        entity, wishes = goal.entity.id, self.instruction.preferences
        destination = destination_of(stance, entity, wishes.next_goal, wishes)
        standoffs_m = (
            (goal.distance, *(each for each in STANDOFFS_M if each < goal.distance)) if goal.distance else STANDOFFS_M
        )
        legs, (aim, approach, _) = line_up(self.instruction, stance, entity, destination, standoffs_m)
        after = stance.at(approach[0]).opened(aim.gap_m).aiming(aim)
        touchable = self.parameters.contact_policy == "allow_target"
        return Manoeuvre(legs, after, _there(after, entity), stance.cell.family(entity) if touchable else frozenset())

    def _clear_of(self, stance: Stance, goal: RelationGoal) -> Manoeuvre:
        family, least_m = stance.cell.family(goal.entity.id), goal.distance or Length(0.01)
        travel_m = self.instruction.preferences.travel or STANDOFFS_M[1]
        space, ways = backing_space(stance, goal.entity.id), ways_out(stance)
        failure, clear = None, Clearance(subject=own(stance), obstacles=(goal.entity,), distance=least_m)

        def is_clear(there: Stance) -> bool:
            return stance.cell.distance_m(there.situation, stance.limb.hand, family, 1 + least_m) > least_m + 0.001

        for distance_m in (travel_m, travel_m + least_m, STANDOFFS_M[0] + least_m, STANDOFFS_M[-1]):
            try:
                path = stance.withdraw(ways, [distance_m], space)
            except Failure as blocked:
                failure = failure or blocked
                continue
            if is_clear(after := stance.at(path[-1])):
                return Manoeuvre([Leg("depart", path)], after, clear, family)
        if is_clear(stance):  # at full stretch no line may be possible, and what was dropped is far enough off
            return Manoeuvre([], stance, clear)
        with suppress(Failure):  # near a joint's limit the arm can still get out, if the tool may turn
            away = _to(stance, [stance.tool.shifted(way * STANDOFFS_M[0]) for way in ways], True, clear)
            if is_clear(away.after):
                return Manoeuvre(away.legs, away.after, clear, family)
        cause = f"no straight move takes the hand {least_m:g} m clear of {goal.entity.id!r}"
        raise failure or Failure(Code.OUT_OF_REACH, cause, entity=goal.entity.id, distance_m=least_m)


def _there(after: Stance, entity: str) -> PoseIn:
    """The tool is where this stance has it, relative to the entity."""
    offset = Position.of(after.tool.position - after.situation.poses[entity].position)
    value = Placement(position=offset, quaternion_xyzw=after.tool.quaternion_xyzw.tolist())
    return PoseIn(subject=own(after), pose=PoseSE3(frame=ENTITY_ORIGIN + entity, value=value))


def _to(stance: Stance, targets: list[Transform], may_turn: bool, goal: Condition) -> Manoeuvre:
    """Where the arm can meet no target and `may_turn`, the tool turns by as little as the solver needs."""
    failures, space = [], stance.space().excusing(stance.joints)
    for free in (False, True)[: 1 + may_turn]:
        for target in targets:
            try:
                stance.check_reach(target.position, f"the goal {place(target)}")
                joints = stance.arrive(target, UP, (), space, free=free)[0]
            except Failure as failure:
                failures.append(failure)
            else:
                return Manoeuvre(stance.travel(joints), stance.at(joints), goal)
    raise next((each for each in failures if each.error.code != Code.OUT_OF_REACH), failures[0])
