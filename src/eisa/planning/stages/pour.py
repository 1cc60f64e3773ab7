"""Tipping a held container over another, about its lip, and righting it again."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from eisa.geometry.convex import ConvexSet
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.constraints import SPILL_RAD
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.jaws import held_width_m
from eisa.planning.scene import NOWHERE
from eisa.planning.stage import Choice, Fallback, Rejection, Solution, Solutions, posture_of, prefixed
from eisa.planning.stages.carry import CarryStage
from eisa.planning.stages.pick import GraspTest
from eisa.planning.state import AttachedObject

TIPPED_RAD = math.radians(115)
STEEP_RAD = np.radians([140, 132, 124]).tolist()  # for contents that must slide, as steep as there is room for
ABOVE_RIM_M = (0.015, 0.03, 0.045, 0.06)  # higher if the hand is too wide
ROOM_M = 0.004
LEAST_ROOM_M = 0.002  # a grasp is chosen for the first, since the load will sit a little otherwise
STEPS = 24
SIDE_ON = 0.75  # a hand that points down more than this is over the opening


class Pour(CarryStage):
    """Carries the load level to just over the container, and tips it so that what spills lands in the middle."""

    relations = ("pouring_into",)
    max_solutions = 3

    def grasp_test(self) -> GraspTest:
        return _SideOn()

    def solutions(self, group: GroupState) -> Solutions:
        load = group.load
        assert load
        container = self.relation.entity.id
        target = group.scene.solid(container).moved(group.state.poses[container])
        high = target.vertices.max(axis=0)
        middle = np.array([*(target.vertices.min(axis=0) + high)[:2] / 2, high[2]])
        if target.encloses((middle - UP * 0.01)[None])[0] < 1 or target.cast(middle, -UP)[0] < 0.01:
            failure = Failure(Code.NO_FREE_SPOT, f"{container!r} has no opening to pour into", entity=container)
            yield Rejection(failure, depends=frozenset())
            return
        _SideOn().penalty(group)
        group.check_reach(middle, repr(container), 0.1)
        contents = (group.scene.entities[name] for name in load.grips if name != load.entity)
        if any(shape.kind != "sphere" for content in contents for shape in content.shapes):
            for tipped_rad in STEEP_RAD:
                yield from self._tippings(group, target, middle, ROOM_M, tipped_rad)
        yield from self._tippings(group, target, middle, ROOM_M, TIPPED_RAD)
        yield Fallback()
        yield from self._tippings(group, target, middle, LEAST_ROOM_M, TIPPED_RAD)

    def _tippings(
        self, group: GroupState, target: ConvexSet, middle: Array, room_m: float, tipped_rad: float
    ) -> Solutions:
        load = group.load
        assert load
        emptied = _emptied(group, load)
        checker = emptied.checker(room_m).allow_contacts_at(group.joints).allow(emptied.carried, load.grips, -math.inf)
        level = replace(group, constraints=replace(group.constraints, tilt_rad=SPILL_RAD))
        container = self.relation.entity.id
        for tools in _sample_tippings(group, load, target, middle, tipped_rad):
            try:
                path = emptied.follow(tools[1:], checker, emptied.approach(tools[0], UP, (), checker)[0])
                tipped = emptied.at(path[-1])
                tipped.follow(_righting_poses(tipped, load)[1:], tipped.checker().allow_contacts_at(path[-1]))
            except Failure as failure:
                cause = prefixed(f"{self.entity!r} cannot be tipped over {container!r}", failure)
                yield Rejection(cause, rank=failure.error.code != Code.OUT_OF_REACH)
                continue
            after = _poured(group.at(path[-1]), load, container)
            segments = (PathSegment("tip", path),)
            yield Solution(
                after, segments, self.held_as_in(after), level.transit(path[0]), choices=(posture_of(group),)
            )


class Right(CarryStage):
    """Turns a tipped load upright again: about its lip, or else by any free path."""

    relations = ("upright",)

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) | {posture_of(group)}

    def solutions(self, group: GroupState) -> Solutions:
        assert group.load
        tools = _righting_poses(group, group.load)
        checker = group.checker().allow_contacts_at(group.joints)
        try:
            path = group.follow(tools[1:], checker)
        except Failure as failure:  # near a joint's limit, since the load has shifted in the jaws
            yield Rejection(failure, rank=1)
            yield Fallback()
            (joints,) = group.approach(tools[-1], UP, (), checker)
            yield Solution(group.at(joints), (), self.held_as_in(group.at(joints)), group.transit(joints))
            return
        after = group.at(path[-1])
        yield Solution(after, (PathSegment("tip", path),), self.held_as_in(after))


class _SideOn(GraspTest):
    """Whether the hand is clear of the load's opening."""

    def penalty(self, holding: GroupState) -> float:
        load = holding.load
        assert load
        if -(load.grip.rotation @ load.rest_rotation[2])[2] >= SIDE_ON:
            cause = f"{load.entity!r} cannot be poured: the hand is over its opening"
            raise Failure(Code.NO_GRASP, cause, entity=load.entity)
        return 0


