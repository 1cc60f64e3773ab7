"""Finds a hole by contact: the load is pressed lightly on the rim, and slid along a spiral until it drops in."""

import math

import numpy as np

from eisa.executor.context import ExecutionContext
from eisa.executor.control.admittance import GAIN_M_S_PER_N
from eisa.executor.control.controller import Slowdown
from eisa.geometry.transform import UP, Array, norm, rotation_between
from eisa.isa.errors import Code, Failure
from eisa.retarget.action import CanonicalAction

RADIUS_M = 0.004
PITCH = 1.4  # times the clearance: then one turn or the next passes well within it of the hole's center
PITCHES_M = (0.0002, 0.002)
SPEED_PER_S = 12.0  # times the pitch, at which the load has the time to sink in as it passes
FASTEST_M_S = 0.008
FASTEST_RAD_S = 6.0
TRACKING_PER_S = 6.0
PRESS_N = 3.0  # light, since the friction of sliding would turn the load in the jaws
DROPPED_M = 0.0006
FRICTION = 1.5  # a force across the axis of more than this times that along it, and the deadband, is a wall's
FIRM_SHARE = 0.5  # of the budget, with which a load that is between walls is pressed
STUCK_S = 1.5


class SpiralSearch:
    """Watches over the short move through a hole's mouth. Where the rim stops the load, it holds the move and searches.

    Along the axis it regulates the force. Across it, it follows the spiral while it searches, and else gives way.
    """

    def __init__(self, context: ExecutionContext, action: CanonicalAction) -> None:
        envelope = action.safety_envelope
        assert envelope.force_profile and action.force_budget
        self._context = context
        self._arm = context.arm
        self._gains = context.world.assembly.limbs[context.resource].manipulator.arm.admittance
        self._axis = np.array(envelope.force_profile.direction)
        self._plane = rotation_between(UP, self._axis)[:, :2]
        self._budget_n = action.force_budget
        self._press_n = min(PRESS_N, FIRM_SHARE * self._budget_n)
        self._speed_m_s = envelope.motion_bounds.v_max
        self._pitch_m = float(np.clip(PITCH * envelope.clearance.planned_m, *PITCHES_M))
        self._tare = context.world.wrench(context.resource)[0]
        self._center: Array | None = None  # of the spiral: where the rim first stopped it
        self._stopped_m: float | None = None  # how far along the axis, while it is stopped
        self._angle_rad = 0.0
        self._between_walls = False
        self._stuck_s = 0.0

    @property
    def searching(self) -> bool:
        """Whether something keeps the load from going on."""
        return self._stopped_m is not None

    def check(self) -> None:
        """Runs one period. Raises `Failure` if there is no hole within the spiral, or the force passes its budget."""
        force = self._tare - self._context.world.wrench(self._context.resource)[0]
        along_n = float(force @ self._axis)
        across = force - along_n * self._axis
        point = self._point()
        self._note(point, along_n, norm(across))
        self._check_forces(force)
        self._arm.slow(Slowdown.EFFORT, not self.searching)
        gain = self._gains.gain_m_s_per_n or GAIN_M_S_PER_N
        if self.searching:
            self._arm.brake_hard()
            advance = gain * (self._press_n - along_n)
        else:
            advance = -TRACKING_PER_S * float(self._arm.offset @ self._axis)
        if self.searching and not self._between_walls:
            aside = self._spiral_velocity(point, along_n)
        else:
            aside = -gain * across * max(0, 1 - self._gains.deadband_n / 2 / max(norm(across), 1e-9))
        self._move(self._axis * min(advance, self._speed_m_s) + aside)

    def _point(self) -> Array:
        world = self._context.world
        return world.tool(self._context.resource).position

    def _note(self, point: Array, along_n: float, across_n: float) -> None:
        """Notes whether the load has been stopped, has met a wall, or has dropped in."""
        depth_m = float(point @ self._axis)
        if self._stopped_m is None:
            if along_n > self._press_n:
                self._stopped_m = depth_m
                self._center = point if self._center is None else self._center
        elif depth_m > self._stopped_m + DROPPED_M and along_n < self._press_n:
            self._stopped_m = None
            self._stuck_s = 0.0
        elif self._between_walls:
            self._stuck_s += self._context.world.info.period_s
        elif across_n > FRICTION * max(along_n, self._press_n) + self._gains.deadband_n:
            self._between_walls = True
            self._press_n = FIRM_SHARE * self._budget_n

    def _check_forces(self, force: Array) -> None:
        force_n = norm(force)
        radius_m = self._pitch_m * self._angle_rad / math.tau
        if self._angle_rad:
            self._context.outputs["search_radius_m"] = radius_m
        if force_n > self._budget_n:
            cause = (
                f"the force rose to {force_n:.1f} N at the mouth of the hole, over its budget of {self._budget_n:.3g} N"
            )
            raise Failure(Code.WRENCH, cause, constraint="wrench_goal", force_n=force_n)
        if self._stuck_s > STUCK_S:
            raise Failure(Code.JAMMED, f"it is stuck in the mouth of the hole at {force_n:.1f} N", force_n=force_n)
        if radius_m > RADIUS_M:
            cause = f"pressing with {self._press_n:.1f} N, it found no way in within {RADIUS_M * 1000:g} mm"
            raise Failure(Code.JAMMED, f"{cause} of where the hole should be", force_n=force_n, radius_m=RADIUS_M)

    def _spiral_velocity(self, point: Array, along_n: float) -> Array:
        """Follows an Archimedean spiral, which waits while the load is not on the rim, as when it is sinking in."""
        assert self._center is not None
        period_s = self._context.world.info.period_s
        before = self._spiral()
        speed_m_s = min(SPEED_PER_S * self._pitch_m, FASTEST_M_S)
        pace = float(np.clip(2 * along_n / self._press_n - 0.5, 0, 1))
        self._angle_rad += pace * period_s * speed_m_s / max(norm(before), speed_m_s / FASTEST_RAD_S)
        error = before - (point - self._center) @ self._plane
        return np.asarray(self._plane @ ((self._spiral() - before) / period_s + TRACKING_PER_S * error))

    def _spiral(self) -> Array:
        angle_rad = self._angle_rad
        return self._pitch_m * angle_rad / math.tau * np.array([math.cos(angle_rad), math.sin(angle_rad)])

    def _move(self, wanted: Array) -> None:
        """Lags by the servos' time constant, as all giving way does, so that their damping cannot make it ring."""
        last = self._arm.offset_velocity
        velocity = last + (wanted - last) * self._context.world.info.period_s / self._gains.time_constant_s
        velocity *= self._gains.max_speed_m_s / max(self._gains.max_speed_m_s, norm(velocity))
        nothing = np.zeros_like(self._arm.position)
        self._arm.comply(velocity, nothing, nothing, np.zeros(3))
