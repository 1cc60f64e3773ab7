"""eisa.set_down: a place at a spot that is given from another thing."""

from collections.abc import Iterator
from typing import Any

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import put_down
from eisa.compiler.steps import Step, pose_in
from eisa.compiler.transfers import landing
from eisa.isa.base import Flag, Id, Point
from eisa.isa.goals import RelationGoal
from eisa.isa.references import EntityRef
from eisa.isa.spatial import ENTITY_ORIGIN
from eisa.program.calls import Landing


class SettingDown(Landing, Arguments):
    """The arguments of `eisa.set_down`. `offset` is from `reference`, or else from `target`, along the world's axes."""

    object: Id | None = None
    target: Id
    offset: Point
    reference: Id | None = None
    inside: Flag = False


class SetDown(Lowerer[SettingDown]):
    """Lowers `eisa.set_down` as a place with a given pose."""

    call_id = "eisa.set_down"
    schema = SettingDown
    hand = "full"
    releases = True

    def wishes(self) -> dict[str, Any]:
        given = self.arguments
        support = self.apart("target")
        spot = pose_in(ENTITY_ORIGIN + (self.apart("reference") if given.reference else support).id, given.offset)
        relation = "inside" if given.inside else "on"
        goal = RelationGoal(relation=relation, entity=EntityRef(id=support.id), pose=spot, **landing(given))
        return {"next_goal": goal}

    def steps(self) -> Iterator[Step]:
        self.transfer.goal = goal = self.wishes()["next_goal"]
        beside = f" by {self.arguments.reference}" if self.arguments.reference else ""
        label = f"set {self.transfer.object.id} {goal.relation} {goal.entity.id}{beside}"
        return put_down(self.call, self.context, label, None)