def _sample_tippings(
    group: GroupState, load: AttachedObject, target: ConvexSet, middle: Array, tipped_rad: float
) -> Iterator[list[Transform]]:
    """The tool's poses from upright to tipped, for each height over the rim, heading and direction of pouring."""
    vertices = group.scene.solid(load.entity).vertices
    outward = (middle - group.arm.shoulder) * [1, 1, 0]
    facing = (load.rest_rotation @ load.grip.rotation.T)[:, 2]
    square = math.atan2(cross(facing, outward)[2], facing[:2] @ outward[:2])
    for above_m, yaw in product(ABOVE_RIM_M, square + np.radians([0, 30, -30, 60, -60, 90, -90])):
        upright = rotation_about(UP, yaw) @ load.rest_rotation
        forward = rotation_about(UP, yaw) @ facing * [1, 1, 0]
        standing = vertices @ upright.T
        center = (standing.min(axis=0) + standing.max(axis=0)) / 2
        top = center + UP * (standing[:, 2].max() - center[2])
        for way in (side / norm(side) for side in (cross(UP, forward), cross(forward, UP), forward)):
            lip = upright.T @ (top + way * ((standing - center) @ way).max())
            spout = middle - way * 0.2 * target.cast(middle - UP * 0.01, -way)[0]
            turns = [rotation_about(cross(UP, way), angle) @ upright for angle in np.linspace(0, tipped_rad, STEPS)]
            yield _about_lip(vertices, lip, spout + UP * above_m, turns, load)


def _righting_poses(group: GroupState, load: AttachedObject) -> list[Transform]:
    """The tool's poses back upright by the least turn, rising so that no part goes lower than the lowest is now."""
    pose = group.state.poses[load.entity]
    vertices = group.scene.solid(load.entity).vertices
    up = pose.rotation @ load.rest_rotation[2]
    axis = cross(up, UP)
    angle = math.acos(min(1, max(-1, up[2])))
    if norm(axis) < 1e-6:
        axis = group.tool.rotation[:, 2]
    lip = vertices[np.argmin(vertices @ pose.rotation[2])]
    turns = [rotation_about(axis, each) @ pose.rotation for each in np.linspace(0, angle, STEPS)]
    return _about_lip(vertices, lip, pose.apply(lip), turns, load)


def _poured(group: GroupState, load: AttachedObject, container: str) -> GroupState:
    """With the contents heaped where the container is, as a plan must assume."""
    middle = group.scene.center(container, group.state.poses)
    return _emptied(group, load).moving({name: Transform.of(middle) for name in load.grips if name != load.entity})


def _emptied(group: GroupState, load: AttachedObject) -> GroupState:
    spilt = {name: NOWHERE for name in load.grips if name != load.entity}
    grasp = load.grasp._replace(width_m=held_width_m(group, load))
    return group.holding(replace(load, grasp=grasp, grips={load.entity: load.grip})).moving(spilt)


def _about_lip(vertices: Array, lip: Array, floor: Array, turns: list[Array], load: AttachedObject) -> list[Transform]:
    """The tool's poses that keep the lip over a point, and the whole load just above it."""
    lifts = np.array([-((vertices - lip) @ turn[2]).min() for turn in turns])
    smooth = np.convolve(np.pad(lifts, 2, "reflect", reflect_type="odd"), np.hanning(7)[1:-1] / 3, "valid")
    to_tool = load.grip.inverse()
    return [Transform(floor + UP * lift - turn @ lip, turn) @ to_tool for turn, lift in zip(turns, smooth, strict=True)]
