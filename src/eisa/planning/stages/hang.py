"""Hanging something by its crook on a peg or a rail, both found from their shapes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.group import GroupState
from eisa.planning.samplers.base_pose import reach_from_somewhere
from eisa.planning.stage import Fallback, Rejection, Solutions, prefixed
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.lower import HandRoom, touch_down
from eisa.planning.stages.pick import GraspTest
from eisa.planning.state import AttachedObject

LEVEL = math.sin(math.radians(25))
SHORTEST_M = 0.04
THICKEST_M = 0.04
ABOVE_M = 0.02  # the peg, as the crook is passed over it
OFF_PLUMB_M = np.linspace(-0.04, 0.04, 21)
OFF_PLUMB_RAD = math.radians(25)  # from a crook further aside it would swing
EASY_TURN_RAD = math.radians(40)
THREADING_M = (0.14, 0.1, 0.06)
ALONG_A_PEG = (0, 0.15, -0.15, 0.3, -0.3)  # of its length, from its middle


class Peg(NamedTuple):
    """A level bar that something can hang from. `top` is a point of its upper side."""

    top: Array
    axis: Array
    thickness_m: float


class Hanging(NamedTuple):
    """The load's pose with the peg through its crook, and how far it then goes down."""

    pose: Transform
    axis: Array
    drop_m: float


def sample_hangings(group: GroupState, load: AttachedObject, support: str) -> Iterator[Hanging]:
    """The collision-free poses with a peg through the load's crook. Raises if there is none."""
    pegs = list(_pegs(group, support))
    if not pegs:
        cause = f"{support!r} has no peg: nothing level, over {SHORTEST_M:g} m long and under {THICKEST_M:g} m thick"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=support)
    (crook, room_m) = _crook(group, load)
    solid = group.scene.solid(load.entity)
    checker = group.checker(0.003, "load")
    to_tool = load.grip.inverse()
    blocked = None
    found = False
    level = load.rest_rotation[:, np.abs(load.rest_rotation[2]).round(2).argmin()]
    for peg, quarter in product(pegs, range(4)):
        yaw = math.atan2(peg.axis[1], peg.axis[0]) - math.atan2(level[1], level[0]) + quarter * math.pi / 2
        rotation = rotation_about(UP, yaw) @ load.rest_rotation
        drop_m = min(ABOVE_M, (room_m - peg.thickness_m) / 2)
        pose = Transform(peg.top + UP * drop_m - rotation @ crook, rotation)
        across = cross(peg.axis, UP)
        within = pose.apply(crook) - UP * peg.thickness_m / 2
        if drop_m < 0.003 or not np.isfinite(solid.moved(pose).cast(within, np.array([across, -across]))).all():
            continue  # open to one side, it would slide off
        if np.isfinite(solid.moved(pose).cast(within, np.array([peg.axis, -peg.axis]))).any():
            continue  # a hollow, such as a lying mug's, is no loop
        if hit := checker.collision_at(pose @ to_tool):
            blocked = blocked or hit
        else:
            found = True
            yield Hanging(pose, peg.axis, drop_m)
    if not found:
        where = f"{load.entity!r} fits on no peg of {support!r}"
        raise (
            blocked.failure(Code.NO_FREE_SPOT, f"{where}: at the best")
            if blocked
            else Failure(Code.NO_FREE_SPOT, where)
        )


