"""Collision checking for two arms that move at once, with the load that they share."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.planning.collision import Collision, CollisionChecker
from eisa.planning.collision_model import Parts
from eisa.planning.constraints import PathConstraints
from eisa.planning.pair.kinematics import PairKinematics
from eisa.planning.rejected_pose import Candidate
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState


class _Side(CollisionChecker):
    """One arm's checker, which takes postures of the pair and so has the other arm where it will be."""

    def __init__(
        self,
        scene: PlanningScene,
        state: SceneState,
        hands: tuple[str, str],
        side: int,
        arms: PairKinematics,
        clearance_m: float,
        parts: Parts,
        constraints: PathConstraints,
    ) -> None:
        super().__init__(scene, state, hands[side], clearance_m, parts, constraints)
        self._hands = hands
        self._side = side
        self._arms = arms
        self._other = scene.assembly.limbs[hands[1 - side]]
        self.levers_m = arms.levers_m + (self.levers_m[-1] - arms.arms[side].levers_m[-1])
        self._other_joints = state.joints[hands[1 - side]]
        if parts in ("hand", "load"):  # the other arm would not be where it is now
            CollisionChecker.allow(self, self._other.bodies, scene.collider.names, -math.inf)
        else:
            CollisionChecker.allow(self, self._other.hand, self._held, -math.inf)

    def allow_contacts_at(self, *postures: Array) -> Self:
        for joints in postures:
            super().allow_contacts_at(self._own(joints))
        return self

    def collision(self, joints: Array) -> Collision | None:
        return super().collision(self._own(joints))

    def _own(self, joints: Array) -> Array:
        """This arm's part of a posture. It keeps the other's, for the check that follows."""
        postures = self._arms.split(joints)
        self._other_joints = postures[1 - self._side][self._arms.shared :]
        return postures[self._side]

    def _put(self, joints: Array) -> None:
        self._prepare()
        self._other.place(self._collider.data.qpos, self._other_joints)
        super()._put(joints)

    def _candidate(self, joints: Array, tool: Transform | None) -> Candidate:
        both = {**self._state.joints, self._hands[1 - self._side]: self._other_joints}
        return super()._candidate(joints, tool)._replace(state=replace(self._state, joints=both))


class PairChecker(_Side):
    """Checks each arm against the scene, the robot and the other arm. A tool's pose is the leader's."""

    _follower: _Side | None = None

    def __init__(
        self,
        scene: PlanningScene,
        state: SceneState,
        hands: tuple[str, str],
        arms: PairKinematics,
        clearance_m: float,
        parts: Parts,
        constraints: PathConstraints,
    ) -> None:
        super().__init__(scene, state, hands, 0, arms, clearance_m, parts, constraints)
        self._relative = arms.closed_at(np.concatenate([state.torso, *(state.joints[hand] for hand in hands)])).relative
        if parts != "load":
            self._follower = _Side(scene, state, hands, 1, arms, clearance_m, parts, constraints).ignore_stance()

    def allow(self, these: Iterable[str], those: Iterable[str], distance_m: float) -> Self:
        these = frozenset(these)
        those = frozenset(those)
        if self._follower:
            self._follower.allow(these, those, distance_m)
        return super().allow(these, those, distance_m)

    def allow_contacts_at(self, *postures: Array) -> Self:
        if self._follower:
            self._follower.allow_contacts_at(*postures)
        return super().allow_contacts_at(*postures)

    def collision(self, joints: Array) -> Collision | None:
        return super().collision(joints) or (self._follower.collision(joints) if self._follower else None)

    def collision_at(self, tool: Transform) -> Collision | None:
        assert self._relative
        own = super().collision_at(tool)
        return own or (self._follower.collision_at(tool @ self._relative) if self._follower else None)

    def first_collision(self, path: Array) -> Collision | None:
        """One arm is taken along the whole path and then the other, since to change over takes as long as a check."""
        own = next(filter(None, map(super().collision, self.along(path))), None)
        return own or (self._follower.first_collision(path) if self._follower else None)

    def passable(self, path: Array) -> bool:
        return self.first_collision(path) is None
