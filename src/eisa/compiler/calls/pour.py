"""eisa.pour: empties the held container into another, and counts what arrives."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.steps import Step
from eisa.isa.base import Id, Number
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Observe, Wait
from eisa.isa.predicates import Poured
from eisa.isa.quantities import Duration
from eisa.isa.references import EntityRef

EMPTIES_IN = Duration(2)
AT_REST_WITHIN = Duration(15)


class Pouring(Arguments):
    """The arguments of `eisa.pour`."""

    object: Id | None = None
    target: Id
    share: Annotated[Number, Field(gt=0, le=1)] = 1.0


class Pour(Lowerer[Pouring]):
    """Lowers `eisa.pour`: tilt over the target, wait for the contents to arrive, and turn upright again."""

    call_id = "eisa.pour"
    schema = Pouring
    hand = "full"
    spills = True

    def wishes(self) -> dict[str, Any]:
        return {"next_goal": self._tilted()}

    def before_pick(self) -> Iterator[Step]:
        """Counts the contents before the pick, so that what is spilled on the way counts as lost."""
        if self.context.setup.verified:
            source = self.transfer.object
            yield Step("contents", f"look into {source.id}", Observe(targets=(source,)), "baseline")

    def steps(self) -> Iterator[Step]:
        source = self.transfer.object
        tilted = self._tilted()
        share = self.arguments.share
        label = f"pour {source.id} into {tilted.entity.id}"
        first = self.transfer.uses[0] is self.call
        if not first:
            yield from self.before_pick()
        since = f"call{(self.transfer.pick if first else self.call).index}.contents"
        poured = Poured(source=source, destination=tilted.entity, share=share, since=since)
        wait = Wait(until=poured) if self.context.setup.verified else Wait(duration=EMPTIES_IN)
        self.context.note_poured(source.id)
        yield Step("tilt", label, Carry(object=source, goal=tilted))
        yield Step("empty", label, wait, contract={"timeout": AT_REST_WITHIN})
        yield Step("right", label, Carry(object=source, goal=RelationGoal(relation="upright", entity=source)))
        yield from self.achieve(label, since, poured)

    def _tilted(self) -> RelationGoal:
        return RelationGoal(relation="pouring_into", entity=EntityRef(id=self.apart("target").id))
