"""Lowers `pick`: reach, grasp, lift, and check that the object came along."""

from collections.abc import Iterator
from typing import Any

from eisa.compiler.context import Context
from eisa.compiler.grasp_constraints import grasp_constraints
from eisa.compiler.steps import Step, given, length
from eisa.compiler.transfers import Transfer
from eisa.isa.goals import RelationGoal
from eisa.isa.grasp import GraspConstraints
from eisa.isa.parameters import Carry, Grasp, Handling, Reach
from eisa.isa.predicates import Grasped, Poured
from eisa.isa.quantities import Angle, Length
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import Call, PickCfg
from eisa.robots.presets.options import PickUpOptions

LEAST_LIFT_M = 0.01  # the goal; the full lift height is only a preference, since a shelf may be in the way


def lower_pick(call: Call, context: Context) -> Iterator[Step]:
    """The steps of a `pick`."""
    transfer = context.transfers[call.index]
    entity = transfer.object
    label = f"pick {entity.id}"
    if transfer.uses:
        yield from context.lowerers[transfer.uses[0].index].before_pick()
    for key in [key for key, claim in context.effects.items() if isinstance(claim, Poured)]:
        del context.effects[key]  # this may take from what was poured, or pour it on
    context.note_moved(entity.id)
    onward = destination(transfer, context)
    if transfer.regrasp == "hand_over":
        onward = given(next_goal=RelationGoal(relation="offered", entity=entity), final_goal=onward.get("next_goal"))
    elif transfer.regrasp:
        onward = {}  # the next grasp is the one to suit the destination
    yield from take(transfer, context, label, transfer.giver or transfer.selector, onward)
    if monitor := context.setup.monitor(call):
        slip = monitor.params.attached_translation_threshold
        twist = monitor.params.attached_rotation_threshold
        bounds = given(max_slip=length(slip), max_twist=None if twist is None else Angle(twist))
        if (constraints := grasp_constraints(transfer, context)) and constraints.part:
            bounds["constraints"] = GraspConstraints(part=constraints.part)  # a pose counts only as the jaws close
        context.effects[entity.id] = held = Grasped(object=entity, **bounds)
        yield context.effect_check(label, held, monitor)


def destination(transfer: Transfer, context: Context) -> dict[str, Any]:
    """The preferences that tell a grasp what the object is used for first, or else where it goes."""
    first_use = context.lowerers[transfer.uses[0].index].wishes() if transfer.uses else {}
    return given(next_goal=transfer.goal) | first_use


def take(
    transfer: Transfer, context: Context, label: str, hand: ResourceSelector, onward: dict[str, Any]
) -> Iterator[Step]:
    """The steps that reach for, grasp and lift an object. `onward` are the preferences that say what comes next."""
    options = context.setup.options(transfer.pick, PickUpOptions)
    entity = transfer.object
    pregrasp = RelationGoal(relation="pregrasp", entity=entity, distance=length(options.pre_grasp_distance))
    preferences = given(
        room_for=len(transfer.followers) or None,
        approach_direction=options.approach_direction,
        keep_heading=transfer.keeps_heading or None,
    )
    locked = given(preconditions=context.names.locks.get(entity.id) or None)
    yield Step("reach", label, Reach(resource=hand, goal=pregrasp), contract=locked, preferences=preferences | onward)
    constraints = given(constraints=grasp_constraints(transfer, context))
    intent = given(grasp_intent=transfer.pick.cfg.intent if isinstance(transfer.pick.cfg, PickCfg) else None)
    yield Step("grasp", label, Grasp(object=entity, resource=hand, **constraints, **intent))
    spills = any(context.lowerers[use.index].spills for use in transfer.uses)
    yield lift(label, entity, options.lift_height, given(handling=Handling(prevent_spill=True) if spills else None))


def lift(label: str, entity: EntityRef, height_m: float, handling: dict[str, Any]) -> Step:
    """The step that lifts a held object."""
    lifted = RelationGoal(relation="lifted", entity=entity, distance=Length(min(LEAST_LIFT_M, height_m)))
    return Step("lift", label, Carry(object=entity, goal=lifted, **handling), preferences={"travel": Length(height_m)})
