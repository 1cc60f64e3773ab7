"""The verbs that give or bring an object to a person. No skill fills a hand, so it is set down within their reach."""

from collections.abc import Iterator, Sequence

import numpy as np

from eisa.command.grounding.errors import cannot_honor
from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause
from eisa.geometry.transform import UP, Array, norm
from eisa.scene_graph.areas import AT_POINT_M
from eisa.scene_graph.goals import GoalPredicate
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.scene_object import SceneObject

NEAREST_M = 0.25
REACH_M = 0.6  # level distances from the box round a person
LOWEST_M = 0.3  # above their feet
STEP_M = 0.05
ROOM_M = 0.04  # between the spots that are tried, and round a thing


def recipient(resolver: ReferenceResolver, clause: Clause, people: Sequence[str]) -> str:
    """The one of `people` who is meant. Raises `Failure` if there is nobody."""
    word = clause.adverbs.get("here", clause.verb.text)
    if not people:
        remedy = "say 'go to' and name a thing" if clause.verb.meaning == "go" else "say where to put it, or 'pick up'"
        raise cannot_honor(word, f"the scene has no person; {remedy}")
    return resolver.one_of(people, "me", repr(word))


def delivered(
    resolver: ReferenceResolver, clause: Clause, things: Sequence[str], people: Sequence[str]
) -> list[GoalPredicate]:
    """The goals that set objects down in a person's reach. If no surface is, the robot stands by and holds them."""
    scene = resolver.scene
    person = recipient(resolver, clause, people)
    goals = list[GoalPredicate]()
    for name in things:
        taken = [goal for goal in (*resolver.mentions.sent.values(), *goals) if goal.point_m and goal.subject != name]
        if spots := list(_spots(scene, scene[name], scene[person], taken)):
            goals.append(min(spots, key=lambda goal: _cost_m(goal, scene, person)))
    if len(goals) == len(things):
        return goals
    if clause.verb.meaning == "put" and clause.verb.sense != "fetch":
        cause = f"no skill puts a thing into a hand, and no surface has room within {REACH_M:g} m of {person!r}"
        raise cannot_honor(clause.verb.text, f"{cause}; say 'bring me', or where to put it")
    return [*(GoalPredicate("holding", name) for name in things), GoalPredicate("at", person)]


def reaches_person(goal: GoalPredicate, scene: SceneGraph) -> bool:
    """Whether the goal leaves its thing, or the robot, with a person."""
    if goal.relation == "on" and goal.point_m:
        return any(_distance_m(np.array(goal.point_m), scene[name]) <= REACH_M for name in scene.people)
    return goal.relation == "at" and goal.subject in scene.people


def _spots(
    scene: SceneGraph, thing: SceneObject, person: SceneObject, taken: Sequence[GoalPredicate]
) -> Iterator[GoalPredicate]:
    """The free spots in the person's reach. `taken` are the goals that have a spot already."""
    others = [each for each in scene.things.values() if each.seen and each.id != thing.id and not each.wide]
    discs = [(each.center, each.radius_m) for each in others]
    discs += [(np.array(goal.point_m), scene[goal.subject].radius_m + AT_POINT_M) for goal in taken]
    margin_m = thing.radius_m + ROOM_M
    for surface in (each for each in scene.things.values() if _is_table_for(each, person, scene)):
        low = np.maximum(surface.low + margin_m, person.low - REACH_M)
        high = np.minimum(surface.high - margin_m, person.high + REACH_M)
        for x in np.arange(low[0], high[0], STEP_M):
            for y in np.arange(low[1], high[1], STEP_M):
                point = np.array([x, y, surface.high[2]])
                handy = NEAREST_M <= _distance_m(point, person) <= REACH_M
                free = handy and all(norm((point - center)[:2]) > radius_m + margin_m for center, radius_m in discs)
                if free and surface.solid.cast(point + UP * ROOM_M, -UP)[0] < 2 * ROOM_M:
                    yield GoalPredicate("on", thing.id, surface.id, point_m=tuple(map(float, point)))


def _is_table_for(surface: SceneObject, person: SceneObject, scene: SceneGraph) -> bool:
    firm = surface.wide and not surface.loose and not surface.info.person and not scene.travel(surface.id)
    handy = person.low[2] + LOWEST_M < surface.high[2] < person.high[2]
    return bool(surface.seen and person.seen and firm and handy and not surface.hollow)


def _distance_m(point: Array, person: SceneObject) -> float:
    return norm((point - np.clip(point, person.low, person.high))[:2])


def _cost_m(goal: GoalPredicate, scene: SceneGraph, person: str) -> float:
    """The cost of a spot: its distance from the person above all, and then from the robot."""
    point = np.array(goal.point_m)
    return 2 * _distance_m(point, scene[person]) + norm((point - scene.base.position)[:2])
