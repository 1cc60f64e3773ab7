"""The unit of the manipulation search, after MoveIt Task Constructor: a stage, and what it yields."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple

from eisa.geometry.transform import angle_between
from eisa.isa.errors import Failure
from eisa.isa.predicates import Condition
from eisa.planning.group import GroupState, PathSegment
from eisa.planning.state import SceneState

# How far things may have moved for a hint to apply: one that is checked anew in full, and one that is not.
LOOSE_HINT_M = 0.02
STRICT_HINT_M = 0.002
HINT_RAD_PER_M = 10


class Choice(NamedTuple):
    """A variable of the search. `subject` is the arm of a grasp or a posture, or the object of a placement."""

    kind: Literal["arm", "base", "grasp", "placement", "posture"]
    subject: str = ""


ARM = Choice("arm")
BASE = Choice("base")


def posture_of(group: GroupState) -> Choice:
    """The choice of this arm's IK solution."""
    return Choice("posture", group.resource)


@dataclass(frozen=True)
class Solution:
    """One way to do a stage, and the state that it leaves `after` it.

    `transit` plans the free-space path to the start of `segments`. That is the dear part, so the search calls it only
    once the later stages are known to work. `then` are sub-stages, which run next. The search comes back for another
    solution only if a later rejection depends on one of the `choices`. `sample` is the value that was chosen.

    `goal` verifies the motion, and `passing`, if given, does so while the arm still moves. The hand may touch what is
    `handled`, and `rubbing` is the friction of a wiping tool.
    """

    after: GroupState
    segments: tuple[PathSegment, ...] = ()
    goal: Condition | None = None
    transit: Callable[[], list[PathSegment]] | None = None
    then: tuple["Stage", ...] = ()
    choices: tuple[Choice, ...] = ()
    sample: Any = None
    handled: frozenset[str] = frozenset()
    rubbing: float = 0.0
    passing: Condition | None = None

    def connected(self) -> "Solution":
        """The same, with its transit planned. Raises `Failure` if there is no path."""
        return replace(self, segments=(*self.transit(), *self.segments), transit=None) if self.transit else self


class Rejection(NamedTuple):
    """A candidate that a stage turned down.

    Of a stage's rejections, the one of the highest `rank` got furthest. `cost` counts against the search's budget, in
    IK queries. `depends` replaces the stage's own answer to what could have avoided it.
    """

    failure: Failure
    rank: int = 0
    cost: int = 1
    depends: frozenset[Choice] | None = None


class Fallback(NamedTuple):
    """Says that what the stage yields from here on is second best, so other grasps or base poses are tried first.

    Branches are resumed in order of `penalty`. A function for it is called only if there is another branch to try.
    `cost` counts against the patience of the choice that is tried anew.
    """

    penalty: float | Callable[[], float] = 1.0
    cost: int = 0


# The value of `yield solution` is why the search came back for another.
Solutions = Generator[Solution | Rejection | Fallback, Rejection | Fallback | None, None]


class Stage(ABC):
    """One step of a task.

    The search leaves it after `max_solutions`, once its candidates have cost `patience`, or once `max_path_failures`
    of them have worked but for a path, of its own or of a later stage.
    """

    max_solutions: ClassVar[float] = math.inf
    patience: ClassVar[float] = math.inf
    max_path_failures: ClassVar[float] = 1
    chooses_grasp: ClassVar[bool] = False

    @abstractmethod
    def solutions(self, group: GroupState) -> Solutions:
        """The ways to do this step from `group`, best first. To raise `Failure` is to yield a last rejection."""

    def depends(self, group: GroupState) -> set[Choice]:
        """The earlier choices that could give this stage a solution. By default it goes on from where the arm is."""
        hands = (*group.state.loads, *group.state.grasp_targets)
        return {ARM, BASE, posture_of(group), *(Choice("grasp", hand) for hand in hands)}

    def explain(self, group: GroupState, failure: Failure) -> Failure:
        """The refusal that the user gets if this rejection is the furthest that the search came. It may be slow."""
        return failure

    def grasp_details(self, group: GroupState, refused: GroupState) -> dict[str, Any]:
        """If it `chooses_grasp`: the details on why there was no other, for a refusal here or in a later state."""
        return {}


class TargetStage(Stage):
    """A stage that solves IK for a new target, so that the arm's posture before it does not matter."""

    def depends(self, group: GroupState) -> set[Choice]:
        return super().depends(group) - {posture_of(group)}


class Hint(NamedTuple):
    """The sample that an earlier search chose, and the state in which it did."""

    sample: Any
    state: SceneState

    def applies(self, group: GroupState, entities: Iterable[str], within_m: float = LOOSE_HINT_M) -> bool:
        """Whether these entities are still where they were then, and the load was picked up as it stood then."""
        within_rad = HINT_RAD_PER_M * within_m
        load = self.state.loads.get(group.resource)
        if group.load and not (load and angle_between(load.rest_rotation, group.load.rest_rotation) < within_rad):
            return False
        pairs = ((self.state.poses.get(name), group.state.poses[name]) for name in entities)
        return all(
            then is not None and then.distance_to(now) < within_m and then.angle_to(now) < within_rad
            for then, now in pairs
        )


def hinted(hint: Hint | None, group: GroupState, entities: Iterable[str], within_m: float = LOOSE_HINT_M) -> list[Any]:
    """The hint's sample, if that still applies. It is tried first, and if it is accepted no sampler need start."""
    return [hint.sample] if hint and hint.applies(group, entities, within_m) else []


def prefixed(prefix: str, failure: Failure, **details: Any) -> Failure:
    """The same failure, with words before its message and with more details."""
    return Failure(failure.error.code, f"{prefix}: {failure}", **{**details, **failure.error.details})
