"""A typed view of why the planner refused: the contract between the executor's search and the compiler's replanner."""

from typing import Self

from pydantic import Field

from eisa.isa.base import Flag, Number
from eisa.isa.errors import Error
from eisa.isa.view import View


class Rejection(View):
    """The `details` of a planning `Error`. Another executor may leave out any of them."""

    node_id: str | None = Field(None, description="The node that could not be planned.")
    stage: str | None = Field(None, description="The planning stage that had no solution.")
    entity: str | None = Field(None, description="The entity that was to be handled.")
    pair: tuple[str, ...] = Field((), description="The two entities or bodies that would collide.")
    blocker: str | None = Field(None, description="The entity or body that is in the way.")
    obstructions: dict[str, tuple[tuple[str, ...], ...]] = Field(
        default_factory=dict,
        description="For the entity and each loose thing in its way, the sets of things whose removal frees a grasp.",
    )
    latch: str | None = Field(None, description="The latch that bars a mechanism's way.")
    shortfall_m: Number | None = Field(None, description="How far out of reach the goal is.")
    gave_up: Flag = Field(False, description="The search ran out of budget before it had rejected every candidate.")
    regrasp: Flag = Field(False, description="Another grasp of the object could do it.")

    @classmethod
    def of(cls, error: Error) -> Self:
        """The view of an error's details."""
        return cls.read(error.details)
