"""Lowers `place`: carry, release, withdraw, and check that the object stayed."""

from collections.abc import Iterator

from eisa.compiler.context import Context
from eisa.compiler.steps import VERIFY_WITHIN_S, Step, given, length
from eisa.isa.frames import frame_entity
from eisa.isa.goals import FALL_ERROR_M, HARMLESS_DROP_M, LONGEST_DROP_M, REGION_DROP_M, SUPPORTED, RelationGoal
from eisa.isa.parameters import Carry, Reach, Release
from eisa.isa.predicates import AllOf, Landed, Predicate, Relation
from eisa.isa.quantities import Length
from eisa.isa.references import EntityRef, ResourceSelector
from eisa.program import Call, PlaceCfg
from eisa.program.calls import Landing
from eisa.robots.presets.options import PlaceOptions

RELEASABLE = SUPPORTED | {"inside": "caught_by"}
CLEARANCE = Length(0.01)
AT_REST_S = 0.3
SWINGS_S = 30.0  # for what hangs, which only the air and its hook slow down


def clear_of(hand: ResourceSelector, entity: EntityRef) -> Reach:
    """The REACH that withdraws a hand from an entity."""
    return Reach(resource=hand, goal=RelationGoal(relation="clear_of", entity=entity, distance=CLEARANCE))


def lower_place(call: Call, context: Context) -> Iterator[Step]:
    """The steps of a `place`."""
    transfer = context.transfers[call.index]
    cfg = call.cfg
    assert isinstance(cfg, PlaceCfg)
    goal = transfer.goal
    options = context.setup.options(call, PlaceOptions)
    if isinstance(goal, RelationGoal):
        where = f"{goal.relation} {goal.region or goal.entity.id}"
    else:
        where = f"at {cfg.at and cfg.at.target}"
    return put_down(call, context, f"place {transfer.object.id} {where}", options.lift_height)


def put_down(call: Call, context: Context, label: str, travel_m: float | None) -> Iterator[Step]:
    """The steps that set the held object down at the goal of the call's transfer."""
    transfer = context.transfers[call.index]
    setup = context.setup
    entity = transfer.object
    goal = transfer.goal
    assert goal
    for placed_there in context.offset_from.values():
        placed_there.discard(entity.id)
    if isinstance(goal, RelationGoal):
        release = Release(object=entity, support_required=_supported(entity, goal) if setup.verified else None)
        placed = _placed(entity, goal, context)
    else:
        max_drop = length(call.cfg.max_drop) if isinstance(call.cfg, Landing) else None
        release = Release(object=entity, support_required=None, must_land=True, **given(max_drop=max_drop))
        longest = Length(LONGEST_DROP_M) if max_drop is None else max_drop
        placed = Landed(entity=entity, pose=goal.pose, max_drop=longest)
        if reference := frame_entity(goal.pose.frame):
            context.offset_from.setdefault(reference, set()).add(entity.id)
    travel = given(travel=length(travel_m))
    preferences = given(room_for=len(transfer.followers) or None, keep_heading=transfer.keeps_heading or None)
    yield Step("carry", label, Carry(object=entity, goal=goal), preferences=preferences | travel)
    yield Step("release", label, release)
    yield Step("withdraw", label, clear_of(transfer.selector, entity), preferences=travel)
    if monitor := setup.monitor(call):
        context.effects[entity.id] = placed
        hangs = isinstance(goal, RelationGoal) and goal.relation == "hanging_from"
        yield context.effect_check(label, placed, monitor, AT_REST_S, SWINGS_S if hangs else VERIFY_WITHIN_S)


def _supported(entity: EntityRef, goal: RelationGoal) -> Relation:
    """What must hold as the hand opens. In a container, that bounds what is left to fall."""
    support = Relation(subject=entity, relation=RELEASABLE[goal.relation], object=goal.entity)
    if goal.relation != "inside":
        return support
    usual_m = REGION_DROP_M if goal.region else HARMLESS_DROP_M
    most_m = usual_m if goal.max_drop is None else goal.max_drop
    return support.model_copy(update={"distance": Length(most_m + FALL_ERROR_M)})


def _placed(entity: EntityRef, goal: RelationGoal, context: Context) -> Predicate:
    """The effect of a place: its relation, and the goal's pose and longest fall if it states them."""
    relation = Relation(subject=entity, relation=goal.relation, object=goal.entity, **given(region=goal.region))
    if goal.pose:
        for reference in {goal.entity.id, frame_entity(goal.pose.frame) or goal.entity.id}:
            context.offset_from.setdefault(reference, set()).add(entity.id)
        return AllOf(of=(relation, Landed(entity=entity, pose=goal.pose)))
    if goal.max_drop is not None and goal.max_drop <= HARMLESS_DROP_M:
        return AllOf(of=(relation, Landed(entity=entity, max_drop=goal.max_drop)))
    return relation
