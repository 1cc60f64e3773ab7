"""`eisa.open`, `eisa.close` and `eisa.press`: calls that move the joint of a mechanism."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from eisa.compiler.calls.joint_motion import BUDGET_N, move_joint
from eisa.compiler.calls.lowerer import Arguments, Lowerer
from eisa.compiler.steps import Step, given
from eisa.isa.articulation import PRESSED, JointRange
from eisa.isa.base import Extent, Flag, Id, Number
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Exert
from eisa.isa.predicates import AllOf, Property
from eisa.isa.quantities import Force
from eisa.isa.world import EntityInfo

SURPLUS = 0.015  # of the travel that counts as open, so that it still is if it creeps back as the hand lets go
STILL_S = 0.2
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


class Moving(Work):
    """The arguments of the calls that leave a joint at a position."""

    hold: Flag = False  # whether the hand keeps hold, for what would not stay there

    @property
    def options(self) -> dict[str, Any]:
        """Its arguments for `move_joint`."""
        return {"max_force_n": self.max_force, "hold": self.hold}


class Closing(Moving):
    """The arguments of `eisa.close`."""

    grasp: Flag | None = None  # whether by its handle, or else by the fingertips


class Opening(Closing):
    """The arguments of `eisa.open`."""

    amount: Annotated[Number, Field(gt=0, le=1)] | None = None  # a share of the range


def bring_to(
    lowerer: Lowerer[Any],
    label: str,
    travel: JointRange,
    aim: Property,
    effect: Property,
    *,
    opening: bool,
    grasp: bool = True,
    shut: bool = False,
) -> Iterator[Step]:
    """The steps that move a joint to `aim` by some method, and check that it is at rest with its `effect`.

    The call's own `grasp` argument, if it has one and that is given, rules out the other methods.
    """
    arguments = lowerer.arguments
    chosen = getattr(arguments, "grasp", None)
    if chosen and not (travel.entity.handle or travel.joint.latches):
        raise lowerer.error("grasp", f"{travel.entity.id!r} has no handle; leave grasp out, to have it pushed")
    if arguments.hold and lowerer.call.index + 1 < len(lowerer.context.setup.program.calls):
        raise lowerer.error("hold", "hold leaves the hand on the mechanism, so only a program's last call may have it")
    by_handle = grasp if chosen is None else chosen
    yield from move_joint(
        lowerer, label, travel, aim, opening=opening, grasp=by_handle, any_method=chosen is None, **arguments.options
    )
    yield from achieve_at_rest(lowerer, label, travel, effect, shut=shut)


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


def open_fully(lowerer: Lowerer[Any], label: str, travel: JointRange) -> Iterator[Step]:
    """The steps that move a joint to its open stop, or as near to it as the arm can go."""
    check_opens(travel)
    if travel.joint.kind == "slide":
        _span(lowerer, travel)
    return bring_to(lowerer, label, travel, travel.opened(SURPLUS * travel.opening), travel.opened(), opening=True)


def shut_fully(lowerer: Lowerer[Any], label: str, travel: JointRange) -> Iterator[Step]:
    """The steps that move a joint against its shut stop: by a push where that will do, and else by its handle."""
    grasp = not _is_best_pushed(travel)
    if not grasp and travel.joint.coasts and getattr(lowerer.arguments, "grasp", None) is None:
        _check_can_be_held(travel)
        grasp = True
    aim = travel.shut(firmly=True)
    return bring_to(lowerer, label, travel, aim, travel.shut(), opening=False, grasp=grasp, shut=True)


class Open(Lowerer[Opening]):
    """Lowers `eisa.open`, fully or to a share of the range."""

    call_id = "eisa.open"
    schema = Opening
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        label = f"open {travel.entity.id}"
        if (amount := self.arguments.amount) is None:
            return open_fully(self, label, travel)
        check_opens(travel)
        there = travel.near(amount * _span(self, travel))
        return bring_to(self, label, travel, there, there, opening=True)


class Close(Lowerer[Closing]):
    """Lowers `eisa.close`."""

    call_id = "eisa.close"
    schema = Closing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        return shut_fully(self, f"close {travel.entity.id}", travel)


def _check_can_be_held(travel: JointRange) -> None:
    """Raises for a part that coasts and has no handle, since it stays shut only if it is let go at rest."""
    if not travel.entity.handle and not travel.joint.latches:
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
    min_force: Extent | None = None  # with which it is to bear on its stop, at the least

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.min_force and self.min_force > self.max_force / 2:
            raise ValueError(f"min_force, {self.min_force:g} N, may be at most half of max_force, {self.max_force:g} N")
        return self


class Press(Lowerer[Pressing]):
    """Lowers `eisa.press`. A button springs back, so its EXERT is the only evidence."""

    call_id = "eisa.press"
    schema = Pressing
    hand = "empty"

    def steps(self) -> Iterator[Step]:
        travel = travel_of(self, "target")
        least_n = self.arguments.min_force
        forces = given(min_force=least_n and Force(least_n), max_force=Force(self.arguments.max_force))
        work = Exert(
            target=travel.target,
            resource=self.selector,
            interaction="press",
            wrench_goal=travel.wrench(True, **forces),
            effect_goal=travel.between(PRESSED * _span(self, travel)),
        )
        self.context.effects.pop(travel.entity.id, None)
        yield from self.touch(f"press {travel.entity.id}", work)
