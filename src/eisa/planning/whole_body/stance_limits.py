"""What it takes to stand in a posture: balance over the feet, and legs and a waist within their limits."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import Array, cross
from eisa.model.legs import Legs
from eisa.model.torso import Torso
from eisa.planning.base.support_polygon import polygon_of_feet
from eisa.planning.whole_body.leg_table import LegTable

GRAVITY_M_S2 = 9.81
USABLE_EFFORT = 0.9  # of a joint's limit, to bear weight with
# Inverse kinematics aims this far inside each bound, which leaves room for the paths between postures, and for a load.
SPARE_BALANCE_M = 0.025
SPARE_LENGTH_M = 0.005
SPARE_LEG_RAD = 0.08
SPARE_EFFORT = 0.1
LEG_LEVER_M = 0.2  # what a radian of a leg's joint counts as
EFFORT_LEVER_M = 0.3  # and the whole of an effort limit
NEAR_M = 0.08  # a bound that is further off plays no part in a step


class PointMass(NamedTuple):
    """A load, with its center of mass in the frame of the tool's `site`."""

    site: int
    mass_kg: float
    center: Array


class Bounds(NamedTuple):
    """Inequalities of a posture: how far inside each it is, in meters, and the gradients of that, a row each."""

    margins_m: Array
    gradients: Array


