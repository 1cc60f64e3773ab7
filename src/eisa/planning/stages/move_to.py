"""Free-space motion of the tool: to a pose, or into a configuration that the robot publishes."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import Condition, PoseIn
from eisa.isa.spatial import ENTITY_ORIGIN, WORLD, Placement, PoseSE3, Position, Tolerance
from eisa.planning.group import GroupState, position_text
from eisa.planning.samplers.carrying_posture import carrying_postures, levelled_postures
from eisa.planning.stage import Fallback, Rejection, Solution, Solutions, TargetStage, posture_of
from eisa.robots.description import STOWED
from eisa.robots.torso import TORSO

TIGHT_COST = 40
IN_POSTURE = 1e-3  # meters or radians, within which a torso is left as it is


class MoveTo(TargetStage):
    """Takes the tool to one of some poses. If it can meet none and `may_turn`, it turns as little as IK needs."""

    max_solutions = 3

    def __init__(self, targets: Sequence[Transform], goal: Condition, *, may_turn: bool) -> None:
        self._targets = targets
        self._goal = goal
        self._may_turn = may_turn

    def solutions(self, group: GroupState) -> Solutions:
        checker = group.checker().allow_contacts_at(group.joints)
        for free in (False, True) if self._may_turn else (False,):
            for target in self._targets:
                try:
                    group.check_reach(target.position, f"the goal {position_text(target)}")
                    for (joints,) in group.approaches(target, UP, (), checker, free=free):
                        yield _move(group, joints, self._goal)
                except Failure as failure:
                    yield Rejection(failure, rank=failure.error.code != Code.OUT_OF_REACH)


class MoveToNamedPose(TargetStage):
    """Takes the arm into a named configuration; with a load, into the nearest posture that keeps that upright.

    A torso `must` go into it too, `may` if it is free to, or `stays` as it is. Without `arm`, that only minds its load.
    """

    def __init__(self, name: str, torso: Literal["must", "may", "stays"] = "may", *, arm: bool = True) -> None:
        self._arm = arm
        self._name = name
        self._torso = torso

    def solutions(self, group: GroupState) -> Solutions:
        parts = group.scene.assembly.robot.body.postures[self._name]
        own = group.state.joints[group.resource]
        own = np.array(parts.get(group.limb.manipulator.arm_part, own)) if self._arm else own
        torso = np.array(parts.get(TORSO, ()))
        if np.abs(torso - group.state.torso).max(initial=0) > IN_POSTURE:
            if self._torso == "must":
                check_torso_free(group, self._name)
            if self._torso != "stays" and not group.torso_still:
                yield from self._moves(group, np.append(torso, own))
            if self._torso == "must":
                raise Failure(Code.OUT_OF_REACH, f"no posture near {self._name!r} keeps the load upright")
        yield from self._moves(group.with_torso_still(), np.append(group.state.torso, own))
        raise Failure(Code.OUT_OF_REACH, f"no posture near {self._name!r} keeps the load upright")

    def _postures(self, group: GroupState, named: Array) -> Iterator[Array]:
        if not group.load:
            yield named
            return
        if self._name == STOWED and self._arm:
            yield from carrying_postures(group, named[: len(group.state.torso)])
        yield from levelled_postures(group, named)

    def _moves(self, group: GroupState, named: Array) -> Solutions:
        if group.scene.whole_body and not group.load:  # a hand that is still lined up keeps the torso from others
            group = group.with_grasp_target(None)
        checker = group.checker().allow_contacts_at(group.joints)
        tight = []
        for joints in self._postures(group, named):
            if hit := checker.collision(joints):
                yield Rejection(hit.failure(Code.GOAL_IN_COLLISION, f"in the configuration {self._name!r}"), rank=1)
            elif _may_swing_into_arm(group.at(joints)):
                tight.append(joints)
            else:
                yield _move(group, joints, tool_at(group.at(joints)))
        for joints in tight:
            yield Fallback(cost=TIGHT_COST)
            yield _move(group, joints, tool_at(group.at(joints)))


def check_torso_free(group: GroupState, name: str) -> None:
    """Raises if the torso cannot go into this configuration, since another arm must stay where it is."""
    if group.torso_still:
        cause = f"the torso cannot go into {name!r}: it would carry off another arm, which is at work or holds on"
        raise Failure(Code.CONTRADICTION, f"{cause}; free that arm first", constraint="torso")


def _may_swing_into_arm(group: GroupState) -> bool:
    """Whether a load with parts that dangle is within the clearance of free motion from the robot."""
    scene = group.scene
    if not (group.load and scene.dangles(group.load.entity)):
        return False
    links = scene.assembly.robot_bodies - group.limb.hand
    return scene.distance_m(group.state, group.carried, links, 1) < group.tolerances.transit_clearance_m


def _move(group: GroupState, joints: Array, goal: Condition) -> Solution:
    return Solution(group.at(joints), (), goal, group.transit(joints), choices=(posture_of(group),))


def pose_value(pose: Transform, frame: str = WORLD, **tolerance: Tolerance) -> PoseSE3:
    """A transform as a pose of the instruction set."""
    value = Placement(position=Position.of(pose.position), quaternion_xyzw=pose.quaternion_xyzw.tolist())
    return PoseSE3(frame=frame, value=value, **tolerance)


def tool_at(group: GroupState, entity: str | None = None) -> PoseIn:
    """The predicate that the tool is where this state has it: in the world, or relative to an entity's origin."""
    if entity is None:
        return PoseIn(subject=group.selector, pose=pose_value(group.tool))
    relative = group.tool.shifted(-group.state.poses[entity].position)
    return PoseIn(subject=group.selector, pose=pose_value(relative, ENTITY_ORIGIN + entity))
