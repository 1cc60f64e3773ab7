"""Letting go with both hands at once, and backing both away."""

from collections.abc import Iterator

from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Release
from eisa.isa.predicates import AllOf, Clearance, Grasped, Not, Predicate
from eisa.isa.quantities import Length
from eisa.isa.references import EntityRef
from eisa.planning.collision import CollisionChecker
from eisa.planning.group import PAD_GIVE_M, STANDOFFS_M, GroupState, PathSegment
from eisa.planning.jaws import held_width_m, least_gap_m, release_gap_m
from eisa.planning.pair.group import PairState
from eisa.planning.stage import Rejection, Solution, Solutions, Stage
from eisa.planning.stages.release import fallen

PARTING_M = 0.008  # between a hand that has pressed and the face, once it has let go


class OpenBothHands(Stage):
    """Opens both hands' jaws, or moves two hands that press apart, and predicts where the load comes to rest."""

    def __init__(self, release: Release) -> None:
        self._release = release

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState) and group.load
        subject = self._release.object
        after = group
        for hand in group.hands:
            after = after.after(after.hands[group.names.index(hand.resource)].opened(self._gap_m(hand)))
        path = self._parting(group, after) if group.load.grasp.presses else group.joints[None]
        after = after.at(path[-1])
        for side in (0, 1):
            after = after.after(after.hands[side].with_grasp_target(None))
        goals: list[Predicate] = [Not(of=Grasped(object=subject, resource=hand.selector)) for hand in group.hands]
        if separation_m := self._release.separation:
            goals += _clearances(group, subject, separation_m)
        opening = PathSegment("open", path, after.state.gaps_m[group.resource])
        rested = after.moving(fallen(group, group.load))
        yield Solution(rested, (opening,), AllOf(of=tuple(goals)), handled=group.scene.subtree(subject.id))

    def _gap_m(self, hand: GroupState) -> float:
        assert hand.load
        if hand.load.grasp.presses:
            return hand.load.grasp.width_m
        apart_m = held_width_m(hand, hand.load) + 2 * (self._release.separation or 0)
        return max(release_gap_m(hand, hand.load), least_gap_m(hand, apart_m))

    def _parting(self, held: PairState, empty: PairState) -> Array:
        """Fingers that have given under the squeeze spring back, so each hand goes that much further."""
        entity = self._release.object.id
        targets = []
        for hand in held.hands:
            assert hand.load and hand.load.grasp.shared
            sunk_m = max(0, -held.scene.distance_m(empty.state, hand.limb.hand, held.scene.subtree(entity), 1))
            outward = -held.state.poses[entity].rotation @ hand.load.grasp.shared.inward
            targets.append(hand.tool.shifted(outward * (sunk_m + PARTING_M + (self._release.separation or 0))))
        return empty.lines(targets, _brushing_checker(empty, entity))


class RetreatBothHands(Stage):
    """Moves both hands straight away until each is `clearance` from the entity, and by `travel_m` if there is room."""

    def __init__(self, entity: EntityRef, clearance: Length, travel_m: float) -> None:
        self._entity = entity
        self._clearance = clearance
        self._travel_m = travel_m

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        name = self._entity.id
        parts = group.scene.subtree(name)
        least_m = self._clearance
        checker = _brushing_checker(group, name)
        goal = AllOf(of=tuple(_clearances(group, self._entity, least_m)))
        for distance_m in (self._travel_m, STANDOFFS_M[1] + least_m, STANDOFFS_M[2] + least_m, least_m):
            for directions in zip(*(_ways_out(hand, name) for hand in group.hands), strict=True):
                targets = [
                    hand.tool.shifted(way * distance_m) for hand, way in zip(group.hands, directions, strict=True)
                ]
                try:
                    path = group.lines(targets, checker)
                except Failure as blocked:
                    yield Rejection(blocked)
                    continue
                after = group.at(path[-1])
                if group.scene.distance_m(after.state, group.limb.hand, parts, 1 + least_m) > least_m + 0.001:
                    yield Solution(after, (PathSegment("depart", path),), goal, handled=parts)
        cause = f"no straight move takes both hands {least_m:g} m clear of {name!r}"
        raise Failure(Code.OUT_OF_REACH, cause, entity=name, distance_m=least_m)


def _ways_out(hand: GroupState, entity: str) -> Iterator[Array]:
    """The way that it points back, level away from the entity, between that and up, and up."""
    away = (hand.tool.position - hand.scene.center(entity, hand.state.poses)) * (1, 1, 0)
    away = away / max(norm(away), 1e-9)
    yield from (-hand.tool.rotation[:, 2], away, (away + UP) / norm(away + UP), UP)


def _brushing_checker(pair: PairState, entity: str) -> CollisionChecker:
    checker = pair.checker().allow(pair.limb.hand, pair.scene.subtree(entity), -PAD_GIVE_M)
    return checker.allow_contacts_at(pair.joints)


def _clearances(pair: PairState, entity: EntityRef, least_m: Length) -> list[Predicate]:
    return [Clearance(subject=hand.selector, obstacles=(entity,), distance=least_m) for hand in pair.hands]
