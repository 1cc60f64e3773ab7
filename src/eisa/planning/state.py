"""Everything that a plan depends on, at one moment: observed, or predicted by an earlier plan."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.isa.world import Region
from eisa.planning.ik import TURN_M

ALIKE = 3e-4  # metres or radians, which is less than an arm's error in following a path
SOFT_M = 0.0015
GAPS_ALIKE_M = 0.0015  # pads give under a grip


class ParallelGrasp(NamedTuple):
    """Two pads on opposite faces. `tool` and `contact`, midway between the pads, are in the object's frame.

    `width_m` is the jaws' gap as they hold it.
    """

    tool: Transform
    contact: Array
    width_m: float


@dataclass(frozen=True)
class AttachedObject:
    """What a hand holds. `grips` has the pose in the tool's frame of the entity, and of each that rides on it.

    `rest_rotation` is how it stood when it was taken, and so how it will stand again.
    """

    entity: str
    grasp: ParallelGrasp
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
    region: Region | None = None  # of the support, to keep within
    max_drop_m: float | None = None  # into a container, if the goal states one
    may_lie: bool = False  # if it is too tall to fit standing

    @property
    def worded(self) -> str:
        """Such as "inside 'bin'", for a message."""
        if self.support is None:
            return "at ({:.3f}, {:.3f}, {:.3f})".format(*self.positions[0])
        return f"{'inside' if self.enclosed else 'on'} {self.region.id if self.region else self.support!r}"

    @property
    def turns_freely(self) -> bool:
        """Whether the object is simply to be set down, facing any way."""
        return self.rotation is None and not (self.keep_heading or self.pouring or self.hanging or self.offered)


class GraspTarget(NamedTuple):
    """The grasp that an empty hand has lined up with, and where it expects to take the object."""

    entity: str
    grasp: ParallelGrasp
    gap_m: float
    destination: Destination | None


@dataclass(frozen=True)
class SceneState:
    """`poses` and `scene_joints` go by name, and the rest by resource. Only a mobile robot has a `base`.

    `joints` may be the commanded ones, and then `sag_m` is the most that a tool is from where they put it.
    """

    joints: Mapping[str, Array]
    gaps_m: Mapping[str, float]
    poses: Mapping[str, Transform]
    scene_joints: Mapping[str, float]
    loads: Mapping[str, AttachedObject] = field(default_factory=dict)
    grasp_targets: Mapping[str, GraspTarget] = field(default_factory=dict)
    base: Transform | None = None
    sag_m: float = 0.0

    def holder(self, entity: str, besides: str = "") -> str | None:
        """The hand that took it first."""
        return next((name for name, load in self.loads.items() if load.entity == entity and name != besides), None)

    def droop_m(self, resource: str) -> float:
        """To allow for, if an arm is soft under its load. Further out it sags more than here."""
        return 2 * self.sag_m if resource in self.loads and self.sag_m > SOFT_M else 0

    def is_like(self, other: "SceneState") -> bool:
        """Whether they differ by too little to change a plan."""
        gaps_m = (abs(gap_m - other.gaps_m[name]) for name, gap_m in self.gaps_m.items())
        return max(gaps_m) < GAPS_ALIKE_M and _alike(replace(self, gaps_m=other.gaps_m, sag_m=other.sag_m), other)


def _alike(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, Transform) and isinstance(second, Transform):
        return first.distance_to(second) < ALIKE and first.angle_to(second) < ALIKE / TURN_M
    if isinstance(first, float | np.ndarray) and np.shape(first) == np.shape(second) and second is not None:
        return bool(np.all(first == second) or np.abs(first - second).max() < ALIKE)
    if type(first) is not type(second):
        return False
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(_alike(first[key], second[key]) for key in first)
    if isinstance(first, tuple):
        return len(first) == len(second) and all(map(_alike, first, second))
    return _alike(vars(first), vars(second)) if is_dataclass(first) else bool(first == second)
