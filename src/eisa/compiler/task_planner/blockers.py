"""Chooses the things to move out of the way of a refused call, and their order."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence

from eisa.geometry.transform import norm
from eisa.isa.errors import Code, Error
from eisa.isa.rejection import Rejection
from eisa.scene_graph.graph import SceneGraph

OF_THE_OBJECT = (Code.TOO_WIDE, Code.TOO_HEAVY, Code.TOO_WEAK)  # which no rearrangement of the scene mends
MAX_STATES = 5000  # sets of removed things that the search for an order looks at


def is_of_the_scene(error: Error) -> bool:
    """Whether a refusal might be mended by moving other things."""
    return error.matches("PLANNING") and not error.matches(*OF_THE_OBJECT)


def blockers(error: Error, scene: SceneGraph, kept: Collection[str]) -> list[str]:
    """Those that free a grasp, or else the one that the refusal names. Nothing that is `kept` is among them."""
    rejection = Rejection.of(error)
    named = (name for name in (rejection.blocker, *rejection.pair) if name and name in scene.things)
    return grasp_blockers(error, scene, kept) or [name for name in named if may_move(name, scene, kept)][:1]


def grasp_blockers(error: Error, scene: SceneGraph, kept: Collection[str]) -> list[str]:
    """The fewest things whose removal frees a grasp, in an order in which each has room for the hand by its turn."""
    rejection = Rejection.of(error)
    if not rejection.entity or not rejection.obstructions:
        return []
    movable = {name for name in scene.things if may_move(name, scene, kept)}
    return removal_order(rejection.entity, rejection.obstructions, scene, movable)


def may_move(name: str, scene: SceneGraph, kept: Collection[str]) -> bool:
    """Whether it is loose, and neither it nor what would go along with it is to be kept."""
    return scene[name].loose and not any(each in kept for each in (name, *scene.supported_objects(name)))


def removal_order(
    entity: str, obstructions: Mapping[str, Sequence[Sequence[str]]], scene: SceneGraph, movable: Collection[str]
) -> list[str]:
    """The shortest order of removals that frees another grasp of the entity, by breadth-first search. Empty if none."""
    wanted = [frozenset(names) for names in obstructions.get(entity, ()) if names]
    mentioned = dict.fromkeys(name for sets in obstructions.values() for names in sets for name in names)
    candidates = [name for name in mentioned if name in movable and name != entity]
    on_top = {name: {each for each in scene.resting_on(name) if scene[each].container != name} for name in candidates}
    candidates += sorted({each for above in on_top.values() for each in above if each in movable} - {*candidates})
    queue = deque([list[str]()])
    seen = set[frozenset[str]]()
    while queue and len(seen) < MAX_STATES:
        order = queue.popleft()
        gone = frozenset(order)
        if any(names <= gone for names in wanted):
            return order
        for name in candidates:
            is_free = any(gone.issuperset(names) for names in obstructions.get(name, [()]))
            if is_free and name not in gone and gone >= on_top.get(name, set()) and gone | {name} not in seen:
                seen.add(gone | {name})
                queue.append([*order, name])
    return []


def occupants(error: Error, place: str, scene: SceneGraph, kept: Collection[str]) -> list[str]:
    """What may be moved from a place that is too full: the refusal's blocker, and then from the middle outward."""
    if scene[place].wide and not scene[place].hollow:
        return []
    blocker = Rejection.of(error).blocker
    there = (name for name in scene.resting_on(place) if may_move(name, scene, kept))
    middle = scene[place].center
    return sorted(there, key=lambda name: (name != blocker, round(norm((scene[name].center - middle)[:2]), 4)))
