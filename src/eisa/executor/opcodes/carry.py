"""CARRY: takes what is held to a place, or lowers it until something bears it."""

from typing import ClassVar

from eisa.executor.manoeuvre import Manoeuvre
from eisa.executor.opcodes.base import SETTLE_S, Motion, held_load
from eisa.executor.opcodes.destination import SUPPORTS, destination_of
from eisa.executor.run import Behaviour, Run
from eisa.executor.tracking import referenced
from eisa.geometry.transform import UP
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal, RegionGoal, RelationGoal
from eisa.isa.parameters import Carry
from eisa.isa.predicates import Grasped, Lifted, PoseIn, Relation
from eisa.isa.quantities import Length
from eisa.isa.world import Manifest
from eisa.motion.handling import HOVER_M, STANDOFFS_M, dangling, lowering
from eisa.motion.stance import Leg, Stance

FEEL_M = (0.015, 0.005)  # how far to feel for the support, at most
LIFT_PAST_M = 0.004  # for the arm's sag under the load


class CarryOperation(Motion[Carry]):
    choices: ClassVar = {"relation": ("lifted", *SUPPORTS)}
    senses = ("contact", "object_pose")
    recoverable = (Code.GOAL_NOT_REACHED, Code.NO_SUPPORT, Code.SLIP)
    preemptible = True

    @property
    def agent(self) -> str:
        return self.parameters.object.id

    @property
    def targets(self) -> list[str]:
        return [name for name in referenced(self.parameters.goal) if name != self.agent]

    def check(self, manifest: Manifest) -> None:
        parameters, goal = self.parameters, self.parameters.goal
        if parameters.handling.keep_orientation or parameters.handling.prevent_spill:
            raise Failure(Code.PARAMETER, "CARRY does not support keep_orientation or prevent_spill")
        if isinstance(goal, RelationGoal) and (goal.entity.id == self.agent) != (goal.relation == "lifted"):
            raise Failure(Code.PARAMETER, f"{goal.relation}({self.agent}, {goal.entity.id}) is no goal for CARRY")

    def plan(self, stance: Stance) -> Manoeuvre:
        goal, subject, load = self.parameters.goal, self.parameters.object, held_load(stance, self.agent)
        destination = destination_of(stance, subject.id, goal, self.instruction.preferences)
        if destination is None:
            assert isinstance(goal, RelationGoal)
            return self._lift(stance, goal.distance or Length(0.01))
        if destination.support in load.grips:
            cause = f"{subject.id!r} cannot be put on {destination.support!r}, which it carries"
            raise Failure(Code.UNSATISFIED, cause, entity=subject.id)
        try:
            path, fall_m = lowering(stance, load, destination), 0.0
        except Failure:
            fragile = self.parameters.handling.fragile
            if fragile or not destination.enclosed or not (above := dangling(stance, load, destination)):
                raise
            path, fall_m = above
        legs, there = [*stance.travel(path[0]), Leg("approach", path)], stance.at(path[-1])
        if isinstance(goal, PoseGoal):
            return Manoeuvre(legs, there, PoseIn(subject=subject, pose=goal.pose))
        if isinstance(goal, RegionGoal):
            return Manoeuvre(legs, there, PoseIn(subject=subject, region=goal.region))
        if fall_m:
            return Manoeuvre(legs, there, Relation(subject=subject, relation="caught_by", object=goal.entity))
        depths_m = FEEL_M if "contact" in self.profile.sensing else (HOVER_M,)
        feels = (stance.arm.line(path[-1], there.tool.shifted(-UP * depth_m)) for depth_m in depths_m)
        legs += (
            [Leg("touch", feel)]
            if (feel := next((each for each in feels if each is not None), None)) is not None
            else []
        )
        down = there.at(stance.arm.solve(there.tool.shifted(-UP * HOVER_M), path[-1])[0])
        return Manoeuvre(legs, down, Relation(subject=subject, relation=SUPPORTS[goal.relation], object=goal.entity))

    def attempt(self, run: Run) -> Behaviour[None]:
        goal = (yield from self.move(run)).goal
        if not self.instruction.projected:
            yield from run.require(Grasped(object=self.parameters.object), 0.1, Code.SLIP)
            yield from run.require(
                goal, SETTLE_S, Code.NO_SUPPORT if isinstance(goal, Relation) else Code.GOAL_NOT_REACHED
            )

    def _lift(self, stance: Stance, height_m: Length) -> Manoeuvre:
        least_m, travel_m = height_m + LIFT_PAST_M, self.instruction.preferences.travel or 0
        distances_m = [each for each in (travel_m, *STANDOFFS_M) if least_m < each <= travel_m]
        path = stance.withdraw([UP], [*distances_m, least_m])
        lifted = Lifted(entity=self.parameters.object, height=height_m, since=self.instruction.name)
        return Manoeuvre([Leg("depart", path)], stance.at(path[-1]), lifted)
