"""`eisa.open`, `eisa.close` and `eisa.press`: calls that move the joint of a mechanism."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.place import clear_of
from eisa.compiler.steps import Step, length
from eisa.isa.articulation import PRESSED, JointRange
from eisa.isa.base import Extent, Flag, Id, Number
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Exert, Grasp, Reach, Release
from eisa.isa.predicates import AllOf, Property
from eisa.isa.quantities import Force, Torque
from eisa.isa.world import EntityInfo

SURPLUS = 0.015  # of the travel that counts as open, so that it still is if it creeps back as the hand lets go
STILL_S = 0.2
BUDGET_N = 60.0
TORQUE_FACTOR = 3.0
LEAST_TORQUE_NM = 0.5  # an arm slows at half its budget, and must also overcome contacts
WIDEST_PUSH_RAD = math.radians(135)  # a door that swings further may lie with its front to a wall


def mechanism(lowerer: Lowerer[Any], key: str) -> EntityInfo:
    """The mechanism that an argument names: the entity itself, the one within it, or the one that it is fixed to."""
    named = lowerer.entity(key)
    names = lowerer.context.names
    if named.mobility == "mechanism":
        return named
    below = [each for each in names.subtree(named) if each.mobility == "mechanism"]
    found = below or [each for each in names.lineage(named) if each.mobility == "mechanism"][:1]
    if not found:
        raise lowerer.error(key, f"{named.id!r} is no mechanism: it has no slide or hinge, nor has any part of it")
    if len(found) > 1:
        choices = " or ".join(repr(each.id) for each in found)
        raise lowerer.error(key, f"{named.id!r} has {len(found)} moving parts; name {choices}")
    return found[0]


def travel_of(lowerer: Lowerer[Any], key: str) -> JointRange:
    """The range of the one joint of the mechanism that an argument names."""
    entity = mechanism(lowerer, key)
    if len(entity.joints) != 1:
        cause = f"{entity.id!r} has {len(entity.joints)} joints, and {lowerer.call_id} works a mechanism with one"
        raise lowerer.error(key, cause)
    return JointRange(entity, entity.joints[0])


class Work(Arguments):
    """The arguments that all calls on a mechanism share."""

    target: Id
    max_force: Extent = BUDGET_N


class Closing(Work):
    """The arguments of `eisa.close`."""

    grasp: Flag | None = None  # whether by its handle, or else by a push


class Opening(Work):
    """The arguments of `eisa.open`."""

    amount: Annotated[Number, Field(gt=0, le=1)] | None = None  # a share of the range


def move_joint(
    lowerer: Lowerer[Any],
    label: str,
    travel: JointRange,
    goal: Property,
    *,
    opening: bool,
    max_force_n: float = BUDGET_N,
    max_torque_nm: float | None = None,
    approach_m: float | None = None,
    grasp: bool = True,
) -> list[Step]:
    """The steps that move a joint to a goal by its handle, which is let go whatever happens.

    Without a handle, or without `grasp`, it can only be pushed shut.
    """
    target = travel.target
    hand = lowerer.selector
    bounds: dict[str, Any] = {"max_force": Force(max_force_n)}
    if travel.joint.kind == "hinge":
        bounds["max_torque"] = Torque(max_torque_nm or max(LEAST_TORQUE_NM, TORQUE_FACTOR * travel.joint.resistance))
    interaction = "twist" if travel.entity.kind == "knob" and travel.entity.handle else "pull" if opening else "push"
    wrench = travel.wrench(opening, **bounds)
    work = Exert(target=target, resource=hand, interaction=interaction, wrench_goal=wrench, effect_goal=goal)
    if not (travel.entity.handle and grasp):
        if opening:
            cause = f"{target.id!r} has nothing to pull by: no bar, loop or knob stands proud of it"
            raise lowerer.error(None, f"{cause}; put 'handle' in the name of the geom that is to be grasped")
        return lowerer.touch(label, work, approach_m)
    pregrasp = RelationGoal(relation="pregrasp", entity=target, distance=length(approach_m))
    return [
        Step("reach", label, Reach(resource=hand, goal=pregrasp), preferences={"next_exert": work}),
        Step("grasp", label, Grasp(object=target, resource=hand), preferences={"next_exert": work}),
        Step("exert", label, work),
        Step("release", label, Release(object=target), tidies=True),
        Step("withdraw", label, clear_of(hand, target), tidies=True),
    ]


def achieve_at_rest(
    lowerer: Lowerer[Any], label: str, travel: JointRange, position: Property, *, shut: bool = False
) -> Iterator[Step]:
    """The step that checks that a joint has come to rest at a position."""
    return lowerer.achieve(label, travel.entity.id, AllOf(of=(position, travel.still(shut))), STILL_S)


def _span(lowerer: Lowerer[Any], travel: JointRange) -> float:
    if not travel.span:
        cause = f"the joint {travel.joint.name!r} has no range, so nothing says how far to move it; give it one"
        raise lowerer.error("target", cause)
    return travel.span


def check_opens(travel: JointRange) -> None:
    """Raises if the joint's whole range is too small to count as opening."""
    if travel.can_open:
        return
    assert travel.span is not None
    cause = f"{travel.entity.id!r} cannot open: its joint's range of {travel.span:g} m still counts as closed"
    if travel.joint.kind == "hinge":
        cause = (
            f"{travel.entity.id!r} cannot open: its hinge turns by only {math.degrees(travel.span):.3g} degrees; "
            'MJCF reads a range in degrees, unless the file has <compiler angle="radian"/>'
        )
    raise Failure(Code.PARAMETER, cause, entity=travel.entity.id, span=travel.span)


