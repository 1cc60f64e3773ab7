"""Standing: the trunk held rigidly at a posture, over feet that stay where they are."""

import math

import mujoco
import numpy as np

from eisa.geometry.transform import Array, Transform, turn_between
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.servos import LegServos
from eisa.hardware.sim.legs.support import Support

STIFFNESS_PER_S2 = 300.0  # of the trunk, beyond what the servos give
DAMPING_PER_S = 25.0
TRIM_PER_S3 = 1200.0
MOST_TRIM_M_S2 = 1.0
SLIPPED_M = 0.001  # of a sole, from which the legs are solved anew
MOVED_M = 0.005  # of the stance, from which the base's frame follows it
WAIST_SHARE = 0.3  # of the robot's mass, from which a joint that carries it counts as a waist
LOOK_EVERY = 10  # periods between two looks at the feet


class Standing:
    """Inverse kinematics for the posture, with the weight, the load and feedback on the trunk put through the feet.

    All that depends only on the legs' pose is kept until the posture changes, so a period costs a few small products.
    """

    stepping = False

    def __init__(self, walker: Walker, qpos: Array) -> None:
        self._walker = walker
        self._legs = walker.legs
        self._servos = LegServos(walker.model, walker.base, walker.steps)
        self._plan = mujoco.MjData(walker.model)
        self._plan.qpos[:] = qpos
        self._free = walker.model.body_dofadr[walker.base.body] + np.arange(6)
        self._periods = 0
        # A ball foot rolls by up to its radius as the trunk leans, and the robot has not moved for that.
        self._rolls_m = 0 if self._legs.flat else max(leg.stance_m[2] for leg in self._legs.drive.legs)
        model = walker.model
        root = walker.base.body
        bodies = model.dof_bodyid
        heavy = model.body_subtreemass[bodies] > WAIST_SHARE * model.body_subtreemass[root]
        carrying = np.flatnonzero(heavy & (model.body_rootid[bodies] == root) & (bodies != root))
        self._waist = np.setdiff1d(carrying, self._legs.dofs)
        mujoco.mj_kinematics(walker.model, self._plan)
        self.start(self._plan)

    def start(self, data: mujoco.MjData) -> None:
        """Takes over a robot that rests on all its feet."""
        self.support = Support.measure(self._legs, data)
        self.frame = self.support.frame
        self._posture: Posture | None = None
        self._joints = data.qpos[self._legs.qpos]
        self._twist = np.zeros(6)
        self._trim = np.zeros(6)
        self._correction = np.zeros(6)
        self._wanted: Transform | None = None

    def controls(self, data: mujoco.MjData, posture: Posture) -> Array:
        """The servos' targets that take the trunk to this posture in one period."""
        period_s = self._walker.period_s
        self._watch_feet(data)
        before = self._wanted
        joints = self._joints
        twist = np.zeros(6)
        if posture != self._posture:
            self._solve(data, posture)
        assert self._wanted
        if before and before is not self._wanted:
            twist = _difference(before, self._wanted) / period_s
        error = _difference(self._walker.base.trunk_pose(data), before or self._wanted)
        self._trim = np.minimum(
            np.maximum(self._trim + TRIM_PER_S3 * period_s * error, -MOST_TRIM_M_S2), MOST_TRIM_M_S2
        )
        lag = self._twist - data.qvel.take(self._free)
        acceleration = (twist - self._twist) / period_s + self._trim
        correction = STIFFNESS_PER_S2 * error + DAMPING_PER_S * lag
        lasting = (correction + self._correction) / 2
        self._correction = correction
        feedback = self._inertia.dot(lasting) + self._quick_inertia.dot(correction - lasting)
        self._twist = twist
        bias = data.qfrc_bias
        wrench = self._inertia.dot(acceleration) + feedback + bias.take(self._free) - self._walker.load.on_trunk(data)
        effort = self._bearing.dot(wrench) + bias.take(self._legs.dofs)
        if before is None or before is self._wanted:
            return np.asarray(self._joints + effort / self._servos.stiffness)
        return self._servos.controls(joints, (self._joints - joints) / period_s, np.zeros_like(joints), effort)

    def _watch_feet(self, data: mujoco.MjData) -> None:
        """Follows feet that have slipped or rolled."""
        self._periods += 1
        if self._periods % LOOK_EVERY:
            return
        places = data.site_xpos[self._legs.soles, :].tolist()
        if any(math.dist(at, sole.position) > SLIPPED_M for at, sole in zip(places, self.support.soles, strict=True)):
            self.support = Support.measure(self._legs, data)
            self._posture = None
            if self.support.frame.distance_to(self.frame) > MOVED_M + self._rolls_m:
                self.frame = self.support.frame
                self._wanted = None

    def _solve(self, data: mujoco.MjData, posture: Posture) -> None:
        """Finds the joints for a posture, the efforts for a wrench on the trunk, and the inertia that it meets."""
        model = self._walker.model
        base = self._walker.base
        legs = self._legs
        plan = self._plan
        self._posture = posture
        self._wanted = self.frame @ posture.trunk(base.trunk)
        plan.qpos[:] = data.qpos
        plan.qpos[legs.qpos] = self._joints
        base.place_trunk(plan.qpos, self._wanted)
        legs.solve(model, plan, self.support.soles, steps=4)
        self._joints = plan.qpos[legs.qpos]
        mujoco.mj_comPos(model, plan)
        mujoco.mj_makeM(model, plan)
        contact = legs.jacobian(model, plan)
        on_trunk = contact[:, self._free]
        # Feet share the wrench by least squares, in which a torque at a sole costs as a force at this lever does.
        ease = np.tile([1, 1, 1, *[0.05**2] * 3] if legs.flat else [1, 1, 1], len(legs.soles))[:, None] * on_trunk
        self._bearing = -contact[:, legs.dofs].T @ ease @ np.linalg.inv(on_trunk.T @ ease)
        motions = np.zeros((6 + len(self._waist), model.nv))
        motions[:, np.append(self._free, self._waist)] = np.eye(len(motions))
        motions[:6, legs.dofs] = -np.linalg.lstsq(contact[:, legs.dofs], on_trunk, rcond=1e-3)[0].T
        forces = np.zeros_like(motions)
        for force, motion in zip(forces, motions, strict=True):
            mujoco.mj_mulM(model, plan, force, motion)
        inertia = motions @ forces.T
        self._inertia = inertia[:6, :6]
        # Within a period a waist gives, so feedback that changes that fast meets less inertia, and else would ring.
        self._quick_inertia = self._inertia - inertia[:6, 6:] @ np.linalg.solve(inertia[6:, 6:], inertia[6:, :6])


def _difference(start: Transform, end: Transform) -> Array:
    """The motion of a free joint from one pose to a near one: a shift in the world's axes, and a turn in its own."""
    turn = np.array(turn_between(start.rotation, end.rotation)).dot(start.rotation)
    return np.concatenate((end.position - start.position, turn))
