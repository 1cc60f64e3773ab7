"""What an error's `details` hold so that it can be drawn: a refusal's rejected pose, and a jam's contacts."""

import math
from typing import Literal, Self

from pydantic import Field

from eisa.isa.base import Model, Number, Triple
from eisa.isa.errors import Error
from eisa.isa.view import View
from eisa.isa.world import Pose

DECIMALS = 5
HAND = "the hand"  # in a `Touch`, for all the bodies of the instruction's own


class RejectedPose(Model):
    """The candidate that a refusal is about, in the scene as the steps before it would have left that.

    A `last_valid` one is where the plan stood as the refused stage began, which had no pose of its own to give.
    """

    kind: Literal["collision", "out_of_reach", "last_valid"]
    resource: str
    parts: Literal["robot", "hand", "load"] = Field(description="What was checked. A hand or load is, before IK.")
    joints: dict[str, tuple[Number, ...]] = Field(description="Of each arm. After a check before IK, the nearest.")
    gaps_m: dict[str, Number]
    synergies: dict[str, str] = Field(
        default_factory=dict, exclude_if=lambda given: not given, description="Of each hand with fingers."
    )
    torso: tuple[Number, ...] = Field((), description="The joints that carry all arms, of a robot that has such.")
    base: Pose | None = None
    tool: Pose | None = Field(None, description="Where the hand was wanted, if `joints` do not put it there.")
    target_m: Triple | None = Field(None, description="The point that the tool could not get to.")
    pair: tuple[str, ...] = Field((), description="What moves, and what is in its way.")
    distance_m: Number | None = Field(None, description="Between those two. An overlap is negative.")
    load: tuple[str, ...] = Field((), description="The entities that move with the hand.")
    poses: dict[str, Pose] = Field(default_factory=dict, description="Of the loose things that the plan moves.")
    scene_joints: dict[str, Number] = Field(default_factory=dict, description="Of the mechanisms that it moves.")


class Touch(Model):
    """Two things that press on each other. `force_n` is the net force on the first, in the world's frame.

    `second` is absent if only a wrist felt it, and then the one point is the tool point.
    """

    first: str
    second: str | None = None
    force_n: Triple
    pressing_n: Number = Field(description="The sum of the points' forces. It is over the net force in a wedge.")
    points_m: tuple[Triple, ...]

    def __str__(self) -> str:
        first = HAND if self.first == HAND else repr(self.first)
        second = "something" if self.second is None else repr(self.second)
        return f"{first} on {second} with {math.hypot(*self.force_n):.1f} N"


class Explanation(View):
    """The `details` of an `Error` that say where it happened. Another executor may leave out any of them."""

    rejected_pose: RejectedPose | None = None
    contacts: tuple[Touch, ...] = Field((), description="What was touching what, the hardest first.")
    contacts_at_s: Number | None = Field(None, description="When. A jam is given way to before it is reported.")

    @classmethod
    def of(cls, error: Error) -> Self:
        """The view of an error's details."""
        return cls.read(error.details)
