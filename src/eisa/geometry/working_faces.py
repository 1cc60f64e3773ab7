"""The faces with which a hand tool can push, and the loops through which one can be threaded."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from eisa.geometry.convex import ConvexSet, unit_circle
from eisa.geometry.silhouette import Silhouette, pieces
from eisa.geometry.transform import UP, Array, box_center, cross, norm

MOST_PARTS = 12  # the longest are looked at
FLAT_M = 0.001
LONG_M = 0.08  # a longer face is offered near each end as well
INSET_M = 0.03  # from such an end
SAME_POINT_M = 0.01
NARROWEST_LOOP_M = 0.01


class WorkingFace(NamedTuple):
    """A point on a solid that nothing of it hides along the `normal`, and the extents of the flat patch round it."""

    point: Array
    normal: Array
    size_m: Array


class Loop(NamedTuple):
    """A level way through a solid: its middle at the near rim, the direction in, and the widest rod that fits."""

    mouth: Array
    inward: Array
    width_m: float


def lying_axes(solid: ConvexSet) -> Array:
    """Columns: along the solid's longest convex part and across that, both level, and up."""
    longest = max(solid.parts, key=lambda part: norm(np.ptp(part.vertices[:, :2], axis=0)))
    headings = unit_circle(720)[:360]
    across = headings[np.ptp(longest.vertices @ headings.T, axis=0).round(6).argmin()]
    return np.column_stack([cross(across, UP), across, UP])


def working_faces(solid: ConvexSet) -> list[WorkingFace]:
    """The outermost patch of each convex part along each of the `lying_axes`, both ways. A hook's inner side is one."""
    axes = lying_axes(solid)
    faces: list[WorkingFace] = []
    parts = sorted(solid.parts, key=lambda part: -norm(np.ptp(part.vertices, axis=0)))[:MOST_PARTS]
    for part, index, sign in product(parts, range(3), (1, -1)):
        normal = sign * axes[:, index]
        local = part.vertices @ axes
        patch = local[sign * local[:, index] > (sign * local[:, index]).max() - FLAT_M]
        size_m = np.ptp(patch, axis=0)
        along = np.eye(3)[size_m.argmax()] * (size_m.max() / 2 - INSET_M)
        for shift in (0, 1, -1) if size_m.max() > LONG_M else (0,):
            point = axes @ (box_center(patch) + shift * along)
            is_new = all(face.normal @ normal < 0.5 or norm(face.point - point) > SAME_POINT_M for face in faces)
            if is_new and np.isinf(solid.cast(point + 2 * FLAT_M * normal, normal)[0]):
                faces.append(WorkingFace(point, normal, np.delete(size_m, index)))
    return faces


def loops(solid: ConvexSet, headings: Array) -> Iterator[Loop]:
    """The holes that go right through a solid, as seen along each of these level directions."""
    for inward in headings:
        view = Silhouette.of(solid, np.column_stack([cross(inward, UP), UP, -inward]))
        for hole in pieces(view.holes):
            radii_m = ndimage.distance_transform_edt(hole) * view.pixel_m
            if 2 * radii_m.max() > NARROWEST_LOOP_M:
                middle = view.points[radii_m > radii_m.max() - view.pixel_m / 2].mean(axis=0)
                rim_m = np.median(view.heights_m[ndimage.binary_dilation(hole) & view.mask])
                yield Loop(view.frame @ (*middle, rim_m), inward, float(2 * radii_m.max()))
