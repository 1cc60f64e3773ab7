"""eisa.cover: seats the held object on a container's rim, so that it closes the mouth."""

from collections.abc import Iterator
from typing import Any

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import put_down
from eisa.compiler.steps import Step
from eisa.isa.base import Id
from eisa.isa.goals import RelationGoal
from eisa.isa.references import EntityRef


class Covering(Arguments):
    """The arguments of `eisa.cover`."""

    object: Id | None = None
    target: Id


class Cover(Lowerer[Covering]):
    """Lowers `eisa.cover` as a place whose relation is `covering`."""

    call_id = "eisa.cover"
    schema = Covering
    hand = "full"
    releases = True

    def wishes(self) -> dict[str, Any]:
        return {"next_goal": RelationGoal(relation="covering", entity=EntityRef(id=self.apart("target").id))}

    def steps(self) -> Iterator[Step]:
        self.transfer.goal = goal = self.wishes()["next_goal"]
        return put_down(self.call, self.context, f"cover {goal.entity.id} with {self.transfer.object.id}", None)
