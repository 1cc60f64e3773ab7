"""A quadruped's trot. Points in the plane are complex numbers, x + iy."""

import cmath
import math

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm, turn_between
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.quadruped.capture_point import Pendulum
from eisa.hardware.sim.legs.quadruped.footholds import BallFoot, Swing
from eisa.hardware.sim.legs.quadruped.trunk_control import Balance, TrunkControl
from eisa.hardware.sim.legs.standing import Standing
from eisa.hardware.sim.legs.support import Support

# Times are in time constants of the robot as a pendulum, and lengths in heights of its trunk.
SWING = 1.06
ALL_DOWN = 0.35  # between two swings
LIFT = 0.1
STEADY = 0.12  # the capture point's error up to which the feet may be put in their stance
BRINK = 0.02  # of the capture point from the support's edge, at which a standing robot steps
FOOTHOLD_GAIN = 1.1  # at 1 the robot stays where it was shoved to
AIM_FIXED = 2  # periods before a foot lands
SWING_GAIN = 0.6  # the share of a swinging foot's error that one period takes out
TRUNK_RAD_S = 14.0
MOST_ERRORS = np.array([0.04, 0.04, 0.04, 0.1, 0.1, 0.1])  # which bound the trunk's speed toward a new posture
SETTLED_M = 0.002
SETTLED_M_S = 0.02
SETTLE_AT_MOST_S = 1.5


