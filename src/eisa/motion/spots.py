"""Poses in which a held object can be left at its destination, best first. They depend on no grasp."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from eisa.geometry.footprint import UNEVEN_M, Footprint
from eisa.geometry.solid import SUNK_M, WALLED, Solid, compass
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.errors import Code, Failure
from eisa.isa.world import Region
from eisa.motion.hanging import hangings
from eisa.motion.situation import Destination, Load
from eisa.motion.space import Hit
from eisa.motion.stance import CLOSE_M, Stance, place

GRID = 15
WIDE_M = 0.4  # a support wider than this is searched around the robot's working area, not around its own middle
FLAT, LEVEL, BOWL = (math.cos(math.radians(degrees)) for degrees in (0.3, 6, 25))
ROOMS_M = (0.008, 0.002)  # round the object: generous first
MOST_SPOTS, MOST_WOBBLY, MOST_PILED = 400, 20, 60
CURVE_M = 0.008  # by which a curved wall may keep an object's corners off the floor
WITHIN_M = 0.008  # by which a spot keeps within a region, for the error in setting down
MOST_IN_A_MESH = 40  # each is dear to try, and in a curved container the hand that misses the middle misses the rest


def find_spots(stance: Stance, load: Load, destination: Destination) -> Iterator[Transform]:
    """Raises if there is none."""
    if destination.hanging and destination.support:
        yield from (each.pose for each in hangings(stance, load, destination.support))
        return
    rotations = _rotations(stance, load, destination)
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
    floors = [] if poses else footholds(stance, load, destination)
    height_m = -(local @ rotations[0][2]).min()
    found, blocked, fences = 0, None, stance.fences
    curved = destination.enclosed and any(shape.kind == "hull" for shape in stance.cell.entities[support].shapes)
    most = MOST_IN_A_MESH if curved and not destination.room_for else MOST_SPOTS
    wobbly: list[tuple[float, float]] = []
    for room_m in ROOMS_M:
        space = stance.space(room_m, "load")
        loose = (Transform(at + UP * height_m - turn @ center, turn) for at in floors for turn in rotations)
        for pose in poses or loose:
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
    for spot in _piled(stance, load, support, floors, rotations[0]) if destination.enclosed and not found else ():
        found += 1
        yield spot
    if wobbly and not found:
        figures = "{:.4f} m and {:.3f} rad".format
        cause = f"{load.entity!r} would stand with margins of {figures(*max(wobbly))}"
        raise Failure(Code.STABILITY, f"{cause}; it needs {figures(fences.footing_m, fences.tipping_rad)}")
    if not found:
        raise _no_spot(load, destination, local, blocked)


def sunk_m(stance: Stance, load: Load, spot: Transform, container: str) -> float:
    """How far below the container's rim the load would reach."""
    rim_m = stance.situation.poses[container].apply(stance.cell.solid(container).vertices)[:, 2].max()
    return float(rim_m - spot.apply(stance.cell.solid(load.entity).vertices)[:, 2].min())


def _piled(stance: Stance, load: Load, container: str, floors: list[Array], rotation: Array) -> list[Transform]:
    """On top of what a container holds, the lowest first."""
    cell, poses, space = stance.cell, stance.situation.poses, stance.space(0.001, "load")
    center, to_tool, spots = np.array(cell.entities[load.entity].center_of_mass_m), load.grip.inverse(), []
    if not cell.riders(container, poses):
        return []
    for at in floors[:MOST_PILED]:
        spot = Transform(at - rotation @ center, rotation)
        while sunk_m(stance, load, spot, container) > 2 * SUNK_M:
            if not space.hit_at(spot @ to_tool):
                spots.append(spot)
                break
            spot = spot.shifted(UP * 0.004)
    return sorted(spots, key=lambda spot: round(spot.position[2], 3))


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


def _rotations(stance: Stance, load: Load, destination: Destination) -> list[Array]:
    """The way it stood before, turned about the vertical: square with the support first, and by as little as may be."""
    if destination.rotation is not None:
        return [destination.rotation]
    if destination.keep_heading:
        return [load.rest_rotation]
    square = 0.0
    if destination.support:
        square = heading_of(stance.situation.poses[destination.support].rotation) - heading_of(load.rest_rotation)
    eighths = (square + np.arange(8) * math.pi / 4 + math.pi) % (2 * math.pi) - math.pi
    order = np.argsort(np.abs(eighths) + 2 * (np.arange(8) % 2), kind="stable")
    return [rotation_about(UP, angle) @ load.rest_rotation for angle in eighths[order]]


def heading_of(rotation: Array) -> float:
    """Of the frame's most level axis."""
    x, y, _ = rotation[:, np.abs(rotation[2]).round(2).argmin()]
    return math.atan2(y, x)


