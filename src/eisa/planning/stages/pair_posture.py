"""Taking both arms into a configuration that the robot publishes, with or without a load between them."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.predicates import AllOf
from eisa.planning.group import GroupState
from eisa.planning.ik import EXACT, TURN_M
from eisa.planning.pair.group import PairState
from eisa.planning.pair.kinematics import between
from eisa.planning.stage import Rejection, Solution, Solutions, TargetStage, posture_of
from eisa.planning.stages.move_to import tool_at
from eisa.robots.torso import TORSO

STEPS = 8  # from the configuration back to where the load is
NEAR_M = 0.03  # a load that is this near to its place stays where it is
BODY_ROOM_M = 0.03  # between the load and the robot's own body


class MoveBothToNamedPose(TargetStage):
    """With a load, to the nearest posture that keeps the chain closed, and the load level, clear and no lower."""

    max_path_failures = 3

    def __init__(self, name: str, *, arms: bool = True) -> None:
        self._name = name
        self._arms = arms

    def solutions(self, group: GroupState) -> Solutions:
        assert isinstance(group, PairState)
        posture = group.scene.assembly.robot.body.postures[self._name]
        posture = {part: joints for part, joints in posture.items() if self._arms or part == TORSO}
        parts = {hand.limb.manipulator.arm_part: group.state.joints[hand.resource] for hand in group.hands}
        named = np.concatenate([posture.get(part, own) for part, own in {TORSO: group.state.torso, **parts}.items()])
        checker = group.checker(group.transit_m if group.load else None).allow_contacts_at(group.joints)
        for joints in _with_load(group, named) if group.load else [named]:
            if hit := checker.collision(joints):
                yield Rejection(hit.failure(Code.GOAL_IN_COLLISION, f"in the configuration {self._name!r}"))
                continue
            after = group.at(joints)
            transit = group.transit(joints) if group.load else partial(group.connect_each, joints)
            yield Solution(after, (), AllOf(of=tuple(map(tool_at, after.hands))), transit, choices=(posture_of(group),))
        raise Failure(Code.OUT_OF_REACH, f"no posture near {self._name!r} keeps the load level between the hands")


def _with_load(pair: PairState, named: Array) -> Iterator[Array]:
    """Postures on the named torso, with the hands' middle from where the named arms have it to where these have it."""
    scene = pair.scene
    seed = pair.on_torso(named[: pair.arm.shared]).joints
    kept = _middle(*pair.arm.tools(seed))
    ideal = _middle(*pair.arm.tools(named))
    ideal = ideal.shifted(UP * max(0, kept.position[2] - ideal.position[2]))
    tool_in_middle = _middle(*pair.arm.tools(pair.joints)).inverse() @ pair.tool
    body = scene.assembly.robot_bodies - pair.limb.roving
    for share in np.linspace(0, 1, STEPS + 1):
        tool = between(ideal, kept, share) @ tool_in_middle
        is_near = tool.distance_to(pair.tool) < NEAR_M and tool.angle_to(pair.tool) < NEAR_M / TURN_M
        if is_near and np.allclose(seed, pair.joints, atol=1e-4):
            yield pair.joints
            return
        joints, miss_m = pair.arm.solve(tool, seed)
        if miss_m < EXACT and scene.distance_m(pair.at(joints).state, pair.carried, body, 1) > BODY_ROOM_M:
            yield joints


def _middle(leader: Transform, follower: Transform) -> Transform:
    """The level frame midway between two tools, whose x points at the second."""
    x, y, _ = follower.position - leader.position
    return Transform((leader.position + follower.position) / 2, rotation_about(UP, math.atan2(y, x)))
