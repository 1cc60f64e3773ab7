"""The fixed things that may house a moving part, wherever the file's tree of bodies puts them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eisa.geometry.convex import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.scene.body_tree import lineage, rigid_group
from eisa.scene.mechanisms.part import Extent, MovingPart
from eisa.scene.shapes import PLANE, body_pose
from eisa.scene.solidity import solid_geoms

NEAR_M = 0.04  # the widest gap between a part and its housing
LARGEST = 3.0
THINNEST = 0.2  # times the part's length: a panel or a block beyond these is a wall or a table
CARCASS, PANELS, BLOCK = range(3)  # from the likeliest housing to the least likely


class Housing(NamedTuple):
    """A box in a frame. `is_own` if it is round an ancestor of the part. The least `doubt` is the likeliest."""

    frame: Transform
    box: Extent
    is_own: bool
    doubt: int


def possible_housings(part: MovingPart, positions: list[float]) -> Iterator[Housing]:
    """The nearest solid ancestor, then the fixed bodies and the sets of panels near the part at these positions."""
    model = part.model
    data = part.data
    parent = int(model.body_parentid[part.members[0]])
    solid = np.array(solid_geoms(model), int)
    solid = solid[model.geom_type[solid] != PLANE]
    for ancestor in (*lineage(model, parent), 0):
        if len(geoms := solid[np.isin(model.geom_bodyid[solid], rigid_group(model, ancestor))]):
            frame = body_pose(data, ancestor)
            yield Housing(frame, _box_round(part, geoms, frame), True, CARCASS)
            break
    fixed = solid[model.body_weldid[model.geom_bodyid[solid]] == model.body_weldid[parent]]
    length_m = part.extent.size.max()
    neighbours = set[int]()
    for position in positions:
        frame = part.placed(position)
        near = _near(part, fixed, frame)
        neighbours.update(*(lineage(model, body) for body in set(model.geom_bodyid[near].tolist())))
        panels = near[2 * model.geom_aabb[near, 3:].max(axis=1) <= LARGEST * length_m]
        yield from _neighbour(part, panels, frame, PANELS)
    for body in sorted(neighbours):
        geoms = fixed[np.isin(model.geom_bodyid[fixed], rigid_group(model, body))]
        yield from _neighbour(part, geoms, body_pose(data, body), CARCASS)


def _neighbour(part: MovingPart, geoms: Array, frame: Transform, doubt_if_hollow: int) -> Iterator[Housing]:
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
    """Those whose boxes come near to the part's, with its joint frame there."""
    corners = _corners(part, geoms, joint_frame)
    gaps_m = np.maximum(corners.min(axis=1) - part.extent.high, part.extent.low - corners.max(axis=1))
    return np.asarray(geoms[gaps_m.max(axis=1) <= NEAR_M])


def _box_round(part: MovingPart, geoms: Array, frame: Transform) -> Extent:
    return Extent.of(_corners(part, geoms, frame).reshape(-1, 3))


def _corners(part: MovingPart, geoms: Array, frame: Transform) -> Array:
    """The eight of each geom's box, in this frame."""
    boxes = part.model.geom_aabb[geoms, None]
    data = part.data
    own = boxes[..., :3] + CUBE * boxes[..., 3:]
    world = np.einsum("gij,gcj->gci", data.geom_xmat[geoms].reshape(-1, 3, 3), own) + data.geom_xpos[geoms, None]
    return np.asarray((world - frame.position) @ frame.rotation)
