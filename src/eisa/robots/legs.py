"""Legs as a kind of drive, as a robot's file declares them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Model, NonNegative, Number, Positive, Triple
from eisa.robots.stepping import Stepping
from eisa.robots.tuning import section

LEGS = {"biped": 2, "quadruped": 4}
BIPED_JOINTS = 6
LEAST_SOLE_M = 0.02


class Leg(Model):
    """One leg: its joints from the hip down, and the `foot` that it stands on.

    `sole_m` is the middle of the sole in the foot's frame, and `sole_size_m` its length and width. A ball has no size,
    and its `sole_m` is the ball's center. `stance_m` is where that point stands in the base's frame. `home` is a
    posture near the standing one, which tells which way the knee bends.
    """

    joints: Annotated[tuple[Id, ...], Field(min_length=3)]
    foot: Id
    sole_m: Triple
    sole_size_m: tuple[NonNegative, NonNegative] = (0, 0)
    stance_m: Triple
    home: tuple[Number, ...]
    max_joint_effort: tuple[Positive, ...] | None = None  # by default the model's

    @model_validator(mode="after")
    def _a_value_for_each_joint(self) -> Self:
        for key in ("home", "max_joint_effort"):
            if (values := getattr(self, key)) and len(values) != len(self.joints):
                raise ValueError(f"the leg has {len(self.joints)} joints, so {key} needs as many, not {len(values)}")
        return self


class Legged(Model):
    """A drive that walks. The base's frame is level and on the ground, between the feet.

    `trunk_m` is where the model's root stands in that frame. `max_step_m` is the highest step that it can cross, and
    `sway_m` the furthest that any part strays from where it stands, as it walks.
    """

    kind: Literal["biped", "quadruped"]
    legs: tuple[Leg, ...]
    trunk_m: Triple
    max_step_m: NonNegative = 0
    sway_m: Positive
    stepping: Stepping = section(Stepping)  # of a biped

    @model_validator(mode="after")
    def _has_its_legs(self) -> Self:
        if len(self.legs) != LEGS[self.kind]:
            raise ValueError(f"a {self.kind} has {LEGS[self.kind]} legs, not {len(self.legs)}")
        for names in (self.joints, [leg.foot for leg in self.legs]):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"{repeated[0]!r} is named twice; give each leg its own joints and foot")
        for leg in self.legs:
            if self.kind == "quadruped" and (radius_m := leg.stance_m[2]) <= 0:
                raise ValueError(f"the z of stance_m is the radius of the foot {leg.foot!r}, so cannot be {radius_m:g}")
        return self

    @model_validator(mode="after")
    def _a_biped_can_balance(self) -> Self:
        if self.kind != "biped":
            return self
        for leg in self.legs:
            if len(leg.joints) != BIPED_JOINTS:
                raise ValueError(f"a biped's leg needs {BIPED_JOINTS} joints to place a sole, not {len(leg.joints)}")
            if min(leg.sole_size_m) < LEAST_SOLE_M or leg.sole_size_m != self.legs[0].sole_size_m:
                raise ValueError(f"give both legs of a biped one sole_size_m, of at least {LEAST_SOLE_M} m each way")
        first_m, second_m = (leg.stance_m[1] for leg in self.legs)
        if first_m * second_m >= 0:
            raise ValueError("the stance_m of a biped's legs must have one y to the left, and one to the right")
        steps = self.stepping
        if not steps.narrowest_m <= (width_m := abs(first_m - second_m)) <= steps.widest_m:
            bounds = f"narrowest_m of {steps.narrowest_m:g} to its widest_m of {steps.widest_m:g}"
            raise ValueError(f"the stance is {width_m:g} m wide, and must be from stepping's {bounds}")
        return self

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints of each leg in turn."""
        return tuple(name for leg in self.legs for name in leg.joints)
