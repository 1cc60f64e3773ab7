"""REACH with both hands: up to an object that they are to take together, or away from one."""

from eisa.executor.opcodes.base import check_unbound
from eisa.executor.opcodes.grasp import grasp_ahead
from eisa.executor.two_handed.grasp import allows_both_hands, pair_pick_stage
from eisa.executor.two_handed.motion import PairMotion
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import SUPPORT, Grasp
from eisa.isa.quantities import Length
from eisa.planning.group import STANDOFFS_M, GroupState
from eisa.planning.pair.group import PairState
from eisa.planning.stage import Solution, Solutions, Stage
from eisa.planning.stages.pair_release import RetreatBothHands


class PairReach(PairMotion):
    """Lines both hands up with one hold, or backs both away."""

    @property
    def is_asked_for(self) -> bool:
        return (grasp := self._grasp) is not None and grasp.grasp_intent == SUPPORT

    @property
    def may_stand_in(self) -> bool:
        return self.motion.relation == "pregrasp" and (self._grasp is None or allows_both_hands(self._grasp))

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        goal = self.motion.parameters.goal
        for hand in group.hands:
            check_unbound(hand)
        if self.motion.relation == "pregrasp":
            shorter_m = (standoff_m for standoff_m in STANDOFFS_M if not goal.distance or standoff_m < goal.distance)
            standoffs_m = tuple(filter(None, (goal.distance, *shorter_m)))
            stage: Stage = pair_pick_stage(self.motion, group, goal.entity.id, standoffs_m)
        elif self.motion.relation == "clear_of" and not group.state.loads:
            travel_m = self.instruction.preferences.travel or STANDOFFS_M[1]
            stage = RetreatBothHands(goal.entity, goal.distance or Length(0.01), travel_m)
        else:
            raise Failure(Code.PARAMETER, "both hands REACH only for pregrasp and clear_of, and empty; name one hand")
        yield Solution(group, then=(stage,))

    @property
    def _grasp(self) -> Grasp | None:
        """The GRASP that it lines up for, if that is in view."""
        if self.motion.relation != "pregrasp":
            return None
        ahead = grasp_ahead(self.motion, self.motion.parameters.goal.entity.id)
        return ahead.parameters if ahead else None
