"""Seating a lid on a container."""

from dataclasses import replace

from eisa.isa.goals import Goal, RelationGoal
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.rim_placement import sample_covering_placements
from eisa.planning.stages.place import Place


class Cover(Place):
    """Places a load only where it closes the support's mouth."""

    relations = ("covering",)

    @classmethod
    def serves(cls, goal: Goal) -> bool:
        return isinstance(goal, RelationGoal) and super().serves(goal)

    def destination(self, group: GroupState) -> Destination:
        return replace(super().destination(group), sampler=sample_covering_placements)
