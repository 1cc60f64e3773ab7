"""When a motion may use the torso, which carries the other arms too: only if that takes nothing away from them."""

from collections.abc import Iterator

from eisa.isa.base import Model
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Configure
from eisa.isa.predicates import PoseIn
from eisa.isa.references import BOTH_HANDS, END_EFFECTOR, EntityRef, ResourceSelector
from eisa.planning.group import GroupState

RESTING_M = 0.002  # a load that is nearer than this to something else is not free to go along


def kept_subjects(instruction: Instruction) -> list[object]:
    """What is to keep a pose throughout, by `maintain` or an invariant."""
    kept = (*instruction.contract.invariants, *getattr(instruction.parameters, "maintain", ()))
    return [each.subject for predicate in kept for each in predicate.find(PoseIn)]


def kept_tools(instruction: Instruction, group: GroupState) -> set[str]:
    """The arms whose tool is to keep a pose throughout."""
    return {arm for subject in kept_subjects(instruction) for arm in _arms_of(subject, group)}


def must_hold_still(instruction: Instruction, group: GroupState) -> bool:
    """Whether another arm has to stay where it is."""
    others = group.scene.assembly.limbs.keys() - {group.resource}
    if not (group.scene.whole_body and others):
        return False
    if group.binding == BOTH_HANDS:  # which move as one
        return bool(kept_tools(instruction, group)) and not isinstance(instruction.parameters, Configure)
    return bool(others & kept_tools(instruction, group)) or any(_is_engaged(instruction, group, arm) for arm in others)


def _is_engaged(instruction: Instruction, group: GroupState, other: str) -> bool:
    """Whether it is lined up for a grasp, or holds something that must not go along.

    That is a mechanism, this motion's object, what rests on something, or what has to stay level.
    """
    scene = group.scene
    state = group.state
    if (load := state.loads.get(other)) is None:
        return other in state.grasp_targets and not isinstance(instruction.parameters, Configure)
    carried = scene.subtrees(load.grips)
    aims = (value for key, value in instruction.parameters if key != "maintain" and isinstance(value, Model))
    named = (each.id for value in aims for each in value.find(EntityRef))
    if (
        load.jointed
        or len(load.grips) > 1
        or scene.dangles(load.entity)
        or not carried.isdisjoint((*group.carried, *named))
    ):
        return True
    return scene.distance_m(state, carried, state.poses.keys() - carried, RESTING_M) < RESTING_M


def _arms_of(subject: object, group: GroupState) -> Iterator[str]:
    """The arms that a predicate's subject stands for: a hand, or what one holds."""
    if not isinstance(subject, ResourceSelector):
        yield from (arm for arm, load in group.state.loads.items() if getattr(subject, "id", None) in load.grips)
    elif subject.role == END_EFFECTOR:
        named = group.scene.assembly.robot.hands.get(subject.id or "")
        yield named or group.bindings.get(subject.variable or "", group.resource)
