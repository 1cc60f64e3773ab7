"""Finds a hole by contact: the load is pressed lightly on the rim, and slid along a spiral until it drops in."""

import math

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.admittance import GAIN_M_S_PER_N
from eisa.executor.control.controller import Slowdown
from eisa.geometry.transform import UP, Array, box_center, norm, rotation_between, turn_between
from eisa.isa.errors import Code, Failure
from eisa.retarget.action import CanonicalAction

RADIUS_M = 0.004
PITCH = 1.4  # times the clearance: then one turn or the next passes well within it of the hole's center
PITCHES_M = (0.0002, 0.002)
SPEED_PER_S = 12.0  # times the pitch, at which the load has the time to sink in as it passes
FASTEST_M_S = 0.008
FASTEST_RAD_S = 6.0
TRACKING_PER_S = 6.0
CATCHING_UP = 1.5  # times the spiral's speed
PRESS_N = 3.0  # light, since the friction of sliding would turn the load in the jaws
LIGHT_SHARE = 0.12  # of the budget, at the most
DROPPED_M = 0.0006
FRICTION = 1.5  # a force across the axis of more than this times that along it, and the deadband, is a wall's
FIRM_SHARE = 0.5  # of the budget, with which a load that is between walls is pressed
PUSH_S = 0.5
PUSH_EVERY_RAD = math.pi / 2
MOST_FIRM_PUSHES = 3
TIP_M = 0.002  # the length of the load that counts as its leading end
SLENDER_M = 0.012  # across, under which a load rolls between the pads, and its spin matters little
RIGHTING_PER_S = 2.0
RIGHTING_RAD_S = 0.015  # at the most, since an offset has no feed-forward, and a faster one strains a damped wrist
EASED_AT_RAD = 0.015
LIGHTEST = 0.3  # of the light press
MOST_TURN_RAD = 0.1


