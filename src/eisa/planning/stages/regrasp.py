"""Setting an object down on the way, so that it can be picked up again: by another hand, or with another grasp."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from eisa.geometry.transform import Array, norm, tilt_between
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import Goal, RelationGoal
from eisa.isa.references import EntityRef
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.placements import shared_placements
from eisa.planning.samplers.oriented_placement import sample_placements_over, spot_below
from eisa.planning.samplers.support_points import support_points
from eisa.planning.stage import STRICT_HINT_M, Rejection, Solution, Solutions, hinted, prefixed
from eisa.planning.stages.handover import free_hands
from eisa.planning.stages.lower import LowerOnto, Placing
from eisa.planning.stages.pick import GraspTest
from eisa.planning.stages.place import Place
from eisa.planning.stages.reorient import SAME_WAY_UP_RAD, Reorient, onward_turn

MAX_SUPPORTS = 3  # such as a bin, the mat that it stands on, and their table
MAX_POINTS = 60  # on each
APART_M = 0.08  # from a point that the next pick could not live with


class _LowerForRegrasp(LowerOnto):
    max_tries = 8


class SetDownForRegrasp(Place):
    """Chooses an intermediate placement on a fixed thing under the load, turned toward the final goal."""

    relations = ("staged",)
    max_solutions = 12

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        return isinstance(goal, RelationGoal) and super().serves(goal)

    @cached_property
    def _onward(self) -> Reorient | None:
        return onward_turn(self.request)

    def oriented(self, group: GroupState) -> GroupState:
        return self._onward.halfway(group) if self._onward else group

    def destination(self, group: GroupState) -> Destination:
        return Destination(next(iter(_fixed_below(group, self.entity)), None))

    def grasp_test(self) -> GraspTest | None:
        """Any grasp can put the object back the way that it stood."""
        return super().grasp_test() if self._onward else None

    def solutions(self, group: GroupState) -> Solutions:
        tried: list[Array] = []
        others = group.state.poses.keys() - group.carried
        hinted_first = hinted(self.hint, group, others, STRICT_HINT_M)
        load = group.load
        group = self.oriented(group)
        assert load and group.load
        keeps_up = tilt_between(load.rest_rotation, group.load.rest_rotation) < SAME_WAY_UP_RAD
        for destination in chain(hinted_first, self._destinations(group, bool(self._onward) and keeps_up)):
            (position,) = destination.positions
            if any(norm(position - point) < APART_M for point in tried):
                continue
            goal = RelationGoal(relation="on", entity=EntityRef(id=str(destination.support)))
            placements = shared_placements(group, destination, f"regrasp at {position}")
            try:
                self.check_support(group, goal.entity.id)
                for item in _LowerForRegrasp(Placing(self.request, goal, destination, placements)).solutions(group):
                    if isinstance(item, Solution):
                        tried.append(position)
                        yield replace(item, sample=destination)
                        break
                    yield item
            except Failure as failure:
                yield Rejection(failure, cost=0)
        raise Failure(Code.NO_FREE_SPOT, "there is no free spot under it")

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return prefixed(f"{self.entity!r} cannot be set down on the way", failure)

    def _destinations(self, group: GroupState, keep_heading: bool) -> Iterator[Destination]:
        """With another arm free, the points that are nearest to both come first."""
        load = group.load
        assert load
        shoulders = [arm.arm.shoulder for arm in (group, *free_hands(group))]
        for support in _fixed_below(group, self.entity)[:MAX_SUPPORTS]:
            points = support_points(group, load, Destination(support), load.rest_rotation)
            if len(shoulders) > 1:
                points.sort(key=lambda point: round(max(norm(shoulder - point) for shoulder in shoulders), 3))
            elif self._onward and (below := spot_below(group, load, Destination(support))) is not None:
                points.insert(0, below)  # so that it can end where it stood
            for point in points[:MAX_POINTS]:
                sampler = partial(sample_placements_over, point)
                yield Destination(support, positions=(point,), keep_heading=keep_heading, sampler=sampler)


def _fixed_below(group: GroupState, entity: str) -> list[str]:
    """The fixed things under the entity, the nearest first."""
    scene = group.scene
    poses = group.state.poses
    fixed = (name for name in poses.keys() - scene.loose - scene.people if scene.entities[name].mobility == "fixed")
    drops = ((scene.drop_m(entity, poses[entity], scene.solid(name).moved(poses[name])), name) for name in fixed)
    return [name for drop_m, name in sorted(drops) if math.isfinite(drop_m)]
