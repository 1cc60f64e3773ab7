"""Where an arm works best, how it waits, and what its motors can carry and accelerate there."""

import math
from itertools import product
from typing import NamedTuple

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.model.assembly import Rig
from eisa.motion.kinematics import EXACT, Kinematics
from eisa.retarget.grip import GRAVITY

AREA_M = (0.16, 0.3)  # that the bundled tabletop tasks keep to
HEIGHTS_M = (0.015, 0.08)
CENTRES_M = np.arange(0.5, 0.1, -0.02)  # the bundled scenes are laid out for the first
DOWN = rotation_about(np.array([1.0, 0, 0]), math.pi)
STARTS = 120
USUAL_ACCELERATION = 12.0


class Ratings(NamedTuple):
    """`covered` is the share of the area in which it can point its tool down."""

    home: Array
    centre_m: float
    covered: float
    payload_kg: float
    acceleration: float


def rate(rig: Rig) -> Ratings:
    """Raises `ValueError` if the arm can point down nowhere in front of its base."""
    arm, best = Kinematics(rig, next(iter(rig.limbs)), Transform.of()), None
    for centre_m in CENTRES_M:
        above = (Transform(np.array([0.85 * centre_m, 0, share * centre_m]), DOWN) for share in (0.7, 0.55, 0.4))
        if (home := next((found for each in above if (found := _waiting(rig, arm, each)) is not None), None)) is None:
            continue
        spots = list(
            product(np.linspace(-0.5, 0.5, 3) * AREA_M[0] + centre_m, np.linspace(-0.5, 0.5, 3) * AREA_M[1], HEIGHTS_M)
        )
        solved = (arm.solve(Transform(np.array(spot), arm.tool(home).rotation), home, slack_rad=0.1) for spot in spots)
        postures = [joints for joints, miss in solved if miss < EXACT and _clear(rig, joints)]
        if postures and (best is None or len(postures) / len(spots) > best.covered):
            best = Ratings(home, centre_m, len(postures) / len(spots), *_strength(rig, [home, *postures]))
        if best and best.covered == 1:
            break
    if best is None:
        raise ValueError("its tool can point down nowhere between 0.1 and 0.5 m along the x of its base")
    return best


def _placed(rig: Rig, joints: Array) -> mujoco.MjData:
    data, limb = mujoco.MjData(rig.model), next(iter(rig.limbs.values()))
    data.qpos[limb.qpos], data.qpos[limb.jaw_qpos] = joints, limb.jaws.positions(limb.manipulator.gripper.opening_m / 2)
    mujoco.mj_forward(rig.model, data)
    return data


def _clear(rig: Rig, joints: Array) -> bool:
    data = _placed(rig, joints)
    return not data.ncon and data.xanchor[next(iter(rig.limbs.values())).joints[1:], 2].min() > 0.03


def _waiting(rig: Rig, arm: Kinematics, tool: Transform) -> Array | None:
    """Of the postures that put the tool there, the one with the elbow high and the joints furthest from their ends."""
    random, middle, found = np.random.default_rng(0), (arm.lower + arm.upper) / 2, []
    span = np.minimum(arm.upper - middle, math.pi)
    arm.home = middle
    for index in range(STARTS):
        turned = Transform(tool.position, rotation_about(UP, index * math.pi / 2) @ tool.rotation)
        joints, miss = arm.solve(turned, middle + span * random.uniform(-1, 1, len(middle)) * (index + 1) / STARTS)
        if miss < EXACT and _clear(rig, joints):
            anchors = _placed(rig, joints).xanchor[next(iter(rig.limbs.values())).joints] / tool.position[0]
            strain = ((joints - middle) / (arm.upper - middle)) ** 2
            cost = strain.sum() + strain[-1] + 3 * np.abs(anchors[:, 1]).mean() - 4 * anchors[:, 2].mean()
            found.append((cost + 2 * np.maximum(-anchors[:, 0], 0).mean(), index, joints))
    if not found:
        return None
    arm.home = min(found)[2]
    return arm.home


def _strength(rig: Rig, postures: list[Array]) -> tuple[float, float]:
    """From the effort that the arm's weight leaves. The payload takes half of it."""
    model, limb = rig.model, next(iter(rig.limbs.values()))
    most = np.abs(model.jnt_actfrcrange[limb.joints]).max(axis=1)
    payload_kg, acceleration = math.inf, USUAL_ACCELERATION
    lift, inertia = np.zeros((3, model.nv)), np.zeros((model.nv, model.nv))
    for data in (_placed(rig, joints) for joints in postures):
        if (spare := most - model.dof_frictionloss[limb.dofs] - np.abs(data.qfrc_bias[limb.dofs])).min() <= 0:
            name = model.joint(limb.joints[spare.argmin()]).name
            raise ValueError(
                f"{name!r} cannot bear the arm's own weight with its effort limit of {most[spare.argmin()]:g}"
            )
        mujoco.mj_jacSite(model, data, lift, None, limb.site)
        mujoco.mj_fullM(model, data, inertia)
        payload_kg = min(payload_kg, (spare / 2 / GRAVITY / (np.linalg.norm(lift[:, limb.dofs], axis=0) + 1e-9)).min())
        acceleration = min(acceleration, (spare / np.abs(inertia[np.ix_(limb.dofs, limb.dofs)]).sum(axis=1)).min())
    return float(f"{payload_kg:.2g}"), float(f"{acceleration:.2g}")
