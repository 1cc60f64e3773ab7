"""How hard two hands press on an object between them. Each bears its share of the weight by friction alone."""

import math
from collections.abc import Sequence

from eisa.isa.errors import Code, Failure
from eisa.retarget.grip_force import FORCE_ERROR, LEAST_ACCELERATION, GripBounds, Hold
from eisa.robots import Manipulator

LEAST_SQUEEZE_N = 3.0  # that a wrist sensor can regulate
CARRY_ACCELERATION = 1.0  # the most at which two arms carry, and so what the squeeze is chosen for


def check_payloads(holds: Sequence[Hold], hands: Sequence[Manipulator], bounds: GripBounds) -> None:
    """Raises if either arm's share of the load is over its payload."""
    mass_kg = sum(hold.mass_kg for hold in holds)
    payloads_kg = (hand.arm.payload_kg - bounds.spare_payload_kg for hand in hands)
    most_kg = min(own_kg * mass_kg / max(hold.mass_kg, 1e-9) for hold, own_kg in zip(holds, payloads_kg, strict=True))
    if mass_kg > most_kg:
        entity = holds[0].entity
        cause = f"{entity!r} weighs {mass_kg:.3g} kg; both arms together may carry {most_kg:.3g} kg"
        raise Failure(Code.TOO_HEAVY, cause, entity=entity, mass_kg=mass_kg, payload_kg=most_kg)


def squeeze_ceiling_n(bounds: GripBounds, strongest_n: float) -> float:
    """The most to command. It leaves room for the regulator's error below what the object bears and the arms give."""
    return min(bounds.most_n, min(bounds.bearable_n, strongest_n) / FORCE_ERROR)


def squeeze_force_n(holds: Sequence[Hold], bounds: GripBounds, strongest_n: float, acceleration: float) -> float:
    """The squeeze for this acceleration, as far as the arms and the object allow. Raises if none will carry it."""
    entity = holds[0].entity
    most_n = squeeze_ceiling_n(bounds, strongest_n)
    least_n = max(LEAST_SQUEEZE_N, bounds.least_n)
    floor_n = max(least_n, bounds.margin * max(hold.needed_n(LEAST_ACCELERATION) for hold in holds))
    if floor_n > most_n:
        mass_kg = sum(hold.mass_kg for hold in holds)
        by_arms = math.isclose(most_n, strongest_n / FORCE_ERROR)
        bound = "the arms can keep up" if by_arms else "its limits allow"
        cause = f"{entity!r} ({mass_kg:.3g} kg) needs a squeeze of {floor_n:.1f} N; {bound} {most_n:.3g} N"
        values = {"mass_kg": mass_kg, "needed_n": floor_n, "max_force_n": most_n}
        raise Failure(Code.TOO_HEAVY, cause, entity=entity, **values)
    return min(max(floor_n, bounds.margin * max(hold.needed_n(acceleration) for hold in holds)), most_n)
