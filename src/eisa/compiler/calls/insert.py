"""eisa.insert: puts the held object into a hole or a slot of its target, or over a peg of it."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import AT_REST_S, clear_of
from eisa.compiler.steps import Step, given, length
from eisa.isa.base import Id, Number, Positive
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Release
from eisa.isa.predicates import Relation
from eisa.isa.quantities import Force
from eisa.isa.references import EntityRef
from eisa.program.calls import Landing


class Inserting(Landing, Arguments):
    """The arguments of `eisa.insert`. With no `depth` the object goes in until it is seated."""

    object: Id | None = None
    target: Id
    depth: Annotated[Number, Field(ge=0.003)] | None = None
    max_force: Annotated[Positive, Field(ge=10)] | None = None


class Insert(Lowerer[Inserting]):
    """Lowers `eisa.insert`: carry until it is engaged, release, withdraw, and check that it stayed in."""

    call_id = "eisa.insert"
    schema = Inserting
    hand = "full"
    releases = True

    def wishes(self) -> dict[str, Any]:
        asked = self.arguments
        stated = given(
            distance=length(asked.depth),
            max_force=asked.max_force and Force(asked.max_force),
            max_drop=length(asked.max_drop),
            keep_attitude=asked.keep_attitude,
        )
        mate = EntityRef(id=self.apart("target").id)
        return {"next_goal": RelationGoal(relation="inserted_into", entity=mate, **stated)}

    def steps(self) -> Iterator[Step]:
        transfer = self.transfer
        entity = transfer.object
        transfer.goal = goal = self.wishes()["next_goal"]
        label = f"insert {entity.id} into {goal.entity.id}"
        engaged = Relation(subject=entity, relation="engaged_with", object=goal.entity, **given(distance=goal.distance))
        yield Step("carry", label, Carry(object=entity, goal=goal))
        yield Step(
            "release", label, Release(object=entity, support_required=engaged if self.context.setup.verified else None)
        )
        yield Step("withdraw", label, clear_of(transfer.selector, entity))
        yield from self.achieve(label, entity.id, engaged.model_copy(update={"relation": "inserted_into"}), AT_REST_S)
