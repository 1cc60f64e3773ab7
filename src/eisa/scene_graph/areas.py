"""Where an object must stand for a goal predicate to hold, and whether one holds in a scene graph."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.scene_graph.goals import BESIDE, ENDS, EVENTS, MATED, SIDES, STATES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.mating import is_covering, is_engaged
from eisa.scene_graph.orientation import is_oriented

NEXT_TO_M = 0.1  # between the two surfaces
ASIDE_M = 0.05
AT_POINT_M = 0.04
ON_MARK_M = 0.014  # each way, so that the middle of a pushed thing is within the 20 mm that a push promises
TALL_M = 10.0
ABOVE_M = 0.05  # between the top of one thing, and the hand or the underside of what it holds


class Area(NamedTuple):
    """A goal region for the subject's center. It goes where `reference` goes, and `ideal` is its best point."""

    zone: Zone
    reference: str | None
    ideal: Array


def area_of(goal: GoalPredicate, graph: SceneGraph) -> Area | None:
    """A goal's area. None if it has a region, or says only what the subject rests on or is next to."""
    relation = goal.relation
    subject = graph[goal.subject]
    if goal.point_m:
        point = np.array(goal.point_m)
        half_m = ON_MARK_M if relation == "pushed" and goal.object else AT_POINT_M
        return Area(_box(point, graph.axis("back"), half_m, half_m), None, point)
    if goal.region or (relation not in SIDES and relation != "between" and not goal.side):
        return None
    other = graph[goal.object]
    if relation == "between":
        line = (graph[goal.other].center - other.center) * (1, 1, 0)
        direction = line / max(norm(line), 1e-9)
        start_m = other.reach_m(direction)
        end_m = norm(line) - graph[goal.other].reach_m(-direction)
        middle = other.center + direction * (start_m + end_m) / 2
        gap_m = max(end_m - start_m, 0.01)
        half_m = min(gap_m / 2, max(gap_m / 5, AT_POINT_M / 2))  # well between, and not beside either
        return Area(_box(middle, direction, half_m, ASIDE_M), other.id, middle)
    if goal.side == "above":
        top_m = top_of_m(other.id, graph, besides=subject.id)
        center = np.array([*other.center[:2], top_m + ABOVE_M + subject.center[2] - subject.low[2]])
        halves_m = np.maximum((other.high - other.low)[:2] / 2, AT_POINT_M / 2)
        return Area(Zone(Transform(center, np.eye(3)), np.array([*halves_m, ABOVE_M / 2]), 0), other.id, center)
    if goal.side == "middle":
        halves = (other.reach_m(graph.axis(side)) / 3 for side in ("back", "left"))
        return Area(_box(other.center, graph.axis("back"), *halves), other.id, other.center)
    direction = graph.axis(goal.side or SIDES[relation])
    edge_m = other.reach_m(direction)
    across_m = other.reach_m(cross(UP, direction))
    if goal.side:
        middle = other.center + direction * edge_m * 0.6
        return Area(_box(middle, direction, edge_m * 0.4, across_m), other.id, other.center + direction * edge_m * 0.45)
    half_m = (subject.radius_m + NEXT_TO_M) / 2  # close beside it
    width_m = max(across_m, min(across_m + ASIDE_M, max(edge_m, AT_POINT_M)))  # and more to that side than to another
    zone = _box(other.center + direction * (edge_m + half_m), direction, half_m, width_m)
    return Area(zone, other.id, other.center + direction * (edge_m + subject.radius_m + 0.04))


def top_of_m(name: str, graph: SceneGraph, besides: str = "") -> float:
    """The height of a thing's top, with all that is on or in it unless it is as wide as a table."""
    upon = () if graph[name].wide or name in graph.regions else graph.supported_objects(name)
    return float(max(graph[each].high[2] for each in (name, *upon) if each != besides))


def _box(center: Array, direction: Array, half_length_m: float, half_width_m: float) -> Zone:
    pose = Transform(center, rotation_about(UP, math.atan2(direction[1], direction[0])))
    return Zone(pose, np.array([half_length_m, half_width_m, TALL_M]), 0)


def surface_beside(name: str, graph: SceneGraph) -> str | None:
    """What a thing beside this one would stand on."""
    whole = graph.root(name)
    roomy = (below for below in graph.beneath(whole) if graph[below].wide or graph[below].hollow)
    return next(roomy, None) or next(reversed(graph.beneath(whole)), None)


def holds(goal: GoalPredicate, graph: SceneGraph) -> bool:
    """Whether a goal holds, as far as geometry tells. Only the executor's verdict counts as proof."""
    relation, name, other = goal[:3]
    if relation in STATES:
        return graph.is_at_end(name, ENDS[relation])
    if relation == "holding" or name in graph.held:
        return relation == "holding" and name in graph.held and not other
    if relation in EVENTS or not all(graph[entity].seen for entity in goal.entities):
        return False
    thing = graph[name]
    if goal.orientation and not is_oriented(name, goal.orientation, graph):
        return False
    if goal.region:
        support = str(graph.regions[goal.region].support)
        borne = graph.is_on(name, support) or graph.is_within(name, support) or thing.support == support
        return borne and graph.is_in_region(name, goal.region)
    if (area := area_of(goal, graph)) and area.zone.outside_m(thing.center) > 0:
        return False
    if relation in BESIDE:
        near = relation != "next_to" or thing.gap_m(graph[other]) < NEXT_TO_M * 0.7
        surface = goal.surface or surface_beside(other, graph)
        return near and thing.support is not None and thing.support == surface
    return area is not None if relation in ("moved", "pushed") else _rests_so(goal, graph)


def _rests_so(goal: GoalPredicate, graph: SceneGraph) -> bool:
    """Whether the subject has the goal's relation to what bears it."""
    relation, name, other = goal[:3]
    thing = graph[name]
    if thing.relation and relation in (*MATED, "hanging_from"):  # a task plan's poses are too rough to tell
        return (thing.relation, thing.support) == (relation, other)
    match relation:
        case "on":
            return graph.is_on(name, other)
        case "inside":
            return graph.is_within(name, other)
        case "covering":
            return is_covering(thing, graph[other])
        case "inserted_into":
            return is_engaged(thing, graph[other], seated=True)
        case "hanging_from":
            return thing.support in (None, *graph.manifest.subtree(other)) and not thing.gap_m(graph[other])
        case "off":
            borne = other and (graph.is_within(name, other) or other in graph.beneath(name))
            return not other or (thing.support is not None and not borne and not is_engaged(thing, graph[other]))
    return False
