"""Which of a mechanism's solid geoms are its handle: by a name if there is one, and otherwise by shape."""

from collections.abc import Iterable, Iterator

import mujoco
import numpy as np

from eisa.scene.mechanisms.part import Inference, MovingPart
from eisa.scene.shapes import MESH, box_corners, geom_pose

Handle = Inference[list[int]]
PROTRUSION_M = 0.012  # the least that fingertips can hold
THICKEST_M = 0.06
HUB_M = 0.02  # from a hinge, within which a grasp has no lever
VISUAL_SLACK_M = 0.015  # by which a solid geom may stick out of the visual one that it stands for


def named_handle(model: mujoco.MjModel, data: mujoco.MjData, members: list[int], solid: list[int]) -> Handle | None:
    """The handle that a name points to. `knob` may name only a piece of the part, since it is also a kind of part."""
    for word in ("handle", "knob"):
        for geoms, source in _named_geoms(model, data, members, solid, word):
            if geoms and (word == "handle" or len(geoms) < len(solid)):
                return Inference(geoms, f"{word!r} is in the name of {source}")
    return None


def _named_geoms(
    model: mujoco.MjModel, data: mujoco.MjData, members: list[int], solid: list[int], word: str
) -> Iterator[tuple[list[int], str]]:
    """The solid geoms that each sort of name points to, the most direct first."""
    yield [geom for geom in solid if word in model.geom(geom).name.lower()], "a geom"
    yield [geom for geom in solid if word in model.body(model.geom_bodyid[geom]).name.lower()], "a body"
    for site in np.flatnonzero(np.isin(model.site_bodyid, members)):
        if solid and word in model.site(site).name.lower():
            distances = np.linalg.norm(data.geom_xpos[solid] - data.site_xpos[site], axis=1)
            yield [solid[distances.argmin()]], "a site at it"
    own = np.flatnonzero(np.isin(model.geom_bodyid, members)).tolist()
    labeled = [geom for geom in own if word in _labels(model, geom)]
    yield [geom for geom in labeled if geom in solid], "its mesh or material"
    covered = [geom for geom in solid if any(_covers(model, data, visual, geom) for visual in labeled)]
    yield covered, "a visual geom that covers it, or of that one's mesh or material"


def _labels(model: mujoco.MjModel, geom: int) -> str:
    names = [model.geom(geom).name]
    if model.geom_type[geom] == MESH:
        names.append(model.mesh(model.geom_dataid[geom]).name)
    if model.geom_matid[geom] >= 0:
        names.append(model.material(model.geom_matid[geom]).name)
    return " ".join(names).lower()


def _covers(model: mujoco.MjModel, data: mujoco.MjData, visual: int, geom: int) -> bool:
    offsets = geom_pose(data, visual).inverse().apply(box_corners(model, data, [geom])[0]) - model.geom_aabb[visual, :3]
    return bool((np.abs(offsets) <= model.geom_aabb[visual, 3:] + VISUAL_SLACK_M).all())


def protruding_handle(part: MovingPart, faces: Iterable[tuple[int, int]]) -> Handle | None:
    """A bar, loop or knob that stands protruding of the first of these faces to have one, less the posts that bear it.

    A face is an axis of the joint frame and a side of it, as for `MovingPart.relief`.
    """
    body = max(part.extents, key=lambda geom: np.sort(part.extents[geom].size)[1:].prod())  # is no handle edge on
    for axis, side in faces:
        relief = part.relief(axis, side)
        if not np.isfinite(relief).any():
            continue
        face_m = np.median(relief[np.isfinite(relief)])
        tops_m = {geom: max(side * box.low[axis], side * box.high[axis]) - face_m for geom, box in part.extents.items()}
        protruding = [
            geom
            for geom, box in part.extents.items()
            if geom != body and tops_m[geom] >= PROTRUSION_M and np.delete(box.size, axis).min() <= THICKEST_M
        ]
        if protruding:
            height_m = max(tops_m[geom] for geom in protruding)
            outer = [geom for geom in protruding if side * part.extents[geom].middle[axis] - face_m > 0.55 * height_m]
            return Inference(outer or protruding, f"it stands {height_m * 1000:.0f} mm proud of the face")
    return None


def off_axis(part: MovingPart, handle: Handle) -> Handle | None:
    """A hinged part's handle without its hub, which gives no lever. None if the rest lies all round the axis."""
    centers = {geom: part.extents[geom].middle[:2] for geom in handle.value}
    outer = [geom for geom, center in centers.items() if np.hypot(*center) > HUB_M]
    if not outer or np.hypot(*np.mean([centers[geom] for geom in outer], axis=0)) <= HUB_M:
        return None
    return Inference(outer, handle.reason)


def far_end(part: MovingPart) -> Handle:
    """The geoms of a lever that lie in its outer half, or else the one that reaches farthest from the hinge."""
    radii_m = {geom: float(np.hypot(*box.middle[:2])) for geom, box in part.extents.items()}
    reach_m = np.hypot(*part.solid.vertices[:, :2].T).max()
    outer = [geom for geom, radius_m in radii_m.items() if radius_m > reach_m / 2]
    return Inference(outer or [max(radii_m, key=radii_m.__getitem__)], "the end that is far from the hinge")
