"""Base placement: where a mobile base is to stop, and its path there."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

import numpy as np

from eisa.geometry.transform import Array, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import PoseIn
from eisa.isa.quantities import Duration
from eisa.isa.references import THE_BASE
from eisa.isa.spatial import Tolerance
from eisa.model.torso import UPRIGHT
from eisa.planning.base.blockers import blockage
from eisa.planning.base.footprint import FootprintChecker, turn_rad
from eisa.planning.base.path import THERE_M, THERE_RAD, plan_base_path
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.samplers.protocols import BasePoseSampler
from eisa.planning.stage import BASE, Choice, Hint, Rejection, Solution, Solutions, Stage
from eisa.planning.stages.move_to import pose_value

MAX_POSES = 12
MAX_UNREACHED = 3
REMAINS = Duration(0.2)


class ChooseBasePose(Stage):
    """Samples base poses until the work that follows can be done from one. Its segment's path is of those poses.

    `refusal` is that of a base that must not move, as when it could not see where it goes.
    """

    max_path_failures = 6

    def __init__(
        self,
        footprint: FootprintChecker,
        sampler: BasePoseSampler,
        tolerance: Tolerance,
        hint: Hint | None = None,
        refusal: Failure | None = None,
    ) -> None:
        self._footprint = footprint
        self._sampler = sampler
        self._tolerance = tolerance
        self._hint = hint
        self._refusal = refusal
        self._unreached: list[Array] = []

    def solutions(self, group: GroupState) -> Solutions:
        footprint = self._footprint
        for pose in self._poses():
            stays = pose is footprint.start
            if stays and footprint.edge(pose):
                continue
            if not _is_there(footprint.start, pose):
                _check_upright(group)
            after = group if stays else group.with_base_at(footprint.placed(pose))
            goal = PoseIn(subject=THE_BASE, pose=pose_value(after.base, tolerance=self._tolerance), hold_for=REMAINS)
            transit = None if _is_there(footprint.start, pose) else partial(self._drive, pose)
            cause = yield Solution(after, (), goal, transit, choices=(BASE,), sample=None if stays else pose)
            if len(self._unreached) == MAX_UNREACHED:
                return
            if not stays and isinstance(cause, Rejection) and cause.failure.error.code == Code.NO_FREE_SPOT:
                return  # there is no more room from elsewhere
        raise Failure(Code.GOAL_IN_COLLISION, "the robot has no room to stand at its goal")

    def only_stay(self) -> bool:
        """Gives up each pose but the one that it stands at, and tells whether that is among the best."""
        try:
            best = next(iter(self._sampler(self._footprint)), None)
        except Failure:
            return False
        if best is None or not _is_there(self._footprint.start, best):
            return False
        self._hint = None
        self._sampler = lambda _: iter([best])
        return True

    def depends(self, group: GroupState) -> set[Choice]:
        return set()

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        return (self._unreached and blockage(self._footprint, self._unreached)) or failure

    def _poses(self) -> Iterable[Array]:
        if self._hint and not self._footprint.collision(self._hint.sample):
            yield self._hint.sample
        yield from islice(self._sampler(self._footprint), MAX_POSES)

    def _drive(self, pose: Array) -> list[PathSegment]:
        if self._refusal:
            raise self._refusal
        try:
            return [PathSegment("transit", np.array(plan_base_path(self._footprint, pose)))]
        except Failure:
            self._unreached.append(pose)
            raise


def _check_upright(group: GroupState) -> None:
    """Raises unless the torso, if there is one, is in the posture in which the base may move."""
    torso = group.scene.assembly.robot.body.torso
    for name, position in zip(torso.joints if torso else (), group.state.torso.tolist(), strict=True):
        if abs(position) > UPRIGHT:
            cause = (
                f"the robot moves about only upright, and {name!r} is at {position:.2f}, not within {UPRIGHT:g} of 0"
            )
            raise Failure(Code.UNSATISFIED, f"{cause}; CONFIGURE it to `upright` or `stowed` first", joint=name)


def _is_there(start: Array, pose: Array) -> bool:
    return norm((pose - start)[:2]) < THERE_M and abs(turn_rad(start[2], pose[2])) < THERE_RAD
