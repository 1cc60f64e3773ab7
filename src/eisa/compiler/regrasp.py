"""Regrasps: the steps that change an object's grasp, or its hand, on the way from its pick to its place."""

from collections.abc import Iterator
from dataclasses import replace

from eisa.compiler.context import Context
from eisa.compiler.embodiment_steps import make_way, with_navigation
from eisa.compiler.hand_over import pass_over
from eisa.compiler.pick import destination, take
from eisa.compiler.place import clear_of
from eisa.compiler.start_state import Obstacle
from eisa.compiler.steps import Step, given
from eisa.compiler.transfers import Regrasp, Transfer
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Release
from eisa.isa.references import EntityRef
from eisa.program import Call


def possible_regrasps(call: Call, context: Context) -> tuple[Regrasp, ...]:
    """The kinds of regrasp that may come before a call, which has been lowered, in the order in which to try them."""
    transfer = context.transfers.get(call.index)
    if not transfer or transfer.place is not call or not transfer.goal or transfer.keeps_heading:
        return ()
    if any(use is not call for use in transfer.uses) or call.branch is not None or transfer.pick.branch is not None:
        return ()
    if context.hand_count > 1 and not transfer.resource and transfer.pick.index + 1 == call.index:
        if "NAVIGATE" in context.setup.profile.operations:  # it takes either arm to wherever the other reaches
            return "same_hand", "hand_over"
        return "relay", "same_hand", "hand_over"
    return ("same_hand",)


def regrasp_steps(call: Call, context: Context) -> Iterator[Step]:
    """The steps that come before a call's own, if it is to begin with a regrasp."""
    transfer = context.transfers.get(call.index)
    if not transfer or transfer.place is not call or not transfer.regrasp:
        return
    entity = transfer.object
    giver = transfer.giver
    label = f"pass {entity.id} to the other arm" if giver else f"regrasp {entity.id}"
    if transfer.regrasp == "hand_over":
        yield from pass_over(transfer, context, label, RelationGoal(relation="offered", entity=entity))
        return
    staged = Carry(object=entity, goal=RelationGoal(relation="staged", entity=entity))
    yield Step("stage", label, staged, preferences={"final_goal": transfer.goal})
    yield Step("give", label, Release(object=entity))
    yield Step("leave", label, clear_of(giver or transfer.selector, entity))
    if giver:
        yield from make_way(label, giver, context.setup.profile, "retire")
    yield from take(transfer, context, label, transfer.selector, destination(transfer, context))


def set_aside_steps(transfer: Transfer, goal: RelationGoal, holder: str | None, context: Context) -> Iterator[Step]:
    """The steps that put an object down out of the way. A `holder` has it in hand already."""
    entity = transfer.object
    label = f"set {entity.id} aside"
    profile = context.setup.profile
    variable = f"aside{transfer.pick.index}.{entity.id}"
    hand = transfer.selector.model_copy(
        update={"variable": variable, "id": holder or transfer.resource, "apart_from": ()}
    )
    steps = [] if holder else with_navigation([*take(transfer, context, label, hand, {"next_goal": goal})], profile)
    packing = given(room_for=len(transfer.followers) or None, keep_heading=transfer.keeps_heading or None)
    steps += [
        Step("carry", label, Carry(object=entity, goal=goal), preferences=packing),
        Step("release", label, Release(object=entity)),
        Step("withdraw", label, clear_of(hand, entity)),
    ]
    if context.hand_count > 1:
        steps += make_way(label, hand, profile)
    return (replace(step, name=f"aside.{step.name}") for step in steps)


def clearing_steps(obstacle: Obstacle, holder: str | None, context: Context) -> Iterator[Step]:
    """The steps that move an obstacle. One that the program handles later is not turned, since a turn may be asked."""
    blocked = context.transfers[obstacle.pick]
    own = Transfer(EntityRef(id=obstacle.name), blocked.pick, blocked.resource)
    own.selector = blocked.selector
    own.keeps_heading = any(other.object == own.object for other in context.transfers.values())
    if obstacle.goal.relation == "inside":
        own.followers = {blocked.object.id, *blocked.followers}
    steps = set_aside_steps(own, obstacle.goal, holder, context)
    return (replace(step, name=f"{obstacle.name}.{step.name}") for step in steps)
