"""Backing the hand away from an entity."""

from contextlib import suppress
from functools import partial
from itertools import product

from eisa.geometry.convex import WALLED
from eisa.geometry.support import containment
from eisa.geometry.transform import UP, Array
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Clearance
from eisa.isa.quantities import Length
from eisa.isa.references import EntityRef
from eisa.planning.group import STANDOFFS_M, GroupState, PathSegment
from eisa.planning.jaws import retreat_checker, retreat_directions
from eisa.planning.stage import Fallback, Rejection, Solution, Solutions, Stage

BRUSHING_M = 0.01


class Retreat(Stage):
    """Moves straight away until the hand is `clearance` from the entity, and by `travel_m` if there is room."""

    def __init__(self, entity: EntityRef, clearance: Length, travel_m: float) -> None:
        self._entity = entity
        self._clearance = clearance
        self._travel_m = travel_m

    def solutions(self, group: GroupState) -> Solutions:
        name = self._entity.id
        least_m = self._clearance
        parts = group.scene.subtree(name) | _brushing(group, name)
        checker = retreat_checker(group, name)
        directions = retreat_directions(group)
        goal = Clearance(subject=group.selector, obstacles=(self._entity,), distance=least_m)
        alongside = []
        for distance_m in (self._travel_m, self._travel_m + least_m, STANDOFFS_M[0] + least_m, STANDOFFS_M[-1]):
            try:
                path = group.retreat(directions, [distance_m], checker)
            except Failure as blocked:
                yield Rejection(blocked)
                continue
            if self._is_clear(after := group.at(path[-1])):
                yield Solution(after, (PathSegment("depart", path),), goal, handled=parts)
            else:
                alongside.append(path)
        for path, direction in product(alongside[:1], _across(group)):  # out along the entity, and then off it
            with suppress(Failure):
                aside = group.at(path[-1]).retreat([direction], [2 * least_m], checker)
                if self._is_clear(after := group.at(aside[-1])):
                    yield Solution(
                        after, (PathSegment("depart", path), PathSegment("depart", aside)), goal, handled=parts
                    )
        cause = f"no straight move takes the hand {least_m:g} m clear of {name!r}"
        failure = Failure(Code.OUT_OF_REACH, cause, entity=name, distance_m=least_m)
        yield Fallback(partial(_last_resort_penalty, group, name, failure))
        if self._is_clear(group):  # at full stretch no line may be possible, and what was dropped is far enough off
            yield Solution(group, (), goal)
        checker = group.checker().allow_contacts_at(group.joints)
        for free in (False, True):  # near a joint's limit the arm can still get out, if the tool may turn
            for direction in directions:
                with suppress(Failure):
                    target = group.tool.shifted(direction * STANDOFFS_M[0])
                    (joints,) = next(group.approaches(target, UP, (), checker, free=free))
                    if self._is_clear(after := group.at(joints)):
                        yield Solution(after, (), goal, group.transit(joints), handled=parts)
        raise failure

    def _is_clear(self, group: GroupState) -> bool:
        parts = group.scene.subtree(self._entity.id)
        return (
            group.scene.distance_m(group.state, group.limb.hand, parts, 1 + self._clearance) > self._clearance + 0.001
        )


def _across(group: GroupState) -> list[Array]:
    """The directions across the hand's approach, the most upward first."""
    x, y, _ = group.tool.rotation.T
    return sorted((x, -x, y, -y), key=lambda direction: -round(direction[2], 3))


def _brushing(group: GroupState, entity: str) -> frozenset[str]:
    """The loose containers of the entity that are right beside the hand. They rock as a finger slips out of them."""
    scene = group.scene
    poses = group.state.poses
    near = (
        name
        for name in scene.movable
        if name != entity
        and name in poses
        and scene.distance_m(group.state, group.limb.hand, scene.subtree(name), 2 * BRUSHING_M) < BRUSHING_M
    )
    body = scene.body(entity, poses[entity])
    return scene.subtrees(name for name in near if containment(body, scene.body(name, poses[name])) >= WALLED)


def _last_resort_penalty(group: GroupState, entity: str, failure: Failure) -> float:
    """Raises if another hand holds the entity: no handover is chosen whose giver cannot back straight out."""
    if group.state.holder(entity, group.resource):
        raise failure
    return 1