def open_fully(lowerer: Lowerer[Any], label: str, travel: JointRange, **budgets: Any) -> Iterator[Step]:
    """The steps that move a joint to its open stop, or as near to it as the arm can go."""
    check_opens(travel)
    if travel.joint.kind == "slide":
        _span(lowerer, travel)
    yield from move_joint(lowerer, label, travel, travel.opened(SURPLUS * travel.opening), opening=True, **budgets)
    yield from achieve_at_rest(lowerer, label, travel, travel.opened())


class Open(Lowerer[Opening]):
    """Lowers `eisa.open`, fully or to a share of the range."""

    call_id = "eisa.open"
    schema = Opening
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        given = self.arguments
        label = f"open {travel.entity.id}"
        if given.amount is None:
            yield from open_fully(self, label, travel, max_force_n=given.max_force)
            return
        check_opens(travel)
        there = travel.near(given.amount * _span(self, travel))
        yield from move_joint(self, label, travel, there, opening=True, max_force_n=given.max_force)
        yield from achieve_at_rest(self, label, travel, there)


class Close(Lowerer[Closing]):
    """Lowers `eisa.close`, to a push where that will do and else to a grasp of the handle."""

    call_id = "eisa.close"
    schema = Closing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        given = self.arguments
        if given.grasp and not travel.entity.handle:
            raise self.error("grasp", f"{travel.entity.id!r} has no handle; leave grasp out, to have it pushed shut")
        grasp = not _is_best_pushed(travel) if given.grasp is None else given.grasp
        if given.grasp is None and not grasp and travel.joint.coasts:
            _check_can_be_held(travel)
            grasp = True
        label = f"close {travel.entity.id}"
        shut = travel.shut(firmly=True)
        yield from move_joint(self, label, travel, shut, opening=False, max_force_n=given.max_force, grasp=grasp)
        yield from achieve_at_rest(self, label, travel, travel.shut(), shut=True)


def _check_can_be_held(travel: JointRange) -> None:
    """Raises for a part that coasts and has no handle, since it stays shut only if it is let go at rest."""
    if not travel.entity.handle:
        cause = (
            f"{travel.entity.id!r} has no handle, and too little friction and damping to stay shut after a push; "
            f"give the joint {travel.joint.name!r} some frictionloss or damping"
        )
        raise Failure(Code.PARAMETER, cause, entity=travel.entity.id)


def _is_best_pushed(travel: JointRange) -> bool:
    """Whether to push a part shut. That needs less room than a grasp, but needs a stop, and would let a lid fall."""
    if travel.shut_stop is None or travel.span is None:
        return False
    return travel.entity.kind == "drawer" or (travel.entity.kind == "door" and travel.span <= WIDEST_PUSH_RAD)


class Pressing(Work):
    """The arguments of `eisa.press`."""

    max_force: Extent = 30.0


class Press(Lowerer[Pressing]):
    """Lowers `eisa.press`. A button springs back, so its EXERT is the only evidence."""

    call_id = "eisa.press"
    schema = Pressing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        work = Exert(
            target=travel.target,
            resource=self.selector,
            interaction="press",
            wrench_goal=travel.wrench(True, max_force=Force(self.arguments.max_force)),
            effect_goal=travel.between(PRESSED * _span(self, travel)),
        )
        self.context.effects.pop(travel.entity.id, None)
        yield from self.touch(f"press {travel.entity.id}", work)