class StanceLimits:
    """Judges a posed `data` of the robot by itself, at the origin, after `mj_kinematics` and `mj_comPos`."""

    def __init__(self, model: mujoco.MjModel, legs: Legs, torso: Torso) -> None:
        self.table = LegTable(model, legs, torso)
        self.legs = legs
        self.balance_m = torso.description.balance_margin_m
        self._model = model
        self._torso = torso
        self._root = int(model.dof_bodyid[torso.columns[0]])
        self._mass_kg = float(model.body_subtreemass[self._root])
        edges = polygon_of_feet(legs.drive)
        self._inward = -edges[:, :2]
        self._offsets_m = -edges[:, 2]
        self._leg_joints = joints = model.dof_jntid[legs.dofs]
        self._leg_ranges = np.where(model.jnt_limited[joints, None], model.jnt_range[joints], [-np.inf, np.inf]).T
        self._waist = torso.joints[torso.hinges[torso.virtual :]]
        self._waist_bodies = model.jnt_bodyid[self._waist]
        self._waist_kg = model.body_subtreemass[self._waist_bodies][:, None]
        self._waist_efforts = np.abs(model.jnt_actfrcrange[self._waist]).max(axis=1)
        self._efforts = np.append(np.abs(model.jnt_actfrcrange[joints]).max(axis=1), self._waist_efforts)
        self._jacobians = np.zeros((3, 3, model.nv))

    def margins(self, data: mujoco.MjData, trunk: Array, loads: Sequence[PointMass]) -> Array:
        """How far inside each limit it is, in meters: balance, the legs' length, their ranges, and each effort."""
        load_kg, load_moment = _total(data, loads)
        center = self._center(data, load_kg, load_moment)
        joints = data.qpos[self.legs.qpos]
        low, high = self._leg_ranges
        weight_n = (self._mass_kg + load_kg) * GRAVITY_M_S2
        bearing = self.table.near(trunk).efforts.dot((1, *center[:2].tolist())) * weight_n
        shares = np.abs(np.append(bearing, self._waist_torques(data, load_kg, load_moment))) / self._efforts
        balance_m = min(self._inside_m(center).tolist()) - self.balance_m
        length_m = min(self.table.spare_length(trunk)[0].tolist())
        room_m = np.minimum(joints - low, high - joints) * LEG_LEVER_M
        return np.concatenate([(balance_m, length_m), room_m, (USABLE_EFFORT - shares) * EFFORT_LEVER_M])

    def complaint(self, limit: int, margin_m: float) -> str:
        """In words, what it means that this one of the `margins` is negative."""
        if limit == 0:
            inside_mm = (margin_m + self.balance_m) * 1000
            where = f"{abs(inside_mm):.0f} mm {'inside' if inside_mm > 0 else 'outside'} the edge of the feet"
            return f"the center of mass is {where}, and must be {self.balance_m * 1000:.0f} mm inside it for balance"
        if limit == 1:
            return f"the legs are {-margin_m * 1000:.1f} mm too short"
        joint = self._model.joint(np.concatenate([self._leg_joints, self._leg_joints, self._waist])[limit - 2])
        if (at := limit - 2 - len(self._leg_joints)) < 0:
            low, high = joint.range
            return f"{joint.name!r} is {-margin_m / LEG_LEVER_M:.3f} rad outside its range of {low:.2f} to {high:.2f}"
        effort = (USABLE_EFFORT - margin_m / EFFORT_LEVER_M) * self._efforts[at]
        return f"{joint.name!r} bears {effort:.1f} N*m, over {USABLE_EFFORT:.0%} of its {self._efforts[at]:g} N*m"

    def bounds(self, data: mujoco.MjData, trunk: Array, loads: Sequence[PointMass]) -> Bounds:
        """The same rules with room to spare, as inequalities. A gradient has an entry for each degree of freedom."""
        model = self._model
        cell = self.table.near(trunk)
        columns = self._torso.columns[: len(trunk)]
        load_kg, load_moment = _total(data, loads)
        moved = np.zeros((3, model.nv))
        mujoco.mj_jacSubtreeCom(model, data, moved, self._root)
        moved[:, columns] += moved[:, self.legs.dofs].dot(cell.slope)
        inside_m = self._inside_m(self._center(data, load_kg, load_moment))
        spare_m, lengthening = self.table.spare_length(trunk)
        joints = data.qpos[self.legs.qpos]
        low, high = self._leg_ranges
        room_m = (np.concatenate([joints - low, high - joints]) - SPARE_LEG_RAD) * LEG_LEVER_M
        of_legs = np.zeros((len(spare_m) + len(room_m), model.nv))
        of_legs[:, columns] = np.concatenate([lengthening, cell.slope * LEG_LEVER_M, cell.slope * -LEG_LEVER_M])
        waist = self._waist_bounds(data, load_kg, load_moment)
        balance_m = inside_m - self.balance_m - SPARE_BALANCE_M
        return Bounds(
            np.concatenate([balance_m, spare_m - SPARE_LENGTH_M, room_m, waist.margins_m]),
            np.concatenate([self._inward.dot(moved[:2]), of_legs, waist.gradients]),
        )

    def _center(self, data: mujoco.MjData, load_kg: float, load_moment: Array) -> Array:
        return np.asarray((data.subtree_com[self._root] * self._mass_kg + load_moment) / (self._mass_kg + load_kg))

    def _inside_m(self, center: Array) -> Array:
        return np.asarray(self._inward.dot(center[:2]) + self._offsets_m)

    def _waist_moments(self, data: mujoco.MjData, load_kg: float, load_moment: Array) -> Array:
        """For each hinge of the waist, the mass that it carries times the way from it to the center of that."""
        own = self._waist_kg * data.subtree_com[self._waist_bodies]
        return np.asarray(own + load_moment - (self._waist_kg + load_kg) * data.xanchor[self._waist])

    def _waist_torques(self, data: mujoco.MjData, load_kg: float, load_moment: Array) -> Array:
        moments = self._waist_moments(data, load_kg, load_moment)
        axes = data.xaxis[self._waist]
        return np.asarray(GRAVITY_M_S2 * (axes[:, 1] * moments[:, 0] - axes[:, 0] * moments[:, 1]))

    def _waist_bounds(self, data: mujoco.MjData, load_kg: float, load_moment: Array) -> Bounds:
        shares = self._waist_torques(data, load_kg, load_moment) / self._waist_efforts
        margins_m = (USABLE_EFFORT - SPARE_EFFORT - np.abs(shares)) * EFFORT_LEVER_M
        gradients = np.zeros((len(shares), self._model.nv))
        center, anchor, spin = self._jacobians
        for at in np.flatnonzero(margins_m < NEAR_M):
            body = self._waist_bodies[at]
            axis = data.xaxis[self._waist[at]]
            mujoco.mj_jacSubtreeCom(self._model, data, center, body)
            mujoco.mj_jac(self._model, data, anchor, spin, data.xanchor[self._waist[at]], body)
            x, y, _ = self._waist_moments(data, load_kg, load_moment)[at]
            shifting = np.array([axis[1], -axis[0], 0]).dot(center - anchor) * (self._waist_kg[at] + load_kg)
            turning = cross(axis, np.array([-y, x, 0])).dot(spin)
            scale = -np.sign(shares[at]) * GRAVITY_M_S2 * EFFORT_LEVER_M / self._waist_efforts[at]
            gradients[at] = (shifting + turning) * scale
        return Bounds(margins_m, gradients)


def _total(data: mujoco.MjData, loads: Sequence[PointMass]) -> tuple[float, Array]:
    """The loads' mass, and that times their center."""
    moment = np.zeros(3)
    for site, mass_kg, center in loads:
        moment += mass_kg * (data.site_xpos[site] + data.site_xmat[site].reshape(3, 3).dot(center))
    return sum(load.mass_kg for load in loads), moment
