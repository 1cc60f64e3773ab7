"""The torso, as a robot's file declares it: the joints between its base and its arms."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Model, Number, Positive

TORSO = "torso"  # its control part, and its body region
TRUNK_JOINTS = ("trunk_forward", "trunk_up", "trunk_pitch")


class TorsoJoint(Model):
    """One joint's limits, in radians or meters. Zero is upright. `max_effort` is by default the model's."""

    range: tuple[Number, Number]
    max_speed: Positive
    max_acceleration: Positive
    max_effort: Positive | None = None

    @model_validator(mode="after")
    def _can_be_upright(self) -> Self:
        low, high = self.range
        if not low <= 0 <= high or low == high:
            raise ValueError(f"the range is {list(self.range)}; give a least and a greater value, with 0 between them")
        return self


class TorsoDescription(Model):
    """The joints that carry all arms, from the base up.

    On legs the first are the `TRUNK_JOINTS`: virtual ones that the legs realize, with the feet where they stand. They
    shift the trunk forward and up from its standing pose, and pitch it forward about its origin. The rest are the
    model's own, such as a waist's. Plans keep the center of mass `balance_margin_m` inside what the feet span.
    """

    joints: Annotated[dict[Id, TorsoJoint], Field(min_length=1)]
    max_joint_jerk: Positive
    balance_margin_m: Positive = 0.03

    @property
    def waist(self) -> tuple[str, ...]:
        """The joints that are the model's own."""
        return tuple(name for name in self.joints if name not in TRUNK_JOINTS)

    @property
    def upright(self) -> tuple[float, ...]:
        """The joint positions in which the robot starts, and in which it may drive or walk."""
        return (0.0,) * len(self.joints)

    @property
    def max_joint_speed(self) -> tuple[float, ...]:
        """The speed limit of each joint."""
        return tuple(joint.max_speed for joint in self.joints.values())

    @property
    def joint_accelerations(self) -> tuple[float, ...]:
        """The acceleration limit of each joint."""
        return tuple(joint.max_acceleration for joint in self.joints.values())

    def check_order(self, *, on_legs: bool) -> None:
        """Raises `ValueError` unless the trunk's joints come first on legs, and are absent otherwise."""
        if tuple(self.joints) == (*TRUNK_JOINTS[: 3 * on_legs], *self.waist):
            return
        names = ", ".join(TRUNK_JOINTS)
        raise ValueError(f"on legs a torso's joints begin with {names}" if on_legs else f"only legs realize {names}")

    def check_posture(self, name: str, values: tuple[float, ...]) -> None:
        """Raises `ValueError` for a configuration that is outside a joint's range."""
        for (joint, limits), value in zip(self.joints.items(), values, strict=True):
            low, high = limits.range
            if not low <= value <= high:
                raise ValueError(f"the configuration {name!r} has {joint} at {value:g}, outside {low:g} to {high:g}")
