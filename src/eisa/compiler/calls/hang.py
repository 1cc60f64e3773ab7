"""eisa.hang: hangs the held object by its hook, and lets go."""

from collections.abc import Iterator
from typing import Any

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import put_down
from eisa.compiler.steps import Step
from eisa.isa.base import Id
from eisa.isa.goals import RelationGoal
from eisa.isa.references import EntityRef


class Hanging(Arguments):
    """The arguments of `eisa.hang`."""

    object: Id | None = None
    target: Id


class Hang(Lowerer[Hanging]):
    """Lowers `eisa.hang` as a place whose relation is `hanging_from`."""

    call_id = "eisa.hang"
    schema = Hanging
    hand = "full"
    releases = True

    def wishes(self) -> dict[str, Any]:
        return {"next_goal": RelationGoal(relation="hanging_from", entity=EntityRef(id=self.apart("target").id))}

    def steps(self) -> Iterator[Step]:
        self.transfer.goal = goal = self.wishes()["next_goal"]
        return put_down(self.call, self.context, f"hang {self.transfer.object.id} on {goal.entity.id}", None)
