"""The robot's own safety envelope, and the refusal of any limit that it cannot sense."""

from collections.abc import Iterator

from eisa.hardware.protocol import DriverInfo
from eisa.isa.capability import CapabilityProfile
from eisa.isa.errors import Code, Failure
from eisa.isa.quantities import Length, Speed
from eisa.isa.references import MOBILE_BASE
from eisa.isa.safety import HumanSafety, SafetyEnvelope
from eisa.robots import Robot

FINEST = 0.001
NEAR_PEOPLE = HumanSafety(min_distance=Length(0.15), min_slow_distance=Length(0.6), max_approach_speed=Speed(0.25))


def own_limits(robot: Robot, info: DriverInfo) -> SafetyEnvelope:
    """The outermost envelope, which a graph or an instruction may only tighten."""
    return SafetyEnvelope(
        kinematic_limits=robot.embodiment.limits,
        human_safety=NEAR_PEOPLE if "people" in info.senses else None,
        on_violation=("protective_stop",),
    )


def check_enforceable(safety: SafetyEnvelope, profile: CapabilityProfile) -> None:
    """Raises `Failure` for a limit that is too fine to measure, or takes a sense that the robot lacks."""
    mobile = any(MOBILE_BASE in resource.roles for resource in profile.resources)
    for key, bound in safety.kinematic_limits:
        if bound < FINEST:
            cause = f"{key} of {bound:g} {bound.unit()} is finer than can be measured; the least is {FINEST:g}"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint=key)
    for constraint, sense in _needs(safety, mobile):
        if sense not in profile.sensing:
            lack = f"it takes the sense {sense!r}, and this robot has {', '.join(profile.sensing)}"
            cause = f"{constraint} cannot be enforced: {lack}"
            raise Failure(Code.CONSTRAINT_UNENFORCEABLE, cause, constraint=constraint, sense=sense)


def _needs(safety: SafetyEnvelope, mobile: bool) -> Iterator[tuple[str, str]]:
    for limit in safety.wrench_limits:
        yield ("max_pressure", "contact_area") if limit.max_pressure else ("wrench_limits", "contact")
    if policy := safety.collision_policy:
        yield "collision_policy", "contact"
        if policy.min_clearance:
            yield "min_clearance", "object_pose"
    if (human := safety.human_safety) and (not human.zones or human.min_slow_distance):
        yield "human_safety", "people"
    if stability := safety.stability:
        if stability.min_grasp_margin:
            yield "min_grasp_margin", "contact"
        if stability.min_support_margin or stability.min_tipping_margin:
            yield "stability", "object_pose"
        if mobile and (stability.min_support_margin, stability.min_tipping_margin) != (None, None):
            yield "stability", "wrist_wrench"  # what the hand bears, or pushes on, tips the base too
