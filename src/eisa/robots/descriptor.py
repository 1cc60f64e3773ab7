"""The embodiment descriptor: all that the translation layer knows of a robot. It is derived from the robot's file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import truediv
from typing import Annotated

from pydantic import Field

from eisa.isa.base import Id, Model, Positive
from eisa.isa.safety import KinematicLimits
from eisa.robots.description import Arm, Gripper, ToolFrame
from eisa.robots.hand import Hand
from eisa.robots.torso import TorsoDescription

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

    If its arm has no gripper, `gripper_part` is empty and `gripper` is `NO_GRIPPER`. If it has a `hand` with
    fingers, `gripper` is the pair of jaws that the `synergy` amounts to.
    """

    id: str
    arm_part: str
    gripper_part: str
    arm: Arm
    gripper: Gripper
    capabilities: tuple[str, ...]
    claims: tuple[str, ...]
    hand: Annotated[Hand | None, Field(exclude_if=lambda given: given is None)] = None
    synergy: Annotated[str | None, Field(exclude_if=lambda given: given is None)] = None

    def shaped(self, synergy: str | None) -> "Manipulator":
        """With its hand in this synergy. None leaves it as it is."""
        if self.hand is None or synergy is None or synergy == self.synergy:
            return self
        return replace(self, gripper=as_jaws(self.hand, synergy), synergy=synergy)

    @property
    def span(self) -> Gripper | Hand:
        """What gives the widest `opening_m` and the range of `force_n`, whatever the synergy."""
        return self.hand or self.gripper

    @property
    def grasps(self) -> bool:
        """Whether it has a gripper."""
        return bool(self.gripper_part)


# A base with no arm is planned for as if it had this one, which has no joints. Its tool point is the base's origin.
CHASSIS = Manipulator(
    id="(chassis)",
    arm_part="chassis",
    gripper_part="",
    arm=Arm.model_construct(
        tcp=ToolFrame(body="chassis", position_m=(0, 0, 0)),
        home=(),
        max_joint_speed=(),
        max_joint_acceleration=(),
        max_joint_jerk=1.0,
        payload_kg=0.0,
    ),
    gripper=NO_GRIPPER,
    capabilities=(),
    claims=(),
)


def as_jaws(hand: Hand, name: str) -> Gripper:
    """The pair of jaws that a synergy amounts to. Each is named by the first pad of its group."""
    synergy = hand.synergies[name]
    shared = {key: value for key, value in (*hand, *synergy) if key in Gripper.model_fields}
    return Gripper.model_validate(shared | {"pads": tuple(group[0] for group in synergy.pads)})


class Descriptor(Model):
    """A robot's manipulators, the `limits` of each tool point, and the longest that a protective stop takes."""

    embodiment_id: Id
    limits: KinematicLimits
    stop_time_s: Positive
    manipulators: dict[Id, Manipulator]


def stop_time_s(limits: KinematicLimits, arms: Sequence[Arm | TorsoDescription]) -> float:
    """The longest that a protective stop takes: to build up the braking, and to shed a top speed."""
    tool = {key: float(bound) for key, bound in limits}
    shedding_s = max(
        tool["max_speed"] / tool["max_acceleration"],
        tool["max_angular_speed"] / tool["max_angular_acceleration"],
        *(max(map(truediv, arm.max_joint_speed, arm.joint_accelerations)) for arm in arms),
    )
    joints_s = (max(arm.joint_accelerations) / arm.max_joint_jerk for arm in arms)
    return (shedding_s + max([tool["max_acceleration"] / tool["max_jerk"], *joints_s])) / BRAKING_SHARE
