"""Finds what must be open, shut or out of the way for a hand to get somewhere."""

import numpy as np

from eisa.geometry.transform import Array, Transform, rotation_about
from eisa.isa.articulation import JointRange
from eisa.scene_graph.graph import SceneGraph

GRAZE_M = 0.003  # a door and a drawer that overlap by less pass each other
HAND_M = 0.1  # ahead of a handle


def access_states(scene: SceneGraph, place: str | None) -> dict[str, str]:
    """The state that each mechanism must have for the inside of `place` to be reached."""
    states: dict[str, str] = {}
    if place is None:
        return states
    for whole in scene.manifest.lineage(place):
        thing = scene[whole]
        if scene.travel(whole) and thing.hollow:
            for other in scene.moving_parts(thing.info.parent) if thing.info.parent else ():
                low, high = sweep(scene, other)
                over = low[2] > thing.center[2] and (low < thing.center)[:2].all() and (thing.center < high)[:2].all()
                states |= {other: "closed"} if over and scene[other].hollow else {}
            states[whole] = "open"
        else:
            states |= {door: "open" for door in _doors(scene, whole) if _bars(scene, door, place)}
        states |= access_states(scene, thing.container)
    return states


def _doors(scene: SceneGraph, whole: str) -> list[str]:
    parts = [part for part in scene.moving_parts(whole) if part not in scene.controls(whole)]
    return [part for part in parts if scene[part].info.handle and not scene[part].hollow]


def _bars(scene: SceneGraph, door: str, place: str) -> bool:
    """Whether a door is in the way to a place. It is in a drawer's way only if that would run into it when shut."""
    travel = scene.travel(door)
    if travel is None or not scene.travel(place):
        return True
    shut = posed(scene, door, travel.position(0)).apply(scene[door].shape.vertices)
    low, high = sweep(scene, place)
    return bool((low + GRAZE_M < shut.max(axis=0)).all() and (shut.min(axis=0) < high - GRAZE_M).all())


def posed(scene: SceneGraph, name: str, joint_position: float) -> Transform:
    """Where a moving part is with its joint there."""
    travel = scene.travel(name)
    pose = scene[name].pose
    assert travel
    change = joint_position - scene.joints.get(travel.joint.name, 0)
    axis = np.array(travel.joint.axis)
    if travel.joint.kind == "slide":
        return pose.shifted(pose.rotation @ axis * change)
    anchor = np.array(travel.joint.anchor_m)
    turn = rotation_about(axis, change)
    return pose @ Transform(anchor - turn @ anchor, turn)


def opened_travel(travel: JointRange) -> float:
    """How far from shut a part is expected to be once it has been opened."""
    return min(travel.opening * 1.06, 2.0)


def sweep(scene: SceneGraph, name: str) -> tuple[Array, Array]:
    """The box through which a moving part goes as it opens."""
    thing = scene[name]
    travel = scene.travel(name)
    assert travel
    local = thing.pose.inverse().apply(thing.corners)
    positions = [travel.position(share * opened_travel(travel)) for share in (0, 0.5, 1.1)]
    points = np.vstack([posed(scene, name, position).apply(local) for position in positions])
    return points.min(axis=0), points.max(axis=0)


def in_the_way(scene: SceneGraph, name: str) -> list[str]:
    """The loose things that a moving part would hit."""
    low, high = sweep(scene, name)
    whole = scene.root(name)
    others = (each for each in scene.things.values() if each.loose and each.seen and each.id not in scene.held)
    hit = (each for each in others if (low < each.high).all() and (each.low < high).all())
    apart = (other.id for other in hit if other.id != whole and not scene.is_within(other.id, whole))
    return [name for name in apart if whole not in scene.beneath(name)]
