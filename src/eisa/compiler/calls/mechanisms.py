"""eisa.open, eisa.close and eisa.press."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from eisa.compiler.calls.joints import travel_of
from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import clear_of
from eisa.compiler.steps import Step, length
from eisa.isa.base import Extent, Id, Number
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Exert, Grasp, Reach, Release
from eisa.isa.predicates import Property
from eisa.isa.quantities import Force
from eisa.isa.travel import MOST, NEAR, Travel

SURPLUS = 1.06  # so that it is still open if it creeps back as the hand lets go
STILL_S = 0.2
BUDGET_N = 60.0


class Work(Arguments):
    target: Id
    max_force: Extent = BUDGET_N


class Opening(Work):
    amount: Annotated[Number, Field(gt=0, le=1)] | None = None  # a share of the range


def move_joint(
    lowerer: Lowerer[Any],
    label: str,
    travel: Travel,
    goal: Property,
    *,
    opening: bool,
    max_force_n: float = BUDGET_N,
    approach_m: float | None = None,
) -> list[Step]:
    """By its handle, which is let go whatever happens. A mechanism without one can only be pushed shut."""
    target, hand = travel.target, lowerer.selector
    wrench = travel.wrench(opening, max_force=Force(max_force_n))
    work = Exert(
        target=target, resource=hand, interaction="pull" if opening else "push", wrench_goal=wrench, effect_goal=goal
    )
    if not travel.entity.handle:
        if opening:
            raise lowerer.error(None, f"{target.id!r} has nothing to pull by; put 'handle' in the name of a geom of it")
        return lowerer.touch(label, work, approach_m)
    pregrasp = RelationGoal(relation="pregrasp", entity=target, distance=length(approach_m))
    return [
        Step("reach", label, Reach(resource=hand, goal=pregrasp), preferences={"next_exert": work}),
        Step("grasp", label, Grasp(object=target, resource=hand), preferences={"next_exert": work}),
        Step("exert", label, work),
        Step("release", label, Release(object=target), tidies=True),
        Step("withdraw", label, clear_of(hand, target), tidies=True),
    ]


def _span(lowerer: Lowerer[Any], travel: Travel) -> float:
    if not travel.span:
        cause = f"the joint {travel.joint.name!r} has no range, so nothing says how far to move it; give it one"
        raise lowerer.error("target", cause)
    return travel.span


class Open(Lowerer[Opening]):
    call_id, schema, hand = "eisa.open", Opening, "empty"

    def steps(self) -> Iterator[Step]:
        travel, amount = travel_of(self, "target"), self.arguments.amount
        if travel.span is not None and travel.span <= NEAR[travel.joint.kind]:
            cause = f"{travel.entity.id!r} cannot open: its joint's range of {travel.span:g} still counts as closed"
            raise Failure(Code.PARAMETER, cause, entity=travel.entity.id, span=travel.span)
        if amount:
            goal = opened = travel.near(amount * _span(self, travel))
        else:
            least = travel.opening if travel.joint.kind == "hinge" else MOST * _span(self, travel)
            goal, opened = travel.between(least * SURPLUS), travel.between(least)
        label = f"open {travel.entity.id}"
        yield from move_joint(self, label, travel, goal, opening=True, max_force_n=self.arguments.max_force)
        yield from self.achieve(label, travel.entity.id, opened, STILL_S)


class Close(Lowerer[Work]):
    call_id, schema, hand = "eisa.close", Work, "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        label, closed = f"close {travel.entity.id}", travel.near(0)
        yield from move_joint(self, label, travel, closed, opening=False, max_force_n=self.arguments.max_force)
        yield from self.achieve(label, travel.entity.id, closed, STILL_S)


class Pressing(Work):
    max_force: Extent = 30.0


class Press(Lowerer[Pressing]):
    """A button springs back, so its EXERT is the only witness."""

    call_id, schema, hand = "eisa.press", Pressing, "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        work = Exert(
            target=travel.target,
            resource=self.selector,
            interaction="press",
            wrench_goal=travel.wrench(True, max_force=Force(self.arguments.max_force)),
            effect_goal=travel.between(MOST * _span(self, travel)),
        )
        self.context.standing.pop(travel.entity.id, None)
        yield from self.touch(f"press {travel.entity.id}", work)
