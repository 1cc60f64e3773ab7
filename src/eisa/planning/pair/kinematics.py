"""The kinematics of two arms whose tools keep their pose relative to each other: a closed chain."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about, turn_between
from eisa.planning.ik import EXACT, SNUG_RAD, TURN_M, Kinematics, error_weights
from eisa.planning.whole_body.kinematics import WholeBodyKinematics

BRANCHES = 2  # IK solutions of each arm that are tried for one pose
OTHER_BRANCH_RAD = 2.5  # a joint that far from where it is could not get there with the chain closed
RISES_M = (0.04, 0.08, 0.16, 0.28)  # of a path over the top
BENDS = 4  # rounds in which two arms agree on their torso
LEAST_LEVER_M = 0.012  # the least singular value of the Jacobian of an arm in a closed chain


class PairKinematics(Kinematics):
    """A posture has the `shared` joints of a torso, the leader's and then the follower's. `tool` is the leader's.

    `relative` is the follower's tool in the frame of the leader's. Without one, each query keeps that of its start.
    Only `solutions` and `bent_for` move the torso.

    A closed chain keeps `least_lever_m` from the singularities of an arm with no spare joint. An exact plan may pass
    through one, but with the load a hair off that plan, the wrist must whirl round and wrenches it out of the hold.
    """

    def __init__(
        self, arms: Sequence[Kinematics], shared: int, relative: Transform | None, least_lever_m: float
    ) -> None:
        self.arms = arms
        self.shared = shared
        self.relative = relative
        self._least_lever_m = least_lever_m
        self.lower = self.join(*(arm.lower for arm in arms))
        self.upper = self.join(*(arm.upper for arm in arms))
        self.home = self.join(*(arm.home for arm in arms))
        self.levers_m = self.join(*(arm.levers_m for arm in arms))
        self.under_six_dof = False

    @property
    def shoulder(self) -> Array:
        """The point midway between the shoulders."""
        return np.asarray((self.arms[0].shoulder + self.arms[1].shoulder) / 2)

    def split(self, joints: Array) -> tuple[Array, Array]:
        """Each arm's part of a posture or of a path, after the torso's."""
        count = len(self.arms[0].home)
        return joints[..., :count], np.concatenate([joints[..., : self.shared], joints[..., count:]], -1)

    def join(self, leader: Array, follower: Array) -> Array:
        """The inverse of `split`. The torso is as the leader has it."""
        return np.concatenate([leader, follower[..., self.shared :]], -1)

    def tool(self, joints: Array) -> Transform:
        return self._alone(0, joints).tool(joints[self.shared : len(self.arms[0].home)])

    def tools(self, joints: Array) -> tuple[Transform, Transform]:
        """The poses of both tools."""
        return self.tool(joints), self._alone(1, joints).tool(joints[len(self.arms[0].home) :])

    def closed_at(self, joints: Array) -> "PairKinematics":
        """With the chain closed as it is in this posture, unless it is closed already."""
        if self.relative:
            return self
        leader, follower = self.tools(joints)
        return PairKinematics(self.arms, self.shared, leader.inverse() @ follower, self._least_lever_m)

    def solve(
        self, target: Transform, seed: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> tuple[Array, float]:
        """On the seed's torso. The miss is that of the arm which misses by more. Both must meet the orientation."""
        return self._each_to(self._targets(target, seed), seed)

    def solutions(
        self, target: Transform, near: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> Iterator[tuple[Array, float]]:
        """Only postures on the branch of `near`, since neither arm can change its branch without letting go."""
        targets = self._targets(target, near)
        found = []
        for side, own in enumerate(self.split(near)):
            options = self._alone(side, near).solutions(targets[side], own[self.shared :])
            found.append(_on_branch(islice(options, BRANCHES), own[self.shared :]))
        joints = np.concatenate([near[: self.shared], *(own for own, _ in found)])
        miss_m = max(self._singular_miss_m(joints), *(miss_m for _, miss_m in found))
        yield joints, miss_m if miss_m >= EXACT else self._miss_halfway_m(near, joints)
        if (bent := self.bent_for(targets, near)) is not None:
            yield bent, 0.0

    def bent_for(self, targets: Sequence[Transform], near: Array) -> Array | None:
        """A posture with each tool at its target and the torso moved, if it may be and that is needed, or None.

        Each arm solves for the whole body, and the torso goes to the mean of the two, in which their twists cancel.
        """
        if not all(isinstance(arm, WholeBodyKinematics) and arm.moves_torso for arm in self.arms):
            return None
        joints = near
        for _ in range(BENDS):
            goals = zip(self.arms, targets, self.split(joints), strict=True)
            (leader, leader_m), (follower, follower_m) = (arm.solve(tool, own) for arm, tool, own in goals)
            joints = self.join(leader, follower)
            joints[: self.shared] = (leader[: self.shared] + follower[: self.shared]) / 2
            if max(leader_m, follower_m) >= EXACT or np.array_equal(joints[: self.shared], near[: self.shared]):
                return None
            solved, miss_m = self._each_to(targets, joints)
            if miss_m < EXACT:
                return solved
        return None

    def follow(self, start: Array, tools: Iterable[Transform], slack_rad: float = SNUG_RAD) -> Array:
        return Kinematics.follow(self.closed_at(start), start, tools, slack_rad)

    def _miss_halfway_m(self, start: Array, goal: Array) -> float:
        """The least miss between two postures, at any height of a path. It is a cheap test of whether there is one."""
        closed = self.closed_at(start)
        ends = zip(self.tools(start), self.tools(goal), strict=True)
        leader, follower = (between(first, last, 0.5) for first, last in ends)
        assert closed.relative
        halfway = leader.shifted((follower.position - (leader @ closed.relative).position) / 2)
        misses_m = []
        for rise_m in (0, *RISES_M):
            misses_m.append(closed.solve(halfway.shifted(UP * rise_m), (start + goal) / 2)[1])
            if misses_m[-1] < EXACT:
                break
        return min(misses_m)

    def _alone(self, side: int, joints: Array) -> Kinematics:
        """One arm by itself, on the torso of a posture."""
        arm = self.arms[side]
        return arm.alone(joints) if isinstance(arm, WholeBodyKinematics) else arm

    def _each_to(self, targets: Sequence[Transform], seed: Array) -> tuple[Array, float]:
        seeds = enumerate(self.split(seed))
        solved = [self._alone(side, seed).solve(targets[side], own[self.shared :]) for side, own in seeds]
        joints = np.concatenate([seed[: self.shared], *(own for own, _ in solved)])
        return joints, max(self._singular_miss_m(joints), *(miss_m for _, miss_m in solved))

    def _singular_miss_m(self, joints: Array) -> float:
        """A token miss if the chain is closed and this posture is too near a singularity, and else zero."""
        for side, own in enumerate(self.split(joints)):
            if self.relative and len(own) - self.shared == 6:
                jacobian = self._alone(side, joints).jacobian(own[self.shared :]) * error_weights(TURN_M)
                if np.linalg.svd(jacobian, compute_uv=False)[-1] < self._least_lever_m:
                    return 10 * EXACT
        return 0.0

    def _targets(self, target: Transform, joints: Array) -> tuple[Transform, Transform]:
        relative = self.closed_at(joints).relative
        assert relative
        return target, target @ relative


def between(start: Transform, end: Transform, share: float) -> Transform:
    """The pose that is this share of the way from one to another."""
    turn = np.array(turn_between(start.rotation, end.rotation))
    rotation = rotation_about(turn, share * norm(turn)) @ start.rotation if turn.any() else start.rotation
    return Transform(start.position + share * (end.position - start.position), rotation)


def _on_branch(solutions: Iterable[tuple[Array, float]], near: Array) -> tuple[Array, float]:
    """The first solution that is on the branch of `near`, or else `near` with the least miss."""
    least_m = np.inf
    for joints, miss_m in solutions:
        if miss_m < EXACT and np.abs(joints - near).max() < OTHER_BRANCH_RAD:
            return joints, miss_m
        least_m = min(least_m, max(miss_m, 10 * EXACT))
    return near, float(least_m)
