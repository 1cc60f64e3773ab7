"""Infers where a joint is shut: at the position that keeps the part nearest to the fixed thing that houses it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import Array, Transform
from eisa.isa.joints import Joint
from eisa.scene.body_tree import lineage, rigid_group
from eisa.scene.mechanisms.part import Extent, Inference, MovingPart
from eisa.scene.shapes import PLANE, body_pose, box_corners
from eisa.scene.solidity import solid_geoms

NEAR_M = 0.04  # the widest gap between a part and its housing
LARGEST = 3.0
THINNEST = 0.2  # times the part's length: a panel or a block beyond these is a wall or a table
CARCASS, PANELS, BLOCK = range(3)  # from the likeliest housing to the least likely
TELLING = 0.3  # of the part's travel: by this much less it must stick out at a limit, for that to overrule zero
OWN_MARGIN_M = 0.06  # by which a neighbor must fit the part better than its ancestor does, to be taken instead


class Housing(NamedTuple):
    """A housing's bounding box in a frame. `is_own` if it is the part's ancestor. The least `doubt` is likeliest."""

    frame: Transform
    box: Extent
    is_own: bool
    doubt: int


def _possible_housings(part: MovingPart, positions: list[float]) -> Iterator[Housing]:
    """The nearest solid ancestor, then the fixed bodies and the sets of panels near the part at these positions."""
    model = part.model
    parent = int(model.body_parentid[part.members[0]])
    solid = np.array(solid_geoms(model), int)
    solid = solid[model.geom_type[solid] != PLANE]
    for ancestor in (*lineage(model, parent), 0):
        if len(geoms := solid[np.isin(model.geom_bodyid[solid], rigid_group(model, ancestor))]):
            frame = body_pose(part.data, ancestor)
            yield Housing(frame, _box_round(part, geoms, frame), True, CARCASS)
            break
    fixed = solid[model.body_weldid[model.geom_bodyid[solid]] == model.body_weldid[parent]]
    length_m = part.extent.size.max()
    neighbors = set[int]()
    for position in positions:
        frame = part.placed(position)
        near = _near(part, fixed, frame)
        neighbors.update(*(lineage(model, body) for body in set(model.geom_bodyid[near].tolist())))
        panels = near[2 * model.geom_aabb[near, 3:].max(axis=1) <= LARGEST * length_m]
        yield from _neighbor(part, panels, frame, PANELS)
    for body in sorted(neighbors):
        geoms = fixed[np.isin(model.geom_bodyid[fixed], rigid_group(model, body))]
        yield from _neighbor(part, geoms, body_pose(part.data, body), CARCASS)


def _neighbor(part: MovingPart, geoms: Array, frame: Transform, doubt_if_hollow: int) -> Iterator[Housing]:
    """The box round these geoms, if they are hollow or else a block of about the part's size."""
    if not len(geoms):
        return
    model = part.model
    data = part.data
    box = _box_round(part, geoms, frame)
    length_m = part.extent.size.max()
    offsets = frame.apply(box.middle) - data.geom_xpos[geoms]
    middles = np.einsum("gij,gi->gj", data.geom_xmat[geoms].reshape(-1, 3, 3), offsets) - model.geom_aabb[geoms, :3]
    if not (np.abs(middles) <= model.geom_aabb[geoms, 3:]).all(axis=1).any():
        yield Housing(frame, box, False, doubt_if_hollow)
    elif THINNEST * length_m <= box.size.min() and box.size.max() <= LARGEST * length_m:
        yield Housing(frame, box, False, BLOCK)


def _near(part: MovingPart, geoms: Array, joint_frame: Transform) -> Array:
    """The geoms whose bounding boxes come near to the part's, with its joint frame there."""
    corners = _corners(part, geoms, joint_frame)
    gaps_m = np.maximum(corners.min(axis=1) - part.extent.high, part.extent.low - corners.max(axis=1))
    return np.asarray(geoms[gaps_m.max(axis=1) <= NEAR_M])


def _box_round(part: MovingPart, geoms: Array, frame: Transform) -> Extent:
    return Extent.of(_corners(part, geoms, frame).reshape(-1, 3))


def _corners(part: MovingPart, geoms: Array, frame: Transform) -> Array:
    """The eight corners of each geom's bounding box, in this frame."""
    return np.asarray((box_corners(part.model, part.data, geoms) - frame.position) @ frame.rotation)


def shut_by_convention(joint: Joint) -> Inference[float]:
    """The shut position where geometry does not tell: zero, or else the limit nearer to it."""
    low, high = joint.limits or (0.0, 0.0)
    if low <= 0 <= high:
        return Inference(0.0, "at zero, by convention")
    return Inference(min(low, high, key=abs), "at the limit nearer to zero, by convention")


def shut_by_geometry(part: MovingPart) -> Inference[float] | None:
    """The shut position by the likeliest housing. None if the part sticks out of each about as far at either end."""
    if part.joint.limits is None:
        return None
    usual = shut_by_convention(part.joint).value
    corners = {at: part.placed(at).apply(part.solid.vertices) for at in (usual, *part.joint.limits)}
    travel_m = max(np.linalg.norm(points - corners[usual], axis=1).max() for points in corners.values())
    readings = []
    for housing in _possible_housings(part, list(corners)):
        out_m = {at: _sticking_out_m(points, housing) for at, points in corners.items()}
        nearest = min(out_m, key=out_m.__getitem__)
        shut = nearest if out_m[usual] - out_m[nearest] > TELLING * travel_m else usual
        gain_m = max(out_m.values()) - out_m[shut]
        if gain_m > TELLING * travel_m and (housing.is_own or out_m[shut] < gain_m):
            readings.append((housing.doubt, out_m[shut] - OWN_MARGIN_M * housing.is_own, shut, gain_m))
    if not readings:
        return None
    *_, shut, gain_m = min(readings)
    return Inference(shut, f"at {shut:.3g}, where it sticks {gain_m * 1000:.0f} mm less out of its housing")


def _sticking_out_m(points: Array, housing: Housing) -> float:
    local = housing.frame.inverse().apply(points)
    return float(np.linalg.norm(local - local.clip(*housing.box), axis=1).max())
