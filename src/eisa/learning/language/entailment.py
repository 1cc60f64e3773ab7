"""Whether what a wording was read to mean is what a task does."""

import math
from collections.abc import Iterator
from itertools import combinations

from eisa.geometry.posture import POSTURES
from eisa.learning.language.descriptions import Describer
from eisa.learning.language.destinations import is_flat, is_implied
from eisa.learning.language.meaning import Meaning
from eisa.scene_graph.areas import holds
from eisa.scene_graph.goals import RESTING, Constraint, GoalPredicate, Intent

PERMITS = ("may_fall", "lowered", "not_set_aside", "nothing_else")  # what a plain task's demonstration also keeps to
Key = tuple[object, ...]


def discrepancy(read: Intent, meaning: Meaning, describer: Describer) -> str:
    """How a wording's intent says more, less or other than the task's, or "" if it is true of the task."""
    said = _essentials(read, describer)
    done = _essentials(meaning.intent, describer)
    if extra := [goal for key, (_, goal) in said.items() if key not in done]:
        return f"it means {extra[0]}, which the task does not ask for"
    if missing := [goal for key, (_, goal) in done.items() if key not in said]:
        return f"it leaves out {missing[0]}"
    turns = {key: at if meaning.in_turn else stage for at, (key, (stage, _)) in enumerate(done.items())}
    for first, second in combinations(said, 2):
        if said[first][0] < said[second][0] and turns[first] >= turns[second]:
            return f"it has {said[first][1]} before {said[second][1]}, and the task does not keep that order"
    kept = set(_conditions(meaning.intent, describer))
    unkept = [each for each in _conditions(read, describer) if each not in kept]
    return f"it asks for more than the task does: {unkept[0]}" if unkept else ""


def omits_condition(read: Intent, meaning: Meaning, describer: Describer) -> bool:
    """Whether the task has a condition, such as a speed or something not to touch, that the wording has not."""
    return not set(_conditions(meaning.intent, describer, ())) <= set(_conditions(read, describer, ()))


def _essentials(intent: Intent, describer: Describer) -> dict[Key, tuple[int, GoalPredicate]]:
    """Each goal with its stage, less those that go without saying."""
    staged = [(index, goal) for index, stage in enumerate(intent.stages) for goal in stage]
    goals = [goal for _, goal in staged]
    return {
        _key(goal, describer): (index, goal)
        for at, (index, goal) in enumerate(staged)
        if not _goes_without_saying(goal, goals[:at], goals[at + 1 :], describer)
    }


def _goes_without_saying(
    goal: GoalPredicate, earlier: list[GoalPredicate], later: list[GoalPredicate], describer: Describer
) -> bool:
    """Whether the task planner adds it by itself: it finds things, opens what they go in, and puts a tool back."""
    if goal.relation in ("seen", "at", "handed_over"):
        return any(goal.subject in each.entities for each in later)
    if goal.relation == "open":
        return any(each.relation == "inside" and each.object == goal.subject for each in later)
    used = (
        each.subject if each.relation == "poured" else each.object if each.relation == "wiped" else each.tool
        for each in earlier
    )
    return goal.relation in RESTING and goal.subject in used and holds(goal, describer.scene)


def _key(goal: GoalPredicate, describer: Describer) -> Key:
    """A goal, less what depends on how it was put: an exporter's wrapper, an implied region or a push's end."""
    scene = describer.scene
    if goal.region and goal.relation in RESTING and is_implied(goal, describer):
        goal = goal._replace(region="")
    if goal.relation == "off" and goal.orientation and not goal.object:  # "pick it up and stand it upright"
        goal = goal._replace(relation="on", object=scene[goal.subject].support or "")
    if goal.relation == "inside" and is_flat(scene[goal.object]):  # in a tray is on it
        goal = goal._replace(relation="on")
    wholes = [
        name and describer.whole(name) for name in (goal.subject, goal.object, goal.other, goal.surface, goal.tool)
    ]
    turned = goal.orientation
    attitude = turned.attitude if turned and turned.attitude not in POSTURES else None
    degrees = round(math.degrees(turned.turn)) if turned and turned.turn else None
    settings = goal.side, goal.region, round(goal.angle_rad, 3), round(goal.share, 3), goal.state, goal.means
    point_m = () if goal.relation == "pushed" else goal.point_m
    return goal.relation, *wholes, *settings, point_m, attitude, degrees, turned and turned.facing


def _conditions(intent: Intent, describer: Describer, ignored: tuple[str, ...] = PERMITS) -> Iterator[str]:
    """All that it asks besides its goals. To end standing and to be kept standing count as one."""
    bare = Intent((), intent.untouched, intent.max_speed_m_s, intent.barred)
    yield from bare.notes
    yield from (str(each) for each in intent.constraints if each.kind not in ignored)
    for goal in (goal for stage in intent.stages for goal in stage):
        if goal.orientation and goal.orientation.attitude in POSTURES:
            yield str(Constraint(goal.orientation.attitude, describer.whole(goal.subject)))