def _balanced(stance: Stance, load: Load, support: str, points: Array) -> Array:
    """Those at which the load would not tip a loose support over."""
    cell, poses = stance.cell, stance.situation.poses
    if support not in cell.movable:
        return points
    mass_kg = sum(cell.entities[name].mass_kg for name in load.grips)
    offsets = np.linalg.norm((points - cell.center(support, poses))[:, :2], axis=1)
    shifts = offsets * mass_kg / (mass_kg + cell.entities[support].mass_kg)
    return np.asarray(points[shifts < max(0.003, 0.8 * cell.footing(support, poses[support], poses)[0])])


def footholds(stance: Stance, load: Load, destination: Destination) -> list[Array]:
    """Points of the support to put the centre of mass over."""
    cell, support, enclosed = stance.cell, destination.support, destination.enclosed
    assert support is not None
    if not cell.solid(support).parts:
        return []
    standing = (cell.solid(load.entity).vertices - cell.entities[load.entity].center_of_mass_m) @ load.rest_rotation.T
    feet = standing[standing[:, 2] < standing[:, 2].min() + 0.0003]
    rolls = np.ptp(feet @ compass(16).T, axis=0).min() < -0.28 * feet[0, 2]  # it stands on a point or a line
    points = _surface(
        cell.solid(support),
        stance.situation.poses[support],
        tuple(stance.base.apply(np.array(cell.assembly.robot.body.handiest_m)).tolist()),
        round(float(np.linalg.norm(standing[:, :2], axis=1).max()), 4),
        level=BOWL if enclosed else FLAT if rolls else LEVEL,
        enclosed=enclosed,
        packing=destination.room_for > 0,
        region=(region, stance.situation.poses[region.owner]) if (region := destination.region) else None,
    )
    return list(_balanced(stance, load, support, points))


@lru_cache(maxsize=32)
def _surface(
    shape: Solid,
    pose: Transform,
    handy: Sequence[float],
    radius_m: float,
    *,
    level: float,
    enclosed: bool,
    packing: bool,
    region: tuple[Region, Transform] | None,
) -> Array:
    """Where a support bears something of this radius, best first. The pick and the place both ask, and so share it."""
    solid, frame = shape.moved(pose), rotation_about(UP, heading_of(pose.rotation))
    low, high = (solid.vertices @ frame).min(axis=0), (solid.vertices @ frame).max(axis=0)
    footprint = Footprint.of(*region) if region else None
    if footprint:
        outline = (footprint.corners @ frame)[:, :2]
        low[:2], high[:2] = outline.min(axis=0), outline.max(axis=0)
    wide = (high - low) > WIDE_M
    middle = np.where(wide, np.clip(handy @ frame, low, high), (low + high) / 2)
    shares = np.linspace(-1, 1, GRID + 2)[1:-1]
    xs, ys = (middle[k] + shares * min(WIDE_M, (high - low)[k] / 2) for k in range(2))
    origins = np.column_stack([xs.repeat(GRID), np.tile(ys, GRID), np.full(GRID**2, high[2] + 0.01)]) @ frame.T

    spans = solid.spans(origins, -UP)
    buried = (spans.enter[:, None] < spans.enter[..., None] - 1e-4) & (
        spans.leave[:, None] > spans.enter[..., None] - 0.01
    )
    rows, parts = np.nonzero(np.isfinite(spans.enter) & (spans.enter_normal[..., 2] > level) & ~buried.any(axis=2))
    points = np.unique((origins[rows] - UP * spans.enter[rows, parts, None]).round(5), axis=0)
    if footprint:
        inset_m = min(WITHIN_M, -float(footprint.outside_m(footprint.middle)) / 2)
        points = points[
            (footprint.outside_m(points) < -inset_m) & (np.abs(points[:, 2] - footprint.floor[2]) < UNEVEN_M)
        ]
    if enclosed:
        points = points[solid.encloses(points + UP * (SUNK_M + 0.001)) >= WALLED]
        if len(points):  # a handle or a spout puts the middle of the whole off that of the hollow
            middle = np.where(wide, middle, ((points @ frame).min(axis=0) + (points @ frame).max(axis=0)) / 2)

    ring = compass(8) @ frame.T
    borne = np.zeros(len(points), int)  # how many rings round the point, each wider, lie on the support
    for index, ring_m in enumerate((0.003, min(0.008, radius_m), 0.6 * radius_m, radius_m + 0.005)):
        left = borne == index
        drops = solid.cast((points[left, None] + (ring * ring_m + UP * 0.002)).reshape(-1, 3), -UP)
        borne[left] += (drops < 0.004).reshape(-1, len(ring)).all(axis=1)
    points, borne = points[borne > 0], borne[borne > 0]
    off_middle = np.linalg.norm((points @ frame - middle)[:, :2], axis=1)
    packing = packing and not wide[:2].all()  # fill from the edge, to leave room for those to come
    costs = np.where(packing & (borne == 4), -off_middle, off_middle) - borne
    if enclosed:
        costs += points[:, 2] - low[2]
    return np.asarray(points[np.argsort(costs.round(5), kind="stable")])
