"""How hard to grip, and how hard the load may then be accelerated.

Across the jaws' travel the closure is by force, and two pads hold 2 x friction x force. Along it the closure is by
form: a pad bears the load, and the coupled jaws are pried open by 2 x force.
"""

import math
from dataclasses import dataclass

from scipy.optimize import brentq

from eisa.isa.errors import Code, Failure
from eisa.isa.parameters import Handling
from eisa.isa.safety import SafetyEnvelope, Stability
from eisa.robots import Manipulator
from eisa.robots.description import Gripper

GRAVITY = 9.81
SAFETY_FACTOR = 2.0
FORCE_ERROR = 1.35  # the most by which a jaw's true force, with its friction, is off the commanded one
PATCH_RADIUS_M = 0.005  # of a pad's contact: the arm with which friction resists a twist
LEAST_ACCELERATION = 0.25  # a load that bears no more than this cannot usefully be carried
LOOSE_ACCELERATION = 1.0  # with something standing loose on the load


@dataclass(frozen=True)
class Hold:
    """A pinched load. The levers run from the line between the pads to its center of mass.

    `prying` is how far that center is off along the line, over the length of pad that keeps the jaws from being pried.
    `form` is the share of its weight that lies along the line, and `shear` the most that comes to lie across it.
    """

    entity: str
    mass_kg: float
    friction: float
    lever_m: float
    level_lever_m: float
    width_m: float
    prying: float = 0.0
    loose: bool = False
    force_n: float | None = None  # once it is gripped
    ceiling_n: float = math.inf
    reach_m: float = 0.0  # from the pads to its underside, with which it works as a tool
    jointed: bool = False
    winged: bool = False  # the jaws are on a wing of a mechanism, which is much longer than it is thick
    form: float = 0.0
    shear: float = 1.0
    synergy: str | None = None  # of a hand with fingers
    spread_m: float = 0.0  # of several pads side by side, with which they resist a twist better than one

    def needed_n(self, acceleration: float = 0.0) -> float:
        """The force at each pad below which it slips or twists, under the worst direction of this acceleration."""
        twist = (GRAVITY * self.level_lever_m + acceleration * self.lever_m) / max(PATCH_RADIUS_M, self.spread_m)
        sliding = math.hypot(GRAVITY * self.shear + acceleration, twist) / (2 * max(self.friction, 1e-6))
        opening = (GRAVITY * self.form + acceleration) / 2
        return self.mass_kg * (max(sliding, opening) + (GRAVITY + acceleration) * self.prying)

    def acceleration_at(self, force_n: float) -> float:
        """The inverse of `needed_n`; negative if the force does not even bear the weight."""
        if not self.needed_n() <= force_n < self.needed_n(1e6):
            return -1.0 if force_n < self.needed_n() else 1e6
        return float(brentq(lambda acceleration: self.needed_n(acceleration) - force_n, 0, 1e6))


@dataclass(frozen=True)
class GripBounds:
    """What the instruction asks of a grip. `margin` is holding capacity over load.

    `most_n` bounds the command, and `bearable_n` the force that the object truly feels from a pad.
    """

    least_n: float = 0.0
    most_n: float = math.inf
    margin: float = SAFETY_FACTOR
    spare_payload_kg: float = 0.0
    bearable_n: float = math.inf

    @classmethod
    def of(cls, handling: Handling, safety: SafetyEnvelope, entity: str) -> "GripBounds":
        """The bounds that an instruction's handling and envelope put on a grip of this entity."""
        stability = safety.stability or Stability()
        limits = (each.max_force for each in safety.wrench_limits if each.object is None or each.object.id == entity)
        return cls(
            handling.min_contact_force or 0,
            min((limit / FORCE_ERROR for limit in limits if limit), default=math.inf),
            max(SAFETY_FACTOR, FORCE_ERROR * (stability.min_grasp_margin or 0)),
            stability.min_payload_margin or 0,
            handling.max_contact_force or math.inf,
        )

    def ceiling_n(self, hold: Hold, gripper: Gripper, fastest: float) -> float:
        """The most to command. It leaves room for the jaws' overshoot, and for the load's pressing on one pad."""
        acceleration = min(fastest, max(hold.acceleration_at(self.bearable_n / self.margin), 0))
        leaning_n = 0 if hold.jointed else hold.mass_kg * (GRAVITY * hold.form + acceleration) / 2
        return float(min(gripper.force_n[1], self.limit_n(gripper, leaning_n)))

    def limit_n(self, gripper: Gripper, leaning_n: float = 0.0) -> float:
        """The most that the instruction lets these jaws be told, given their overshoot and a load's leaning."""
        gentle_n = (self.bearable_n - max(leaning_n, gripper.overshoot_n)) / (1 + gripper.overshoot)
        return min(self.most_n, max(gentle_n, 0))


def grip_force_n(hold: Hold, manipulator: Manipulator, bounds: GripBounds, most_n: float, acceleration: float) -> float:
    """The grip for this acceleration, as far as the gripper and the object allow. Raises if none will carry it."""
    name = repr(hold.entity)
    mass_kg = hold.mass_kg
    payload_kg = manipulator.arm.payload_kg - bounds.spare_payload_kg
    if mass_kg > payload_kg:
        cause = f"{name} weighs {mass_kg:.3g} kg; the arm may carry {payload_kg:g} kg"
        raise Failure(Code.TOO_HEAVY, cause, entity=hold.entity, mass_kg=mass_kg, payload_kg=payload_kg)
    weakest_n, strongest_n = manipulator.gripper.force_n
    least_n = max(weakest_n, bounds.least_n)
    if least_n > most_n:
        cause = (
            f"{name} is to be gripped with at least {least_n:g} N and, allowing for overshoot, at most {most_n:.3g} N"
        )
        raise Failure(Code.PARAMETER, f"{cause}; the gripper gives {weakest_n:g} to {strongest_n:g} N")
    if (floor_n := bounds.margin * hold.needed_n(LEAST_ACCELERATION)) > most_n:
        cause = (
            f"{name} ({mass_kg:.3g} kg, friction {hold.friction:.2g}, gripped {hold.lever_m * 1000:.0f} mm from its "
            f"center of mass) needs {floor_n:.1f} N at each pad; the most allowed is {most_n:.3g} N"
        )
        raise Failure(Code.TOO_HEAVY, cause, entity=hold.entity, mass_kg=mass_kg, needed_n=floor_n, max_force_n=most_n)
    return float(min(max(bounds.margin * hold.needed_n(acceleration), least_n), most_n))


def carry_acceleration(hold: Hold, force_n: float, margin: float) -> float:
    """The acceleration up to which this grip keeps its margin. Raises if the load would slip at any."""
    if (floor_n := hold.needed_n(LEAST_ACCELERATION)) > force_n:
        cause = f"{hold.entity!r} ({hold.mass_kg:.3g} kg) needs {floor_n:.1f} N at each pad on this move"
        values = {"mass_kg": hold.mass_kg, "needed_n": floor_n, "max_force_n": force_n}
        raise Failure(Code.TOO_HEAVY, f"{cause}; it is gripped with {force_n:.1f} N", entity=hold.entity, **values)
    acceleration = max(hold.acceleration_at(force_n / margin), LEAST_ACCELERATION)
    return min(acceleration, LOOSE_ACCELERATION) if hold.loose else acceleration