class Trot:
    """Diagonal pairs of legs swing in turn, with a moment on all four feet between.

    Each foot lands at its place about the reference frame as that will be in mid-stance, moved by the error of the
    capture point. Once the frame rests and that error is small, two closing steps put the feet in their stance.
    """

    def __init__(self, walker: Walker, qpos: Array) -> None:
        assert walker.base.legs
        self._walker = walker
        self._legs = walker.base.legs
        drive = self._legs.drive
        self._height_m = drive.trunk_m[2]
        self._omega = math.sqrt(-walker.model.opt.gravity[2] / self._height_m)
        self._swing_periods = round(SWING / self._omega / walker.period_s)
        self._step_periods = self._swing_periods + round(ALL_DOWN / self._omega / walker.period_s)
        self._stance = [complex(*leg.stance_m[:2]) for leg in drive.legs]
        self._middle = sum(self._stance) / len(self._stance)
        by_bearing = sorted(range(4), key=lambda leg: cmath.phase(self._stance[leg] - self._middle))
        self._pairs = [by_bearing[::2], by_bearing[1::2]]
        self._feet = _ball_feet(walker, qpos)
        self._control = TrunkControl(walker)
        self._standing = Standing(walker, qpos)
        self._swings: dict[int, Swing] = {}
        self._period = 0  # of the present step
        self._closing_steps = 0  # that have been made in a row
        self._closes = False  # whether the present step is one
        self._closed: Support | None = None  # the stance that they left, until the trunk has settled over it
        self.stepping = False

    @property
    def frame(self) -> Transform:
        """The base's frame: the reference while it steps, and that of the feet when it stands."""
        return self._walker.reference.frame if self.stepping else self._standing.frame

    def controls(self, data: mujoco.MjData, posture: Posture) -> Array:
        """The servos' targets for a period."""
        reference = self._walker.reference
        support = self._closed if self.stepping else self._standing.support
        rest = self._closed.frame if self._closed else self._standing.frame
        if not self.stepping and not reference.moving:
            reference.place(rest)
        if support and (reference.leaves(rest) or self._topples(data, support)):
            self.stepping = True
            self._closed = None
            self._closing_steps = 0
            self._period = 0
        if not self.stepping:
            return self._standing.controls(data, posture)
        balance = self._control.measure(data)
        if self._closed:
            return self._settle(data, balance, rest, posture)
        return self._step(data, balance, posture.walkable())

    def _topples(self, data: mujoco.MjData, support: Support) -> bool:
        """Whether the capture point of a robot on all its feet is about to leave them, or would under a push."""
        model = self._walker.model
        body = self._walker.base.body
        free = model.body_dofadr[body]
        pushed = complex(*self._walker.load.quick[:2]) / model.body_subtreemass[body] / self._omega
        capture = complex(*data.subtree_com[body, :2]) + (complex(*data.qvel[free : free + 2]) + pushed) / self._omega
        return support.depth_m(capture) < BRINK * self._height_m

    def _step(self, data: mujoco.MjData, balance: Balance, posture: Posture) -> Array:
        reference = self._walker.reference
        facing = cmath.rect(1, reference.heading_rad)
        aim = reference.position + self._middle * facing
        pendulum = Pendulum(self._omega, balance.com, balance.com_velocity, aim, reference.velocity * facing)
        left_s = (self._swing_periods - self._period) * self._walker.period_s
        if left_s > 0:
            first, second = (complex(*balance.feet[leg, :2]) for leg in self._pairs[1])
            diagonal = (self._stance[self._pairs[0][0]] - self._stance[self._pairs[0][1]]) * facing
            sway, error = pendulum.on_line(first, (second - first) / abs(second - first), diagonal, left_s)
            if self._period <= self._swing_periods - AIM_FIXED:
                self._aim(balance, error, left_s)
        else:
            sway = pendulum.acceleration()

        down = np.ones(4, bool)
        foot_velocities = np.zeros((4, 3))
        grounds_m = balance.feet[:, 2] - [foot.radius_m for foot in self._feet]
        for leg, swing in self._swings.items():
            grounds_m[leg] = swing.goal[2] - self._feet[leg].radius_m
            if self._period < self._swing_periods:
                down[leg] = False
                now, then = (swing.at((self._period + k) / self._swing_periods) for k in (0, 1))
                foot_velocities[leg] = (then - now + SWING_GAIN * (now - balance.feet[leg])) / self._walker.period_s

        frame = reference.frame.shifted(UP * (grounds_m.mean() - reference.height_m))
        wanted = _toward(balance, frame @ posture.trunk(self._walker.base.trunk), reference.turn_rad_s)
        wanted[:2] = sway.real, sway.imag

        self._period += 1
        if self._period == self._step_periods:
            self._period = 0
            self._pairs.reverse()
            self._closing_steps = self._closing_steps + 1 if self._closes and not reference.moving else 0
            if self._closing_steps == len(self._pairs):
                self._closed = Support.measure(self._legs, data)
        return self._control.controls(data, wanted, down, foot_velocities)

    def _aim(self, balance: Balance, error: complex, left_s: float) -> None:
        """Chooses where the swinging feet land, in `left_s`, given the capture point's error by then."""
        reference = self._walker.reference
        lifts = self._period == 0
        self._closes = (lifts or self._closes) and not reference.moving and abs(error) < STEADY * self._height_m
        mid_stance_s = (self._step_periods - self._swing_periods / 2) * self._walker.period_s
        position, heading_rad = reference.ahead(left_s + mid_stance_s)
        if not self._closes:
            position += FOOTHOLD_GAIN * error
        if lifts:
            self._swings = {}
        for leg in self._pairs[0]:
            foot = self._feet[leg]
            start = balance.feet[leg]
            swing = self._swings.setdefault(leg, Swing(start, start, start[2], LIFT * self._height_m))
            spot = position + self._stance[leg] * cmath.rect(1, heading_rad)
            # Once in the air it keeps to the surface that it chose.
            goal = foot.foothold(spot, heading_rad, swing.goal[2] - foot.radius_m, foot.max_step_m if lifts else 0)
            if goal is not None:
                swing.goal = goal
            if lifts:
                swing.top_m = foot.highest_between(start, swing.goal)

    def _settle(self, data: mujoco.MjData, balance: Balance, frame: Transform, posture: Posture) -> Array:
        """Brings the trunk to its posture over the closed stance, and then stands."""
        pose = frame @ posture.trunk(self._walker.base.trunk)
        self._period += 1
        near = max(balance.trunk.distance_to(pose), balance.trunk.angle_to(pose) * self._height_m) < SETTLED_M
        if (near and norm(balance.twist[:3]) < SETTLED_M_S) or self._period * self._walker.period_s > SETTLE_AT_MOST_S:
            self.stepping = False
            self._closed = None
            self._standing.start(data)
            return self._standing.controls(data, posture)
        return self._control.controls(data, _toward(balance, pose, 0), np.ones(4, bool), np.zeros((4, 3)))


def _toward(balance: Balance, pose: Transform, turn_rad_s: float) -> Array:
    """The acceleration of a critically damped trunk toward a pose, which turns about the vertical at this rate."""
    rotation = balance.trunk.rotation
    error = np.append(pose.position - balance.trunk.position, turn_between(rotation, pose.rotation) @ rotation)
    lag = np.append(np.zeros(3), turn_rad_s * rotation[2]) - balance.twist
    return np.asarray(TRUNK_RAD_S * (TRUNK_RAD_S * np.clip(error, -MOST_ERRORS, MOST_ERRORS) + 2 * lag))


def _ball_feet(walker: Walker, qpos: Array) -> list[BallFoot]:
    """Measures the feet of a robot that stands at `qpos`."""
    legs = walker.base.legs
    assert legs
    data = mujoco.MjData(walker.model)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(walker.model, data)
    facing = walker.base.pose(data).rotation
    knees = data.xpos[walker.model.site_bodyid[list(legs.soles)]] - data.site_xpos[list(legs.soles)]
    return [
        BallFoot(walker.terrain, leg.stance_m[2], knee @ facing, legs.drive.max_step_m)
        for leg, knee in zip(legs.drive.legs, knees, strict=True)
    ]
