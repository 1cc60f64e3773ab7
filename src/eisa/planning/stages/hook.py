"""Pulling without a grasp: the fingertips push a part from behind, or hook over one of its edges."""

from collections.abc import Iterator
from contextlib import suppress

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.samplers.hook import sample_hooks
from eisa.planning.stage import Rejection, Solutions, prefixed
from eisa.planning.stages.press import TIPS_TOGETHER_M, Approaches, Press
from eisa.planning.stroke import grip_point


class Hook(Press):
    """Opens a door that is ajar from its inner face, and a drawer by the inside of its front or behind its bar."""

    def serves(self, group: GroupState) -> bool:
        return group.load is None and self.exert.interaction == "pull" and self.stroke is not None

    def solutions(self, group: GroupState) -> Solutions:
        assert self.stroke
        entity = group.scene.entities[self.stroke.entity]
        lead = f"the fingertips cannot pull {entity.id!r}"
        if not entity.handle:
            lead += ", which has no bar, loop or knob (put 'handle' in the name of a geom that is to be grasped)"
        for item in super().solutions(group):
            yield item._replace(failure=prefixed(lead, item.failure)) if isinstance(item, Rejection) else item

    def approaches(self, group: GroupState, entity: str) -> Iterator[Approaches]:
        assert self.stroke
        point = grip_point(group, entity)
        group.check_reach(point, repr(entity), 0.1)
        failure = Failure(Code.GOAL_IN_COLLISION, "it has no edge that they can get behind", entity=entity)
        yield iter([Rejection(failure, cost=0)])
        with suppress(Failure):
            yield from super().approaches(group, entity)
        velocity: Array = self.stroke.velocity(group, point)
        if norm(velocity) > 0.01:
            yield from sample_hooks(group.opened(TIPS_TOGETHER_M), self.stroke, velocity / norm(velocity))
