"""Both arms in one scene state, as one joint group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.references import BOTH_HANDS
from eisa.model.assembly import Limb
from eisa.planning.collision import CollisionChecker
from eisa.planning.collision_model import Parts
from eisa.planning.group import GroupState, PathSegment, position_text
from eisa.planning.ik import LINE_STEP_M, TURN_M
from eisa.planning.pair.collision import PairChecker
from eisa.planning.pair.kinematics import LEAST_LEVER_M, PairKinematics, between
from eisa.planning.pair.path import plan_closed_path
from eisa.planning.rejected_pose import unreached
from eisa.planning.reshape import connect_reshaping
from eisa.planning.state import GraspTarget


@dataclass(frozen=True, eq=False)
class PairState(GroupState):
    """The arm `resource` leads, and the arm `partner` follows. `joints` are a torso's, the one's and the other's.

    `tool` and `load` are the leader's. While both hold one load the chain is closed, so a stage that moves the leader's
    tool moves the other with it.
    """

    partner: str = ""
    least_lever_m: float = LEAST_LEVER_M

    @property
    def binding(self) -> str:
        return BOTH_HANDS

    @property
    def names(self) -> tuple[str, str]:
        """The leader and the follower."""
        return self.resource, self.partner

    @cached_property
    def hands(self) -> tuple[GroupState, ...]:
        """Each arm by itself, on the torso as it is."""
        alone = GroupState(self.scene, self.state, "", self.constraints, cache=self.cache, torso_still=True)
        return tuple(replace(alone, resource=name) for name in self.names)

    @cached_property
    def arm(self) -> PairKinematics:
        leader, follower = self.hands
        arms = [replace(hand, torso_still=self.torso_still).arm for hand in self.hands]
        relative = leader.load.grip @ follower.load.grip.inverse() if leader.load and follower.load else None
        return PairKinematics(arms, len(self.state.torso), relative, self.least_lever_m)

    @property
    def limb(self) -> Limb:
        """The leader's, with the bodies of both."""
        one, other = (hand.limb for hand in self.hands)
        bodies = {"bodies": one.bodies | other.bodies, "roving": one.roving | other.roving}
        return replace(one, hand=one.hand | other.hand, pads=one.pads + other.pads, **bodies)  # type: ignore[arg-type]

    @property
    def joints(self) -> Array:
        return np.concatenate([self.state.torso, *(self.state.joints[name] for name in self.names)])

    @property
    def across(self) -> Array:
        """The level direction from the leader's shoulder to the follower's."""
        line = (self.hands[1].arm.shoulder - self.hands[0].arm.shoulder) * (1, 1, 0)
        return np.asarray(line / max(norm(line), 1e-9))

    def load_center(self, entity: str) -> Array:
        """The center of mass of an entity with all that it supports, in the world."""
        poses = self.state.poses
        return self.scene.center_of([entity, *self.scene.supported_objects(entity, poses)], poses)

    def after(self, hand: GroupState) -> "PairState":
        """In the state that a step of one hand has left."""
        return replace(self, state=hand.state)

    def at(self, joints: Array) -> "PairState":
        leader, follower = self.arm.split(joints)
        state = self.hands[0].at(leader).state
        return replace(self, state=replace(state, joints={**state.joints, self.partner: follower[self.arm.shared :]}))

    def on_torso(self, torso: Array) -> "PairState":
        """With the torso in this posture, and the arms' own joints as they are."""
        return self.at(np.append(torso, self.joints[len(torso) :]))

    def _checker(self, clearance_m: float, parts: Parts) -> CollisionChecker:
        return PairChecker(self.scene, self.state, self.names, self.arm, clearance_m, parts, self.constraints)

    def check_clear(self) -> None:
        for hand in self.hands:
            hand.check_clear()

    def check_reach(self, point: Array, what: str, slack_m: float = 0.0) -> None:
        replace(self.hands[0], torso_still=self.torso_still).check_reach(point, what, slack_m)

    def lines(self, targets: Sequence[Transform], checker: CollisionChecker) -> Array:
        """The joint path that takes each tool straight to its own target, in step. Raises if it is blocked."""
        ends = list(zip(self.hands, targets, strict=True))
        length_m = max(max(hand.tool.distance_to(end), hand.tool.angle_to(end) * TURN_M) for hand, end in ends)
        shares = np.linspace(0, 1, max(3, math.ceil(length_m / LINE_STEP_M)) + 1)[1:]
        paths = []
        for hand, end in ends:
            paths.append(path := hand.arm.follow(hand.joints, [between(hand.tool, end, share) for share in shares]))
            if len(path) <= len(shares):
                cause = f"the arm {hand.resource!r} cannot follow a straight line to {position_text(end)}"
                raise Failure(Code.OUT_OF_REACH, cause, **unreached(hand, end, path[-1]))
        if hit := checker.first_collision(whole := self.arm.join(*paths)):
            raise hit.failure(Code.GOAL_IN_COLLISION, f"on the line from {position_text(self.tool)}")
        return whole

    def connect_each(self, goal: Array, targets: Sequence[GraspTarget | None] = (None, None)) -> list[PathSegment]:
        """Free-space paths for two empty hands: at once if that is clear, and else one after the other.

        On its way each hand takes the shape for its target, if it has one.
        """
        goals = self.arm.split(goal)
        try:
            return self._in_turn(goals, targets, (0, 1))
        except Failure:
            return self._in_turn(goals, targets, (1, 0))

    def _in_turn(
        self, goals: Sequence[Array], targets: Sequence[GraspTarget | None], order: Sequence[int]
    ) -> list[PathSegment]:
        here = self
        segments = []
        for side in order:
            bends = not np.array_equal(goals[side][: self.arm.shared], here.state.torso)
            hand = replace(here.hands[side], torso_still=not bends)
            goal = goals[side]
            target = targets[side]
            own = connect_reshaping(hand, goal, target.gap_m, target.grasp.synergy) if target else hand.connect(goal)
            for segment in own:
                columns = [np.tile(each.joints, (len(segment.path), 1)) for each in here.hands]
                columns[side] = segment.path.copy()
                columns[0][:, : self.arm.shared] = segment.path[:, : self.arm.shared]
                segments.append(segment._replace(path=self.arm.join(*columns), hand=hand.resource))
            hand = hand.at(goal)
            here = here.after(hand.shaped(target.grasp.synergy).opened(target.gap_m) if target else hand)
        return self._at_once(segments, here) or segments

    def _at_once(self, segments: list[PathSegment], after: "PairState") -> list[PathSegment]:
        """Two transits of one arm each as one of both, if that is clear with the jaws as they are at either end."""
        if [segment.phase for segment in segments] != ["transit", "transit"] or any(each.synergy for each in segments):
            return []
        first, second = (segment.path for segment in segments)
        count = max(len(first), len(second))
        path = _resampled(first, count) + _resampled(second - second[0], count)
        checkers = (each.checker(self.transit_m).allow_contacts_at(path[0], path[-1]) for each in (self, after))
        return (
            [segments[0]._replace(path=path, hand=None)] if all(checker.passable(path) for checker in checkers) else []
        )

    def _free_path(self, start: Array, goal: Array) -> Array:
        checker = self.checker(self.transit_m).allow_contacts_at(start, goal)
        return plan_closed_path(self.arm.closed_at(start), checker, start, goal, self.scene.seed)


def bound_to(group: GroupState, resource: str) -> GroupState:
    """The group of an arm, or of both, in the same state and search and with no constraints."""
    scene = group.scene
    if resource != BOTH_HANDS:
        return GroupState(scene, group.state, resource, bindings=group.bindings, cache=group.cache)
    leader, follower = scene.assembly.robot.pair
    return PairState(scene, group.state, leader, bindings=group.bindings, cache=group.cache, partner=follower)


def _resampled(path: Array, count: int) -> Array:
    if len(path) in (1, count):
        return np.broadcast_to(path, (count, path.shape[1]))
    return np.asarray(CubicSpline(np.linspace(0, 1, len(path)), path)(np.linspace(0, 1, count)))
