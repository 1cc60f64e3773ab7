"""Forward and inverse kinematics of one arm.

Damped least squares on the robot's own model. It takes half the time of a QP solver such as mink, and a plan needs
hundreds of solves.
"""

import copy
import math
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Self

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, norm, rotation_about, turn_between
from eisa.model.assembly import Rig

LIMIT_MARGIN = 0.01  # of a joint's range, kept clear at each end
EXACT = 1e-5  # meters, with a radian counted as TURN_M
TURN_M = 0.3
STRIDE_RAD = 0.5
ITERATIONS = 40
LINE_STEP_M = 0.015
LINE_JUMP_RAD = 0.3  # more than this in one step of a line means a singularity
SNUG_RAD = 0.04  # by which an arm of fewer than six joints may miss an orientation, unless told otherwise
YIELDING_M = 0.002  # what a radian counts as, once position comes first
SEEDS_KEPT = 2000
SEEDS_TRIED = 4
HOMED_RAD = 0.02  # from the posture in which an operational-space controller comes to rest
HOMING_GAIN = 0.6
LEAST_LEVER_M = 0.045  # the least singular value of the Jacobian at which that controller can follow a pose


class Kinematics:
    """An arm's kinematics. Poses are the tool point's, in the world. Each thread needs its own, for scratch data."""

    def __init__(self, rig: Rig, resource: str, mount: Transform, roll_m: float = 0) -> None:
        """With a `roll_m` there is one more joint, the first: the base's roll along its x, by at most that."""
        self._rig = rig
        self._resource = resource
        self._roll_m = roll_m
        limb = rig.planned_limbs[resource]
        self._limb = limb.rolling(rig.model) if roll_m else limb
        self._model = model = rig.model
        self._data = data = mujoco.MjData(model)
        self._mount = mount
        self._from_world = mount.inverse()
        self._qpos = data.qpos
        self._jacobian = np.zeros((6, model.nv))
        self._position = data.site_xpos[self._limb.site]
        self._rotation = data.site_xmat[self._limb.site].reshape(3, 3)
        self._halves = np.split(self._jacobian, 2)
        joints = self._limb.joints
        self._hinges = model.jnt_type[joints] == int(mujoco.mjtJoint.mjJNT_HINGE)
        ranges = np.where(model.jnt_limited[joints, None], model.jnt_range[joints], [-2 * math.pi, 2 * math.pi])
        ranges[: bool(roll_m)] = -roll_m, roll_m
        margin = LIMIT_MARGIN * np.minimum(ranges[:, 1] - ranges[:, 0], math.pi)
        self.lower = ranges[:, 0] + margin
        self.upper = ranges[:, 1] - margin
        for index, joint in enumerate(joints):
            low, high = limb.manipulator.arm.planning_ranges.get(model.joint(joint).name, (-math.inf, math.inf))
            self.lower[index] = max(self.lower[index], low)
            self.upper[index] = min(self.upper[index], high)
        self.home = np.array([*[0] * bool(roll_m), *limb.manipulator.arm.home])
        self.under_six_dof = len(limb.joints) < 6
        self._homes_spare_joints = len(limb.joints) > 6 and limb.manipulator.arm.tolerances.tool_following is not None
        self._swivel_rad = 0.0
        self.roam = np.full(len(self.home), math.pi / 2)  # how far a search may take each joint beyond a path's ends
        self._limb.place(self._qpos, self.home)
        mujoco.mj_kinematics(model, data)
        links = np.linalg.norm(np.diff([*data.xanchor[joints], self._position], axis=0), axis=1)
        slides = self._limb.fold(np.ones(model.nv))
        self.levers_m = np.where(self._hinges, np.cumsum(links[::-1])[::-1], slides)  # the most the tool moves per unit
        self._shoulder = (data.xanchor[joints[0]] if len(joints) else self._position).copy()

    @property
    def shoulder(self) -> Array:
        """The position of the arm's first joint, in the world."""
        return self._mount.apply(self._shoulder)

    @property
    def mount(self) -> Transform:
        """Where the robot's base stands for it, in the world."""
        return self._mount

    def mounted(self, mount: Transform) -> Self:
        """The same arm, with its robot standing there. The two share their scratch data."""
        if mount is self._mount:
            return self
        moved = copy.copy(self)
        moved._mount = mount
        moved._from_world = mount.inverse()
        return moved

    def swivelling(self, swivel_rad: float) -> Self:
        """The same arm; but with fewer than six joints, its tool may end up turned this far about the vertical."""
        if not (swivel_rad and self.under_six_dof):
            return self
        loose = copy.copy(self)
        loose._swivel_rad = swivel_rad
        return loose

    def tool(self, joints: Array) -> Transform:
        """Forward kinematics: the tool's pose in this posture."""
        self._place(joints)
        return Transform(self._mount.apply(self._position), self._mount.rotation.dot(self._rotation))

    def jacobian(self, joints: Array) -> Array:
        """The Jacobian of the tool's linear and angular velocity, on the axes of the robot's mount."""
        self._place(joints)
        return self._jacobian_here(error_weights(1))

    def solve(
        self, target: Transform, seed: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> tuple[Array, float]:
        """Inverse kinematics from `seed`: the nearest posture, and its miss. With `turn_m` 0, any orientation does.

        An arm of fewer than six joints meets few orientations exactly, so for it the nearest within `slack_rad` does.
        """
        local = self._from_world @ target
        best = self._converge(local, seed, turn_m)
        if self.under_six_dof and EXACT <= best[1] < (slack_rad + self._swivel_rad) * turn_m:
            return self._position_first(local, best[0], slack_rad)
        return self._homed(local, *best, turn_m) if self._homes_spare_joints else best

    def solutions(
        self, target: Transform, near: Array, *, turn_m: float = TURN_M, slack_rad: float = SNUG_RAD
    ) -> Iterator[tuple[Array, float]]:
        """Solves from `near`, from home, and then from stored postures whose tool is close to the target."""

        def seeds() -> Iterator[Array]:
            yield near
            yield self.home
            yield from self.stored_near(target, turn_m)

        found: list[Array] = []
        for seed in seeds():
            joints, miss = self.solve(target, seed, turn_m=turn_m, slack_rad=slack_rad)
            turned = joints + self._hinges * 2 * math.pi * np.round((near - joints) / (2 * math.pi))
            joints = np.where((self.lower <= turned) & (turned <= self.upper), turned, joints)
            if all(np.abs(joints - other).max() > 0.1 for other in found):
                found += [joints] if miss < EXACT else []
                yield joints, miss

    def stored_near(self, target: Transform, turn_m: float) -> Array:
        """The few stored postures whose tool is closest to the target, the closest first."""
        postures, positions, rotations = _postures(self._rig, self._resource, self._roll_m)
        local = self._from_world @ target
        angles = np.arccos(np.clip((rotations @ local.rotation.ravel() - 1) / 2, -1, 1))
        distances = np.linalg.norm(positions - local.position, axis=1) + 0.5 * turn_m * angles
        return postures[np.argsort(distances + 0.04 * np.abs(postures - self.home).sum(axis=1))[:SEEDS_TRIED]]

    def line(self, start: Array, target: Transform, slack_rad: float = SNUG_RAD) -> Array | None:
        """Joint positions that take the tool straight to the target, or None if the arm cannot follow."""
        origin = self.tool(start)
        shift = target.position - origin.position
        turn = np.array(turn_between(origin.rotation, target.rotation))
        steps = max(3, math.ceil(max(norm(shift), norm(turn) * TURN_M) / LINE_STEP_M))
        shares = np.linspace(0, 1, steps + 1)[1:]
        rotations = (
            rotation_about(turn, share * norm(turn)) @ origin.rotation if turn.any() else origin.rotation
            for share in shares
        )
        path = self.follow(
            start,
            [Transform(origin.position + share * shift, each) for share, each in zip(shares, rotations, strict=True)],
            slack_rad,
        )
        return path if len(path) > steps else None

    def follow(self, start: Array, tools: Iterable[Transform], slack_rad: float = SNUG_RAD) -> Array:
        """The joint path from `start` through these close poses, for as far as the arm can follow."""
        path = [start]
        for tool in tools:
            guess = (2 * path[-1] - path[-2]).clip(self.lower, self.upper) if len(path) > 1 else start
            joints, miss = self.solve_near(tool, guess, slack_rad)
            if miss >= EXACT or max(map(abs, (joints - path[-1]).tolist())) > LINE_JUMP_RAD:
                break
            path.append(joints)
        return np.array(path)

    def solve_near(self, target: Transform, seed: Array, slack_rad: float = SNUG_RAD) -> tuple[Array, float]:
        """Inverse kinematics for one step of a path, by all the joints that may move."""
        return self.solve(target, seed, slack_rad=slack_rad)

    def nudge(self, joints: Array, shift_m: Array, turn_rad: Array | None = None) -> Array:
        """The small change of the joints that shifts the tool by this much, and turns it by any rotation vector."""
        self._place(joints)
        error = (np.array([shift_m, np.zeros(3) if turn_rad is None else turn_rad]) @ self._mount.rotation).ravel()
        jacobian = self._jacobian_here(error_weights(1))
        return np.asarray(np.linalg.solve(jacobian @ jacobian.T + 1e-5 * np.eye(6), error) @ jacobian)

    def levelled(self, joints: Array, axis_in_tool: Array) -> Array | None:
        """The nearest posture in which this axis points up, wherever that leaves the tool. The wrist does most."""
        ease = 1 / np.square(self.levers_m + 0.05)
        for _ in range(ITERATIONS):
            self._place(joints)
            axis = self._rotation @ axis_in_tool
            up = self._from_world.rotation[:, 2]
            if axis @ up > math.cos(SNUG_RAD):
                return joints
            tilting = np.cross(self._jacobian_here(error_weights(1))[3:].T, axis).T
            step = np.linalg.solve(tilting * ease @ tilting.T + 1e-2 * np.eye(3), up - axis) @ tilting * ease
            joints = np.clip(joints + step * STRIDE_RAD / max(STRIDE_RAD, np.abs(step).max()), self.lower, self.upper)
        return None

    def _homed(self, local: Transform, joints: Array, miss: float, turn_m: float) -> tuple[Array, float]:
        """The posture that an operational-space controller gives this pose: the nearest to home, weighed by inertia.

        It is a miss if a joint's limit keeps the arm from that, or if it is nearly singular.
        """
        for _ in range(ITERATIONS // 2):
            if miss >= EXACT:
                break
            way, lever_m = self._way_home(joints)
            if (off_rad := np.abs(way).max()) < HOMED_RAD:
                return joints, miss if lever_m >= LEAST_LEVER_M else 10 * EXACT
            nearer = joints + way * min(HOMING_GAIN, STRIDE_RAD / off_rad)
            inside = nearer.clip(self.lower, self.upper)
            if np.abs(nearer - inside).max() > HOMED_RAD:
                break
            joints, miss = self._converge(local, inside, turn_m)
        return joints, max(miss, 10 * EXACT)

    def _way_home(self, joints: Array) -> tuple[Array, float]:
        """The dynamically consistent projection of `home - joints` on the motions that leave the tool still.

        Also the Jacobian's least singular value.
        """
        _, levers_m, motions = np.linalg.svd(self.jacobian(joints) * error_weights(TURN_M))
        spare = motions[6:]
        mujoco.mj_makeM(self._model, self._data)
        momenta = self._limb.fold(np.eye(self._model.nv)).dot(spare.T).T.copy()
        for row in momenta:
            mujoco.mj_mulM(self._model, self._data, row, row.copy())
        weighed = self._limb.fold(momenta)
        return np.asarray(np.linalg.solve(weighed @ spare.T, weighed @ (self.home - joints)) @ spare), float(
            levers_m[-1]
        )

    def _converge(self, local: Transform, seed: Array, turn_m: float) -> tuple[Array, float]:
        joints = seed
        best = (seed, math.inf)
        stalls = 0
        weights = error_weights(turn_m)
        for _ in range(ITERATIONS):
            miss = norm(error := self._error(local, joints, turn_m))
            stalls += miss > 0.98 * best[1]
            best = (joints, miss) if miss < best[1] else best
            if miss < EXACT or stalls > 3:
                break
            joints = self._step(joints, self._jacobian_here(weights), error, miss)
        return best

    def _error(self, local: Transform, joints: Array, turn_m: float) -> Array:
        self._place(joints)
        a, b, c = turn_between(self._rotation, local.rotation)
        return np.array((*(local.position - self._position).tolist(), a * turn_m, b * turn_m, c * turn_m))

    def _position_first(self, local: Transform, joints: Array, slack_rad: float) -> tuple[Array, float]:
        weights = np.array([1, 1, 1, YIELDING_M, YIELDING_M, 0 if self._swivel_rad else YIELDING_M])[:, None]
        for _ in range(ITERATIONS // 2):
            error = self._error(local, joints, 1) * weights[:, 0]
            joints, before = self._step(joints, self._jacobian_here(weights), error, 0), joints
            if np.abs(joints - before).max() < 10 * EXACT:
                break
        error = self._error(local, joints, 1)
        error[5] = max(0, abs(error[5]) - self._swivel_rad)
        return joints, norm(error[:3]) / 3 + max(0, norm(error[3:]) - slack_rad) * TURN_M

    def _jacobian_here(self, weights: Array) -> Array:
        mujoco.mj_comPos(self._model, self._data)
        mujoco.mj_jacSite(self._model, self._data, *self._halves, self._limb.site)
        return np.asarray(self._fold(self._jacobian) * weights)

    def _fold(self, by_dof: Array) -> Array:
        return self._limb.fold(by_dof)

    def _place(self, joints: Array) -> None:
        self._limb.place(self._qpos, joints)
        mujoco.mj_kinematics(self._model, self._data)

    def _step(self, joints: Array, jacobian: Array, error: Array, miss: float) -> Array:
        # While far off, spare joints drift toward home, so that a long task does not wind the arm up.
        drift = (self.home - joints) * 0.3 if miss > 0.03 and len(joints) > 6 else None
        step = _damped(jacobian, error, drift, miss)
        rows = zip(self.lower.tolist(), joints.tolist(), self.upper.tolist(), step.tolist(), strict=True)
        if not all(free := [at > low if way < 0 else at < high for low, at, high, way in rows]):
            step = _damped(jacobian * free, error, None if drift is None else drift * free, miss)
        if (largest := max(map(abs, step.tolist()))) > STRIDE_RAD:
            step *= STRIDE_RAD / largest
        return np.asarray(np.minimum(np.maximum(joints + step, self.lower), self.upper))


@cache
def error_weights(turn_m: float) -> Array:
    """Weights for the rows of a Jacobian, by which a radian counts as `turn_m`."""
    return np.array([1, 1, 1, turn_m, turn_m, turn_m])[:, None]


def _damped(jacobian: Array, error: Array, drift: Array | None, miss: float) -> Array:
    """MuJoCo's Cholesky solver takes a fifth of the time of numpy's."""
    square = jacobian.dot(jacobian.T)
    pull = np.empty(6)
    square.flat[::7] += 0.02 * miss * miss + 1e-7
    mujoco.mju_cholFactor(square, 0)
    mujoco.mju_cholSolve(pull, square, error if drift is None else error - jacobian.dot(drift))
    step: Array = pull.dot(jacobian)
    return step if drift is None else step + drift


@lru_cache(maxsize=16)
def _postures(rig: Rig, resource: str, roll_m: float) -> tuple[Array, Array, Array]:
    """Joint positions all over the arm's range, with the tool's position and rotation in each."""
    arm = Kinematics(rig, resource, Transform.of(), roll_m)
    lower = np.maximum(arm.lower, arm.home - math.pi)
    upper = np.minimum(arm.upper, arm.home + math.pi)
    random = np.random.default_rng(0)
    postures = random.uniform(lower, upper, (SEEDS_KEPT, len(lower)))
    postures[::2, 1:-1] = (postures[::2, 1:-1] + 2 * arm.home[1:-1]) / 3  # half keep the elbow and wrist as at home
    tools = [arm.tool(posture) for posture in postures]
    return postures, np.array([tool.position for tool in tools]), np.array([tool.rotation.ravel() for tool in tools])
