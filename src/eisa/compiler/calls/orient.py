"""The calls that set the held object down turned: eisa.stand, eisa.lay, eisa.turn_over, eisa.rotate and eisa.face."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import Field, field_validator

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import AT_REST_S, put_down
from eisa.compiler.steps import Step, given
from eisa.isa.base import Bounded, Flag, Id, Number
from eisa.isa.goals import RelationGoal
from eisa.isa.orientation import LEAST_TOLERANCE_RAD, TOLERANCE_RAD, Facing, turn_tolerance_rad
from eisa.isa.parameters import Observe
from eisa.isa.predicates import AllOf, Oriented
from eisa.isa.quantities import Angle
from eisa.isa.references import EntityRef

Tolerance = Annotated[Number, Field(ge=LEAST_TOLERANCE_RAD, le=math.pi / 2)]


class Turned(Arguments):
    """The arguments that these calls share. `target` is a support, a container or a region."""

    object: Id | None = None
    target: Id
    inside: Flag = False


class Standing(Turned):
    """The arguments of `eisa.stand`."""

    upside_down: Flag = False


class Rotating(Turned):
    """The arguments of `eisa.rotate`. `by` is in radians, counterclockwise as seen from above."""

    by: Bounded
    tolerance: Tolerance | None = None

    @field_validator("by")
    @classmethod
    def _at_most_a_turn(cls, by: float) -> float:
        if abs(by) > math.tau + LEAST_TOLERANCE_RAD:
            remedy = f"angles are in radians, and {by:g} degrees is {math.radians(by):.4g}"
            raise ValueError(f"{by:g} is more than a full turn of {math.tau:.4g}; {remedy}")
        return by


class Pointing(Turned, Facing):
    """The arguments of `eisa.face`."""

    attitude: Literal["standing", "lying", "upside_down"] | None = None
    tolerance: Tolerance = TOLERANCE_RAD


T = TypeVar("T", bound=Turned)


class Orient(Lowerer[T]):
    """Lowers a call as a place whose goal has an orientation, and checks that too.

    One that is `relative` counts from a look at the object before its pick.
    """

    schema: ClassVar[type[Arguments]] = Turned
    hand = "full"
    releases = True
    relative: ClassVar[bool] = False

    @abstractmethod
    def orientation(self) -> dict[str, Any]:
        """The fields of the `Orientation` that it asks for."""

    def tolerance_rad(self) -> float | None:
        """That of the heading, if it asks for one."""
        return None

    def wishes(self) -> dict[str, Any]:
        region = self.context.names.region(self.arguments.target, (*self.call.location, "arguments", "target"))
        relation = region.relation if region else "inside" if self.arguments.inside else "on"
        support = EntityRef(id=str(region.support) if region else self.apart("target").id)
        goal = RelationGoal(relation=relation, entity=support, **given(region=region and region.id), **self._asked())
        return {"next_goal": goal}

    def before_pick(self) -> Iterator[Step]:
        if self.relative:
            entity = self.transfer.object
            yield Step("before", f"look at {entity.id}", Observe(targets=(entity,)), "baseline")

    def steps(self) -> Iterator[Step]:
        self.transfer.goal = goal = self.wishes()["next_goal"]
        entity = self.transfer.object
        verb = self.call_id.removeprefix("eisa.").replace("_", " ")
        label = f"{verb} {entity.id} {goal.relation} {goal.region or goal.entity.id}"
        if not self._is_first_use:
            yield from self.before_pick()
        yield from (step for step in put_down(self.call, self.context, label, None) if step.role == "action")
        if placed := self.context.effects.get(entity.id):
            tolerance_rad = self.tolerance_rad()
            bound = given(tolerance=None if tolerance_rad is None else Angle(tolerance_rad))
            turned = Oriented(entity=entity, **self._asked(), **bound)
            yield from self.achieve(label, entity.id, AllOf(of=(placed, turned)), AT_REST_S)

    @property
    def _is_first_use(self) -> bool:
        return self.transfer.uses[0] is self.call

    def _asked(self) -> dict[str, Any]:
        looks = self.transfer.pick if self._is_first_use else self.call
        return self.orientation() | given(since=f"call{looks.index}.before" if self.relative else None)


class Stand(Orient[Standing]):
    """Lowers `eisa.stand`."""

    call_id = "eisa.stand"
    schema = Standing

    def orientation(self) -> dict[str, Any]:
        return {"attitude": "upside_down" if self.arguments.upside_down else "standing"}


class Lay(Orient[Turned]):
    """Lowers `eisa.lay`."""

    call_id = "eisa.lay"

    def orientation(self) -> dict[str, Any]:
        return {"attitude": "lying"}


class TurnOver(Orient[Turned]):
    """Lowers `eisa.turn_over`."""

    call_id = "eisa.turn_over"
    relative = True

    def orientation(self) -> dict[str, Any]:
        return {"attitude": "turned_over"}


class Rotate(Orient[Rotating]):
    """Lowers `eisa.rotate`."""

    call_id = "eisa.rotate"
    schema = Rotating
    relative = True

    def orientation(self) -> dict[str, Any]:
        return {"turn": Angle(self.arguments.by)}

    def tolerance_rad(self) -> float:
        return self.arguments.tolerance or turn_tolerance_rad(self.arguments.by)


class Face(Orient[Pointing]):
    """Lowers `eisa.face`."""

    call_id = "eisa.face"
    schema = Pointing

    def orientation(self) -> dict[str, Any]:
        arguments = self.arguments
        stated = {key: getattr(arguments, key) for key in Facing.model_fields if key in arguments.model_fields_set}
        if arguments.toward:
            location = (*self.call.location, "arguments", "toward")
            other = self.context.names.entity(arguments.toward.id, location)
            if any(each.id == self.transfer.object.id for each in self.context.names.lineage(other)):
                raise self.error("toward", f"{self.transfer.object.id!r} cannot face itself")
            stated["toward"] = EntityRef(id=other.id)
        return given(facing=Facing(**stated), attitude=arguments.attitude)

    def tolerance_rad(self) -> float:
        return self.arguments.tolerance
