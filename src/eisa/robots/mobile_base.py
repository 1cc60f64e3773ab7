"""A mobile base, as a robot's file declares it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eisa.isa.base import Id, Integer, Model, Number, Positive
from eisa.robots.legs import Legged
from eisa.robots.tuning import BaseTolerances, SteeringGains, section
from eisa.robots.walking import Walking

Spot = tuple[Number, Number]


class Planar(Model):
    """A holonomic drive: two slides along the base's x and y, and then a hinge about its z."""

    kind: Literal["planar"]
    joints: tuple[Id, Id, Id]


class Differential(Model):
    """A differential drive: a left and a right wheel. The base's origin is on the floor midway between them.

    In work by contact it may roll up to `assist_m` forward or back, as one more joint of its arm.
    """

    kind: Literal["differential"]
    joints: tuple[Id, Id]
    wheel_radius_m: Positive
    track_m: Positive
    casters: tuple[Id, ...] = ()  # bodies that glide
    assist_m: Annotated[Number, Field(ge=0, le=0.5)] = 0


class MobileBase(Model):
    """A mobile base. `body` is the model's root, and its x is forward. `max_effort` is that of each wheel or slide.

    The arm works best on what lies between the two `work_spots_m`, as seen from above in the base's frame. Base
    placement tries `work_spot_count` spots along that line; a short arm needs many, to stand close. `support_m`
    has the points on which it stands, likewise. By default those are its wheels and casters, if it has any.
    """

    body: Id
    drive: Annotated[Planar | Differential | Legged, Field(discriminator="kind")]
    max_speed_m_s: Positive
    max_turn_rad_s: Positive
    max_acceleration_m_s2: Positive
    max_effort: Positive | None = None
    work_spots_m: tuple[Spot, Spot]
    work_spot_count: Annotated[Integer, Field(ge=2, le=50)] = Field(default=5, exclude_if=lambda given: given == 5)
    support_m: Annotated[tuple[Spot, ...], Field(min_length=3)] | None = None
    steering: SteeringGains = section(SteeringGains)
    tolerances: BaseTolerances = section(BaseTolerances)
    walking: Walking = section(Walking)

    @model_validator(mode="after")
    def _has_an_effort_limit(self) -> Self:
        if (self.max_effort is None) != isinstance(self.drive, Legged):
            raise ValueError("give max_effort for a base on wheels or slides, and none for legs, which have their own")
        if "walking" in self.model_fields_set and not self.legs:
            raise ValueError(f"walking is for a base on legs, and this one's drive is {self.drive.kind}")
        return self

    @property
    def legs(self) -> Legged | None:
        """Its drive, if that walks."""
        return self.drive if isinstance(self.drive, Legged) else None

    @property
    def sway_m(self) -> float:
        """The furthest that any part strays from where it stands, as the base moves."""
        return self.drive.sway_m if isinstance(self.drive, Legged) else 0

    @property
    def floating(self) -> bool:
        """Whether it stands on the floor by contact alone, with a free joint."""
        return not isinstance(self.drive, Planar)

    @property
    def holonomic(self) -> bool:
        """Whether it can move sideways."""
        return not isinstance(self.drive, Differential)

    @property
    def assist_m(self) -> float:
        """How far it may roll along with its arm."""
        return self.drive.assist_m if isinstance(self.drive, Differential) else 0
