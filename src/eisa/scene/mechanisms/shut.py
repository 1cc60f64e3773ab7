"""Where a joint is shut: at the position that keeps the part nearest to its housing."""

import mujoco
import numpy as np

from eisa.geometry.solid import CUBE
from eisa.geometry.transform import Array, Transform
from eisa.isa.joints import Joint
from eisa.scene.mechanisms.part import Extent, Inference, MovingPart
from eisa.scene.shapes import PLANE, geom_pose
from eisa.scene.solidity import solid_geoms

TELLING = 0.3  # of the part's travel: by this much less it must stick out at a limit, for that to overrule zero


def shut_by_convention(joint: Joint) -> Inference[float]:
    low, high = joint.limits or (0.0, 0.0)
    if low <= 0 <= high:
        return Inference(0.0, "at zero, by convention")
    return Inference(min(low, high, key=abs), "at the limit nearer to zero, by convention")


def shut_by_geometry(part: MovingPart) -> Inference[float] | None:
    """None if the part sticks out of its housing about as far at each end of its range."""
    housing = _housing(part)
    if housing is None or part.joint.limits is None:
        return None
    frame, box = housing
    usual = shut_by_convention(part.joint).value
    to_housing = frame.inverse()
    corners = {at: (to_housing @ part.placed(at)).apply(part.solid.vertices) for at in (usual, *part.joint.limits)}
    out_m = {at: _sticking_out_m(points, box) for at, points in corners.items()}
    travel_m = max(np.linalg.norm(points - corners[usual], axis=1).max() for points in corners.values())
    nearest = min(out_m, key=out_m.__getitem__)
    shut = nearest if out_m[usual] - out_m[nearest] > TELLING * travel_m else usual
    if (gain_m := max(out_m.values()) - out_m[shut]) <= TELLING * travel_m:
        return None
    return Inference(shut, f"at {shut:.3g}, where it sticks {gain_m * 1000:.0f} mm less out of its housing")


def _sticking_out_m(points: Array, box: Extent) -> float:
    return float(np.linalg.norm(points - points.clip(box.low, box.high), axis=1).max())


def _housing(part: MovingPart) -> tuple[Transform, Extent] | None:
    """The frame of the nearest ancestor that has anything solid fixed to it, and the box round that in this frame."""
    model, data, body = part.model, part.data, part.members[0]
    solid = np.array(solid_geoms(model), int)
    solid = solid[model.geom_type[solid] != PLANE]
    while body:
        body = int(model.body_parentid[body])
        geoms = solid[_fixed_below(model, body)[model.geom_bodyid[solid]]]
        if len(geoms):
            frame = Transform(data.xpos[body], data.xmat[body].reshape(3, 3))
            boxes = model.geom_aabb
            corners = [geom_pose(data, geom).apply(boxes[geom, :3] + CUBE * boxes[geom, 3:]) for geom in geoms]
            return frame, Extent.of(frame.inverse().apply(np.vstack(corners)))
    return None


def _fixed_below(model: mujoco.MjModel, root: int) -> Array:
    """For each body, whether it is `root`, or below it with no joint in between."""
    fixed = np.arange(model.nbody) == root
    for body in range(root + 1, model.nbody):  # parents come first
        fixed[body] = fixed[model.body_parentid[body]] and not model.body_jntnum[body]
    return np.asarray(fixed)
