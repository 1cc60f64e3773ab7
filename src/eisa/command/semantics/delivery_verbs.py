"""What is given or brought to a person. No skill puts a thing into a hand, so it is set down within their reach."""

from collections.abc import Iterator, Sequence

import numpy as np

from eisa.command.grounding.references import ReferenceResolver
from eisa.command.parse.parser import Clause
from eisa.geometry.transform import UP, Array, norm
from eisa.isa.errors import Code, Failure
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
        raise Failure(Code.PHRASE, f"cannot honour {word!r}: the scene has no person; {remedy}", word=word)
    return resolver.one_of(people, "me", repr(word))


def delivered(
    resolver: ReferenceResolver, clause: Clause, things: Sequence[str], people: Sequence[str]
) -> list[GoalPredicate]:
    """With no surface in their reach, a thing can still be brought: the robot then stands by them and holds it."""
    layout = resolver.layout
    person = recipient(resolver, clause, people)
    goals = list[GoalPredicate]()
    for name in things:
        taken = [goal for goal in (*resolver.mentions.sent.values(), *goals) if goal.point_m and goal.subject != name]
        if spots := list(_spots(layout, layout[name], layout[person], taken)):
            goals.append(min(spots, key=lambda goal: _cost_m(goal, layout, person)))
    if len(goals) == len(things):
        return goals
    if clause.verb.meaning == "put" and clause.verb.sense != "fetch":
        cause = f"no skill puts a thing into a hand, and no surface has room within {REACH_M:g} m of {person!r}"
        word = clause.verb.text
        raise Failure(Code.PHRASE, f"cannot honour {word!r}: {cause}; say 'bring me', or where to put it", word=word)
    return [*(GoalPredicate("holding", name) for name in things), GoalPredicate("at", person)]


def reaches_person(goal: GoalPredicate, layout: SceneGraph) -> bool:
    """Whether the goal leaves its thing, or the robot, with a person."""
    if goal.relation == "on" and goal.point_m:
        return any(_distance_m(np.array(goal.point_m), layout[name]) <= REACH_M for name in layout.people)
    return goal.relation == "at" and goal.subject in layout.people


def _spots(
    layout: SceneGraph, thing: SceneObject, person: SceneObject, taken: Sequence[GoalPredicate]
) -> Iterator[GoalPredicate]:
    """The free spots in the person's reach. `taken` are the goals that have a spot already."""
    others = [each for each in layout.things.values() if each.seen and each.id != thing.id and not each.wide]
    discs = [(each.center, each.radius_m) for each in others]
    discs += [(np.array(goal.point_m), layout[goal.subject].radius_m + AT_POINT_M) for goal in taken]
    margin_m = thing.radius_m + ROOM_M
    for surface in (each for each in layout.things.values() if _is_table_for(each, person, layout)):
        low = np.maximum(surface.low + margin_m, person.low - REACH_M)
        high = np.minimum(surface.high - margin_m, person.high + REACH_M)
        for x in np.arange(low[0], high[0], STEP_M):
            for y in np.arange(low[1], high[1], STEP_M):
                point = np.array([x, y, surface.high[2]])
                handy = NEAREST_M <= _distance_m(point, person) <= REACH_M
                free = handy and all(norm((point - center)[:2]) > radius_m + margin_m for center, radius_m in discs)
                if free and surface.solid.cast(point + UP * ROOM_M, -UP)[0] < 2 * ROOM_M:
                    yield GoalPredicate("on", thing.id, surface.id, point_m=tuple(map(float, point)))


def _is_table_for(surface: SceneObject, person: SceneObject, layout: SceneGraph) -> bool:
    firm = surface.wide and not surface.loose and not surface.info.person and not layout.travel(surface.id)
    handy = person.low[2] + LOWEST_M < surface.high[2] < person.high[2]
    return bool(surface.seen and person.seen and firm and handy and not surface.hollow)


def _distance_m(point: Array, person: SceneObject) -> float:
    return norm((point - np.clip(point, person.low, person.high))[:2])


def _cost_m(goal: GoalPredicate, layout: SceneGraph, person: str) -> float:
    """Near the person above all, and then near the robot."""
    point = np.array(goal.point_m)
    return 2 * _distance_m(point, layout[person]) + norm((point - layout.base.position)[:2])
