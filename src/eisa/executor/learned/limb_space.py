"""One arm's share of a policy's state and action vectors."""

import numpy as np

from eisa.executor.learned.arm_actions import ArmActions, DeltaActions, JointActions, PoseActions
from eisa.executor.learned.differential_ik import DifferentialIk
from eisa.executor.learned.gripper_actions import (
    Closure,
    GapAndForce,
    GripperActions,
    MotorPercent,
    NoGripper,
    WithSynergy,
)
from eisa.geometry.transform import Array
from eisa.hardware.arm_limits import limits_of
from eisa.hardware.protocol import GripState
from eisa.isa.action_space import ActionSpace
from eisa.model import Assembly
from eisa.planning.ik import Kinematics


class LimbSpace:
    """The state of an arm with its gripper, and the `arm` and `gripper` parts of its action.

    A robot whose file has a `lerobot` section has its state, and its joint actions, in LeRobot's names and units.
    """

    def __init__(self, assembly: Assembly, resource: str, actions: ActionSpace, fps: int, max_grip_n: float) -> None:
        limb = assembly.limbs[resource]
        hand = limb.manipulator
        embodiment = assembly.robot.embodiment
        limits = limits_of(assembly.model, limb)
        weakest_n, strongest_n = hand.span.force_n
        force_n = max(weakest_n, min(strongest_n, max_grip_n))
        self._joints = JointActions(limits, "lerobot" if embodiment.lerobot else "si")
        self._motor = None
        self._grasps = hand.grasps
        if embodiment.lerobot and hand.grasps:
            (joint,) = assembly.robot.body.control_parts[hand.gripper_part]
            self._motor = MotorPercent(limb, joint, embodiment.lerobot.gripper_travel, force_n)
        self.arm: ArmActions = self._joints
        self.gripper: GripperActions = (self._motor or GapAndForce(limb)) if hand.grasps else NoGripper()
        self.state_names = [each.name for each in (*self.arm.components, *self.gripper.components[:1])]
        self.ik = None
        if actions != "joint":
            low, high = np.array([(each.low, each.high) for each in limits]).T
            self.ik = DifferentialIk(Kinematics(assembly.rig, resource, assembly.mount), low, high)
            self.arm = (PoseActions if actions == "pose" else DeltaActions)(resource, self.ik, embodiment.limits, fps)
            self.gripper = Closure(limb, force_n) if hand.grasps else self.gripper
        if limb.synergies:
            self.gripper = WithSynergy(limb, self.gripper)
            self.state_names.append(self.gripper.components[-1].name)

    def state(self, joints: Array, grip: GripState) -> list[float]:
        """Its part of `observation.state`."""
        opening = [self._motor.percent(grip.gap_m) if self._motor else grip.gap_m] if self._grasps else []
        synergy = [self.gripper.number(grip.synergy)] if isinstance(self.gripper, WithSynergy) else []
        return [*self._joints.values(joints), *opening, *synergy]
