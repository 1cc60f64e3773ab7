"""eisa.stand: sets the held object down standing on its base."""

import math
from collections.abc import Iterator
from typing import Any

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import AT_REST_S, put_down
from eisa.compiler.steps import Step, given
from eisa.isa.base import Flag, Id
from eisa.isa.goals import RelationGoal
from eisa.isa.predicates import AllOf, Property
from eisa.isa.quantities import Angle
from eisa.isa.references import EntityRef

MOST_LEAN = Angle(math.radians(10))


class Standing(Arguments):
    """The arguments of `eisa.stand`. `target` is a support, a container or a region."""

    object: Id | None = None
    target: Id
    inside: Flag = False


class Stand(Lowerer[Standing]):
    """Lowers `eisa.stand` as a place whose goal has the attitude `standing`, and checks the lean too."""

    call_id = "eisa.stand"
    schema = Standing
    hand = "full"
    releases = True

    def wishes(self) -> dict[str, Any]:
        region = self.context.names.region(self.arguments.target, (*self.call.location, "arguments", "target"))
        relation = region.relation if region else "inside" if self.arguments.inside else "on"
        support = EntityRef(id=str(region.support) if region else self.apart("target").id)
        goal = RelationGoal(
            relation=relation, entity=support, attitude="standing", **given(region=region and region.id)
        )
        return {"next_goal": goal}

    def steps(self) -> Iterator[Step]:
        self.transfer.goal = goal = self.wishes()["next_goal"]
        entity = self.transfer.object
        label = f"stand {entity.id} {goal.relation} {goal.region or goal.entity.id}"
        yield from (step for step in put_down(self.call, self.context, label, None) if step.role == "action")
        if placed := self.context.effects.get(entity.id):
            stands = AllOf(of=(placed, Property(entity=entity, key="lean", maximum=MOST_LEAN)))
            yield from self.achieve(label, entity.id, stands, AT_REST_S)
