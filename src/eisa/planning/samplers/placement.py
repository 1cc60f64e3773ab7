"""Poses in which a held object can be left at its destination, best first. They depend on no grasp."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.geometry.convex import SUNK_M
from eisa.geometry.footprint import Footprint
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.planning.collision import Collision
from eisa.planning.group import CLOSE_M, GroupState, place
from eisa.planning.samplers.nested_placement import nested_spots
from eisa.planning.samplers.stable_poses import rest_rotations
from eisa.planning.samplers.support_points import support_points
from eisa.planning.stages.hang import hangings
from eisa.planning.state import AttachedObject, Destination

ROOMS_M = (0.008, 0.002)  # round the object: generous first
MOST_SPOTS = 400
MOST_WOBBLY = 20
CURVE_M = 0.008  # by which a curved wall may keep an object's corners off the floor
MOST_IN_A_MESH = 40  # each is dear to try, and in a curved container the hand that misses the middle misses the rest


def sample_placements(group: GroupState, load: AttachedObject, destination: Destination) -> Iterator[Transform]:
    """Raises if there is none."""
    if destination.hanging and destination.support:
        yield from (each.pose for each in hangings(group, load, destination.support))
        return
    rotations = rest_rotations(group, load, destination)
    if destination.positions:
        poses = [Transform(position, rotation) for position in destination.positions for rotation in rotations]
    else:
        poses = []
    if destination.support is None:
        yield from _exactly(group, load, poses, destination.slack_m)
        return
    support = destination.support
    to_tool = load.grip.inverse()
    solid = group.scene.solid(support).moved(group.state.poses[support])
    local = group.scene.solid(load.entity).vertices - group.scene.entities[load.entity].center_of_mass_m
    center = np.array(group.scene.entities[load.entity].center_of_mass_m)
    floors = [] if poses else support_points(group, load, destination, rotations[0])
    height_m = -(local @ rotations[0][2]).min()
    found = 0
    blocked = None
    constraints = group.constraints
    curved = destination.enclosed and any(shape.kind == "hull" for shape in group.scene.entities[support].shapes)
    most = MOST_IN_A_MESH if curved and not destination.room_for else MOST_SPOTS
    behind_door = _behind_door(group, destination)
    wobbly: list[tuple[float, float]] = []
    for room_m in ROOMS_M:
        checker = group.checker(room_m, "load")
        loose = (Transform(at + UP * height_m - turn @ center, turn) for at in floors for turn in rotations)
        for pose in poses or loose:
            if behind_door and behind_door.outside_m(pose.apply(local + center)).max() > 0:
                continue
            raised = pose.shifted(UP * (room_m + CURVE_M * curved))
            if hit := checker.collision_at(raised.shifted(UP * 0.003) @ to_tool):
                blocked = blocked or hit
                continue
            drop_m = group.scene.drop_m(load.entity, raised, solid)
            spot = raised.shifted(-UP * drop_m) if math.isfinite(drop_m) else pose
            if constraints.footing_m or constraints.tipping_rad:
                margin_m, tipping_rad = group.scene.footing(load.entity, spot, group.state.poses)
                if margin_m < constraints.footing_m or tipping_rad < constraints.tipping_rad:
                    wobbly.append((margin_m, tipping_rad))
                    if len(wobbly) > MOST_WOBBLY:
                        break
                    continue
            found += 1
            yield spot
            if found % most == 0:
                break
    piles = destination.enclosed and group.scene.supported_objects(support, group.state.poses)
    for spot in nested_spots(group, load, support, floors, rotations) if (piles or not found) and not wobbly else ():
        found += 1
        yield spot
    if wobbly and not found:
        figures = "{:.4f} m and {:.3f} rad".format
        cause = f"{load.entity!r} would stand with margins of {figures(*max(wobbly))}"
        raise Failure(Code.STABILITY, f"{cause}; it needs {figures(constraints.footing_m, constraints.tipping_rad)}")
    if not found:
        raise _no_spot(load, destination, local, blocked)


def _behind_door(group: GroupState, destination: Destination) -> Footprint | None:
    """The outline of a region that a door shuts on. All of the load must be within that, or the door would hit it."""
    scene = group.scene
    region = destination.region
    if not (
        region and region.covered and any(scene.entities[part].kind == "door" for part in scene.subtree(region.owner))
    ):
        return None
    return Footprint.of(region, group.state.poses[region.owner])


def _no_spot(load: AttachedObject, destination: Destination, vertices: Array, blocked: Collision | None) -> Failure:
    size = " x ".join(f"{edge * 1000:.0f}" for edge in np.ptp(vertices, axis=0))
    start = f"there is no room {destination.worded} for {load.entity!r} ({size} mm)"
    if blocked:
        return blocked.failure(Code.NO_FREE_SPOT, f"{start}: at the best spot")
    lacks = (
        f"floor with walls round it at least {SUNK_M * 1000:g} mm high"
        if destination.enclosed
        else "surface level enough for it"
    )
    return Failure(Code.NO_FREE_SPOT, f"{start}: it has no {lacks}", entity=load.entity, support=destination.support)


def _exactly(group: GroupState, load: AttachedObject, poses: list[Transform], slack_m: float) -> Iterator[Transform]:
    """A pose that just grazes a surface is met from above, within its tolerance: higher, for an arm that tilts it."""
    checker = group.checker(0.0002, "load")
    roomy = group.checker(CLOSE_M, "load")
    to_tool = load.grip.inverse()
    blocked = []
    higher = list[Transform]()
    for pose in poses:
        raised = (pose.shifted(UP * rise_m) for rise_m in np.linspace(0, 0.8 * slack_m, 5))
        clear = (each for each in raised if not checker.collision_at(each @ to_tool))
        if lowest := next(clear, None):
            yield lowest
            higher += clear if roomy.collision_at(lowest @ to_tool) else ()
        else:
            blocked.append(checker.collision_at(pose @ to_tool))
    yield from higher
    if len(blocked) == len(poses) and blocked[0]:
        raise blocked[0].failure(Code.GOAL_IN_COLLISION, f"at its goal {place(poses[0])}")
