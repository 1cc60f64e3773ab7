"""When a biped balances on both feet and when it steps, and the whole body's motion in each period of either."""

import math

import mujoco

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.balance import THERE_M, Balance
from eisa.hardware.sim.legs.biped.body import Body
from eisa.hardware.sim.legs.biped.carriage import Carriage
from eisa.hardware.sim.legs.biped.foot import RIM_M, clip
from eisa.hardware.sim.legs.biped.footsteps import Footsteps
from eisa.hardware.sim.legs.biped.inverse_dynamics import InverseDynamics
from eisa.hardware.sim.legs.biped.leg_shape import LegShape
from eisa.hardware.sim.legs.biped.pendulum import Pendulum
from eisa.hardware.sim.legs.biped.stride import Strides
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.posture import Posture
from eisa.hardware.sim.legs.support import Support

FIRST_SHIFT_S = 0.24
WAIT_OVER_M = 0.06  # the cost of a step from which both feet stay down, to steer the DCM back first
LONGEST_WAIT_S = 0.3
MOST_CLOSING_STEPS = 8  # after which it stands where it is, since something holds it back
MOST_LEAN = 0.3  # of half a sole's length
RISEN_M = 0.03  # from a posture in which it can walk
STANCE_DAMPING_PER_S = 30.0


