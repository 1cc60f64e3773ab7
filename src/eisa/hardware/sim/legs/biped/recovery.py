"""Adapts the place and the time of a step to the capture point, where the ankle alone cannot."""

import math
from typing import NamedTuple

from eisa.hardware.sim.legs.biped.foot import Foothold, on_one_foot, shortened, within
from eisa.hardware.sim.legs.biped.footsteps import Footsteps
from eisa.hardware.sim.legs.biped.pendulum import Pendulum, Step
from eisa.hardware.sim.legs.biped.swing import Swing
from eisa.robots.stepping import Stepping

ABSORBED = 0.5  # of a sole's half sides: the DCM's error that the next foot takes up by itself
LEVERAGE = 0.8  # the DCM's error that a foothold takes up, over its shift
LONGER = 1.5  # than a planned step
SOONEST_S = 0.1  # after lift-off
DESCENT_S = 0.08  # that a foot in the air needs to come down
NEGLIGIBLE_M = 0.05  # of cost, under which the rhythm is kept
LATEST = 2.0  # times the planned swing
HASTE_M_PER_S = 0.4  # the shift of a foothold that costs as much as a second's change of its time
UNMET = 4.0  # the cost of an error that remains, against that of a shift
CHANGES_S = (-0.24, -0.18, -0.14, -0.1, -0.06, -0.04, -0.02, 0.02, 0.06)


class Landing(NamedTuple):
    """A foothold, the time until the foot is on it, and a cost in meters. That of an unchanged step is zero."""

    cost_m: float
    foothold: Foothold
    left_s: float


class Recovery:
    """Predicts the DCM at touchdown under the best center of pressure, and moves the foothold by what it misses."""

    def __init__(self, footsteps: Footsteps, stepping: Stepping, half_sole: complex) -> None:
        self._footsteps = footsteps
        self._stepping = stepping
        self._half_sole = half_sole

    def landing(
        self, pendulum: Pendulum, feet: list[Foothold], side: int, swing: Swing, step: Step, goal: complex
    ) -> Landing:
        """The cheapest landing for a swing that is planned as `step`, and is to end with its DCM at `goal`."""
        stance = feet[1 - side]
        planned = step.foothold

        def after(left_s: float) -> Landing:
            zmp = goal + pendulum.correction(goal, left_s)
            miss = pendulum.dcm_after(left_s, on_one_foot(stance, zmp, self._half_sole).center) - goal
            wish = planned.position + (miss - within(miss, planned.facing, ABSORBED * self._half_sole)) / LEVERAGE
            coasting = swing.coasting(left_s)
            in_time = coasting + shortened(wish - coasting, self._stepping.foot_acceleration_m_s2 * left_s**2 / 6)
            foothold = planned
            if abs(in_time - planned.position) > 1e-6:
                wished = planned._replace(position=in_time)
                foothold = self._footsteps.feasible(wished, side, feet, LONGER, swing.aim)
            haste_m = HASTE_M_PER_S * (swing.elapsed_s + left_s - step.swing_s)
            cost_m = math.hypot(
                abs(foothold.position - planned.position), UNMET * abs(wish - foothold.position), haste_m
            )
            return Landing(cost_m, foothold, left_s)

        best = after(swing.left_s)
        if best.cost_m < NEGLIGIBLE_M:
            return best
        climb_s = 3 * (step.swing_s - self._stepping.swing_s)  # a foot that must clear an edge cannot be hurried much
        soonest_s = max(SOONEST_S + climb_s - swing.elapsed_s, min(swing.left_s, DESCENT_S + climb_s / 2))
        latest_s = LATEST * step.swing_s - swing.elapsed_s
        times_s = (swing.left_s + change_s for change_s in CHANGES_S)
        others = [after(left_s) for left_s in times_s if soonest_s - 1e-6 < left_s < latest_s]
        return min([best, *others], key=lambda each: each.cost_m)
