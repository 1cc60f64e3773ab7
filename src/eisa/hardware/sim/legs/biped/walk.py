"""The phases of a biped's walk: balancing on both feet, shifting its weight, and swinging a foot."""

import math
from enum import Enum, auto

import numpy as np

from eisa.geometry.transform import UP, Array, rotation_about, turn_between
from eisa.hardware.sim.legs.biped.carriage import Carriage
from eisa.hardware.sim.legs.biped.foot import USABLE, center_of, on_both_feet, on_one_foot
from eisa.hardware.sim.legs.biped.footsteps import Footsteps
from eisa.hardware.sim.legs.biped.pendulum import Pendulum
from eisa.hardware.sim.legs.biped.recovery import Recovery
from eisa.hardware.sim.legs.biped.swing import Swing
from eisa.hardware.sim.legs.biped.whole_body import WholeBody
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.reference import FORESIGHT_S
from eisa.hardware.sim.legs.support import Support

FIRST_SHIFT_S = 0.24
CORRECTION_S = 0.12
LONGEST_WAIT_S = 0.3
WAIT_OVER_M = 0.06
BALANCE_PER_S = 8.0
SAFE = 0.8
SWING_STIFFNESS = 700.0
SWING_DAMPING = 48.0
STANCE_DAMPING = 30.0
MOST_CLOSING_STEPS = 4
SPIN = 1.0


class Phase(Enum):
    BALANCE = auto()
    SHIFT = auto()
    SWING = auto()


