"""The choice of a grasp on a mechanism's handle."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from eisa.geometry.transform import Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.group import PAD_GIVE_M, GroupState
from eisa.planning.ik import EXACT
from eisa.planning.jaws import clear_gap_m
from eisa.planning.samplers.handle import sample_handle_grasps, sample_slanted_grasps
from eisa.planning.samplers.synergies import sample_by_synergy
from eisa.planning.stage import Fallback, Rejection, Solutions
from eisa.planning.stages.articulation import AWKWARD, STRAINED
from eisa.planning.stages.pick import ApproachGrasp, ChooseGrasp, Pick, chosen
from eisa.planning.state import GraspTarget, ParallelGrasp
from eisa.planning.stroke import Stroke, grip_point

SAME_HOLD_M = 0.01
TRIES_AN_ATTITUDE = 2
SHORT_TRIES = 8  # grasps that fall short of the full stroke, before the best of them is taken
BACKWARD_STEPS = 19


class ChooseHandleGrasp(ChooseGrasp):
    """Samples grasps of a handle, and skips those that are much like one that was found wanting."""

    def __init__(self, pick: Pick, stroke: Stroke | None) -> None:
        super().__init__(pick)
        self._stroke = stroke
        self._usable = False  # whether some grasp allows the stroke, if not all of it

    def solutions(self, group: GroupState) -> Solutions:
        entity = self.entity
        group.check_reach(grip_point(group, entity), f"the handle of {entity!r}", 0.02)
        strained_holds = set[bytes]()
        tried = Counter[bytes]()
        short = 0
        for grasp in chain(self._hinted(group), self._samples(group)):
            hold = ((grasp.contact / SAME_HOLD_M).round() + 0).tobytes()
            attitude = (grasp.tool.rotation.round(1) + 0).tobytes() + (grasp.synergy or "").encode()
            if hold in strained_holds or tried[attitude] >= TRIES_AN_ATTITUDE:
                continue
            tool = group.state.poses[entity] @ grasp.tool
            hand = group.shaped(grasp.synergy)
            try:
                where = f"no grasp of the handle of {entity!r} is clear: at the best"
                target = GraspTarget(entity, grasp, clear_gap_m(hand, entity, tool, grasp.width_m, where))
                _check_closes(hand, entity, tool, grasp.width_m, where)
            except Failure as failure:
                yield Rejection(failure, cost=0)
                continue
            approach = (
                _ApproachForStroke(self.pick, target, self._stroke)
                if self._stroke
                else ApproachGrasp(self.pick, target)
            )
            cause = yield chosen(group, target, (approach,))
            penalty = cause.penalty if isinstance(cause, Fallback) and not callable(cause.penalty) else AWKWARD
            self._usable |= penalty < AWKWARD
            short += penalty < STRAINED
            if STRAINED <= penalty < AWKWARD:  # the strain depends on where the handle is held, and hardly on how
                strained_holds.add(hold)
            else:
                tried[attitude] += 1
            if short >= SHORT_TRIES:
                return

    def _samples(self, group: GroupState) -> Iterator[ParallelGrasp]:
        query = self.pick.query
        yield from sample_by_synergy(group, query, partial(sample_handle_grasps, query=query))
        for grasp in sample_by_synergy(group, query, partial(sample_slanted_grasps, query=query)):
            if self._usable:  # a slanted grasp is less sure, so a last resort
                return
            yield grasp


def _check_closes(group: GroupState, entity: str, tool: Transform, width_m: float, where: str) -> None:
    """Raises if a jaw would close on what the handle is fixed to, and so never reach the handle."""
    parts = group.scene.subtree(entity)
    names = frozenset(group.scene.collider.names)
    checker = group.opened(width_m).checker(0, "hand").allow(names, names, -math.inf)
    if hit := checker.allow(group.limb.hand, parts, -PAD_GIVE_M).collision_at(tool):
        raise hit.failure(Code.NO_GRASP, where)


class _ApproachForStroke(ApproachGrasp):
    """Takes the one IK solution that leaves the joints room for as much of the stroke as can be."""

    max_solutions = 1

    def __init__(self, pick: Pick, target: GraspTarget, stroke: Stroke) -> None:
        super().__init__(pick, target)
        self._stroke = stroke

    def seed(self, group: GroupState) -> GroupState:
        stroke = self._stroke
        tool = group.state.poses[self.entity] @ self._target.grasp.tool
        least = _start_of(group, stroke.shortened(), tool)
        if least is None or stroke.enough is None:
            return least or group
        return _start_of(group, stroke, tool) or _start_of(group, stroke.shortened(0.5), tool) or least


def _start_of(group: GroupState, stroke: Stroke, tool: Transform) -> GroupState | None:
    """A posture from which the arm can make the stroke, found by going through it backward."""
    motion = stroke.motion(group)
    travel = stroke.travel(group)
    for joints, miss in group.arm.solutions(motion.shift(travel) @ tool, group.joints):
        if miss < EXACT and len(path := motion.follow(group.arm, joints, -travel, BACKWARD_STEPS)) > BACKWARD_STEPS:
            return group.at(path[-1])
    return None
