"""pick: reach, grasp, lift, and see that the object came along."""

from collections.abc import Iterator
from typing import Any

from eisa.compiler.context import Context
from eisa.compiler.steps import Step, given, length
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Grasp, Handling, Reach
from eisa.isa.predicates import Grasped, Poured
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import Call
from eisa.robots.presets.options import PickUpOptions

LEAST_LIFT_M = 0.01  # the goal; the full lift height is only a wish, since a shelf may be in the way


def lower_pick(call: Call, context: Context) -> Iterator[Step]:
    transfer = context.transfers[call.index]
    setup = context.setup
    entity = transfer.object
    label = f"pick {transfer.object.id}"
    if transfer.uses:
        yield from context.lowerers[transfer.uses[0].index].before_pick()
    for key in [key for key, claim in context.standing.items() if isinstance(claim, Poured)]:
        del context.standing[key]  # this may take from what was poured, or pour it on
    context.note_moved(entity.id)
    yield from take(call, context, label, transfer.giver or transfer.selector)
    if monitor := setup.monitor(call):
        slip = monitor.params.attached_translation_threshold
        twist = monitor.params.attached_rotation_threshold
        bounds = given(max_slip=length(slip), max_twist=None if twist is None else Angle(twist))
        context.standing[entity.id] = held = Grasped(object=entity, **bounds)
        yield context.effect_check(label, held, monitor)


def take(call: Call, context: Context, label: str, hand: ResourceSelector) -> Iterator[Step]:
    """With its destination in view, unless another hand is to take it there."""
    transfer = context.transfers[call.index]
    options = context.setup.options(call, PickUpOptions)
    entity = transfer.object
    uses = [context.lowerers[use.index] for use in transfer.uses]
    pregrasp = RelationGoal(relation="pregrasp", entity=entity, distance=length(options.pre_grasp_distance))
    wishes = given(
        next_goal=None if hand is transfer.giver else transfer.goal,
        room_for=len(transfer.followers) or None,
        approach_direction=options.approach_direction,
        keep_heading=transfer.keeps_heading or None,
    )
    wishes |= uses[0].wishes() if uses else {}
    locked = given(preconditions=context.names.locks.get(entity.id) or None)
    yield Step("reach", label, Reach(resource=hand, goal=pregrasp), contract=locked, preferences=wishes)
    yield Step("grasp", label, Grasp(object=entity, resource=hand))
    care = given(handling=Handling(prevent_spill=True) if any(use.spills for use in uses) else None)
    yield lift(label, entity, options.lift_height, care)


def lift(label: str, entity: EntityRef, height_m: float, care: dict[str, Any]) -> Step:
    lifted = RelationGoal(relation="lifted", entity=entity, distance=Length(min(LEAST_LIFT_M, height_m)))
    return Step("lift", label, Carry(object=entity, goal=lifted, **care), preferences={"travel": Length(height_m)})
