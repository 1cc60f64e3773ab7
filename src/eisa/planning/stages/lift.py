"""Lifting a held object straight up."""

from eisa.geometry.transform import UP
from eisa.isa.errors import Failure
from eisa.isa.predicates import Lifted
from eisa.isa.quantities import Length
from eisa.planning.checks.supported_objects import check_supported_objects
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.stage import Choice, Fallback, Rejection, Solution, Solutions, posture_of
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.extraction import extraction

SAG_ALLOWANCE_M = 0.004
MARGINAL = 0.5
MARGINAL_COST = 40


class Lift(CarryStage):
    """Lifts by the goal's distance at the least, and by the preferred travel if there is room.

    What sits in a hole or on a peg is first drawn out along their axis, under a force budget.
    """

    relations = ("lifted",)

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {posture_of(group)}

    def solutions(self, group: GroupState) -> Solutions:
        check_supported_objects(group, self.entity)
        try:
            drawn = extraction(group)
        except Failure as failure:
            yield Rejection(failure, rank=1)
            drawn = None  # a loose fit may yet leave room to lift it
        height = self.relation.distance or Length(0.01)
        segments = []
        least_m = height + SAG_ALLOWANCE_M
        if drawn:
            segments.append(drawn)
            out = group.at(drawn.path[-1])
            least_m = max(SAG_ALLOWANCE_M, least_m + group.tool.position[2] - out.tool.position[2])
            group = out
        travel_m = self.request.preferences.travel or 0
        distances_m = [distance_m for distance_m in (travel_m, *STANDOFFS_M) if least_m < distance_m <= travel_m]
        path = group.retreat([UP], [*distances_m, least_m])
        after = group.at(path[-1])
        if distances_m and after.tool.distance_to(group.tool) < min(distances_m) - SAG_ALLOWANCE_M:
            yield Fallback(MARGINAL, cost=MARGINAL_COST)  # it leaves no room to lift again, if the arm sags
        lifted = Lifted(entity=self.subject, height=height, since=self.request.node)
        yield Solution(after, (*segments, PathSegment("depart", path)), lifted)
