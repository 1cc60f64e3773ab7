"""Which later motions a motion is planned together with: those of its graph, or those that its preferences announce."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice, takewhile
from typing import Any

from eisa.executor.graph_index import GraphIndex
from eisa.executor.motion_search import Lookahead, MotionStage
from eisa.executor.opcodes import operations
from eisa.executor.opcodes.base import Motion, Operation
from eisa.executor.two_handed import two_handed
from eisa.isa.base import Model
from eisa.isa.contract import Preferences
from eisa.isa.goals import RelationGoal
from eisa.isa.parameters import Carry, Exert, Grasp, Navigate, Reach, Release
from eisa.isa.references import EntityRef
from eisa.isa.world import Manifest
from eisa.planning.group import GroupState
from eisa.planning.stages.handover import free_hands

MAX_NODES = 48  # of any kind, among which later motions are sought
APPROACHES = ("pregrasp", "precontact")


def lookahead_of(
    motion: Motion[Any], graph_index: GraphIndex, nodes: Mapping[str, Operation[Any]], manifest: Manifest
) -> Lookahead:
    """Up to the next NAVIGATE, or for an arm up to the next approach after its object has been put down."""
    if not motion.horizon:
        return Lookahead()
    successors = (nodes[name] for name in islice(graph_index.successors(motion.instruction.name), MAX_NODES))
    motions = islice((node for node in successors if isinstance(node, Motion)), motion.horizon)
    later: tuple[Motion[Any], ...] = tuple(
        motions if isinstance(motion.parameters, Navigate) else _same_task(motion, motions)
    )
    if not any(map(_is_work, later)) and (announced := _announced(motion, manifest)):
        return announced
    following = list(takewhile(lambda node: not isinstance(node.parameters, Navigate), later))
    return Lookahead(tuple(following), later)


def _same_task(first: Motion[Any], motions: Iterator[Motion[Any]]) -> Iterator[Motion[Any]]:
    is_staged = first.relation == "staged"
    has_retreated = False
    for motion in motions:
        relation = motion.relation
        if relation in APPROACHES and has_retreated:
            if not is_staged:
                return
            is_staged = False
            has_retreated = False
        is_staged |= relation == "staged"
        has_retreated |= relation == "clear_of"
        yield motion


def _is_work(motion: Motion[Any]) -> bool:
    """Whether it does something with what was grasped."""
    given = motion.parameters
    return isinstance(given, Exert) or (isinstance(given, Carry) and motion.relation != "lifted")


def _announced(motion: Motion[Any], manifest: Manifest) -> Lookahead | None:
    """For a motion that was submitted without what follows it, instructions that stand for that."""
    given = motion.parameters
    preferences = motion.instruction.preferences
    relation = motion.relation

    def made(parameters: Model, arms: Callable[[MotionStage, GroupState], list[str]] = _same_arm) -> Motion[Any]:
        opcode = type(parameters).__name__.upper()
        keys = ("room_for", "keep_heading", "next_exert", "final_goal")
        kept = Preferences(**{key: getattr(preferences, key) for key in keys})
        update = {"opcode": opcode, "parameters": parameters, "preferences": kept}
        operation = operations()[opcode](motion.instruction.model_copy(update=update), motion.profile)
        assert isinstance(operation, Motion)
        operation.arms = arms
        operation.two_handed = two_handed(operation)
        return operation

    def carried(entity: EntityRef, goal: Any) -> tuple[Motion[Any], ...]:
        is_served = (
            goal is not None
            and getattr(goal, "relation", "on") in motion.profile.operations["CARRY"].choices["relation"]
        )
        return (made(Carry(object=entity, goal=goal)),) if is_served else ()

    if isinstance(given, Carry) and relation in ("offered", "staged"):
        entity = given.object
        taker = made(Reach(goal=RelationGoal(relation="pregrasp", entity=entity)), _other_arms)
        taker.lookahead = Lookahead((), carried(entity, preferences.final_goal))
        if relation == "offered":
            return Lookahead((taker,))
        clear = Reach(goal=RelationGoal(relation="clear_of", entity=entity))
        return Lookahead((made(Release(object=entity)), made(clear), taker))
    if not (isinstance(given, Grasp) or relation == "pregrasp"):
        return None
    entity = given.object if isinstance(given, Grasp) else given.goal.entity
    work = preferences.next_exert
    if work and manifest.by_id[entity.id].mobility == "mechanism":
        later: tuple[Motion[Any], ...] = (made(work),)
    elif work:
        later = (made(Reach(goal=RelationGoal(relation="precontact", entity=work.target))),)
    elif not (later := carried(entity, preferences.next_goal)):
        return None
    if manifest.by_id[entity.id].mobility != "mechanism":
        later = (*carried(entity, RelationGoal(relation="lifted", entity=entity)), *later)
    grasp = () if isinstance(given, Grasp) else (made(Grasp(object=entity)),)
    return Lookahead((*grasp, *later), later)


def _same_arm(motion: MotionStage, group: GroupState) -> list[str]:
    return [group.binding]


def _other_arms(motion: MotionStage, group: GroupState) -> list[str]:
    """The other hands that are free, or else the same one."""
    return [hand.resource for hand in free_hands(group) if hand.resource != group.resource] or [group.resource]
