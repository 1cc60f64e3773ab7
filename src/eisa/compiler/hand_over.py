"""hand_over: one hand picks and offers, the other takes before the first lets go, and then sets down."""

from collections.abc import Iterator
from dataclasses import replace

from eisa.compiler.context import Context
from eisa.compiler.embodiment_steps import make_way
from eisa.compiler.pick import lift
from eisa.compiler.place import clear_of, put_down
from eisa.compiler.steps import Step, given, length, pose_in
from eisa.deployment.providers import ConfiguredHandoverPose
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Grasp, Handling, Reach, Release
from eisa.isa.predicates import AllOf, Grasped, Not
from eisa.isa.quantities import Force
from eisa.isa.spatial import WORLD
from eisa.program import Call
from eisa.robots.presets.options import HandOverOptions


def lower_hand_over(call: Call, context: Context) -> Iterator[Step]:
    transfer = context.transfers[call.index]
    setup = context.setup
    entity = transfer.object
    options = setup.options(call, HandOverOptions)
    provider = setup.provider(call)
    giver = transfer.giver
    taker = transfer.selector
    label = f"hand over {entity.id}"
    assert giver is not None
    middle = provider.middle_position if isinstance(provider, ConfiguredHandoverPose) else None
    offered = RelationGoal(relation="offered", entity=entity, pose=middle and pose_in(WORLD, middle))
    pregrasp = RelationGoal(relation="pregrasp", entity=entity, distance=length(options.pre_grasp_distance))
    care = given(handling=options.max_combined_force and Handling(max_contact_force=Force(options.max_combined_force)))
    context.note_moved(entity.id)
    taken = Grasped(object=entity, resource=taker)
    yield Step(
        "reach",
        label,
        Reach(resource=giver, goal=pregrasp),
        preferences={"next_goal": offered, "final_goal": transfer.goal},
    )
    yield Step("grasp", label, Grasp(object=entity, resource=giver, **care))
    yield lift(label, entity, options.lift_height, care)
    yield Step("offer", label, Carry(object=entity, goal=offered, **care), preferences={"final_goal": transfer.goal})
    yield Step("meet", label, Reach(resource=taker, goal=pregrasp), preferences={"next_goal": transfer.goal})
    yield Step("take", label, Grasp(object=entity, resource=taker, **care))
    yield Step("give", label, Release(object=entity, support_required=taken if setup.verified else None))
    yield Step("leave", label, clear_of(giver, entity))
    yield from (replace(step, name="retire") for step in make_way(label, giver, setup.profile))
    if monitor := setup.monitor(call):
        passed = AllOf(of=(Not(of=Grasped(object=entity, resource=giver)), taken))
        yield replace(context.effect_check(label, passed, monitor), name="passed")
    yield from put_down(call, context, label, None)
