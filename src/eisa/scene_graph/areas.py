"""Where a thing must stand for an objective to hold, and whether one holds in a layout."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.region import Zone
from eisa.geometry.transform import UP, Array, Transform, cross, norm, rotation_about
from eisa.scene_graph.goals import BESIDE, ENDS, SIDES, STATES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph

NEXT_TO_M = 0.1  # between the two surfaces
ASIDE_M = 0.05
AT_POINT_M = 0.04
ON_MARK_M = 0.014  # each way, so that the middle of a pushed thing is within the 20 mm that a push promises
TALL_M = 10.0


class Area(NamedTuple):
    """For the subject's middle. It goes where `reference` goes, and `ideal` is its best point."""

    zone: Zone
    reference: str | None
    ideal: Array


def area_of(objective: GoalPredicate, layout: SceneGraph) -> Area | None:
    """None for an objective that says no more than what the subject rests on or is next to, or has a region for it."""
    relation = objective.relation
    subject = layout[objective.subject]
    if objective.point_m:
        point = np.array(objective.point_m)
        half_m = ON_MARK_M if relation == "pushed" and objective.object else AT_POINT_M
        return Area(_box(point, layout.axis("back"), half_m, half_m), None, point)
    if objective.region or (relation not in SIDES and relation != "between" and not objective.side):
        return None
    other = layout[objective.object]
    if relation == "between":
        line = (layout[objective.other].center - other.center) * (1, 1, 0)
        way = line / max(norm(line), 1e-9)
        start_m = other.reach_m(way)
        end_m = norm(line) - layout[objective.other].reach_m(-way)
        middle = other.center + way * (start_m + end_m) / 2
        gap_m = max(end_m - start_m, 0.01)
        half_m = min(gap_m / 2, max(gap_m / 5, AT_POINT_M / 2))  # well between, and not beside either
        return Area(_box(middle, way, half_m, ASIDE_M), other.id, middle)
    if objective.side == "middle":
        halves = (other.reach_m(layout.axis(side)) / 3 for side in ("back", "left"))
        return Area(_box(other.center, layout.axis("back"), *halves), other.id, other.center)
    way = layout.axis(objective.side or SIDES[relation])
    edge_m = other.reach_m(way)
    across_m = other.reach_m(cross(UP, way))
    if objective.side:
        middle = other.center + way * edge_m * 0.6
        return Area(_box(middle, way, edge_m * 0.4, across_m), other.id, other.center + way * edge_m * 0.45)
    half_m = (subject.radius_m + NEXT_TO_M) / 2  # close beside it
    width_m = max(across_m, min(across_m + ASIDE_M, max(edge_m, AT_POINT_M)))  # and more to that side than to another
    zone = _box(other.center + way * (edge_m + half_m), way, half_m, width_m)
    return Area(zone, other.id, other.center + way * (edge_m + subject.radius_m + 0.04))


def _box(center: Array, way: Array, half_length_m: float, half_width_m: float) -> Zone:
    pose = Transform(center, rotation_about(UP, math.atan2(way[1], way[0])))
    return Zone(pose, np.array([half_length_m, half_width_m, TALL_M]), 0)


def surface_beside(name: str, layout: SceneGraph) -> str | None:
    """What a thing beside this one would stand on."""
    whole = layout.root(name)
    roomy = (each for each in layout.beneath(whole) if layout[each].wide or layout[each].hollow)
    return next(roomy, None) or next(reversed(layout.beneath(whole)), None)


def holds(objective: GoalPredicate, layout: SceneGraph) -> bool:
    """As far as geometry tells. Only the executor's verdict counts as proof."""
    relation, name, other = objective[:3]
    if relation in STATES:
        return layout.is_at_end(name, ENDS[relation])
    if relation == "holding" or name in layout.held:
        return relation == "holding" and name in layout.held
    if not name or not all(layout[each].seen for each in objective.entities):
        return False
    thing = layout[name]
    if objective.region:
        support = str(layout.regions[objective.region].support)
        borne = layout.is_on(name, support) or layout.is_within(name, support) or thing.support == support
        return borne and layout.is_in_region(name, objective.region)
    if (area := area_of(objective, layout)) and area.zone.outside_m(thing.center) > 0:
        return False
    if relation in BESIDE:
        near = relation != "next_to" or thing.gap_m(layout[other]) < NEXT_TO_M * 0.7
        return (
            near and thing.support is not None and thing.support == (objective.surface or surface_beside(other, layout))
        )
    match relation:
        case "on":
            return layout.is_on(name, other)
        case "inside":
            return layout.is_within(name, other)
        case "hanging_from":
            return thing.support in (None, *layout.manifest.subtree(other)) and not thing.gap_m(layout[other])
        case "off":
            return not other or not (layout.is_within(name, other) or other in layout.beneath(name))
    return relation in ("moved", "pushed") and area is not None
