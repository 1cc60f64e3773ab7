"""A torso's limits, as the supervisor watches them."""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from eisa.hardware.arm_limits import JointGuard, Limits
from eisa.hardware.protocol import JointState
from eisa.model.torso import UPRIGHT, Torso

FOLLOWING_RAD = 0.1  # the legs give a little to keep their balance, so these are wider than an arm's
FOLLOWING_M = 0.04
LAG_S = 0.04


def torso_limits(model: mujoco.MjModel, torso: Torso) -> list[Limits]:
    """The bounds on each joint of a torso. The efforts behind a virtual joint are the legs' own."""
    efforts = [math.inf] * torso.virtual + np.abs(model.jnt_actfrcrange[torso.joints]).max(axis=1).tolist()
    rows = zip(torso.description.joints.items(), efforts, torso.hinges, strict=True)
    return [
        Limits(
            name, *joint.range, joint.max_speed, effort, FOLLOWING_RAD if hinge else FOLLOWING_M, joint.max_acceleration
        )
        for (name, joint), effort, hinge in rows
    ]


class TorsoGuard(JointGuard):
    """Checks a torso's commands and readings, and brakes it."""

    def __init__(self, model: mujoco.MjModel, torso: Torso, start: JointState, period_s: float) -> None:
        super().__init__(torso_limits(model, torso), start, period_s, LAG_S)
        self._measured_slack = math.inf  # a step or a shove moves it faster than any command

    def check_twist(self, twist: Mapping[str, float]) -> str | None:
        """Checks that the base is told to move only while the torso is told to be upright."""
        bent = (joint.name for joint, at in zip(self.limits, self.position, strict=True) if abs(at) > UPRIGHT)
        if any(twist.values()) and (name := next(bent, None)):
            return f"the base was told to move while {name!r} is not within {UPRIGHT:g} of upright"
        return None
