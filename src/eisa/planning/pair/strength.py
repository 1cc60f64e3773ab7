"""How hard an arm can press with its hand, in one posture."""

import mujoco
import numpy as np

from eisa.geometry.transform import UP, Array
from eisa.planning.group import GroupState

USABLE = 0.8  # of a joint's effort limit


def strongest_press_n(hand: GroupState, point: Array, direction: Array, weight_n: float) -> float:
    """The most force along a direction at a point of the hand, while the arm bears itself and this weight there."""
    limb = hand.limb
    model = hand.scene.assembly.model
    if (data := hand.cache.get("statics")) is None:
        data = hand.cache["statics"] = mujoco.MjData(model)
    hand.scene.pose(data, hand.state)
    for step in (mujoco.mj_kinematics, mujoco.mj_comPos):
        step(model, data)
    gravity = np.zeros(model.nv)
    jacobian = np.zeros((3, model.nv))
    mujoco.mj_rne(model, data, 0, gravity)
    mujoco.mj_jac(model, data, jacobian, None, point, model.site_bodyid[limb.site])
    borne = limb.fold(gravity + weight_n * UP @ jacobian)
    levers_m = limb.fold(direction @ jacobian)
    spare = USABLE * limb.max_efforts - borne * np.sign(levers_m)
    if (np.abs(borne) > USABLE * limb.max_efforts).any():
        return 0.0
    return min(limb.manipulator.arm.rated_force_n, float((spare / np.maximum(np.abs(levers_m), 1e-9)).min()))
