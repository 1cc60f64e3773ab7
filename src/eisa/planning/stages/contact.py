"""What the stages of an EXERT share, and the stage that brings the hand up to one."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Exert
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.stage import Fallback, Solution, Solutions, TargetStage, posture_of
from eisa.planning.stages.move_to import tool_at
from eisa.planning.stroke import Stroke

PIVOT_RAD = 0.1  # by which work may lever a tool round between the pads
WIDEST_GAP_M = 0.06  # that the hand crosses between the end of its approach and its target
GAP_STEP_M = 0.0005


class Pace(NamedTuple):
    """How the executor will do the work: its speeds in a `slide` and in a `drive`, and its force in a `bear`."""

    slide_m_s: float
    drive_m_s: float
    bearing_n: float


class ContactStage(TargetStage):
    """One kind of work by contact. `stroke` is that of the joint which the effect is about, if there is one."""

    max_solutions = 3

    def __init__(self, exert: Exert, stroke: Stroke | None, pace: Pace) -> None:
        self.exert = exert
        self.pace = pace
        self.stroke = stroke

    @abstractmethod
    def serves(self, group: GroupState) -> bool:
        """Whether this is the kind of work that the EXERT asks for, given what the hand holds."""

    def solution(
        self,
        after: GroupState,
        segments: Sequence[PathSegment],
        transit: Callable[[], list[PathSegment]] | None = None,
    ) -> Solution:
        """A solution that may touch the target, and is verified by the effect."""
        return Solution(
            after,
            tuple(segments),
            self.exert.effect_goal,
            transit,
            choices=(posture_of(after),) if transit else (),
            handled=after.scene.subtree(self.exert.target.id),
            rubbing=rubbing(after, self.exert),
        )


class ApproachContact(TargetStage):
    """Goes to where a stage of contact work begins its straight approach."""

    max_solutions = 3

    def __init__(self, work: ContactStage, entity: str) -> None:
        self._work = work
        self._entity = entity

    def solutions(self, group: GroupState) -> Solutions:
        for item in self._work.solutions(group):
            if not isinstance(item, Solution):
                yield item
                continue
            if group.load and not group.load.jointed:
                yield Fallback(partial(self._pivot_penalty, group))
            after = group.at(item.segments[0].path[0] if item.segments else item.after.joints)
            if not group.load:
                after = after.opened(item.after.state.gaps_m[group.resource])
            yield Solution(after, (), tool_at(after, self._entity), item.transit, choices=item.choices)

    def _pivot_penalty(self, group: GroupState) -> float:
        """Zero if the work can still be done once the tool has pivoted in the jaws."""
        return float(not all(self._is_possible(_pivoted(group, angle_rad)) for angle_rad in (PIVOT_RAD, -PIVOT_RAD)))

    def _is_possible(self, group: GroupState) -> bool:
        with suppress(Failure):
            return any(isinstance(item, Solution) for item in self._work.solutions(group))
        return False


def _pivoted(group: GroupState, angle_rad: float) -> GroupState:
    assert group.load
    turn = Transform(np.zeros(3), rotation_about(np.array([0, 1.0, 0]), angle_rad))
    grips = {name: turn @ grip for name, grip in group.load.grips.items()}
    return group.holding(replace(group.load, grips=grips)).at(group.joints)


def force_direction(group: GroupState, exert: Exert) -> Array:
    """The unit direction of the EXERT's wrench goal, in the world."""
    direction = group.frames.frame(exert.wrench_goal.frame).rotation @ np.array(exert.wrench_goal.direction)
    return np.asarray(direction / norm(direction))


def gap_to_m(group: GroupState, entity: str, direction: Array) -> float:
    """How far the hand goes along a direction before it, or its load, meets the entity. Raises if it misses."""
    scene = group.scene
    names = frozenset(scene.collider.names)
    checkers = [group.checker(0, "hand"), *([group.checker(0, "load")] if group.load else [])]
    gap_m = WIDEST_GAP_M
    for checker in checkers:
        checker.allow(names, names, -math.inf).allow(group.limb.hand | group.carried, scene.subtree(entity), 0)
        steps_m = np.arange(0, gap_m, GAP_STEP_M).tolist()
        gap_m = next((each for each in steps_m if checker.collision_at(group.tool.shifted(direction * each))), gap_m)
    if gap_m == WIDEST_GAP_M:
        raise Failure(Code.NO_CONTACT, f"a push from there would miss {entity!r}", entity=entity)
    return gap_m


def rubbing(group: GroupState, exert: Exert) -> float:
    """The coefficient of friction between a wiping tool and its surface, or zero for other work."""
    if group.load is None or exert.interaction != "wipe":
        return 0
    return min(group.scene.entities[name].friction for name in (exert.target.id, group.load.entity))
