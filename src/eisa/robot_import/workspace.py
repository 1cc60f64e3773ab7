"""Finds an arm's working area and home posture, and the payload and acceleration that its motors allow there."""

import math
from collections import Counter
from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform, norm, rotation_about
from eisa.model.assembly import Rig
from eisa.model.contacts import NearLinks
from eisa.planning.collision_model import SELF_CLEARANCE_M
from eisa.planning.ik import EXACT, Kinematics
from eisa.retarget.grip_force import GRAVITY
from eisa.robots.tuning import ArmTolerances

AREA_M = (0.16, 0.3)  # that the bundled tabletop tasks keep to
HEIGHTS_M = (0.015, 0.08)
CENTERS_M = np.arange(0.5, 0.1, -0.02)  # the bundled scenes are laid out for the first
HOME_HEIGHTS = (0.7, 0.55, 0.4)  # over the distance to the area's center
DOWN = rotation_about(np.array([1.0, 0, 0]), math.pi)
STARTS = 120
USUAL_ACCELERATION = 12.0
LOWEST_JOINT_M = 0.03
MOST_SAG_M = 0.8 * ArmTolerances().transit_clearance_m


class WorkingArea(NamedTuple):
    """An area of the table. `covered` is the share in which the tool can point down, as it does in `postures`."""

    home: Array
    center_m: float
    covered: float
    postures: list[Array]


class AreaSearch:
    """Searches for a working area. `collisions` counts the link pairs that spoiled postures, to explain a failure."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        (resource, self._limb) = next(iter(rig.limbs.items()))
        self.arm = Kinematics(rig, resource, Transform.of())
        self._near = NearLinks(rig.model, SELF_CLEARANCE_M)
        self.collisions: Counter[tuple[str, str]] = Counter()

    def furthest(self) -> WorkingArea | None:
        """The furthest area along x that it covers whole, or else the one that it covers most of."""
        best = None
        for center_m in CENTERS_M:
            area = self._area_at(center_m)
            if area and (best is None or area.covered > best.covered):
                best = area
            if best and best.covered == 1:
                break
        return best

    def _area_at(self, center_m: float) -> WorkingArea | None:
        homes = (self._home(np.array([0.85, 0, height]) * center_m) for height in HOME_HEIGHTS)
        if (home := next((posture for posture in homes if posture is not None), None)) is None:
            return None
        grid = np.linspace(-0.5, 0.5, 3)
        spots = list(product(grid * AREA_M[0] + center_m, grid * AREA_M[1], HEIGHTS_M))
        self.arm.home = home
        rotation = self.arm.tool(home).rotation
        arm = self.arm.swivelling(math.pi)
        solved = (arm.solve(Transform(np.array(spot), rotation), home, slack_rad=0.1) for spot in spots)
        postures = [joints for joints, miss in solved if miss < EXACT and self._is_clear(joints)]
        return WorkingArea(home, center_m, len(postures) / len(spots), postures) if postures else None

    def _home(self, position: Array) -> Array | None:
        """Of the postures with the tool pointing down there, the one with the elbow high and the joints mid-range."""
        arm = self.arm
        random = np.random.default_rng(0)
        found = []
        arm.home = middle = (arm.lower + arm.upper) / 2
        targets = [Transform(position, rotation_about(UP, turn * math.pi / 2) @ DOWN) for turn in range(4)]
        loose = arm.swivelling(math.pi)
        if not any(miss < EXACT for target in targets for _, miss in loose.solutions(target, middle)):
            return None  # which takes a tenth of the time of the search below
        span = np.minimum(arm.upper - middle, math.pi)
        for solver in (arm, loose)[: 1 + arm.under_six_dof]:  # with no wrist roll, it cannot choose its yaw
            for index in range(STARTS):
                seed = middle + span * random.uniform(-1, 1, len(middle)) * (index + 1) / STARTS
                joints, miss = solver.solve(targets[index % 4], seed)
                if miss < EXACT and self._is_clear(joints):
                    found.append((self._awkwardness(joints, position[0]), index, joints))
            if found:
                return min(found)[2]
        return None

    def off_middle(self, joints: Array) -> Array:
        """Each joint's share of the way from the middle of its range to an end."""
        middle = (self.arm.lower + self.arm.upper) / 2
        return np.asarray(np.abs(joints - middle) / (self.arm.upper - middle))

    def _awkwardness(self, joints: Array, scale_m: float) -> float:
        """The cost of the posture that `_is_clear` last looked at."""
        x, y, z = self._near.data.xanchor[self._limb.joints].T / scale_m
        strain = self.off_middle(joints) ** 2
        return float(strain.sum() + strain[-1] + 3 * np.abs(y).mean() - 4 * z.mean() + 2 * np.maximum(-x, 0).mean())

    def _is_clear(self, joints: Array) -> bool:
        model = self._rig.model
        pairs = [(model.body(a).name, model.body(b).name) for a, b in self._near.at(_qpos(self._rig, joints))]
        pairs = [pair for pair in pairs if not self._limb.hand.issuperset(pair)]
        if self._near.data.xanchor[self._limb.joints[1:], 2].min() <= LOWEST_JOINT_M:
            return False
        self.collisions.update(pairs)
        return not pairs


