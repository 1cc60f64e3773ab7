"""A spatial value's covariance (A.4.2), as room that is taken out of its tolerance or added to its region."""

import math

import numpy as np

from eisa.executor.safety.path_constraints import arrival_tolerance
from eisa.isa.base import Model
from eisa.isa.errors import Code, Failure
from eisa.isa.goals import PoseGoal
from eisa.isa.instruction import Instruction
from eisa.isa.parameters import Navigate, Observe
from eisa.isa.predicates import Not
from eisa.isa.quantities import Angle, Length
from eisa.isa.safety import HumanSafety, Workspace, WrenchLimit
from eisa.isa.spatial import Box, PoseSE3, Position, Region3D, Spatial, Tolerance

SIGMAS = 3  # standard deviations, in the worst direction
GROWN: dict[type[Model], str] = {  # regions in which the whole of the true one must lie; any other must lie within it
    Workspace: "prohibited",
    HumanSafety: "zones",
    WrenchLimit: "contact_region",
    Observe: "regions",
}


def allowing_for_covariance(instruction: Instruction) -> Instruction:
    """The instruction with exact values that imply its uncertain ones. Raises `Failure` if no room is left."""
    if not _uncertain(instruction):
        return instruction
    if any(_uncertain(each) for each in (*instruction.find(Not), instruction.contract.failure) if each):
        raise _unenforceable("a covariance is not honored under `not` or in a failure predicate; give an exact value")
    return instruction.rewritten(_grown).rewritten(_with_arrival_tolerance).rewritten(_tightened)


def _uncertain(whole: Model) -> bool:
    return any(each.covariance for each in whole.find(Spatial))


def _grown(part: Model) -> Model:
    key = GROWN.get(type(part))
    if key is None or not (given := getattr(part, key)):
        return part
    grown = tuple(_resized(item, 1) for item in given) if isinstance(given, tuple) else _resized(given, 1)
    return part.model_copy(update={key: grown})


def _with_arrival_tolerance(part: Model) -> Model:
    """Moves a NAVIGATE's own tolerance to its goal pose, so that it is the one to be tightened."""
    if not (isinstance(part, Navigate) and isinstance(part.goal, PoseGoal) and part.goal.pose.covariance):
        return part
    pose = part.goal.pose.model_copy(update={"tolerance": arrival_tolerance(part)})
    return part.model_copy(update={"goal": PoseGoal(pose=pose), "arrival_tolerance": None})


def _tightened(part: Model) -> Model:
    if not isinstance(part, Spatial) or not part.covariance:
        return part
    if isinstance(part, Region3D):
        return _resized(part, -1)
    if not isinstance(part, PoseSE3):
        raise _unenforceable("a covariance is honored only on a pose or a region; give an exact value")
    (shift_m, turn_rad) = _spread(part)
    position = Length(_less(part.tolerance.position, shift_m, "a pose's tolerance", "m"))
    orientation = part.tolerance.orientation
    if orientation and part.value.quaternion_xyzw:
        orientation = Angle(_less(orientation, turn_rad, "a pose's tolerance", "rad"))
    tighter = Tolerance(position=position, orientation=orientation)
    return part.model_copy(update={"tolerance": tighter, "covariance": None})


def _resized(region: Region3D, sign: int) -> Region3D:
    """The region, larger or smaller all round by as much as any point of it may be out."""
    if not region.covariance:
        return region
    (shift_m, turn_rad) = _spread(region)
    shape = region.value
    if isinstance(shape, Box):
        out_m = shift_m + turn_rad * math.hypot(*shape.size.value) / 2
        halves_m = [_less(edge_m / 2, -sign * out_m, "half of a region's edge", "m") for edge_m in shape.size.value]
        shape = shape.model_copy(update={"size": Position.of(2 * np.array(halves_m))})
    else:
        radius = Length(_less(shape.radius, -sign * shift_m, "a region's radius", "m"))
        shape = shape.model_copy(update={"radius": radius})
    return region.model_copy(update={"value": shape, "covariance": None})


def _spread(value: Spatial) -> tuple[float, float]:
    """How far its position may be out in meters, and its orientation in radians."""
    assert value.covariance
    matrix = np.reshape(value.covariance, (math.isqrt(len(value.covariance)), -1))
    variances = (np.linalg.eigvalsh(block).max(initial=0) for block in (matrix[:3, :3], matrix[3:, 3:]))
    shift_m, turn_rad = (SIGMAS * math.sqrt(variance) for variance in variances)
    return shift_m, turn_rad


def _less(room: float, spread: float, what: str, unit: str) -> float:
    if spread >= room:
        cause = f"{SIGMAS} standard deviations of its covariance are {spread:.3g} {unit}, and {what} is {room:g} {unit}"
        raise _unenforceable(f"{cause}, so meeting it cannot be verified; measure it better, or allow more")
    return float(room - spread)


def _unenforceable(cause: str) -> Failure:
    return Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint="covariance")
