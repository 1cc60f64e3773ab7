"""Placements in a container at which a load does not reach the floor: on the contents, or wedged between the walls."""

from collections.abc import Callable

import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, unit_circle
from eisa.geometry.transform import UP, Array, Transform
from eisa.planning.group import GroupState
from eisa.planning.state import AttachedObject

MOST_FLOORS = 24
MOST_TURNED = 3
STEPS_M = (0.004, 0.0005)  # coarse, and then fine
MOST_SLIDES = 40
SETTLING_M = 0.001  # less than the height at which lowering turns into feeling for the support
CLEARANCE_M = 0.0001  # between steep walls, a little clearance is a great height


def sunk_m(group: GroupState, load: AttachedObject, spot: Transform, container: str) -> float:
    """How far below the container's rim the load would reach."""
    rim_m = group.state.poses[container].apply(group.scene.solid(container).vertices)[:, 2].max()
    return float(rim_m - spot.apply(group.scene.solid(load.entity).vertices)[:, 2].min())


def sample_nested_placements(
    group: GroupState, load: AttachedObject, container: str, floors: list[Array], rotations: list[Array]
) -> list[Transform]:
    """Placements over those `floors` that have walls round them, as deep as the load gets when lowered from the rim.

    The deepest come first. On contents, only the best few are tried in more than one of the `rotations`.
    """
    scene = group.scene
    checker = group.checker(CLEARANCE_M, "load")
    to_tool = load.grip.inverse()
    center = np.array(scene.entities[load.entity].center_of_mass_m)
    walls = scene.solid(container).moved(group.state.poses[container])

    def is_free(spot: Transform) -> bool:
        return not checker.collision_at(spot @ to_tool)

    def deepest(floor: Array, rotation: Array) -> Transform | None:
        spot = Transform(floor - rotation @ center, rotation)
        spot = spot.shifted(UP * (sunk_m(group, load, spot, container) - 2 * SUNK_M))
        found = None
        for step_m in STEPS_M:
            while is_free(spot) and spot.apply(center)[2] > floor[2]:
                found = spot
                spot = spot.shifted(-UP * step_m)
            if found is None:
                break
            spot = found
        return found

    points = np.reshape(floors[:MOST_FLOORS], (-1, 3))
    points = points[walls.encloses(points + UP * (SUNK_M + 0.001)) >= WALLED] if len(points) else points
    found = [(floor, spot) for floor in points if (spot := deepest(floor, rotations[0]))]
    found.sort(key=lambda pair: round(pair[1].position[2], 4))
    if not found or scene.supported_objects(container, group.state.poses):
        turned = [spot for floor, _ in found[:MOST_TURNED] for turn in rotations[1:] if (spot := deepest(floor, turn))]
        return sorted([*(spot for _, spot in found), *turned], key=lambda spot: round(spot.position[2], 3))
    # Between bare walls it will slide to the deepest place, so the hand must have room there.
    wedged = [_slid_down(is_free, spot) for turn in rotations if (spot := deepest(found[0][0], turn))]
    lowest_m = min(spot.position[2] for spot in wedged)
    return [
        Transform(np.append(spot.position[:2], lowest_m), spot.rotation)
        for spot in wedged
        if spot.position[2] < lowest_m + SETTLING_M
    ]


def _slid_down(is_free: Callable[[Transform], bool], spot: Transform) -> Transform:
    """As deep as it gets by small steps down and sideways."""
    steps = STEPS_M[-1] * (np.vstack([np.zeros(3), unit_circle(8)]) - UP)
    for _ in range(MOST_SLIDES):
        if (lower := next(filter(is_free, map(spot.shifted, steps)), None)) is None:
            break
        spot = lower
    return spot