class SpiralSearch:
    """Watches over the short move through a hole's mouth. Where the rim stops the load, it holds the move and searches.

    Along the axis it regulates the force, and across it leads the load's tip along the spiral with a bounded force.
    A wall may mean that the load is in, or only that one edge has dipped. So at a wall it gives way and pushes for a
    moment, twice as hard each time that it has not moved since the last, and then goes on with the spiral.
    """

    def __init__(self, context: ExecutionContext, action: CanonicalAction) -> None:
        envelope = action.safety_envelope
        assert envelope.force_profile and action.force_budget
        self._context = context
        self._arm = context.arm
        self._period_s = context.world.info.period_s
        self._gains = context.world.assembly.limbs[context.resource].manipulator.arm.admittance
        self._gain = self._gains.gain_m_s_per_n or GAIN_M_S_PER_N
        self._axis = np.array(envelope.force_profile.direction)
        self._plane = rotation_between(UP, self._axis)[:, :2]
        self._budget_n = action.force_budget
        self._light_n = min(PRESS_N, LIGHT_SHARE * self._budget_n)
        self._sliding_n = self._light_n
        self._speed_m_s = envelope.motion_bounds.v_max
        self._pitch_m = float(np.clip(PITCH * envelope.clearance.planned_m, *PITCHES_M))
        self._tare = context.world.wrench(context.resource)[0]
        self._entity = context.world.grasps[context.resource].load.entity
        self._rotation = context.world.poses[self._entity].rotation
        vertices = context.world.scene.solid(self._entity).vertices
        depths_m = vertices @ (self._axis @ self._rotation)
        leading = vertices[depths_m > depths_m.max() - TIP_M]
        self._tip = box_center(leading)
        self._is_slender = np.ptp(leading, axis=0).max() < SLENDER_M
        self._center: Array | None = None  # of the spiral: where the rim first stopped it
        self._stopped_m: float | None = None  # how far along the axis, while it is stopped
        self._angle_rad = 0.0
        self._push_left_s = 0.0
        self._push_after_rad = 0.0
        self._pushed_at: Array | None = None
        self._pushes = 0  # in a row at one place

    @property
    def searching(self) -> bool:
        """Whether something keeps the load from going on."""
        return self._stopped_m is not None

    def check(self) -> None:
        """Runs one period. Raises `Failure` if there is no hole within the spiral, or the force passes its budget."""
        world = self._context.world
        force = self._tare - world.wrench(self._context.resource)[0]
        along_n = float(force @ self._axis)
        across = force - along_n * self._axis
        pose = world.poses[self._entity]
        point = pose.apply(self._tip)
        wall_n = FRICTION * max(along_n, self._sliding_n) + self._gains.deadband_n * self._sliding_n / PRESS_N
        self._note_depth(point, along_n)
        self._push_left_s -= self._period_s
        if self.searching and norm(across) > wall_n and self._angle_rad >= self._push_after_rad:
            self._begin_push(point)
        self._check_limits(norm(force))
        self._arm.slow(Slowdown.EFFORT, not self.searching)
        if self.searching:
            self._arm.brake_hard()
            advance = self._gain * (self._press_n - along_n)
        else:
            advance = -TRACKING_PER_S * float(self._arm.offset @ self._axis)
        if self.searching and self._push_left_s <= 0:
            aside = self._spiral_velocity(point, along_n) + self._giving_way(across, wall_n)
        else:
            aside = self._giving_way(across, self._gains.deadband_n / 2)
        self._right(pose.rotation)
        self._move(self._axis * min(advance, self._speed_m_s) + aside)

    @property
    def _press_n(self) -> float:
        """The force along the axis at which the load counts as stopped, and which is then kept."""
        if self._push_left_s <= 0:
            return self._sliding_n
        return min(self._light_n * 2.0**self._pushes, FIRM_SHARE * self._budget_n)

    def _note_depth(self, point: Array, along_n: float) -> None:
        """Notes whether the load has been stopped, or has dropped in."""
        depth_m = float(point @ self._axis)
        if self._stopped_m is None:
            if along_n > self._press_n:
                self._stopped_m = depth_m
                self._center = point if self._center is None else self._center
            elif self._pushes:
                self._push_left_s = PUSH_S
        elif depth_m > self._stopped_m + DROPPED_M and along_n < self._press_n:
            self._stopped_m = None

    def _begin_push(self, point: Array) -> None:
        is_confined = self._pushed_at is not None and norm((point - self._pushed_at) @ self._plane) < self._pitch_m
        self._pushes = self._pushes + 1 if is_confined else 1
        self._pushed_at = point
        self._push_left_s = PUSH_S
        self._push_after_rad = self._angle_rad + PUSH_EVERY_RAD

    def _check_limits(self, force_n: float) -> None:
        radius_m = norm(self._spiral())
        if radius_m:
            self._context.outputs["search_radius_m"] = radius_m
        if force_n > self._budget_n:
            cause = f"the force rose to {force_n:.1f} N at the mouth of the hole"
            cause += f", over its budget of {self._budget_n:.3g} N"
            raise Failure(Code.WRENCH, cause, constraint="wrench_goal", force_n=force_n)
        if self._pushes > math.log2(FIRM_SHARE * self._budget_n / self._light_n) + MOST_FIRM_PUSHES:
            cause = f"it is stuck in the mouth of the hole, though pushed with {self._press_n:.1f} N"
            raise Failure(Code.JAMMED, cause, force_n=self._press_n)
        if radius_m > RADIUS_M:
            cause = f"pressing with {self._light_n:.1f} N, it found no way in within {RADIUS_M * 1000:g} mm"
            raise Failure(Code.JAMMED, f"{cause} of where the hole should be", force_n=force_n, radius_m=RADIUS_M)

    def _giving_way(self, across: Array, borne_n: float) -> Array:
        return -self._gain * across * max(0, 1 - borne_n / max(norm(across), 1e-9))

    def _spiral_velocity(self, point: Array, along_n: float) -> Array:
        """Follows the spiral, which waits while the load is not on the rim, as when it is sinking in."""
        assert self._center is not None
        before = self._spiral()
        speed_m_s = min(SPEED_PER_S * self._pitch_m, FASTEST_M_S) * self._light_n / PRESS_N
        pace = float(np.clip(2 * along_n / self._sliding_n - 0.5, 0, 1))
        self._angle_rad += pace * self._period_s * speed_m_s / max(norm(before), speed_m_s / FASTEST_RAD_S)
        error = before - (point - self._center) @ self._plane
        velocity = (self._spiral() - before) / self._period_s + pace * TRACKING_PER_S * error
        return _at_most(self._plane @ velocity, CATCHING_UP * speed_m_s)

    def _spiral(self) -> Array:
        """A stepped spiral whose turns go each way by turns, since to circle one way would spin a pin in the jaws."""
        turns = math.ceil(self._angle_rad / math.tau)
        angle_rad = self._angle_rad * (-1) ** turns
        return np.asarray(self._pitch_m * turns * np.array([math.cos(angle_rad), math.sin(angle_rad)]))

    def _right(self, rotation: Array) -> None:
        """Turns the hand against the load's turn in the jaws, which the friction at its tip causes, and eases that."""
        turn = np.array(turn_between(rotation, self._rotation))
        if self._is_slender:
            turn = self._plane @ (turn @ self._plane)
        self._sliding_n = self._light_n * max(LIGHTEST, 1 - norm(turn) / EASED_AT_RAD)
        arm = self._context.world.arm(self._context.resource)
        if not arm.under_six_dof and norm(self._arm.offset_turn) < MOST_TURN_RAD:
            self._arm.turn(_at_most(RIGHTING_PER_S * turn, RIGHTING_RAD_S))

    def _move(self, wanted: Array) -> None:
        """Lags by the servos' time constant, as all giving way does, so that their damping cannot make it ring."""
        last = self._arm.offset_velocity
        velocity = last + (wanted - last) * self._period_s / self._gains.time_constant_s
        nothing = np.zeros_like(self._arm.position)
        self._arm.comply(_at_most(velocity, self._gains.max_speed_m_s), nothing, nothing, np.zeros(3))


def _at_most(vector: Array, length: float) -> Array:
    return np.asarray(vector * length / max(length, norm(vector)))
