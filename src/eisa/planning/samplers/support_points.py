"""Where a support can bear a load: its upward surfaces, found by rays."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from eisa.geometry.convex import SUNK_M, WALLED, ConvexSet, unit_circle
from eisa.geometry.footprint import UNEVEN_M, Footprint
from eisa.geometry.transform import UP, Array, Transform, rotation_about
from eisa.isa.world import Region
from eisa.planning.destination import Destination
from eisa.planning.group import GroupState
from eisa.planning.samplers.stable_poses import heading_of
from eisa.planning.stability import corners_of, rolls
from eisa.planning.state import AttachedObject

GRID = 15
WIDE_M = 0.4  # a support wider than this is searched around the robot's working area, not around its own middle
FLAT, LEVEL, BOWL = (math.cos(math.radians(degrees)) for degrees in (0.3, 6, 25))
WITHIN_M = 0.008  # by which a spot keeps within a region, for the error in setting down


def _balanced(group: GroupState, load: AttachedObject, support: str, points: Array) -> Array:
    """Those at which the load would not tip a loose support over."""
    scene = group.scene
    poses = group.state.poses
    if support not in scene.movable:
        return points
    mass_kg = sum(scene.entities[name].mass_kg for name in load.grips)
    offsets = np.linalg.norm((points - scene.center(support, poses))[:, :2], axis=1)
    shifts = offsets * mass_kg / (mass_kg + scene.entities[support].mass_kg)
    return np.asarray(points[shifts < max(0.003, 0.8 * scene.static_margins(support, poses[support], poses)[0])])


def support_points(group: GroupState, load: AttachedObject, destination: Destination, rotation: Array) -> list[Array]:
    """Points of the support to put the center of mass over, with the load turned so."""
    scene = group.scene
    support = destination.support
    enclosed = destination.enclosed
    assert support is not None
    if not scene.solid(support).parts:
        return []
    standing = corners_of(scene, load.entity, rotation)
    points = _surface(
        scene.solid(support),
        group.state.poses[support],
        tuple(group.base.apply(np.array(scene.assembly.robot.body.workspace_center_m)).tolist()),
        round(float(np.linalg.norm(standing[:, :2], axis=1).max()), 4),
        level=BOWL if enclosed else FLAT if rolls(standing) else LEVEL,
        enclosed=enclosed,
        packing=destination.room_for > 0,
        region=(region, group.state.poses[region.owner]) if (region := destination.region) else None,
    )
    return list(_balanced(group, load, support, points))


@lru_cache(maxsize=32)
def _surface(
    shape: ConvexSet,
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
    solid = shape.moved(pose)
    frame = rotation_about(UP, heading_of(pose.rotation))
    low = (solid.vertices @ frame).min(axis=0)
    high = (solid.vertices @ frame).max(axis=0)
    footprint = Footprint.of(*region) if region else None
    if footprint:
        outline = (footprint.corners @ frame)[:, :2]
        low[:2] = outline.min(axis=0)
        high[:2] = outline.max(axis=0)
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

    ring = unit_circle(8) @ frame.T
    borne = np.zeros(len(points), int)  # how many rings round the point, each wider, lie on the support
    for index, ring_m in enumerate((0.003, min(0.008, radius_m), 0.6 * radius_m, radius_m + 0.005)):
        left = borne == index
        drops = solid.cast((points[left, None] + (ring * ring_m + UP * 0.002)).reshape(-1, 3), -UP)
        borne[left] += (drops < 0.004).reshape(-1, len(ring)).all(axis=1)
    points = points[borne > 0]
    borne = borne[borne > 0]
    off_middle = np.linalg.norm((points @ frame - middle)[:, :2], axis=1)
    packing = packing and not wide[:2].all()  # fill from the edge, to leave room for those to come
    costs = np.where(packing & (borne == 4), -off_middle, off_middle) - borne
    if enclosed:
        costs += points[:, 2] - low[2]
    return np.asarray(points[np.argsort(costs.round(5), kind="stable")])