class Walk:
    """Balances until the feet must move, and steps until they are in place.

    It is `stepping` from its first step until it is still again, and `rigid` once `Standing` could take over.
    """

    def __init__(self, walker: Walker, qpos: Array) -> None:
        half_sole = complex(*walker.legs.drive.legs[0].sole_size_m) / 2 - RIM_M
        legs = [LegShape.measure(walker, qpos, side) for side in (0, 1)]
        self._walker = walker
        self._reference = walker.reference
        self._most_lean_m = MOST_LEAN * half_sole.real
        self._body = Body(walker)
        self._dynamics = InverseDynamics(walker, self._body, legs)
        self._carriage = Carriage(walker, self._body, legs)
        self._footsteps = Footsteps(walker)
        self._strides = Strides(walker, self._footsteps, half_sole)
        self._balance = Balance(half_sole, walker.period_s)
        self._striding = False
        self._closing_steps = 0
        self.stepping = False
        self.rigid = False

    def start(self, data: mujoco.MjData, support: Support) -> None:
        """Takes over a robot that stands on this support."""
        self._body.measure(data)
        self._carriage.start()
        self.support = support

    def controls(self, data: mujoco.MjData, posture: Posture) -> Array:
        """The servos' targets for a period."""
        self._body.measure(data)
        self._sense()
        if self._striding and (load := self._walker.load).shoved:
            self._reference.give_way(complex(*self._walker.base.pose(data).position[:2]), complex(*load.quick[:2]))
        if self._striding and not self._strides.swing:
            self._end_shift(data)
        if not self._striding:
            self._end_balance(posture)
        return self._stride(posture.walkable()) if self._striding else self._stand(posture)

    def _sense(self) -> None:
        """Notes the feet and the pendulum, and ends a swing whose time is up."""
        body = self._body
        strides = self._strides
        self._feet = feet = [body.foothold(0), body.foothold(1)]
        ground_m = (feet[0].height_m + feet[1].height_m) / 2
        if swing := strides.swing:
            if swing.left_s > self._walker.period_s / 2:
                feet[strides.side] = swing.start
                ground_m = feet[1 - strides.side].height_m
            else:
                self._footsteps.note_touchdown(adapted=strides.adapted)
                self._closing_steps = 0 if self._reference.moving else self._closing_steps + 1
                strides.follow_on(feet)
        self._pendulum = Pendulum.of(body.center_of_mass, body.momentum_velocity(ground_m), ground_m, self._walker.load)

    def _end_shift(self, data: mujoco.MjData) -> None:
        """With both feet down in mid-walk: lifts one, waits, or ends the walk."""
        strides = self._strides
        if self._balance.is_lost(self._pendulum, self._feet) or strides.shift_left_s < -LONGEST_WAIT_S:
            if self._footsteps.displaced:  # a foot that has just been placed for a shove is where it can help most
                strides.lift(self._feet, strides.side)
            else:
                self._lift_best()
        elif self._closing_steps >= MOST_CLOSING_STEPS or self._footsteps.in_place(self._feet):
            self._striding = False
            self._balance.take_over(strides.zmp)
            self.support = Support.measure(self._walker.legs, data)
        elif (
            strides.shift_left_s < self._walker.period_s / 2
            and strides.cost_m(self._pendulum, self._feet, strides.side) < WAIT_OVER_M
        ):
            strides.lift(self._feet, strides.side)

    def _end_balance(self, posture: Posture) -> None:
        """Steps to save itself, or when it is wanted elsewhere and has risen far enough."""
        frame = self.support.frame
        if self._balance.is_lost(self._pendulum, self._feet):
            self._set_out()
            self._lift_best()
        elif self._reference.leaves(frame):
            self.stepping = True
            if self._carriage.is_near(posture.walkable(), frame.position.item(2), RISEN_M):
                self._set_out()
                self._strides.begin(self._footsteps.leading_side(self._feet), FIRST_SHIFT_S, self._pendulum.center)
            else:
                self._reference.place(frame)

    def _set_out(self) -> None:
        self._striding = self.stepping = True
        self.rigid = False
        self._closing_steps = 0
        trunk = self._body.trunk_position
        ahead = (self._pendulum.center - complex(trunk[0], trunk[1])) / self._feet[0].facing
        lean_m = ahead.real + self._walker.base.trunk.position.item(0)
        self._strides.lean_m = clip(lean_m, -self._most_lean_m, self._most_lean_m)

    def _lift_best(self) -> None:
        side = min((0, 1), key=lambda each: self._strides.cost_m(self._pendulum, self._feet, each))
        self._strides.lift(self._feet, side)

    def _stand(self, posture: Posture) -> Array:
        frame = self.support.frame
        ground_m = frame.position.item(2)
        if must_step := self._reference.leaves(frame):
            posture = posture.walkable()
        error_m = frame.apply(posture.trunk(self._walker.base.trunk).position) - self._body.trunk_position
        pressures = self._balance.pressures(self._pendulum, self._feet, error_m)
        arrived = not must_step and (self._reference.moving or self._reference.ease_to(frame))
        rests = arrived and self._balance.still and self._carriage.is_near(posture, ground_m, THERE_M)
        self.stepping = self.stepping and not rests
        self.rigid = rests and not self._balance.gives_way
        heading_rad = math.atan2(frame.rotation[1, 0], frame.rotation[0, 0])
        trunk = self._carriage.accelerations(posture, ground_m, math.inf, heading_rad, 0.0)
        return self._dynamics.controls([*(-STANCE_DAMPING_PER_S * self._body.sole_twists).tolist(), *trunk], pressures)

    def _stride(self, posture: Posture) -> Array:
        side = self._strides.side
        pressures = self._strides.pressures(self._pendulum, self._feet)
        soles = (-STANCE_DAMPING_PER_S * self._body.sole_twists).tolist()
        footholds = list(self._feet)
        due_s = [0.0, 0.0]
        if swing := self._strides.swing:
            footholds[side] = swing.aim
            due_s[side] = swing.left_s
            soles[6 * side : 6 * side + 6] = swing.accelerations(self._body, side)
        ground_m = (footholds[0].height_m + footholds[1].height_m) / 2
        highest_m = min(self._carriage.highest_m(each, footholds[each], due_s[each]) for each in (0, 1))
        reference = self._reference
        trunk = self._carriage.accelerations(posture, ground_m, highest_m, reference.heading_rad, reference.turn_rad_s)
        return self._dynamics.controls([*soles, *trunk], pressures)