class Hang(CarryStage):
    """Passes the load's crook along a peg, and lowers it until the peg bears it."""

    relations = ("hanging_from",)
    max_solutions = 12

    def grasp_test(self) -> GraspTest:
        return _RoomAtPeg(self.relation.entity.id)

    def work_points(self, group: GroupState) -> list[Array]:
        return [peg.top for peg in _pegs(group, self.relation.entity.id, shares=(0,))]

    def solutions(self, group: GroupState) -> Solutions:
        load = group.load
        assert load
        support = self.relation.entity.id
        self.check_support(group, support)
        try:
            hangings = list(sample_hangings(group, load, support))
        except Failure as failure:
            yield Rejection(failure, depends=frozenset())
            return
        held = group.state.poses[load.entity]
        hangings.sort(key=lambda hanging: round(hanging.pose.angle_to(held), 3))
        checker = group.checker()
        arm_checker = group.checker().allow(group.carried | group.limb.hand, group.scene.entities, -math.inf)
        for (pose, axis, drop_m), side in product(hangings, (1, -1)):
            if group.scene.whole_body and pose.angle_to(held) > EASY_TURN_RAD:
                yield Fallback()  # to turn the whole robot is easier than to turn the load with a short arm
            try:
                path = group.approach(pose @ load.grip.inverse(), axis * side, THREADING_M, checker)
                solution = touch_down(group, [path], drop_m, self.request, self.relation)
                if hit := arm_checker.first_collision(solution.segments[-1].path):
                    raise hit.failure(Code.GOAL_IN_COLLISION, "as it is let down")
                yield solution
            except Failure as failure:
                cause = prefixed(f"{self.entity!r} cannot be hung on {support!r}", failure)
                yield Rejection(cause, rank=failure.error.code != Code.OUT_OF_REACH)


class _RoomAtPeg(GraspTest):
    """Whether the hand has room to thread the load onto some peg and to let it down."""

    def __init__(self, support: str) -> None:
        self._support = support
        self._hangings: list[Hanging] | None = None
        self._reaches: Callable[[Transform], bool] = lambda tool: True

    def penalty(self, holding: GroupState) -> float:
        assert holding.load
        if self._hangings is None:
            self._hangings = []
            self._reaches = reach_from_somewhere(holding)
            with suppress(Failure):  # no grasp is to blame, as the stage will say
                self._hangings = list(sample_hangings(holding, holding.load, self._support))
        checker = holding.checker(0, "hand")
        to_tool = holding.load.grip.inverse()
        poses = (
            pose for pose, _, drop_m in self._hangings if not checker.collision_at(pose.shifted(-UP * drop_m) @ to_tool)
        )
        if self._hangings and not ((tool := HandRoom(holding).fits_any(poses)) and self._reaches(tool)):
            raise Failure(Code.NO_FREE_SPOT, "the hand has no room at the peg")
        return 0


def _pegs(group: GroupState, support: str, shares: Sequence[float] = ALONG_A_PEG) -> Iterator[Peg]:
    poses = group.state.poses
    for name in sorted(group.scene.subtree(support)):
        for part in group.scene.solid(name).moved(poses[name]).parts:
            middle = part.vertices.mean(axis=0)
            axes = np.linalg.svd(part.vertices - middle, full_matrices=False)[2]
            length_m, *across_m = np.ptp(part.vertices @ axes.T, axis=0)
            if (
                abs(axes[0, 2]) < LEVEL
                and length_m >= max(SHORTEST_M, 2 * max(across_m))
                and max(across_m) <= THICKEST_M
            ):
                thickness_m = float(np.ptp(part.vertices @ cross(axes[0], cross(UP, axes[0]))))
                for share in shares:
                    yield Peg(middle + axes[0] * share * length_m + UP * thickness_m / 2, axes[0], thickness_m)


def _crook(group: GroupState, load: AttachedObject) -> tuple[Array, float]:
    """In the load's frame: its highest underside that is about plumb over its center of mass, and the room below."""
    poses = group.state.poses
    (x, y, up) = load.rest_rotation
    center = poses[load.entity].inverse().apply(group.scene.center_of([load.entity], poses))
    origins = np.array([center + a * x + b * y for a, b in product(OFF_PLUMB_M, repeat=2)])
    enter, leave, _, _ = group.scene.solid(load.entity).spans(origins, up)
    below = np.where(enter[:, None] < enter[..., None], leave[:, None], -1).max(axis=2)
    heights = np.where(np.isfinite(enter) & (enter > 0) & (below < enter - 0.01), enter, -np.inf)
    if np.isfinite(top_m := heights.max()):
        rows, parts = np.nonzero(heights > top_m - 0.002)
        foot = origins[rows].mean(axis=0)
        if math.atan2(norm(foot - center), top_m) < OFF_PLUMB_RAD:
            return foot + up * top_m, float(np.median(top_m - below[rows, parts]))
    raise Failure(
        Code.NO_FREE_SPOT, f"{load.entity!r} has no hook or loop above its center of mass", entity=load.entity
    )
