"""Whole-body inverse dynamics: from accelerations of the soles and the trunk, and a ZMP, to the legs' controls."""

import math
from collections.abc import Sequence

import numpy as np

from eisa.geometry.transform import Array
from eisa.hardware.sim.legs.biped.body import Body
from eisa.hardware.sim.legs.biped.foot import Pressure, center_of
from eisa.hardware.sim.legs.biped.leg_shape import LegShape
from eisa.hardware.sim.legs.gait import Walker
from eisa.hardware.sim.legs.servos import LegServos

REGULARIZATION = 1e-5 * np.diag([0.0] * 6 + [1.0] * 12)
TWIST_FRICTION = 0.45  # the most yaw moment that the ground bears, over the weight and half a sole's length
SOLES = slice(0, 12)
HEIGHT = 12
ATTITUDE = slice(13, 16)
YAW = 15
ZMP = slice(16, 18)
WEIGHTS = np.array([1.0] * 12 + [0.3, 1, 1, 1, 10, 10])  # of the equations, where not all can hold
LEAST_BEND_RAD = 0.3
KNEE_STOPS_S = 0.06


class InverseDynamics:
    """One linear solve a period for the 18 accelerations of the trunk and the legs.

    Twelve equations are the soles', four the trunk's height and attitude, and two say that the ground's wrench has no
    tipping moment about the ZMP. So the trunk's horizontal motion is whatever the feet can give it. The servos' targets
    start each period at the measured joints, which makes the servos all but sources of torque.
    """

    def __init__(self, walker: Walker, body: Body, legs: list[LegShape]) -> None:
        self._legs = legs
        self._body = body
        self._servos = LegServos(walker.model, walker.base, walker.steps)
        self._twist_m = TWIST_FRICTION * walker.legs.drive.legs[0].sole_size_m[0] / 2
        self._equations = np.zeros((18, 18))
        self._equations[HEIGHT, 2] = 1
        self._to_wrench = np.eye(6)

    def controls(self, accelerations: Sequence[float], pressures: list[Pressure]) -> Array:
        """The servos' targets. `accelerations` has six for each sole, then the trunk's upward and its angular ones."""
        body = self._body
        to_wrench = self._about_zmp(pressures)
        wrench_inertia = to_wrench.dot(body.inertia[:6])
        wrench_bias = to_wrench.dot(body.bias[:6])
        equations = self._equations
        equations[SOLES] = body.sole_jacobian
        equations[ATTITUDE, 3:6] = body.trunk_rotation
        equations[ZMP] = wrench_inertia[3:5] / body.mass_kg
        wanted = np.array([*accelerations, *(wrench_bias[3:5] / -body.mass_kg).tolist()])
        wanted[SOLES] -= body.sole_drift
        acceleration = self._solve(equations, wanted)
        wrench = wrench_inertia.dot(acceleration) + wrench_bias
        most_nm = self._twist_m * max(wrench.item(2), 0)
        if abs(wrench.item(5)) > most_nm:  # the trunk turns, rather than the foot that it stands on
            equations = equations.copy()
            equations[YAW] = wrench_inertia[5]
            wanted[YAW] = math.copysign(most_nm, wrench[5]) - wrench_bias[5]
            acceleration = self._solve(equations, wanted)
            wrench = wrench_inertia.dot(acceleration) + wrench_bias
        effort = body.inertia.dot(acceleration) + body.bias - self._shared(wrench, pressures).dot(body.sole_jacobian)
        return self._servos.controls(body.joints, body.velocity[6:], acceleration[6:], effort[6:])

    def _solve(self, equations: Array, wanted: Array) -> Array:
        """The accelerations, by least squares. A knee that is about to lock is held bent, at the equations' expense."""
        body = self._body
        weighted = equations.T * WEIGHTS
        normal = weighted.dot(equations) + REGULARIZATION
        projected = weighted.dot(wanted)
        acceleration = np.linalg.solve(normal, projected)
        for leg in self._legs:
            dof = 6 + leg.knee
            ahead_rad = body.joints.item(leg.knee) + body.velocity.item(dof) * KNEE_STOPS_S
            limit = (leg.straight_rad + leg.flexion * LEAST_BEND_RAD - ahead_rad) * 2 / KNEE_STOPS_S**2
            if leg.flexion * (acceleration.item(dof) - limit) < 0:
                normal[dof, dof] += 1
                projected[dof] += limit
                acceleration = np.linalg.solve(normal, projected)
        return np.asarray(acceleration, float)

    def _about_zmp(self, pressures: list[Pressure]) -> Array:
        """The map from a force on the free joint to a wrench about the ZMP, in the world's axes."""
        zmp = center_of(pressures)
        x, y, z = self._body.trunk_position.tolist()
        x -= zmp.real
        y -= zmp.imag
        z -= sum(each.share * each.height_m for each in pressures)
        self._to_wrench[3:, :3] = (0, -z, y), (z, 0, -x), (-y, x, 0)
        self._to_wrench[3:, 3:] = self._body.trunk_rotation
        return self._to_wrench

    def _shared(self, wrench: Array, pressures: list[Pressure]) -> Array:
        """Each foot's part of the ground's wrench, about the middle of its sole.

        As far as both bear weight, the yaw moment is a couple of forces, since a foot on its toe or heel would spin.
        """
        fx, fy, fz, _, _, yaw_nm = wrench.tolist()
        first, second = pressures
        coupled = 4 * first.share * second.share
        couple = 1j * coupled * yaw_nm / (first.center - second.center).conjugate() if coupled else 0j
        parts: list[float] = []
        for (share, center, _), position, sign in zip(pressures, self._body.sole_positions, (1, -1), strict=True):
            lever = center - complex(position.item(0), position.item(1))
            force = share * complex(fx, fy) + sign * couple
            twist_nm = (lever.conjugate() * force).imag + share * (1 - coupled) * yaw_nm
            parts += force.real, force.imag, share * fz, lever.imag * share * fz, -lever.real * share * fz, twist_nm
        return np.array(parts)