def strength(rig: Rig, area: WorkingArea) -> tuple[float, float]:
    """The payload and the joint acceleration, from the effort that the arm's weight leaves. Raises `ValueError`.

    The payload takes half of that effort, or less if soft servos would sag under it. It is never more than the arm's
    own moving mass, since many models give placeholders for efforts.
    """
    model = rig.model
    limb = next(iter(rig.limbs.values()))
    data = mujoco.MjData(rig.model)
    most = np.abs(model.jnt_actfrcrange[limb.joints]).max(axis=1)
    stiffness = model.actuator_gainprm[limb.servos, 0]
    payload_kg = model.body_subtreemass[model.jnt_bodyid[limb.joints[0]]]
    acceleration = USUAL_ACCELERATION
    jacobian = np.zeros((3, model.nv))
    inertia = np.zeros((model.nv, model.nv))
    for joints in (area.home, *area.postures):
        data.qpos = _qpos(rig, joints)
        mujoco.mj_forward(model, data)
        weight = np.abs(limb.fold(data.qfrc_bias))
        spare = most - np.abs(limb.fold(model.dof_frictionloss)) - weight
        if spare[weakest := spare.argmin()] <= 0:
            raise ValueError(
                f"{model.joint(limb.joints[weakest]).name!r} cannot bear the arm's own weight, which takes "
                f"{weight[weakest]:.3g}, with its effort limit of {most[weakest]:g}. Give max_joint_effort"
            )
        mujoco.mj_jacSite(model, data, jacobian, None, limb.site)
        mujoco.mj_fullM(model, data, inertia)
        levers = limb.fold(jacobian)
        by_effort_n = (spare / 2 / (np.linalg.norm(levers, axis=0) + 1e-9)).min()
        by_sag_n = MOST_SAG_M / norm(levers @ (levers[2] / stiffness))
        payload_kg = min(payload_kg, by_effort_n / GRAVITY, by_sag_n / GRAVITY)
        acceleration = min(acceleration, (spare / np.abs(limb.fold(limb.fold(inertia).T)).sum(axis=1)).min())
    return float(f"{payload_kg:.2g}"), float(f"{acceleration:.2g}")


def _qpos(rig: Rig, joints: Array) -> Array:
    """All joint positions for an arm posture, with the hand half open."""
    qpos = rig.model.qpos0.copy()
    limb = next(iter(rig.limbs.values()))
    limb.place(qpos, joints)
    qpos[limb.jaw_qpos] = limb.jaws.positions(limb.manipulator.gripper.opening_m / 2)
    return np.asarray(qpos)
