"""Placements of an object that is to be turned: with the heading that is asked for, and where it stood if it can be."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, unit_circle
from eisa.geometry.footprint import UNEVEN_M, Footprint
from eisa.geometry.orientation import Aim
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers import sample_any_placements
from eisa.planning.samplers.protocols import in_turn
from eisa.planning.samplers.stable_poses import rest_rotations
from eisa.planning.samplers.support_points import WITHIN_M, support_points
from eisa.planning.stability import corners_of
from eisa.planning.state import AttachedObject

LEVEL_M = 0.001  # by which the support may rise or fall under the load
MAX_SPOTS = 60  # for a heading that differs from spot to spot


def sample_oriented_placements(
    aim: Aim, group: GroupState, load: AttachedObject, destination: Destination
) -> Iterator[Transform]:
    """Resting poses the way up of the load's `rest_rotation`, and with the aim's heading if it has one."""
    if aim.side is not None and aim.target is None:
        destination = replace(destination, rotation=_headed(aim, load, np.zeros(3)))
    if destination.positions:
        if aim.target is not None:
            destination = replace(destination, rotation=_headed(aim, load, destination.positions[0]))
        return sample_any_placements(group, load, destination)
    anywhere = partial(sample_any_placements, group, load, destination)
    if aim.target is not None:
        anywhere = partial(_toward_target, aim, group, load, destination)
    return in_turn([partial(_in_place, aim, group, load, destination), anywhere])


def _headed(aim: Aim, load: AttachedObject, center: Array) -> Array:
    return np.asarray(rotation_about(UP, aim.turn_rad(load.rest_rotation, center)) @ load.rest_rotation)


def _in_place(aim: Aim, group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    if (spot := spot_below(group, load, destination)) is not None:
        with suppress(Failure):  # the other spots say better why there is no room
            yield from _over(aim, group, load, destination, spot)


def _toward_target(aim: Aim, group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    spots = support_points(group, load, destination, load.rest_rotation)[:MAX_SPOTS]
    if not spots:
        cause = f"there is no room {destination.worded} for {load.entity!r}: it has no surface level enough for it"
        raise Failure(Code.NO_FREE_SPOT, cause, entity=load.entity, support=destination.support)
    return in_turn(partial(_over, aim, group, load, destination, spot) for spot in spots)


def _over(
    aim: Aim, group: GroupState, load: AttachedObject, destination: Destination, spot: Array
) -> Iterator[Transform]:
    rotation = None if aim.side is None else _headed(aim, load, spot)
    return sample_placements_over(spot, group, load, replace(destination, rotation=rotation))


def sample_placements_over(
    spot: Array, group: GroupState, load: AttachedObject, destination: Destination
) -> Iterator[Transform]:
    """The best pose at each heading that will do, with the center of mass over this point of the support."""
    center = np.array(group.scene.entities[load.entity].center_of_mass_m)
    rotations = rest_rotations(group, load, replace(destination, positions=()))
    height_m = -corners_of(group.scene, load.entity, rotations[0])[:, 2].min()

    def best(rotation: Array) -> Iterator[Transform]:
        position = spot + UP * height_m - rotation @ center
        yield next(sample_any_placements(group, load, replace(destination, positions=(position,), rotation=rotation)))

    return in_turn(partial(best, rotation) for rotation in rotations)


def spot_below(group: GroupState, load: AttachedObject, destination: Destination) -> Array | None:
    """The point of the destination that the load is over, if the load would rest there wholly on level ground."""
    scene = group.scene
    poses = group.state.poses
    assert destination.support
    solid = scene.solid(destination.support).moved(poses[destination.support])
    center = scene.center(load.entity, poses)
    radius_m = np.linalg.norm(corners_of(scene, load.entity, load.rest_rotation)[:, :2], axis=1).max()
    drops_m = solid.cast(np.vstack([center, center + unit_circle(8) * radius_m]), -UP)
    if not np.isfinite(drops_m).all() or np.ptp(drops_m) > LEVEL_M or destination.support in scene.movable:
        return None
    spot: Array = center - UP * drops_m[0]
    if destination.enclosed and solid.encloses(spot[None] + UP * (SUNK_M + 0.001))[0] < WALLED:
        return None
    if region := destination.region:
        footprint = Footprint.of(region, poses[region.owner])
        if footprint.outside_m(spot) > -WITHIN_M or abs(spot[2] - footprint.floor[2]) > UNEVEN_M:
            return None
    return spot
