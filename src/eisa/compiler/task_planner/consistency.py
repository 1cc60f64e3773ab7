"""Finds goals that cannot all hold at once."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Failure
from eisa.scene_graph.goals import PLACING, STATES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph

FINGER_M = 0.02  # of room beside each thing
PACKED = 0.6  # the share of a surface that things can cover


def has_room(scene: SceneGraph, support: str, names: Sequence[str]) -> bool:
    """Whether the objects fit on a support side by side. One always does."""
    thing = scene[support]
    if len(names) < 2 or thing.wide or not thing.seen:
        return True
    area = sorted(thing.size_m)[1:] if thing.hollow else (thing.high - thing.low)[:2]
    return bool(sum((1.42 * scene[name].radius_m + FINGER_M) ** 2 for name in names) <= PACKED * area[0] * area[1])


def _is_too_large(scene: SceneGraph, name: str, container: str) -> bool:
    """Whether an object cannot pass a container's mouth, however it is turned."""
    least, middle, _ = sorted(scene[name].size_m)
    holder = scene[container]
    mouth = (holder.high - holder.low)[:2]
    return holder.hollow and not scene.is_within(name, container) and bool(least > min(mouth) or middle > norm(mouth))


def check_goals(stage: Sequence[GoalPredicate], goals: Sequence[GoalPredicate], scene: SceneGraph, hands: int) -> None:
    """Raises `Failure` for a contradiction in a stage, or among the `goals` that are to hold at its end."""
    latest: dict[tuple[str, bool], GoalPredicate] = {}
    for goal in stage:
        if goal.subject in (goal.object, goal.other) and goal.subject:
            raise _contradiction("nothing stands so to itself", goal)
        kind = goal.subject, goal.relation in STATES
        if goal.relation in (*PLACING, *STATES) and (rival := latest.setdefault(kind, goal)) != goal:
            raise _contradiction(f"{goal.subject!r} cannot be both", rival, goal)
        if goal.relation == "inside" and _is_too_large(scene, goal.subject, goal.object):
            raise _contradiction(f"{goal.subject!r} is too large for {goal.object!r}", goal)
    placing_goals = {goal.subject: goal for goal in goals if goal.relation in PLACING and goal.relation != "off"}
    try:
        wholes = {name: [scene.root(each) for each in goal.entities[1:]] for name, goal in placing_goals.items()}
        TopologicalSorter(wholes).prepare()
    except CycleError as cycle:
        cyclic = (placing_goals[name] for name in cycle.args[1][1:])
        raise _contradiction("each needs the other in place first", *cyclic) from None
    _check_mouths_up(goals, scene)
    sharing: dict[str, list[GoalPredicate]] = {}
    for goal in (goal for goal in goals if goal.relation == "on"):
        sharing.setdefault(goal.object, []).append(goal)
        if (held := placing_goals.get(goal.object)) and held.relation == "holding":
            raise _contradiction("nothing is stacked on what is in the hand", held, goal)
    for support, rivals in sharing.items():
        if scene[support].loose and not has_room(scene, support, [goal.subject for goal in rivals]):
            raise _contradiction(f"{support!r} has no room for them side by side; say 'stack' for a tower", *rivals)
    if len(held_at_once := [goal for goal in goals if goal.relation == "holding"]) > hands:
        raise _contradiction(f"the robot has {hands} hand{'s' * (hands != 1)}", *held_at_once)


def _check_mouths_up(goals: Sequence[GoalPredicate], scene: SceneGraph) -> None:
    """Raises if a container that is to hold something, or to be covered, is also to be turned over."""
    for turned in goals:
        inverts = turned.orientation and turned.orientation.attitude in ("upside_down", "turned_over")
        filling = [goal for goal in goals if goal.relation in ("inside", "covering") and goal.object == turned.subject]
        if inverts and filling and scene[turned.subject].mouth:
            raise _contradiction(f"{turned.subject!r} would have its mouth down", filling[0], turned)


def _contradiction(why: str, *goals: GoalPredicate) -> Failure:
    cause = f"{' and '.join(map(str, goals))} cannot hold: {why}"
    return Failure(Code.CONTRADICTION, cause, goals=[goal.listed() for goal in goals])
