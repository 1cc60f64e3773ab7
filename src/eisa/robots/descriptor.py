"""The embodiment descriptor: all that the translation layer knows of a robot. It is derived from the robot's file."""

from dataclasses import dataclass
from operator import truediv

from eisa.isa.base import Id, Model, Positive
from eisa.isa.safety import KinematicLimits
from eisa.robots.description import Arm, Gripper

BRAKING_SHARE = 0.5  # of each limit, which a protective stop has at the least
# What stands for the gripper of an arm that has none: it does not open, and presses on nothing.
NO_GRIPPER = Gripper.model_construct(
    pads=("", ""),
    opening_m=0.0,
    force_n=(0.0, 0.0),
    speed_m_s=0.0,
    pad_friction=0.0,
    pad_length_m=0.0,
    pad_width_m=0.0,
    finger_length_m=0.0,
)


@dataclass(frozen=True)
class Manipulator:
    """A resource that can move its tool point. `claims` are the joints that it occupies.

    If its arm has no gripper, `gripper_part` is empty and `gripper` is `NO_GRIPPER`.
    """

    id: str
    arm_part: str
    gripper_part: str
    arm: Arm
    gripper: Gripper
    capabilities: tuple[str, ...]
    claims: tuple[str, ...]

    @property
    def grasps(self) -> bool:
        """Whether it has a gripper."""
        return bool(self.gripper_part)


class Descriptor(Model):
    """A robot's manipulators, the `limits` of each tool point, and the longest that a protective stop takes."""

    embodiment_id: Id
    limits: KinematicLimits
    stop_time_s: Positive
    manipulators: dict[Id, Manipulator]


def stop_time_s(limits: KinematicLimits, arms: list[Arm]) -> float:
    """The longest that a protective stop takes: to build up the braking, and to shed a top speed."""
    tool = {key: float(bound) for key, bound in limits}
    shedding_s = max(
        tool["max_speed"] / tool["max_acceleration"],
        tool["max_angular_speed"] / tool["max_angular_acceleration"],
        *(max(map(truediv, arm.max_joint_speed, arm.joint_accelerations)) for arm in arms),
    )
    joints_s = (max(arm.joint_accelerations) / arm.max_joint_jerk for arm in arms)
    return (shedding_s + max([tool["max_acceleration"] / tool["max_jerk"], *joints_s])) / BRAKING_SHARE
