"""Lowers `hand_over`: one hand picks and offers, and the other grasps before the first lets go, then places."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from eisa.compiler.context import Context
from eisa.compiler.embodiment_steps import make_way
from eisa.compiler.pick import lift
from eisa.compiler.place import clear_of, put_down
from eisa.compiler.steps import Step, given, length, pose_in
from eisa.compiler.transfers import Transfer
from eisa.deployment.providers import ConfiguredHandoverPose
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Grasp, Handling, Reach, Release
from eisa.isa.predicates import AllOf, Grasped, Not
from eisa.isa.quantities import Force, Length
from eisa.isa.spatial import WORLD
from eisa.program import Call
from eisa.robots.presets.options import HandOverOptions


def lower_hand_over(call: Call, context: Context) -> Iterator[Step]:
    """The steps of a `hand_over`."""
    transfer = context.transfers[call.index]
    setup = context.setup
    entity = transfer.object
    options = setup.options(call, HandOverOptions)
    provider = setup.provider(call)
    giver = transfer.giver
    assert giver is not None
    label = f"hand over {entity.id}"
    middle = provider.middle_position if isinstance(provider, ConfiguredHandoverPose) else None
    offered = RelationGoal(relation="offered", entity=entity, pose=middle and pose_in(WORLD, middle))
    distance = length(options.pre_grasp_distance)
    care = given(handling=options.max_combined_force and Handling(max_contact_force=Force(options.max_combined_force)))
    context.note_moved(entity.id)
    reach = Reach(resource=giver, goal=RelationGoal(relation="pregrasp", entity=entity, distance=distance))
    yield Step("reach", label, reach, preferences={"next_goal": offered, "final_goal": transfer.goal})
    yield Step("grasp", label, Grasp(object=entity, resource=giver, **care))
    yield lift(label, entity, options.lift_height, care)
    yield from pass_over(transfer, context, label, offered, distance, **care)
    if monitor := setup.monitor(call):
        taken = Grasped(object=entity, resource=transfer.selector)
        passed = AllOf(of=(Not(of=Grasped(object=entity, resource=giver)), taken))
        yield replace(context.effect_check(label, passed, monitor), name="passed")
    yield from put_down(call, context, label, None)


def pass_over(
    transfer: Transfer, context: Context, label: str, offered: RelationGoal, distance: Length | None = None, **care: Any
) -> Iterator[Step]:
    """The steps that pass a held object from hand to hand in the air. `distance` is that of the taker's pregrasp."""
    entity = transfer.object
    taker = transfer.selector
    assert transfer.giver is not None
    pregrasp = RelationGoal(relation="pregrasp", entity=entity, distance=distance)
    taken = Grasped(object=entity, resource=taker)
    yield Step("offer", label, Carry(object=entity, goal=offered, **care), preferences={"final_goal": transfer.goal})
    yield Step("meet", label, Reach(resource=taker, goal=pregrasp), preferences={"next_goal": transfer.goal})
    yield Step("take", label, Grasp(object=entity, resource=taker, **care))
    yield Step("give", label, Release(object=entity, support_required=taken if context.setup.verified else None))
    yield Step("leave", label, clear_of(transfer.giver, entity))
    yield from make_way(label, transfer.giver, context.setup.profile, "retire")