class Walk:
    def __init__(self, walker: Walker, qpos: Array) -> None:
        assert walker.base.legs
        self._walker = walker
        self._legs = walker.base.legs
        self._reference = walker.reference
        self._stepping = stepping = self._legs.drive.stepping
        self._period_s = walker.period_s
        self._half_sole = USABLE * complex(*self._legs.drive.legs[0].sole_size_m) / 2
        self._body = WholeBody(walker)
        self._carriage = Carriage(walker, self._body, qpos)
        self._footsteps = Footsteps(walker)
        self._recovery = Recovery(self._footsteps, stepping, self._half_sole, walker.period_s)
        self.phase = Phase.BALANCE
        self.rests = True
        self.at_posture = True

    def start(self, data, support):
        self._body.measure(data)
        self._carriage.start()
        self.support = support
        self.phase = Phase.BALANCE
        self._feet = [self._body.foothold(0), self._body.foothold(1)]
        self.travelled = False

    def controls(self, data, posture):
        body = self._body
        body.measure(data)
        if self.phase is Phase.SWING and self._swing.left_s < self._period_s / 2:
            self._touch_down()
        for side in (0, 1):
            if self.phase is not Phase.SWING or side != self._side:
                self._feet[side] = body.foothold(side)
        self._pendulum = self._measure()
        if self.phase is Phase.SHIFT:
            self._end_shift(data)
        if self.phase is Phase.BALANCE:
            self._end_balance(posture)
        soles = (-STANCE_DAMPING * body.sole_twists).tolist()
        feet = self._feet
        heading = self._reference.heading_rad, self._reference.turn_rad_s
        ends = [(feet[0], 0.0), (feet[1], 0.0)]
        if self.phase is not Phase.BALANCE or self._must_step(posture):
            posture = posture.walkable()
        if self.phase is Phase.SWING:
            pressures = self._swing_pressures()
            ends[self._side] = self._swing.aim, self._swing.left_s
            soles[6 * self._side : 6 * self._side + 6] = self._swing_acceleration()
        elif self.phase is Phase.SHIFT:
            pressures = self._shift_pressures()
        else:
            pressures = self._balance_pressures(posture)
            heading = math.atan2(self.support.frame.rotation[1, 0], self.support.frame.rotation[0, 0]), 0.0
        low_m, high_m = sorted(end.height_m for end, _ in ends)
        highest_m = math.inf
        if self.phase is not Phase.BALANCE:
            highest_m = min(self._carriage.highest_m(side, *ends[side]) for side in (0, 1))
            low_m = (low_m + high_m) / 2
        self.pressures = pressures
        return body.controls(soles + self._carriage.accelerations(posture, low_m, highest_m, *heading), pressures)

    def _measure(self):
        body = self._body
        feet = self._feet
        ground_m = (
            feet[1 - self._side].height_m if self.phase is Phase.SWING else (feet[0].height_m + feet[1].height_m) / 2
        )
        vx, vy, _ = body.velocity.tolist()
        lx, ly, _ = body.angular_momentum.tolist()
        velocity = complex(vx, vy) + SPIN * complex(ly, -lx) / (
            body.mass_kg * max(body.center_of_mass.item(2) - ground_m, 0.1)
        )
        return Pendulum.of(body.center_of_mass, velocity, ground_m, self._walker.load)

    def _must_step(self, posture):
        return self._reference.leaves(self.support.frame) or self._spread(posture) != self._footsteps.spread

    def _spread(self, posture):
        return 0.0 if self._reference.moving else posture.spread

    def _escapes(self):
        dcm = self._pendulum.dcm
        return abs(center_of(on_both_feet(self._feet, dcm, self._half_sole)) - dcm) > 0.004

    def _end_balance(self, posture):
        if self._escapes():
            self._closing = 0
            self._lift(self._best_side())
        elif self._must_step(posture):
            if not self._carriage.is_near(posture.walkable(), self.support.frame.position[2], 0.03):
                self._reference.place(self.support.frame)
                return
            self._footsteps.spread = self._spread(posture)
            self._closing = 0
            gaps = [self._footsteps.nominal(side, 1.0).position - self._feet[side].position for side in (0, 1)]
            apart = self._feet[0].position - self._feet[1].position
            side = 0 if ((gaps[0] + gaps[1]) / apart).real + 0.001 * self._reference.turn_rad_s >= 0 else 1
            self._begin_shift(side, FIRST_SHIFT_S, self._pendulum.center)

    def _begin_shift(self, side, time_s, zmp):
        self.phase = Phase.SHIFT
        self.travelled = True
        self.rests = self.at_posture = False
        self._side = side
        self._left_s = time_s
        self._zmp = zmp

    def _touch_down(self):
        self._closing = 0 if self._reference.moving or self._footsteps.displaced else self._closing + 1
        self._footsteps.displaced = self._adapted or (
            self._footsteps.displaced
            and abs(self._swing.aim.position - self._footsteps.nominal(self._side, 0.2).position) > 0.07
            and self._closing < 0
        )
        self._begin_shift(1 - self._side, self._stepping.double_support_s, self._feet[1 - self._side].position)

    def _end_shift(self, data):
        if self._escapes():
            self._lift(self._best_side())
        elif self._closing >= MOST_CLOSING_STEPS or (
            all(self._footsteps.in_place(self._feet, side, FORESIGHT_S) for side in (0, 1))
            and not self._reference.leaves(Support.measure(self._legs, data).frame)
        ):
            self.phase = Phase.BALANCE
            self.support = Support.measure(self._legs, data)
        elif self._left_s < self._period_s / 2:
            if self._left_s < -LONGEST_WAIT_S:
                self._lift(self._best_side())
            elif self._try(self._side)[0].cost_m < WAIT_OVER_M:
                self._lift(self._side)

    def _try(self, side):
        steps = self._footsteps.plan(self._feet, side, self._stepping.swing_s)
        first = steps[0]
        swing = Swing(
            self._feet[side],
            first.foothold,
            round(first.swing_s / self._period_s) * self._period_s,
            self._stepping.lift_m,
            self._period_s,
        )
        goal = self._pendulum.touchdown_dcm(self._feet[1 - side], steps, self._stepping.double_support_s)
        return self._recovery.landing(self._pendulum, self._feet, side, swing, first, goal), swing

    def _best_side(self):
        return min((0, 1), key=lambda side: self._try(side)[0].cost_m)

    def _lift(self, side):
        self.phase = Phase.SWING
        self.travelled = True
        self.rests = self.at_posture = False
        self._side = side
        self._swing = self._try(side)[1]

    def _corrected(self, zmp, dcm, time_s):
        return zmp + (self._pendulum.dcm - dcm) / (1 - math.exp(-self._pendulum.omega * time_s))

    def _swing_pressures(self):
        swing = self._swing
        side = self._side
        stance = self._feet[1 - side]
        pendulum = self._pendulum
        steps = self._footsteps.plan(self._feet, side, swing.left_s, swing.aim)
        goal = pendulum.touchdown_dcm(stance, steps, self._stepping.double_support_s)
        landing = self._recovery.landing(pendulum, self._feet, side, swing, steps[0], goal)
        if swing.left_s > 2.5 * self._period_s:
            swing.aim = landing.foothold
            swing.left_s = landing.left_s
            swing.top_m = self._footsteps.ground.top_m(swing.start, swing.aim)
            self._adapted = abs(landing.foothold.position - steps[0].foothold.position) > 0.03
        dcm = pendulum.dcm_before(goal, swing.left_s, stance.position, stance.position)
        pressure = on_one_foot(stance, self._corrected(stance.position, dcm, CORRECTION_S), self._half_sole)
        pressures = [pressure, pressure]
        pressures[side] = pressure._replace(share=0.0)
        return pressures

    def _shift_pressures(self):
        side = self._side
        stance = self._feet[1 - side].position
        pendulum = self._pendulum
        left_s = max(self._left_s, 0.0)
        steps = self._footsteps.plan(self._feet, side, left_s + self._stepping.swing_s)
        dcm = pendulum.touchdown_dcm(self._feet[1 - side], steps, self._stepping.double_support_s)
        dcm = pendulum.dcm_before(dcm, steps[0].swing_s, stance, stance)
        dcm = pendulum.dcm_before(dcm, left_s, self._zmp, stance)
        stride = (stance - self._zmp) * self._period_s / max(left_s, self._period_s)
        zmp = self._corrected(self._zmp + stride / 2, dcm, max(left_s, CORRECTION_S))
        self._zmp += stride
        self._left_s -= self._period_s
        return on_both_feet(self._feet, zmp, self._half_sole)

    def _balance_pressures(self, posture):
        pendulum = self._pendulum
        frame = self.support.frame
        x, y, _ = ((frame @ posture.trunk(self._walker.base.trunk)).position - self._body.trunk_position).tolist()
        center = pendulum.center + pendulum.shove
        gap = center_of(on_both_feet(self._feet, center + complex(x, y), SAFE * self._half_sole)) - center
        acceleration = BALANCE_PER_S * (BALANCE_PER_S * gap - 2 * pendulum.velocity)
        still = (
            abs(pendulum.velocity) < 0.015
            and abs(gap) < 0.002
            and self._carriage.is_near(posture, frame.position[2], 0.002)
        )
        if not self._reference.moving:
            still = self._reference.ease_to(frame) and still
        self.rests = still and not self._must_step(posture)
        self.at_posture = self.rests and math.hypot(x, y) < 0.0025
        if self.rests:
            self.travelled = False
        return on_both_feet(self._feet, center - acceleration / pendulum.omega**2, self._half_sole)

    def _swing_acceleration(self):
        body = self._body
        side = self._side
        pose, rate, acceleration = self._swing.advance()
        turn = turn_between(body.sole_rotations[side], rotation_about(UP, pose[3]))
        error = np.array([*(pose[:3] - body.sole_positions[side]), *turn])
        lag = np.array([*rate[:3], 0, 0, rate[3]]) - body.sole_twists[6 * side : 6 * side + 6]
        return (
            np.array([*acceleration[:3], 0, 0, acceleration[3]]) + SWING_STIFFNESS * error + SWING_DAMPING * lag
        ).tolist()
