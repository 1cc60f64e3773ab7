"""The execution contract (A.3), its closed-loop policy (A.11), and preferences."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from eisa.isa.base import Flag, Id, Integer, Model, Positive, Triple
from eisa.isa.goals import Goal
from eisa.isa.parameters import Exert
from eisa.isa.predicates import Predicate
from eisa.isa.quantities import ABOVE_ZERO, Angle, Distance, Duration, Length, Span, Speed


class Following(Model):
    """Bounds on a joint's following error, in radians or meters. The counts are of control ticks in a row."""

    max_moving_error: Positive
    max_final_error: Positive
    violations: Annotated[Integer, Field(ge=1)] = 1
    acceptances: Annotated[Integer, Field(ge=1)] = 1
    grace: Span = Duration(0)
    settle_within: Span = Duration(0.5)


class Policy(Model):
    """The execution policy: how an instruction responds when the world changes.

    A target counts as moved once it is `moved_distance` or `moved_angle` from where the plan had it. After its action
    the arm holds still for `dwell`.
    """

    on_target_motion: Literal["track", "freeze_snapshot", "abort"] = "track"
    on_occlusion: Literal["observe", "pause", "fail"] = "observe"
    on_local_blockage: Literal["replan", "return"] = "replan"
    max_recovery_attempts: Annotated[Integer, Field(ge=0, le=100)] = 2
    revalidate: tuple[Predicate, ...] = ()
    moved_distance: Distance = Length(0.005)
    moved_angle: Angle = Angle(0.0873)
    following: Following | None = None
    dwell: Span | None = None


class Contract(Model):
    """What must hold before, throughout and after an instruction.

    `success` is required besides the opcode's own goal, and has `verify_within` to come true once the action ends.
    With no `timeout`, the envelope's `max_duration` is the limit.
    """

    preconditions: tuple[Predicate, ...] = ()
    invariants: tuple[Predicate, ...] = ()
    success: Predicate | None = None
    failure: Predicate | None = None
    timeout: Annotated[Duration, ABOVE_ZERO] | None = None
    verify_within: Span = Duration(2)
    policy: Policy = Policy()


class Preferences(Model):
    """Hints that never change a goal or a limit. Unknown ones are ignored."""

    model_config = ConfigDict(extra="ignore")

    speed: Annotated[Speed, ABOVE_ZERO] | None = None
    resource: Id | None = None
    next_goal: Goal | None = None  # where the object will be carried, so that the grasp suits it too
    final_goal: Goal | None = None  # with a goal of `offered` or `staged`: where the other hand is to take it
    next_exert: Exert | None = None  # the work that follows, so that the grasp or the pose suits it
    room_for: Annotated[Integer, Field(ge=0)] = 0  # objects still to come to that same support
    travel: Distance | None = None  # how far to lift, lower or withdraw in a straight line
    approach_direction: Triple | None = None  # of the hand, in the world
    keep_heading: Flag = False  # set the object down without turning it
