"""How a robot's legs stand at the start, and what in its file may keep them from it."""

from collections.abc import Iterator

import mujoco
import numpy as np

from eisa.geometry.transform import Array
from eisa.model.legs import Legs
from eisa.model.mobile_base import Base
from eisa.robots import Robot
from eisa.scene.body_tree import lineage

MOST_MISS_M = 0.001


def standing_legs(model: mujoco.MjModel, base: Base, qpos: Array, robot: Robot) -> Array:
    """The legs' joint positions with each foot at its place in the stance. Raises `InputError` if there are none."""
    assert base.legs
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    if cause := next(_faults(model, data, base, base.legs), None):
        raise robot.document.error(("simulation", "base", "drive"), cause)
    return np.asarray(data.qpos[base.legs.qpos])


def _faults(model: mujoco.MjModel, data: mujoco.MjData, base: Base, legs: Legs) -> Iterator[str]:
    """Causes come before their effects. With none, `data` is left standing."""
    data.qpos[legs.qpos] = legs.home
    mujoco.mj_kinematics(model, data)
    joints = model.dof_jntid[legs.dofs]
    ends = np.cumsum([len(leg.joints) for leg in legs.drive.legs])
    chains = np.split(joints, ends[:-1])
    hips = base.mount.inverse().apply(data.xanchor[[chain[0] for chain in chains]])[:, :2]
    for index, (leg, sole, chain) in enumerate(zip(legs.drive.legs, legs.soles, chains, strict=True)):
        is_chain = set(model.jnt_bodyid[chain].tolist()) <= set(lineage(model, int(model.site_bodyid[sole])))
        if not is_chain or (np.diff(chain) < 0).any():
            yield f"the joints of the leg of {leg.foot!r} must be those that lead to that foot, from the hip down"
        if (nearest := int(np.linalg.norm(hips - leg.stance_m[:2], axis=1).argmin())) != index:
            other = legs.drive.legs[nearest].foot
            yield f"the stance_m of {leg.foot!r} is under the hip of {other!r}; x is forward, and y to the left"
    for outside in _outside_ranges(model, data, legs):
        yield f"a leg's home has {outside}; give it in radians, with the knee bent as when it stands"
    if (miss_m := legs.solve(model, data, legs.stance(base.mount))) > MOST_MISS_M:
        remedy = "lower trunk_m, check sole_m, or give each leg a nearer home"
        yield f"the legs miss their stance by {miss_m:.3f} m; {remedy}"
    for outside in _outside_ranges(model, data, legs):
        yield f"the stance needs {outside}; change trunk_m or stance_m"


def _outside_ranges(model: mujoco.MjModel, data: mujoco.MjData, legs: Legs) -> Iterator[str]:
    for name, joint, position in zip(legs.drive.joints, model.dof_jntid[legs.dofs], data.qpos[legs.qpos], strict=True):
        low, high = model.jnt_range[joint]
        if model.jnt_limited[joint] and not low <= position <= high:
            yield f"{name!r} at {position:.3g}, outside its range of {low:.3g} to {high:.3g}"
