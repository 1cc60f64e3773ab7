"""The scene state: all that a plan depends on at one moment, observed, or predicted by an earlier plan."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.planning.ik import TURN_M

SOFT_M = 0.0015
GAPS_ALIKE_M = 0.0015  # pads give under a grip


class SharedGrasp(NamedTuple):
    """One hand's part in a hold with two. It bears a `share` of the weight, and the hand `partner` the rest.

    `inward` points at the other hand, in the object's frame. A hand that only presses that way, with its jaws open, has
    the radius of its contact in `patch_m`.
    """

    partner: str
    share: float
    inward: Array
    patch_m: float | None = None


class ParallelGrasp(NamedTuple):
    """A grasp by two pads on opposite faces. `tool` and `contact`, midway between the pads, are in the object's frame.

    `width_m` is the jaws' gap as they hold it. A hand with fingers holds it in a `synergy`.
    """

    tool: Transform
    contact: Array
    width_m: float
    synergy: str | None = None
    shared: SharedGrasp | None = None

    @property
    def presses(self) -> bool:
        """Whether the whole hand is one pad, and the other hand the other."""
        return self.shared is not None and self.shared.patch_m is not None


@dataclass(frozen=True)
class AttachedObject:
    """What a hand holds. `grips` has the pose in the tool's frame of the entity, and of each object that it supports.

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
        """The entity's pose in the tool's frame."""
        return self.grips[self.entity]


def shared_entity(loads: Iterable[AttachedObject]) -> str | None:
    """The entity that two of these loads share, if there is one."""
    entities = [load.entity for load in loads if load.grasp.shared]
    return entities[0] if len(entities) == 2 else None


class GraspTarget(NamedTuple):
    """The grasp that an empty hand has lined up with, and the gap to which its jaws are open for that."""

    entity: str
    grasp: ParallelGrasp
    gap_m: float


@dataclass(frozen=True)
class SceneState:
    """Where the robot and each entity are, and what the hands hold.

    `poses` and `scene_joints` go by name, and the rest by resource. Only a mobile robot has a `base`.
    `joints` may be the commanded ones, and then `sag_m` is the most that a tool is from where they put it.
    `torso` has the joints that carry all arms, if there are any. `earlier` has the poses as of each node that a goal
    counts from, once that has begun.
    """

    joints: Mapping[str, Array]
    gaps_m: Mapping[str, float]
    poses: Mapping[str, Transform]
    scene_joints: Mapping[str, float]
    loads: Mapping[str, AttachedObject] = field(default_factory=dict)
    grasp_targets: Mapping[str, GraspTarget] = field(default_factory=dict)
    base: Transform | None = None
    sag_m: float = 0.0
    earlier: Mapping[str, Mapping[str, Transform]] = field(default_factory=dict)
    torso: Array = field(default_factory=lambda: np.empty(0))
    synergies: Mapping[str, str] = field(default_factory=dict)  # of the hands with fingers; by default their first
    fingers: Mapping[str, Array] = field(default_factory=dict)  # the joints of one that is between two synergies

    def holder(self, entity: str, besides: str = "") -> str | None:
        """The hand that holds the entity; of two, the one that grasped it first."""
        return next((name for name, load in self.loads.items() if load.entity == entity and name != besides), None)

    def droop_m(self, resource: str) -> float:
        """Extra clearance for gravity sag under load. It is twice the present sag, which grows with reach."""
        return 2 * self.sag_m if resource in self.loads and self.sag_m > SOFT_M else 0

    def is_like(self, other: "SceneState", tolerance: float) -> bool:
        """Whether they differ by too little to change a plan. `tolerance` is in meters or radians."""
        gaps_m = (abs(gap_m - other.gaps_m[name]) for name, gap_m in self.gaps_m.items())
        rest = replace(self, gaps_m=other.gaps_m, sag_m=other.sag_m)
        return max(gaps_m) < GAPS_ALIKE_M and _alike(rest, other, tolerance)


def _alike(first: Any, second: Any, tolerance: float) -> bool:
    if first is second:
        return True
    if isinstance(first, Transform) and isinstance(second, Transform):
        return first.distance_to(second) < tolerance and first.angle_to(second) < tolerance / TURN_M
    if isinstance(first, float | np.ndarray) and np.shape(first) == np.shape(second) and second is not None:
        return bool(np.all(first == second) or np.abs(first - second).max() < tolerance)
    if type(first) is not type(second):
        return False
    if isinstance(first, Mapping):
        return first.keys() == second.keys() and all(_alike(first[key], second[key], tolerance) for key in first)
    if isinstance(first, tuple):
        return len(first) == len(second) and all(map(_alike, first, second, repeat(tolerance)))
    return _alike(vars(first), vars(second), tolerance) if is_dataclass(first) else bool(first == second)
