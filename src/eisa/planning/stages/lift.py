"""Lifting a held object straight up."""

from eisa.geometry.transform import UP
from eisa.isa.predicates import Lifted
from eisa.isa.quantities import Length
from eisa.planning.checks.supported_objects import check_supported_objects
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.stage import Choice, Fallback, Solution, Solutions, posture_of
from eisa.planning.stages.carry import CarryStage

SAG_ALLOWANCE_M = 0.004
MARGINAL = 0.5
MARGINAL_COST = 40


class Lift(CarryStage):
    """Lifts by the goal's distance at the least, and by the preferred travel if there is room."""

    relations = ("lifted",)

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {posture_of(group)}

    def solutions(self, group: GroupState) -> Solutions:
        check_supported_objects(group, self.entity)
        height = self.relation.distance or Length(0.01)
        least_m = height + SAG_ALLOWANCE_M
        travel_m = self.request.preferences.travel or 0
        distances_m = [distance_m for distance_m in (travel_m, *STANDOFFS_M) if least_m < distance_m <= travel_m]
        path = group.retreat([UP], [*distances_m, least_m])
        after = group.at(path[-1])
        if distances_m and after.tool.distance_to(group.tool) < min(distances_m) - SAG_ALLOWANCE_M:
            yield Fallback(MARGINAL, cost=MARGINAL_COST)  # it leaves no room to lift again, if the arm sags
        lifted = Lifted(entity=self.subject, height=height, since=self.request.node)
        yield Solution(after, (PathSegment("depart", path),), lifted)
