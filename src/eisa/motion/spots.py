"""Poses in which a held object can be left at its destination, best first. They depend on no grasp."""

import math
from collections.abc import Iterator

import numpy as np

from eisa.geometry.footprint import Footprint
from eisa.geometry.solid import SUNK_M
from eisa.geometry.transform import UP, Array, Transform
from eisa.isa.errors import Code, Failure
from eisa.motion.hanging import hangings
from eisa.motion.nesting import nested_spots
from eisa.motion.resting import rest_rotations
from eisa.motion.situation import Destination, Load
from eisa.motion.space import Hit
from eisa.motion.stance import CLOSE_M, Stance, place
from eisa.motion.surfaces import footholds

ROOMS_M = (0.008, 0.002)  # round the object: generous first
MOST_SPOTS, MOST_WOBBLY = 400, 20
CURVE_M = 0.008  # by which a curved wall may keep an object's corners off the floor
MOST_IN_A_MESH = 40  # each is dear to try, and in a curved container the hand that misses the middle misses the rest


def find_spots(stance: Stance, load: Load, destination: Destination) -> Iterator[Transform]:
    """Raises if there is none."""
    if destination.hanging and destination.support:
        yield from (each.pose for each in hangings(stance, load, destination.support))
        return
    rotations = rest_rotations(stance, load, destination)
    if destination.positions:
        poses = [Transform(position, rotation) for position in destination.positions for rotation in rotations]
    else:
        poses = []
    if destination.support is None:
        yield from _exactly(stance, load, poses, destination.slack_m)
        return
    support, to_tool = destination.support, load.grip.inverse()
    solid = stance.cell.solid(support).moved(stance.situation.poses[support])
    local = stance.cell.solid(load.entity).vertices - stance.cell.entities[load.entity].center_of_mass_m
    center = np.array(stance.cell.entities[load.entity].center_of_mass_m)
    floors = [] if poses else footholds(stance, load, destination, rotations[0])
    height_m = -(local @ rotations[0][2]).min()
    found, blocked, fences = 0, None, stance.fences
    curved = destination.enclosed and any(shape.kind == "hull" for shape in stance.cell.entities[support].shapes)
    most = MOST_IN_A_MESH if curved and not destination.room_for else MOST_SPOTS
    behind_door = _behind_door(stance, destination)
    wobbly: list[tuple[float, float]] = []
    for room_m in ROOMS_M:
        space = stance.space(room_m, "load")
        loose = (Transform(at + UP * height_m - turn @ center, turn) for at in floors for turn in rotations)
        for pose in poses or loose:
            if behind_door and behind_door.outside_m(pose.apply(local + center)).max() > 0:
                continue
            raised = pose.shifted(UP * (room_m + CURVE_M * curved))
            if hit := space.hit_at(raised.shifted(UP * 0.003) @ to_tool):
                blocked = blocked or hit
                continue
            drop_m = stance.cell.drop_m(load.entity, raised, solid)
            spot = raised.shifted(-UP * drop_m) if math.isfinite(drop_m) else pose
            if fences.footing_m or fences.tipping_rad:
                margin_m, tipping_rad = stance.cell.footing(load.entity, spot, stance.situation.poses)
                if margin_m < fences.footing_m or tipping_rad < fences.tipping_rad:
                    wobbly.append((margin_m, tipping_rad))
                    if len(wobbly) > MOST_WOBBLY:
                        break
                    continue
            found += 1
            yield spot
            if found % most == 0:
                break
    piles = destination.enclosed and stance.cell.riders(support, stance.situation.poses)
    for spot in nested_spots(stance, load, support, floors, rotations) if (piles or not found) and not wobbly else ():
        found += 1
        yield spot
    if wobbly and not found:
        figures = "{:.4f} m and {:.3f} rad".format
        cause = f"{load.entity!r} would stand with margins of {figures(*max(wobbly))}"
        raise Failure(Code.STABILITY, f"{cause}; it needs {figures(fences.footing_m, fences.tipping_rad)}")
    if not found:
        raise _no_spot(load, destination, local, blocked)


def _behind_door(stance: Stance, destination: Destination) -> Footprint | None:
    """The outline of a region that a door shuts on. All of the load must be within that, or the door would hit it."""
    cell, region = stance.cell, destination.region
    if not (
        region and region.covered and any(cell.entities[part].kind == "door" for part in cell.family(region.owner))
    ):
        return None
    return Footprint.of(region, stance.situation.poses[region.owner])


def _no_spot(load: Load, destination: Destination, vertices: Array, blocked: Hit | None) -> Failure:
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


def _exactly(stance: Stance, load: Load, poses: list[Transform], slack_m: float) -> Iterator[Transform]:
    """A pose that just grazes a surface is met from above, within its tolerance: higher, for an arm that tilts it."""
    space, roomy, to_tool = stance.space(0.0002, "load"), stance.space(CLOSE_M, "load"), load.grip.inverse()
    blocked, higher = [], list[Transform]()
    for pose in poses:
        raised = (pose.shifted(UP * rise_m) for rise_m in np.linspace(0, 0.8 * slack_m, 5))
        clear = (each for each in raised if not space.hit_at(each @ to_tool))
        if lowest := next(clear, None):
            yield lowest
            higher += clear if roomy.hit_at(lowest @ to_tool) else ()
        else:
            blocked.append(space.hit_at(pose @ to_tool))
    yield from higher
    if len(blocked) == len(poses) and blocked[0]:
        raise blocked[0].failure(Code.GOAL_IN_COLLISION, f"at its goal {place(poses[0])}")
