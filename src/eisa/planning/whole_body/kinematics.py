"""Kinematics of an arm with the torso as its first joints. The arm works alone where it comfortably can."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, norm
from eisa.model.assembly import Rig
from eisa.model.torso import Torso
from eisa.planning.ik import EXACT, ITERATIONS, LIMIT_MARGIN, SNUG_RAD, TURN_M, Kinematics, error_weights
from eisa.planning.whole_body.bounded_step import bounded_step
from eisa.planning.whole_body.stance_limits import NEAR_M, Bounds, PointMass, StanceLimits

HINGE_COST = 5.0  # of a torso's joint, where a radian of the arm's costs 1
SLIDE_COST = 60.0
HINGE_STRIDE_RAD = 0.4
SLIDE_STRIDE_M = 0.08
DRIFTING = 6  # the first iterations from a new seed, in which the spare joints go toward home
DRIFT_SHARE = 0.4
BOUND_SLACK_M = 0.003  # by which a solution may miss a bound, each of which has more than this to spare
COMFORT_M = 0.025  # the least singular value of the Jacobian of an arm that works alone
DISTINCT_RAD = 0.1
ARM_SEEDS = 3
Obstacles = Callable[[Array], Bounds]


class WholeBodyKinematics(Kinematics):
    """A posture has the torso's joints and then the arm's. On legs, solutions keep to what `StanceLimits` allows.

    Use it through `posed`, which tells it where the other arms are and what the hands hold.
    """

    def __init__(self, rig: Rig, resource: str, torso: Torso, stance: StanceLimits | None) -> None:
        super().__init__(rig, resource, Transform.of())
        self._torso = torso
        self._stance = stance
        self._split = len(torso.upright)
        self._arm = arm = Kinematics(rig, resource, Transform.of())
        self._others = self._qpos.copy()
        self._loads: Sequence[PointMass] = ()
        self._still: Array | None = None
        self._free = int(rig.model.jnt_qposadr[rig.model.dof_jntid[torso.columns[0]]])
        low, high = torso.ranges.T
        margin = LIMIT_MARGIN * (high - low)
        self.lower = np.append(np.minimum(low + margin, 0), arm.lower)
        self.upper = np.append(np.maximum(high - margin, 0), arm.upper)
        self.home = np.append(torso.upright, arm.home)
        self.roam = np.append(torso.upright, arm.roam)
        reaches_m = [norm(arm.shoulder - screw.anchor) + arm.levers_m[0] for screw in torso.screws]
        self.levers_m = np.append(np.where(torso.hinges, reaches_m, 1), arm.levers_m)
        self._hinges = np.append(torso.hinges, self._hinges)
        self._costs = np.append(np.where(torso.hinges, HINGE_COST, SLIDE_COST), np.ones(len(arm.home)))
        self._strides = np.where(self._hinges, HINGE_STRIDE_RAD, SLIDE_STRIDE_M)

    def posed(
        self, base: Transform, arms: Mapping[str, Array], loads: Sequence[PointMass], still: Array | None
    ) -> "WholeBodyKinematics":
        """With the robot at `base`, its arms in these postures, and its torso held `still` in that one, if any."""
        posed = copy.copy(self.mounted(base))
        posed._others = self._others.copy()
        for name, joints in arms.items():
            self._rig.limbs[name].place(posed._others, joints)
        posed._loads = loads
        posed._still = still
        return posed

    @property
    def moves_torso(self) -> bool:
        """Whether its solutions may move the torso."""
        return self._still is None

    def alone(self, joints: Array) -> Kinematics:
        """The arm by itself, on the torso of this posture."""
        mount = self._torso.mount(self._mount, joints[: self._split])
        return self._arm.mounted(mount).swivelling(self._swivel_rad)

    def stance_margins(self, joints: Array) -> Array:
        """How far inside each of the `StanceLimits` a posture is. Without legs there are none."""
        return self._stance.margins(self._weighed(joints), joints[:3], self._loads) if self._stance else np.empty(0)

    def solve(
        self, target: Transform, seed: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> tuple[Array, float]:
        """With the arm alone, on the seed's torso, if that is comfortable; and otherwise with the whole body."""
        torso = seed[: self._split] if self._still is None else self._still
        own, miss = self.alone(torso).solve(target, seed[self._split :], turn_m=turn_m, slack_rad=slack_rad)
        joints = np.append(torso, own)
        if self._still is not None or (miss < EXACT and self._is_comfortable(joints)):
            return joints, miss
        return super().solve(target, seed, turn_m=turn_m, slack_rad=slack_rad)

    def solve_near(self, target: Transform, seed: Array, slack_rad: float = SNUG_RAD) -> tuple[Array, float]:
        if self._still is not None:
            return self.solve(target, seed, slack_rad=slack_rad)
        return super().solve(target, seed, slack_rad=slack_rad)

    def solutions(
        self, target: Transform, near: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> Iterator[tuple[Array, float]]:
        """With the torso as it is in `near`, if that is comfortable, and then with the whole body."""
        torso = near[: self._split] if self._still is None else self._still
        arm = self.alone(torso)
        if self._still is not None:
            for joints, miss in arm.solutions(target, near[self._split :], turn_m=turn_m, slack_rad=slack_rad):
                yield np.append(torso, joints), miss
            return
        found = []
        if norm(target.position - arm.shoulder) < arm.levers_m[0]:
            joints, miss = arm.solve(target, near[self._split :], turn_m=turn_m, slack_rad=slack_rad)
            if miss < EXACT and self._is_comfortable(joints := np.append(torso, joints)):
                found.append(joints)
                yield joints, miss
        local = self._from_world @ target
        for seed in self._whole_seeds(target, near, turn_m):
            joints, miss = self._descend(local, seed, turn_m, DRIFTING)
            if self.under_six_dof and EXACT <= miss < (slack_rad + self._swivel_rad) * turn_m:
                joints, miss = self._position_first(local, joints, slack_rad)
            if all(np.abs(joints - other).max() > DISTINCT_RAD for other in found):
                found += [joints] if miss < EXACT else []
                yield joints, miss

    def follow(self, start: Array, tools: Iterable[Transform], slack_rad: float = SNUG_RAD) -> Array:
        """With the arm alone, if that ends in comfort, and otherwise with the whole body."""
        tools = list(tools)
        own = self.alone(start).follow(start[self._split :], tools, slack_rad)
        path = np.hstack([np.tile(start[: self._split], (len(own), 1)), own])
        if self._still is not None or (len(path) > len(tools) and self._is_comfortable(path[-1])):
            return path
        return max(super().follow(start, tools, slack_rad), path, key=len)

    def nudge(self, joints: Array, shift_m: Array, turn_rad: Array | None = None) -> Array:
        return np.append(self._torso.upright, self.alone(joints).nudge(joints[self._split :], shift_m, turn_rad))

    def levelled(self, joints: Array, axis_in_tool: Array) -> Array | None:
        own = self.alone(joints).levelled(joints[self._split :], axis_in_tool)
        return None if own is None else np.append(joints[: self._split], own)

    def avoiding(self, joints: Array, obstacles: Obstacles) -> Array | None:
        """A posture with the tool where this one has it, that keeps the bounds which `obstacles` gives for it."""
        joints, miss = self._descend(self._from_world @ self.tool(joints), joints, TURN_M, None, obstacles)
        return joints if miss < EXACT else None

    def _is_comfortable(self, joints: Array) -> bool:
        """Whether the arm is far from a singularity, and the robot stands well."""
        levers_m = np.linalg.svd(self._arm.jacobian(joints[self._split :]) * error_weights(TURN_M), compute_uv=False)
        return levers_m[-1] > COMFORT_M and bool((self.stance_margins(joints) > BOUND_SLACK_M / 3).all())

    def _whole_seeds(self, target: Transform, near: Array, turn_m: float) -> Iterator[Array]:
        yield near
        if not np.array_equal(near, self.home):
            yield self.home
        # The arm's own stored postures, for a target that is turned alike and lies as far out as it reaches well.
        arm = self.alone(self.home)
        way = target.position - arm.shoulder
        within = Transform(arm.shoulder + way * min(1, 0.7 * arm.levers_m[0] / (norm(way) + EXACT)), target.rotation)
        for joints in arm.stored_near(within, turn_m)[:ARM_SEEDS]:
            yield np.append(self._torso.upright, joints)

    def _converge(self, local: Transform, seed: Array, turn_m: float) -> tuple[Array, float]:
        return self._descend(local, seed, turn_m, None)

    def _descend(
        self, local: Transform, seed: Array, turn_m: float, drifting: int | None, obstacles: Obstacles | None = None
    ) -> tuple[Array, float]:
        """Iterates from a seed. With no `drifting` it stays near that, and need only be no worse for each bound."""
        joints = seed
        best = (seed, math.inf)
        stalls = 0
        excused: Array | float = 0.0
        for iteration in range(ITERATIONS):
            error = self._error(local, joints, turn_m)
            jacobian = self._jacobian_here(error_weights(turn_m))
            margins_m, gradients = self._bounds(joints)
            if drifting is None and not iteration:
                excused = np.minimum(margins_m, 0)
            bounds = Bounds(margins_m - excused, gradients)
            if obstacles:
                bounds = Bounds(*map(np.concatenate, zip(bounds, obstacles(joints), strict=True)))
            miss = norm(error) + max(0, -bounds.margins_m.min(initial=0) - BOUND_SLACK_M)
            drifts = iteration < (drifting or 0)
            if not drifts:
                stalls += miss > 0.95 * best[1]
                best = (joints, miss) if miss < best[1] else best
                if miss < EXACT or stalls > 3:
                    break
            drift = (self.home - joints) * DRIFT_SHARE * drifts
            joints = self._bounded(joints, jacobian, error, miss, bounds, drift)
        return best

    def _step(self, joints: Array, jacobian: Array, error: Array, miss: float) -> Array:
        return self._bounded(joints, jacobian, error, miss, self._bounds(joints), 0 * joints)

    def _bounded(
        self, joints: Array, jacobian: Array, error: Array, miss: float, bounds: Bounds, drift: Array
    ) -> Array:
        near = bounds.margins_m < NEAR_M
        least = np.minimum(np.maximum(self.lower - joints, -self._strides), self._strides / 2)
        most = np.maximum(np.minimum(self.upper - joints, self._strides), -self._strides / 2)
        damping = self._costs * (0.01 * miss * miss + 1e-7)
        free = slice(0 if self._still is None else self._split, None)
        box = least[free], most[free]
        nearby = Bounds(bounds.margins_m[near], bounds.gradients[near, free])
        stepped = joints.copy()
        stepped[free] += bounded_step(jacobian[:, free], error, damping[free], drift[free], box, nearby)
        return stepped

    def _bounds(self, joints: Array) -> Bounds:
        """For the posture that was placed last, with its Jacobian taken."""
        if self._stance is None:
            return Bounds(np.empty(0), np.empty((0, len(joints))))
        margins_m, gradients = self._stance.bounds(self._data, joints[:3], self._loads)
        return Bounds(margins_m, self._fold(gradients))

    def _weighed(self, joints: Array) -> mujoco.MjData:
        self._place(joints)
        mujoco.mj_comPos(self._model, self._data)
        return self._data

    def _fold(self, by_dof: Array) -> Array:
        return np.concatenate([by_dof.take(self._torso.columns, -1), self._limb.fold(by_dof)], -1)

    def _place(self, joints: Array) -> None:
        torso = self._torso
        qpos = self._qpos
        qpos[:] = self._others
        qpos.put(torso.qpos, joints[torso.virtual : self._split])
        if self._stance:
            forward_m, up_m, pitch_rad = joints[:3].tolist()
            x, y, z = torso.standing.position.tolist()
            turn_wxyz = math.cos(pitch_rad / 2), 0, math.sin(pitch_rad / 2), 0
            qpos[self._free : self._free + 7] = x + forward_m, y, z + up_m, *turn_wxyz
            qpos.put(self._stance.legs.qpos, self._stance.table.near(joints[:3]).at(joints[:3]))
        self._limb.place(qpos, joints[self._split :])
        mujoco.mj_kinematics(self._model, self._data)
