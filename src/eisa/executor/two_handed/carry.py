"""CARRY with both hands."""

from dataclasses import replace

from eisa.executor.context import Behavior, ExecutionContext
from eisa.executor.opcodes.base import SETTLE_S
from eisa.executor.opcodes.carry import CarryOperation
from eisa.executor.two_handed.motion import PairMotion
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Grasped, Relation
from eisa.planning.group import GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.pair.kinematics import LEAST_LEVER_M
from eisa.planning.stage import Solution, Solutions
from eisa.planning.stages.cover import Cover
from eisa.planning.stages.lift import Lift
from eisa.planning.stages.place import Place

STAGES = (Lift, Place, Cover)  # which move the closed chain as they move one arm
PLANNED_LEVER_M = 2 * LEAST_LEVER_M  # so that the plan still stands once the load has settled in the hands


class PairCarry(PairMotion):
    """Lifts, moves or sets down a load the way up that it is, and verifies that both hands still hold it."""

    recoverable = CarryOperation.recoverable

    def solutions(self, group: GroupState) -> Solutions:
        motion = self.motion
        assert isinstance(motion, CarryOperation) and isinstance(group, PairState)
        stage = motion.stage
        if type(stage) not in STAGES:
            cause = f"{motion.agent!r} takes both hands, which can only lift it, move it and set it down as it stood"
            raise Failure(Code.OPERATION, cause, entity=motion.agent)
        stage.hint = motion.hint
        stage.is_recheck = motion.planned_resource is not None
        least_lever_m = LEAST_LEVER_M if stage.is_recheck else PLANNED_LEVER_M
        yield Solution(replace(group, least_lever_m=least_lever_m), then=(stage,))

    def attempt(self, context: ExecutionContext) -> Behavior[None]:
        goal = (yield from self.move(context)).goal
        if not self.instruction.projected:
            yield from context.require(Grasped(object=self.motion.parameters.object), 0.1, Code.SLIP)
            code = Code.NO_SUPPORT if isinstance(goal, Relation) else Code.GOAL_NOT_REACHED
            yield from context.require(goal, SETTLE_S, code)
