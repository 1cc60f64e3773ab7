"""Everything that a plan depends on, at one moment: observed, or predicted by an earlier plan."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from eisa.geometry.transform import Array, Transform


class Pinch(NamedTuple):
    """Two pads on opposite faces. `tool` and `contact`, midway between the pads, are in the object's frame."""

    tool: Transform
    contact: Array
    width_m: float


@dataclass(frozen=True)
class Load:
    """What a hand holds. `grips` has the pose in the tool's frame of the entity, and of each that rides on it.

    `rest_rotation` is how it stood when it was taken, and so how it will stand again.
    """

    entity: str
    pinch: Pinch
    grips: Mapping[str, Transform]
    rest_rotation: Array
    force_n: float = 0.0  # at each pad
    ceiling_n: float = math.inf
    jointed: bool = False  # a mechanism, which goes only where its joint lets it

    @property
    def grip(self) -> Transform:
        return self.grips[self.entity]


@dataclass(frozen=True)
class Destination:
    """Where an object is to go: down onto a `support`, or else to one of `positions`, to within `slack_m`.

    With no `positions` a free spot is found, and with no `rotation` the object may be turned about the vertical.
    """

    support: str | None = None
    enclosed: bool = False
    positions: tuple[Array, ...] = ()
    rotation: Array | None = None
    slack_m: float = 0.0
    room_for: int = 0
    keep_heading: bool = False
    pouring: bool = False  # it is to be tipped over the support, not set down
    hanging: bool = False  # from a peg of the support
    offered: bool = False  # to another hand, which takes it `onward`
    onward: "Destination | None" = None


class Aim(NamedTuple):
    """The grasp that an empty hand has lined up with, and where it expects to take the object."""

    entity: str
    pinch: Pinch
    gap_m: float
    destination: Destination | None


@dataclass(frozen=True)
class Situation:
    """`poses` and `scene_joints` go by name, and the rest by resource. Only a mobile robot has a `base`."""

    joints: Mapping[str, Array]
    gaps_m: Mapping[str, float]
    poses: Mapping[str, Transform]
    scene_joints: Mapping[str, float]
    loads: Mapping[str, Load] = field(default_factory=dict)
    aims: Mapping[str, Aim] = field(default_factory=dict)
    base: Transform | None = None

    def holder(self, entity: str, besides: str = "") -> str | None:
        """The hand that took it first."""
        return next((name for name, load in self.loads.items() if load.entity == entity and name != besides), None)
