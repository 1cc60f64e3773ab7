"""Where a joint is shut: at the position that keeps the part nearest to its housing."""

import numpy as np

from eisa.geometry.transform import Array
from eisa.isa.joints import Joint
from eisa.scene.mechanisms.housings import Housing, possible_housings
from eisa.scene.mechanisms.part import Inference, MovingPart

TELLING = 0.3  # of the part's travel: by this much less it must stick out at a limit, for that to overrule zero
OWN_MARGIN_M = 0.06  # by which a neighbour must fit the part better than its ancestor does, to be taken instead


def shut_by_convention(joint: Joint) -> Inference[float]:
    low, high = joint.limits or (0.0, 0.0)
    if low <= 0 <= high:
        return Inference(0.0, "at zero, by convention")
    return Inference(min(low, high, key=abs), "at the limit nearer to zero, by convention")


def shut_by_geometry(part: MovingPart) -> Inference[float] | None:
    """Told by the likeliest housing that tells. None if the part sticks out of each about as far at either end."""
    if part.joint.limits is None:
        return None
    usual = shut_by_convention(part.joint).value
    corners = {at: part.placed(at).apply(part.solid.vertices) for at in (usual, *part.joint.limits)}
    travel_m = max(np.linalg.norm(points - corners[usual], axis=1).max() for points in corners.values())
    readings = []
    for housing in possible_housings(part, list(corners)):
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
