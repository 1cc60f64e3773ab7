"""The forces of an EXERT: its budget, and the grip that bears the reaction."""

import math
from typing import NamedTuple

import numpy as np

from eisa.geometry.transform import cross, norm
from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Exert
from eisa.isa.safety import SafetyEnvelope
from eisa.retarget.action import Compliance, ForceProfile
from eisa.retarget.grip_force import PATCH_RADIUS_M, Hold
from eisa.robots import Manipulator

DEFAULT_FORCE_N = 40.0
DEFAULT_TORQUE_NM = 1.0
DEFAULT_BEARING_N = 8.0
REACTION_FACTOR = 1.25
USABLE = 0.8  # of a budget; the rest is for the moment that it takes to stop


class Exertion(NamedTuple):
    """The budgets of an EXERT. `bearing_n` is the force to keep up where one is regulated, `grip_n` that at a pad."""

    force_n: float
    torque_nm: float
    bearing_n: float
    grip_n: float | None


def exertion(
    exert: Exert, safety: SafetyEnvelope, manipulator: Manipulator, hold: Hold | None, rubbing: float = 0
) -> Exertion:
    """Works out the budgets, which only ever come down. Raises if one would be too low for the job.

    `rubbing` is the friction of a surface that a held tool is drawn over, which loads the grasp both ways in turn.
    """
    goal = exert.wrench_goal
    limits = [each for each in safety.wrench_limits if each.object is None or each.object.id == exert.target.id]
    bearing_n = (
        (goal.min_force + goal.max_force) / 2
        if goal.min_force and goal.max_force
        else goal.min_force or DEFAULT_BEARING_N
    )
    regulated = exert.interaction in ("wipe", "twist") and hold is not None and not hold.jointed
    asked_n = (
        3 * bearing_n * math.hypot(1, rubbing) if regulated else goal.max_force or max(DEFAULT_FORCE_N, 2 * bearing_n)
    )
    force_n = min([asked_n, manipulator.arm.rated_force_n, *(each.max_force for each in limits if each.max_force)])
    torque_nm = min([goal.max_torque or DEFAULT_TORQUE_NM, *(each.max_torque for each in limits if each.max_torque)])
    grip_n = None
    if hold:
        # Newtons at each pad, for a newton of reaction and for a newton meter of it.
        per_n = REACTION_FACTOR * math.hypot(1, rubbing * (1 + hold.reach_m / PATCH_RADIUS_M)) / (2 * hold.friction)
        lever_m = hold.friction * max(hold.width_m, PATCH_RADIUS_M)
        lever_m += manipulator.gripper.pad_width_m * hold.winged  # a knob's wing bears on the pads' edges as well
        per_nm = REACTION_FACTOR / lever_m if exert.interaction == "twist" else 0
        most_n = min(hold.ceiling_n, manipulator.gripper.force_n[1])
        least_n = manipulator.gripper.force_n[0]
        steady_n = 2 * bearing_n if regulated else force_n
        grip_n = min(most_n, max(least_n, hold.force_n or 0, math.hypot(steady_n * per_n, torque_nm * per_nm)))
        force_n = force_n if regulated and steady_n * per_n <= grip_n else min(force_n, grip_n / per_n)
        torque_nm = min(torque_nm, grip_n / per_nm) if per_nm else torque_nm
    needs = [("N", bearing_n if regulated else goal.min_force, force_n), ("N*m", goal.min_torque, torque_nm)]
    for unit, needed, budget in needs:
        if needed and needed > USABLE * budget:
            left = f"the arm, the grasp and the limits leave {USABLE * budget:.3g}"
            cause = f"{exert.target.id!r} takes {needed:g} {unit}; {left}"
            raise Failure(Code.TOO_WEAK, f"{cause} {unit}", entity=exert.target.id, needed=float(needed), budget=budget)
    return Exertion(float(force_n), float(torque_nm), min(float(bearing_n), USABLE * force_n), grip_n)


def check_compliant(manipulator: Manipulator) -> None:
    """Raises unless the arm declares active compliance."""
    if manipulator.arm.compliance != "active":
        cause = f"this work needs active compliance, and {manipulator.id!r} declares only {manipulator.arm.compliance}"
        raise Failure(Code.FEATURE, cause, resource=manipulator.id)


def compliance(profile: ForceProfile, manipulator: Manipulator) -> Compliance | None:
    """Splits the axes as the profile has them. Raises if the arm declares no active compliance."""
    if profile.target_n is None and not profile.pliant:
        return None
    check_compliant(manipulator)
    along = np.array(profile.direction) / math.hypot(*profile.direction)
    side = cross(along, np.eye(3)[np.abs(along).argmin()])
    axes = [tuple((axis / norm(axis)).tolist()) for axis in (along, side, cross(along, side))]
    by_force = (profile.target_n is not None, profile.pliant, profile.pliant)
    return Compliance(
        force_axes=[axis for axis, yields in zip(axes, by_force, strict=True) if yields],
        position_axes=[axis for axis, yields in zip(axes, by_force, strict=True) if not yields],
    )
