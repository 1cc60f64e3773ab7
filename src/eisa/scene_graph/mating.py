"""How one thing of the scene graph goes together with another: as a peg and a hole, or as a lid and a mouth."""

import numpy as np

from eisa.geometry.fits import SNUG_M, Fit, fits, least_engagement_m
from eisa.geometry.mouth import COVERED, SEATED_M
from eisa.scene_graph.graph import SceneGraph
from eisa.scene_graph.scene_object import SceneObject

OVERLAP_M = 0.0025  # of the bounding boxes of two things that are engaged, at the least
SHORT_OF_SEAT_M = 0.005
NARROWEST = 0.9  # a lid, over the width of its mouth
WIDEST = 1.5


def fits_of(part: SceneObject, mate: SceneObject) -> tuple[Fit, ...]:
    """The ways in which the part goes into a hole of its mate, or over a peg of it."""
    return fits(part.shape, mate.shape) if part.shape.parts and mate.shape.parts else ()


def fits_snugly(part: SceneObject, mate: SceneObject) -> bool:
    """Whether the mate has a hole or a slot that guides the part."""
    return any(not fit.over and fit.clearance_m < SNUG_M for fit in fits_of(part, mate))


def is_engaged(part: SceneObject, mate: SceneObject, *, seated: bool = False) -> bool:
    """Whether the part is seen to be inserted into its mate, or over it; if `seated`, all the way."""
    if not (part.seen and mate.seen and part.shape.parts and mate.shape.parts):
        return False
    if (np.minimum(part.high, mate.high) - np.maximum(part.low, mate.low)).min() < OVERLAP_M:
        return False
    found = fits_of(part, mate)
    pose = mate.pose.inverse() @ part.pose
    engaged = (fit for fit in found if fit.engagement_m(pose) >= least_engagement_m(fit, found))
    return any(not seated or fit.engagement_m(pose) > fit.full_m - SHORT_OF_SEAT_M for fit in engaged)


def mates_of(name: str, scene: SceneGraph) -> list[str]:
    """What a thing is inserted into or over, other than what would go along with it."""
    own = (name, *scene.supported_objects(name))
    return [other.id for other in scene.things.values() if other.id not in own and is_engaged(scene[name], other)]


def spans_mouth(cover: SceneObject, container: SceneObject) -> bool:
    """Whether the container stands open, and the cover is about wide enough to rest on its rim."""
    return _width_ratio(cover, container) > NARROWEST


def is_lid_for(cover: SceneObject, container: SceneObject) -> bool:
    """Whether the cover spans the container's mouth, and not by far."""
    return NARROWEST < _width_ratio(cover, container) < WIDEST


def nests(upper: SceneObject, lower: SceneObject) -> bool:
    """Whether two containers are so alike that one stacks on the other by sinking partly into it, as bowls do."""
    return upper.hollow and lower.loose and is_lid_for(upper, lower)


def _width_ratio(cover: SceneObject, container: SceneObject) -> float:
    """The cover's width over that of the container's mouth, or 0 if that has none."""
    mouth = container.mouth if container.hollow else None
    if mouth is None:
        return 0.0
    return float(np.sort(cover.size_m)[1] / (2 * np.linalg.norm(mouth.rim - mouth.center, axis=1).min()))


def is_covering(cover: SceneObject, container: SceneObject) -> bool:
    """Whether the cover is seen to close the container's mouth."""
    if not (cover.seen and container.seen and container.mouth):
        return False
    mouth = container.mouth
    return mouth.covered_share(cover.solid) >= COVERED and mouth.edge_gap_m(cover.solid) <= SEATED_M
