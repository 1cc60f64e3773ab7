"""The regions that a sentence implies and does not name: an object's inside, top or shelf, and the place beside it."""

import numpy as np

from eisa.command.grounding.names import Names
from eisa.command.vocabulary import LEVEL_WORDS, SHELVING
from eisa.isa.errors import Code, Failure
from eisa.isa.world import Region
from eisa.scene_graph.areas import area_of
from eisa.scene_graph.goals import SIDES, GoalPredicate
from eisa.scene_graph.graph import SceneGraph

WHOLE_SHARE = 0.25  # of a thing's outline. A smaller region is one place on it among others.
SIDE_WORDS = {"left": {"left"}, "right": {"right"}, "front": {"front"}, "back": {"back", "behind"}}


def in_region(scene: SceneGraph, subject: str, region_id: str) -> GoalPredicate:
    """The goal that puts an object in a region. Raises `Failure` if the region has no support."""
    region = scene.manifest.region_by_id[region_id]
    if region.support is None:
        raise Failure(Code.NO_FREE_SPOT, region.refusal, region=region_id)
    return GoalPredicate(region.relation, subject, region.support, region=region_id)


def own_region(scene: SceneGraph, target: str, relation: str) -> str:
    """The region that is the inside of a container, or the top of a thing that is no table. Else nothing."""
    thing = scene[target]
    if not thing.seen or (thing.wide and relation == "on"):
        return ""
    regions = [
        region
        for region in _regions_of(scene, target)
        if region.relation == relation and (region.enclosed or not region.covered)
    ]
    if not regions:
        return ""
    largest = max(regions, key=lambda region: _area_m2(scene, region.id))
    outline = scene.footprint(largest.id)
    alone = all(outline.outside_m(scene.footprint(region.id).middle) < 0 for region in regions)
    return largest.id if alone and _area_m2(scene, largest.id) > WHOLE_SHARE * _area_m2(scene, target) else ""


def compartment_at(scene: SceneGraph, names: Names, target: str, side: str) -> str:
    """The only compartment of the target's that the scene calls by this side. Else nothing."""
    compartments = (region.id for region in _regions_of(scene, target) if region.enclosed)
    called = [name for name in compartments if side in names.of[name].words]
    return called[0] if len(called) == 1 else ""


def shelf_of(scene: SceneGraph, target: str) -> str:
    """The highest declared region that the target both bears and roofs. Else ""."""
    borne = [region for region in _covered(scene, target) if region.support in scene.manifest.subtree(target)]
    return borne[-1].id if borne else ""


def levels_of(scene: SceneGraph, names: Names, target: str) -> list[str]:
    """The regions that are its levels, from the bottom up: those that shelving roofs, or else its boards.

    Its top counts as a board unless enough are roofed to be the top, the middle and the bottom one.
    """
    if names.of[target].noun in SHELVING and shelf_of(scene, target):
        return [region.id for region in _covered(scene, target)]
    boards = [region for region in scene.manifest.regions if region.board and region.owner == target]
    roofed = [region for region in boards if region.covered]
    return [region.id for region in (roofed if len(roofed) >= len(LEVEL_WORDS) else boards)]


def region_under(scene: SceneGraph, target: str, *, shelving: bool) -> str:
    """The lowest region that the target roofs, if that is not within it. Of shelving, a lower shelf is under too."""
    covered = _covered(scene, target)
    if not covered:
        return ""
    beneath = covered[0].support not in scene.manifest.subtree(target)
    return covered[0].id if beneath or (shelving and len(covered) > 1) else ""


def region_beside(scene: SceneGraph, names: Names, goal: GoalPredicate) -> str:
    """The region that the scene calls by the goal's side and reference, if it does lie there. Else nothing."""
    if goal.relation not in SIDES or not scene[goal.object].seen:
        return ""
    area = area_of(goal, scene)
    side_words = SIDE_WORDS[SIDES[goal.relation]]
    assert area
    for region in scene.manifest.regions:
        words = set(names.of[region.id].words)
        described = names.of[goal.object].noun in words and not words.isdisjoint(side_words)
        if described and region.support and scene.root(region.support) != scene.root(goal.object):
            outline = scene.footprint(region.id)
            halfway = (outline.corners + outline.middle) / 2
            if goal.surface in ("", region.support) and (area.zone.outside_m(halfway) < 0).any():
                return region.id
    return ""


def _regions_of(scene: SceneGraph, target: str) -> list[Region]:
    """The declared regions of the target and its fixed parts."""
    parts = scene.manifest.welded(target)
    return [
        region for region in scene.manifest.regions if region.owner in parts and region.support and not region.board
    ]


def _covered(scene: SceneGraph, target: str) -> list[Region]:
    """The regions that the target roofs, from the bottom up."""
    covered = [region for region in _regions_of(scene, target) if region.covered]
    return sorted(covered, key=lambda region: scene.footprint(region.id).floor[2])


def _area_m2(scene: SceneGraph, name: str) -> float:
    thing = scene[name]
    return float(np.prod((thing.high - thing.low)[:2]))
