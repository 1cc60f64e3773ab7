"""Grounds spatial relations: filters objects by where they are, as in "on the plate" or "between the cups"."""

from collections.abc import Mapping
from itertools import product

from eisa.geometry.transform import UP, cross, norm
from eisa.scene_graph.graph import AXES, SceneGraph
from eisa.scene_graph.mating import is_engaged
from eisa.scene_graph.scene_object import SceneObject

NEAR_M = 0.2
AS_NEAR = 1.35  # a thing this much further off than the nearest is still as good as it


def located(
    relation: str,
    found: list[str],
    others: list[list[str]],
    scene: SceneGraph,
    put: Mapping[str, str],
    within: bool | None = None,
) -> list[str]:
    """Those of `found` in this relation to one of `others`, or between its two lists. `put` is where objects were sent.

    `within` says whether a side is a part of the other, where the words tell.
    """
    pairs = [(scene[name], scene[other]) for name in found for other in others[0] if name != other]
    if relation == "between":
        ends = [(scene[a], scene[b]) for a, b in product(others[0], others[-1]) if a != b]
        return [name for name in found if any(_between(scene[name], *each) for each in ends)]
    if relation in ("on", "in", "from", "off", "of", "at", "across", "bottom"):
        borne = _among(found, _borne(relation, pairs, scene, put))
        borne = borne or _among(found, [a.id for a, b in pairs if a.loose and relation != "of" and is_engaged(a, b)])
        return borne or (located("next_to", found, others, scene, put) if relation == "at" else [])
    if relation == "with":
        return _among(found, [a.id for a, b in pairs if _rests(b, a, scene)])
    if relation in ("under", "over"):
        return _among(found, [a.id for a, b in pairs if (_over(b, a) if relation == "under" else _over(a, b))])
    upon = [(a, b) for a, b in pairs if _rests(a, b, scene)]
    if relation in (*AXES, "middle") and (bool(upon) if within is None else within):
        if relation == "middle":
            return _nearest({a.id: norm((a.center - b.center)[:2]) for a, b in upon if _central(a, b)})
        return _among(found, [a.id for a, b in upon if (a.center - b.center) @ scene.axis(relation) > 0])
    pairs = [(a, b) for a, b in pairs if b.id not in scene.beneath(a.id) and a.id not in scene.beneath(b.id)]
    if relation in AXES:
        return _among(found, [a.id for a, b in pairs if _to_the(relation, a, b, scene)])
    gaps: dict[str, float] = {}
    for a, b in pairs:
        gaps[a.id] = min(gaps.get(a.id, 1e9), a.gap_m(b) + a.radius_m)
    if relation == "farthest":
        return [name for name, gap_m in gaps.items() if gap_m > max(gaps.values()) - 0.015]
    if relation == "closest":
        return [name for name, gap_m in gaps.items() if gap_m < min(gaps.values()) + 0.015]
    near = {name: gap_m for name, gap_m in gaps.items() if gap_m < NEAR_M + 2 * scene[name].radius_m}
    return _nearest(near) if relation == "next_to" else []


def _borne(
    relation: str, pairs: list[tuple[SceneObject, SceneObject]], scene: SceneGraph, put: Mapping[str, str]
) -> list[str]:
    """The first of each pair that is on, in or part of the second. What is in a chest's drawer is less on the chest."""
    direct = [a.id for a, b in pairs if put.get(a.id) == b.id or _rests(a, b, scene)]
    inside = [a.id for a, b in pairs if scene.is_within(a.id, b.id)]
    apt = [name for name in direct if (name in inside) == (relation != "on")]
    if relation in ("on", "in", "bottom") and apt and inside:
        return apt
    stacked = [a.id for a, b in pairs if b.id in scene.beneath(a.id) and not (a.container and relation == "on")]
    return direct + stacked if relation != "on" or any(b.wide for _, b in pairs) else direct or stacked


def is_at(place: str, name: str, scene: SceneGraph) -> bool:
    """Whether a thing is on that side of the robot or at that part of its support, with no other to compare it to."""
    thing = scene[name]
    whole = scene[scene.root(name)]
    if place in ("left", "right"):
        return bool((thing.center - scene.base.position) @ scene.axis(place) > 0)
    if not whole.support:
        return False
    support = scene[whole.support]
    if place in ("top", "bottom"):
        raised = bool(support.loose or len(scene.beneath(whole.id)) > 2 or thing.center[2] > whole.center[2])
        return raised if place == "top" else bool(scene.resting_on(name)) or not raised
    if place == "middle":
        return _central(thing, support)
    return bool((thing.center - support.center) @ scene.axis(place) > 0)


def _among(found: list[str], chosen: list[str]) -> list[str]:
    return [name for name in found if name in chosen]


def _nearest(distances_m: dict[str, float]) -> list[str]:
    return [name for name, each in distances_m.items() if each <= AS_NEAR * min(distances_m.values()) + 0.005]


def _rests(thing: SceneObject, other: SceneObject, scene: SceneGraph) -> bool:
    """Whether an object is on another, in it, or a part of it."""
    if other.id in scene.regions:
        return thing.loose and scene.is_in_region(thing.id, other.id)
    part = other.id in scene.manifest.lineage(thing.id)
    return part or scene.is_on(thing.id, other.id) or scene.is_within(thing.id, other.id)


def _over(thing: SceneObject, other: SceneObject) -> bool:
    overlap = (thing.low < other.high)[:2].all() and (other.low < thing.high)[:2].all()
    return bool(overlap and thing.center[2] > other.center[2] and (other.support or other.info.parent))


def _central(thing: SceneObject, other: SceneObject) -> bool:
    return bool((abs(thing.center - other.center) < (other.high - other.low) / 4)[:2].all())


def _to_the(side: str, thing: SceneObject, other: SceneObject, scene: SceneGraph) -> bool:
    direction = scene.axis(side)
    offset = thing.center - other.center
    across = cross(UP, direction)
    return (
        float(offset @ direction)
        > max(other.reach_m(direction), abs(float(offset @ across)) - other.reach_m(across)) / 2
    )


def _between(thing: SceneObject, first: SceneObject, second: SceneObject) -> bool:
    axes = (1, 1, 1 if _over(first, second) or _over(second, first) else 0)  # as in a chest of drawers
    line = (second.center - first.center) * axes
    offset = (thing.center - first.center) * axes
    share = float(offset @ line) / max(norm(line) ** 2, 1e-9)
    return bool(0.1 < share < 0.9 and norm(offset - share * line) < 0.3 * norm(line))
