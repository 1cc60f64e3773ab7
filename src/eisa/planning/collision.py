"""Collision checking for one arm and its load, in one scene state."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from eisa.geometry.transform import Array, Transform, norm
from eisa.isa.errors import Code, Failure
from eisa.model.mobile_base import rolled
from eisa.planning.base.ground import ground_of
from eisa.planning.collision_model import SELF_CLEARANCE_M, Parts
from eisa.planning.constraints import PathConstraints
from eisa.planning.rejected_pose import Candidate, rejected
from eisa.planning.scene import PlanningScene
from eisa.planning.state import SceneState
from eisa.planning.whole_body.stance_limits import Bounds

ALLOWANCE_M = 0.0005  # how much nearer than it already is a pair may come
STANCE_ALLOWANCE_M = 0.002  # and a stance to a limit
EXCUSED_M = 0.02  # the most by which a stance that a motion starts in may be past one, as after taking a load
AVOIDED_M = 0.012  # more than is required, by which a part that is in the way is moved aside
TOUCH_M = 0.0001  # nearer than this is a touch
OVERLAP_M = 0.002  # deeper than this is no longer a touch
BOUND_MARGIN_M = 0.004  # kept from a hard bound, for the error in following a path
LEVEL_RAD = 0.35  # a tighter bound on tilt is too narrow for a search to meet by chance
LEAST_STEP_M = 0.006
HAND_RADIUS_M = 0.1
ARMS_M = 0.008  # the least from another arm, which sags and sways too
CHASSIS_M = 0.015  # wheels keep to a path less well than joints do
COARSE_M = 0.025
UP_AND_FORWARD = np.eye(3)[[2, 0]]


class Collision(NamedTuple):
    """Two things that are too near each other, in the pose of a `candidate`. A negative distance is an overlap.

    One with a `complaint` is instead a posture in which the robot cannot stand.
    """

    mover: str
    obstacle: str
    distance_m: float
    candidate: Candidate | None = None
    complaint: str | None = None

    def drawn(self) -> dict[str, Any]:
        """The details by which a refusal can show this collision."""
        return rejected(self.candidate, None if self.complaint else (self.mover, self.obstacle, self.distance_m))

    def failure(self, code: str, where: str) -> Failure:
        """The collision as a failure that names both things."""
        if self.complaint:
            return Failure(Code.OUT_OF_REACH, f"{where}, {self.complaint}", constraint="stability", **self.drawn())
        depth = f"{abs(self.distance_m) * 1000:.1f} mm"
        how = f"{depth} deep in" if self.distance_m < 0 else f"only {depth} from"
        cause = f"{where}, {self.mover!r} is {how} {self.obstacle!r}"
        return Failure(code, cause, pair=[self.mover, self.obstacle], distance_m=self.distance_m, **self.drawn())


class CollisionChecker:
    """Checks that an arm and its load keep `clearance_m` from the scene.

    With `parts` "hand" or "load" only that is looked at, wherever the tool is put, whether or not the arm gets there.
    With "body" it is the whole robot and its loads, against the scene alone. With an `anchor`, "all" takes in the base,
    and a posture begins with its roll from there. With "torso" the whole robot moves on the spot, and a posture begins
    with the torso's joints. On legs, it and "all" also check that the robot can stand so.
    """

    def __init__(
        self,
        scene: PlanningScene,
        state: SceneState,
        resource: str,
        clearance_m: float,
        parts: Parts,
        constraints: PathConstraints,
        anchor: Transform | None = None,
    ) -> None:
        parts = "rolling" if anchor and parts == "all" else parts
        self._scene = scene
        self._state = state
        self._resource = resource
        self._parts = parts
        self._collider = collider = scene.collider
        self._limb = scene.assembly.planned_limbs[resource]
        self._anchor = anchor
        self.clearance_m = clearance_m
        self._alone = scene.arm(resource, state.base, state.torso)
        self._arm = scene.rolling_arm(resource, anchor) if anchor else self._alone
        self._body = None
        if scene.whole_body:
            self._arm = self._body = scene.arm_on_torso(resource, state, still=parts != "torso")
        self._stance = (
            scene.whole_body.stance if scene.whole_body and clearance_m and parts in ("all", "torso") else None
        )
        self._least_stance_m: Array | float = 0.0
        load = state.loads.get(resource)
        handle, load = (scene.subtree(load.entity), None) if load and load.jointed else ((), load)
        grips = load.grips if load else {}
        if parts == "body" and (besides := state.loads.keys() - {resource}):  # the other hands' loads go along too
            from_world = self._alone.tool(state.joints[resource]).inverse()
            along = (name for hand in sorted(besides) for name in state.loads[hand].grips)
            grips = {**{name: from_world @ state.poses[name] for name in along}, **grips}
        self._held = scene.subtrees(grips)
        own = collider.own(resource, parts) | collider.mask(self._held)
        self._required = np.where(own[:, None] & own, min(SELF_CLEARANCE_M, clearance_m / 3), clearance_m)
        self._hard: Array | float = -math.inf  # what no allowance lowers
        self._constraints = constraints
        self._bound_margin_m = max(clearance_m, BOUND_MARGIN_M)
        self._reach_m = clearance_m
        if clearance_m and len(scene.arms) > 1:
            others = collider.of_robot & ~collider.own(resource, parts)
            self._required = np.where(others[:, None] | others, max(clearance_m, ARMS_M), self._required)
            self._reach_m = max(clearance_m, ARMS_M)
        if clearance_m and clearance_m < (droop_m := state.droop_m(resource)):
            links = collider.mask(self._limb.roving - self._limb.hand)[:, None] & ~own
            self._required = np.where(links | links.T, droop_m, self._required)
            self._reach_m = max(self._reach_m, droop_m)
        movers = {"all": self._limb.roving, "load": frozenset[str]()}.get(parts, scene.assembly.robot_bodies)
        aboard = {hand: each for hand, each in state.loads.items() if hand != resource and parts == "torso"}
        self._aboard = scene.subtrees(name for each in aboard.values() for name in each.grips) - self._held
        self._moving = self._limb.hand if parts == "hand" else movers | self._held | self._aboard
        if parts == "rolling":
            self._give_chassis_room()
        if parts == "torso":
            self._let_body_bend()
        self._apply(constraints)
        if handle:
            self.allow(self._limb.hand, handle, -math.inf)
        self._grips = [
            (scene.free_qpos[name], collider.palms[hand][0], collider.palms[hand][1] @ grip)
            for hand, held in {**{hand: each.grips for hand, each in aboard.items()}, resource: grips}.items()
            for name, grip in held.items()
        ]
        self._carried: list[tuple[Array, ...]] = []
        radii = (norm(grip.position) + scene.solid(name).radius_m for name, grip in grips.items())
        self.levers_m = self._arm.levers_m + max([HAND_RADIUS_M, *radii])  # the most that any point moves per unit
        # The load's axes that are to stay as they stood, in the world and in the tool's frame.
        self._axes = UP_AND_FORWARD[: 1 + constraints.steady if load else 0]
        self._axes_in_tool = self._axes @ load.rest_rotation @ load.grip.rotation.T if load else self._axes
        self._least_aligned = -math.inf
        self._root_in_tool: Transform | None = None
        self._token = object()  # in place of itself, since a cycle would keep the models from being freed at once

    def allow(self, these: Iterable[str], those: Iterable[str], distance_m: float) -> Self:
        """Lets these come as near as this to those. A negative distance allows an overlap."""
        pairs = self._collider.mask(these)[:, None] & self._collider.mask(those)
        self._required = np.maximum(np.where(pairs | pairs.T, distance_m, self._required), self._hard)
        return self

    def allow_contacts_at(self, *postures: Array) -> Self:
        """Lets each pair stay as near as it is in these postures."""
        required = self._required
        of_robot = self._collider.of_robot
        for joints in postures:
            for first, second, distance_m in self._near(joints):
                least_m = distance_m - ALLOWANCE_M
                if distance_m > TOUCH_M and (of_robot[first] or of_robot[second]):
                    least_m = max(least_m, 0)  # what is clear of the robot stays so
                required[first, second] = required[second, first] = min(required[first, second], least_m)
            if self._body and self._stance:
                margins_m = np.maximum(self._body.stance_margins(self._whole(joints)) - STANCE_ALLOWANCE_M, -EXCUSED_M)
                self._least_stance_m = np.minimum(self._least_stance_m, margins_m)
            if self._constraints.permitted or self._constraints.prohibited:
                self._bound_margin_m = max(0, min(self._bound_margin_m, self._nearest_bound().distance_m - ALLOWANCE_M))
        self._required = np.maximum(self._required, self._hard)
        return self

    def ignore_stance(self) -> Self:
        """Looks only for collisions, on a path on which the robot is known to stand well."""
        self._stance = None
        return self

    def tilting(self, more_rad: float, *postures: Array) -> Self:
        """Keeps the load within this much more tilt than it has in any of these postures."""
        if len(self._axes):
            least = min(self._aligned(self._arm.tool(joints).rotation) for joints in postures)
            self._least_aligned = math.cos(min(math.pi, math.acos(min(1, max(-1, least))) + more_rad))
        return self

    def collision(self, joints: Array) -> Collision | None:
        """The worst collision in this posture, or None."""
        if self._body and self._stance:
            margins_m = self._body.stance_margins(self._whole(joints))
            if (spare_m := margins_m - self._least_stance_m).min() < 0:
                complaint = self._stance.complaint(limit := int(spare_m.argmin()), margins_m[limit])
                return Collision("the robot", "the limits of its stance", 0, self._candidate(joints, None), complaint)
        return self._collision(joints, None)

    def _whole(self, joints: Array) -> Array:
        """The posture with the torso's joints, if it has only the arm's."""
        return joints if len(joints) > len(self._limb.joints) else np.append(self._state.torso, joints)

    def _collision(self, joints: Array, tool: Transform | None) -> Collision | None:
        near = self._near(joints)
        is_bounded = self._constraints.permitted or self._constraints.prohibited
        if is_bounded and (hit := self._nearest_bound()).distance_m < self._bound_margin_m:
            return hit._replace(candidate=self._candidate(joints, tool))
        required = self._required.item
        least = 0.0
        worst = None
        for pair in near:
            if (spare := pair[2] - required(pair[0], pair[1])) < least:
                least = spare
                worst = pair
        if worst is None:
            return None
        names = (self._collider.names[worst[0]], self._collider.names[worst[1]])
        mover, obstacle = sorted(names, key=lambda name: name not in self._limb.bodies and name not in self._moving)
        return Collision(mover, obstacle, worst[2], self._candidate(joints, tool))

    def _candidate(self, joints: Array, tool: Transform | None) -> Candidate:
        joints = self._whole(joints)
        return Candidate(self._scene, self._state, self._resource, self._arm, self._anchor, joints, self._parts, tool)

    def collision_at(self, tool: Transform) -> Collision | None:
        """The worst collision with the tool at this pose. It moves the whole robot, and so needs no IK."""
        joints = self._state.joints[self._resource]
        model = self._collider.model
        root = self._limb.root
        self._prepare()
        position = model.body_pos[root]
        quaternion = model.body_quat[root]
        stands = None
        if (base := self._scene.assembly.base) and base.free is not None:
            free = self._collider.data.qpos[base.free :]
            torso = self._scene.assembly.torso
            trunk = torso.trunk(self._state.torso) if torso and torso.virtual else base.trunk
            stands = self._state.base and (self._state.base @ trunk if base.legs else self._state.base)
            position = free[:3]
            quaternion = free[3:7]
        if self._root_in_tool is None:
            now = self._alone.tool(joints)
            self._root_in_tool = now.inverse() @ (stands or Transform.from_wxyz(position, quaternion))
        moved = tool @ self._root_in_tool
        position[:] = moved.position
        quaternion[:] = moved.quaternion_wxyz
        return self._collision(joints, tool)

    def obstacles_at(self, tool: Transform) -> set[str]:
        """All that is too near with the tool at this pose, of which `collision_at` gives the worst."""
        if (worst := self.collision_at(tool)) is None:
            return set()
        pairs = (pair[:2] for pair in self._collider.near() if pair[2] < self._required[pair[:2]])
        return {worst.obstacle} | {self._collider.names[index] for pair in pairs for index in pair} - self._moving

    def is_avoidable(self, joints: Array) -> bool:
        """Whether the posture collides, but not by its hand or load with the scene, which no other could mend."""
        pairs = [pair[:2] for pair in self._near(joints) if pair[2] < self._required.item(pair[:2])]
        fixed = self._collider.mask(self._limb.hand | self._held)
        movable = (self._collider.of_robot | self._collider.mask(self._aboard)) & ~fixed
        return bool(pairs) and all(movable[first] or movable[second] for first, second in pairs)

    def obstacle_bounds(self, joints: Array) -> Bounds:
        """For each two things that are too near in a posture with a torso: how much, and the gradient of their gap."""
        body = self._scene.whole_body
        assert body
        near = self._near(joints)
        model = self._collider.model
        data = self._collider.data
        contacts = [at for at, pair in enumerate(near) if pair[2] < self._required.item(pair[:2])]
        palms = {
            int(model.dof_bodyid[model.jnt_dofadr[model.jnt_qposadr == at][0]]): palm for at, palm, _ in self._grips
        }
        jacobians = np.zeros((2, 3, model.nv))
        gradients = np.zeros((len(contacts), model.nv))
        mujoco.mj_comPos(model, data)
        for gradient, contact in zip(gradients, (data.contact[at] for at in contacts), strict=True):
            for jacobian, own in zip(jacobians, model.geom_bodyid[contact.geom], strict=True):
                mujoco.mj_jac(model, data, jacobian, None, contact.pos, palms.get(model.body_rootid[own], own))
            gradient[:] = contact.frame[:3].dot(jacobians[1] - jacobians[0])
        margins_m = np.array([near[at][2] - self._required.item(near[at][:2]) - AVOIDED_M for at in contacts])
        return Bounds(margins_m, body.columns(gradients, self._limb, self._state.base, joints))

    def spheres(self, joints: Array) -> Array:
        """Coarse spheres that contain all that moves, in this posture."""
        self._put(joints)
        return self._scene.cover(self._moving, COARSE_M).spheres(self._collider.data)

    def swept(self, path: Array) -> Array:
        """Coarse spheres that contain the volume swept along a path."""
        return np.vstack([self.spheres(joints) for joints in self.along(path, COARSE_M)])

    def free(self, joints: Array) -> bool:
        """Whether the posture is free of collision, and keeps the load's tilt."""
        if self.collision(joints):
            return False
        if self._least_aligned == -math.inf:
            return True
        rotation = self._collider.data.site_xmat[self._limb.site].reshape(3, 3)
        return self._aligned(rotation) >= self._least_aligned

    def levelled(self, path: Array) -> Array | None:
        """The path bent so that the load is as it stood all the way, if its tilt is what a plan must mind."""
        if self._least_aligned < math.cos(LEVEL_RAD):
            return None
        postures = self.along(path)
        ends = []
        postures = postures[np.linspace(0, len(postures) - 1, 30).astype(int)]
        for joints in postures[1:-1]:
            tool = self._arm.tool(joints)
            turn, _ = Rotation.align_vectors(self._axes, self._axes_in_tool @ tool.rotation.T)
            ends.append(self._arm.solve(Transform(tool.position, turn.as_matrix() @ tool.rotation), joints)[0])
        return np.array([path[0], *ends, path[-1]])

    def _aligned(self, rotation: Array) -> float:
        return float(min(self._axes.dot(rotation).dot(self._axes_in_tool.T).diagonal().tolist()))

    def along(self, path: Array, fine_m: float = LEAST_STEP_M) -> Array:
        """Postures on a path, so close that nothing fits between two of them."""
        travel = np.concatenate([[0], np.abs(path[1:] - path[:-1]).dot(self.levers_m[-path.shape[1] :]).cumsum()])
        steps = math.ceil(travel[-1] / (2 * max(fine_m, self.clearance_m)))
        marks = np.arange(steps + 1) * (travel[-1] / max(steps, 1))
        return np.array([np.interp(marks, travel, column) for column in path.T]).T.copy()

    def first_collision(self, path: Array) -> Collision | None:
        """The first collision along a joint path, or None."""
        return next(filter(None, map(self.collision, self.along(path))), None)

    def passable(self, path: Array) -> bool:
        """Whether a whole path is free. It looks coarsely first, since a blocked one is usually blocked for long."""
        postures = self.along(path)
        return all(map(self.free, postures[np.argsort(np.arange(len(postures)) % 8 != 4, kind="stable")]))

    def _give_chassis_room(self) -> None:
        assembly = self._scene.assembly
        collider = self._collider
        assert assembly.base
        if self.clearance_m:
            self.allow(assembly.robot_bodies - self._limb.bodies, self._scene.entities, CHASSIS_M)
            self._reach_m = max(self._reach_m, CHASSIS_M)
        standing = self._scene.standing_on_floor(self._state.poses)
        self.allow(assembly.base.rolling, (name for name in collider.names if name not in standing), -math.inf)

    def _let_body_bend(self) -> None:
        """The parts besides the working arm need only not touch each other, and the legs may be near the ground."""
        assembly = self._scene.assembly
        rest = assembly.robot_bodies - self._limb.bodies
        self.allow(rest, rest, 0)
        floors = self._scene.entities.keys() - self._scene.standing_on_floor(self._state.poses)
        if ground := ground_of(self._scene, self._state.poses):
            floors |= ground.entities
        self.allow(self._collider.leg_bodies, floors, 0)
        self.allow(assembly.base.rolling if assembly.base else (), floors, -math.inf)
        if assembly.torso and not assembly.torso.virtual:  # what is below the waist stays where it is
            self.allow(rest - self._scene.assembly.above_waist, self._scene.entities, -math.inf)

    def _apply(self, constraints: PathConstraints) -> None:
        if constraints.touchable:
            self.allow(self._moving, constraints.touchable, -OVERLAP_M)
        if constraints.clearances_m:
            least = np.array([constraints.clearances_m.get(name, -math.inf) for name in self._collider.names])
            hard = np.where(self._collider.mask(self._moving)[:, None], least, -math.inf)
            self._hard = np.maximum(hard, hard.T)
            self._required = np.maximum(self._required, self._hard + self._bound_margin_m)
            self._reach_m = least.max() + self._bound_margin_m

    def _nearest_bound(self) -> Collision:
        """The nearest bound of the path constraints, in the posture last looked at."""
        data = self._collider.data
        constraints = self._constraints
        hits = [
            Collision("the tool", "the outside of the workspace", constraints.within_m(data.site_xpos[self._limb.site]))
        ]
        if constraints.prohibited:
            distance_m = self._scene.cover(self._moving).distance_m(data, constraints.prohibited)
            hits.append(Collision("the robot", "a prohibited region", distance_m))
        return min(hits, key=lambda hit: hit.distance_m)

    def _prepare(self) -> None:
        collider = self._collider
        if collider.user is not self._token:
            collider.user = self._token
            collider.select(self._resource, self._held, self._parts, self._reach_m, self._aboard)
            self._scene.pose(collider.data, self._state)
            qpos = collider.data.qpos
            xpos = collider.data.xpos
            xquat = collider.data.xquat
            self._carried = [
                (qpos[at : at + 3], qpos[at + 3 : at + 7], xpos[palm], xquat[palm], grip.position, grip.quaternion_wxyz)
                for at, palm, grip in self._grips
            ]

    def _put(self, joints: Array) -> None:
        self._prepare()
        model = self._collider.model
        data = self._collider.data
        if self._anchor and (base := self._scene.assembly.base) and len(joints) > len(self._limb.joints):
            base.place(data.qpos, rolled(self._anchor, joints[0]))
            joints = joints[1:]
        if body := self._scene.whole_body:
            torso, joints = np.split(self._whole(joints), [len(self._state.torso)])
            if self._parts == "torso":
                body.place(data.qpos, self._state.base, torso)
        self._limb.place(data.qpos, joints)
        mujoco.mj_kinematics(model, data)
        if self._carried:
            for poses in self._carried:
                mujoco.mju_mulPose(*poses)
            mujoco.mj_kinematics(model, data)

    def _near(self, joints: Array) -> list[tuple[int, int, float]]:
        self._put(joints)
        return self._collider.near()
