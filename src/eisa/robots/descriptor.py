"""The embodiment descriptor: all that the translation layer knows of a robot. It is derived from the robot's file."""

from dataclasses import dataclass
from operator import truediv

from eisa.isa.base import Id, Model, Positive
from eisa.isa.safety import KinematicLimits
from eisa.robots.description import Arm, Gripper

BRAKING_SHARE = 0.5  # of each limit, which a protective stop has at the least


@dataclass(frozen=True)
class Manipulator:
    """A resource that can both move its tool point and grasp. `claims` are the joints that it occupies."""

    id: str
    arm_part: str
    gripper_part: str
    arm: Arm
    gripper: Gripper
    capabilities: tuple[str, ...]
    claims: tuple[str, ...]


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
