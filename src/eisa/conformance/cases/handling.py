"""GRASP, CARRY and RELEASE, each with its one principal effect, on an object that is put back."""

from functools import partial

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import NOISE_M, TOLERANCE_M, Arm, Facts, Load
from eisa.conformance.verdicts import Skip, described, require, require_error
from eisa.conformance.wire import node, q

NUDGE_M = 0.015  # closing jaws may center an object by this much


@case("A.6")
def _grasp_carry_and_release_each_have_one_effect(probe: Probe) -> None:
    load = Load(Arm(probe))
    require(not load.held, "a REACH grasped the object")
    probe.succeeds(load.grasp())
    require(load.held, "GRASP succeeded, but the world query shows nothing held")
    require((moved_m := load.distance_m(load.home)) < NUDGE_M, f"GRASP moved the object {moved_m:.3f} m")
    for goal in (load.above, load.home):
        probe.succeeds(load.carry(goal))
        off_m = load.distance_m(goal)
        require(off_m <= TOLERANCE_M + NOISE_M, f"CARRY succeeded with the object {off_m:.3f} m from its goal")
        require(load.held, "CARRY let go of the object")
    probe.succeeds(load.release())
    require(not load.held, "RELEASE succeeded, but the world query shows the object held")


@case("A.6", ("CARRY", "RELEASE"))
def _what_is_not_held_cannot_be_handled(probe: Probe, variant: str) -> None:
    facts = Facts(probe)
    if facts.entity in probe.snapshot().get("held", {}).values():
        raise Skip(f"{facts.entity!r} is held")
    goal = {"goal": {"type": "pose", "pose": facts.place}} if variant == "CARRY" else {}
    result = probe.outcome(node(variant, {"object": facts.entity, **goal}))
    require(result["state"] in ("REJECTED", "FAILED"), f"expected a failure, but got {described(result)}")


@case("A.8")
def _a_cancelled_carry_keeps_its_object_and_reports_it(probe: Probe) -> None:
    arm = Arm(probe)
    load = Load(arm)
    probe.succeeds(load.grasp())
    motion = arm.interrupt(
        lambda it: probe.control("cancel", it), partial(load.carry, load.above), partial(load.carry, load.home)
    )
    require_error(result := probe.result(motion), "CANCELLED")
    arm.require_still("after the cancellation was confirmed")
    require(load.held, "the object was dropped")
    affected = {each["subject"] for each in result.get("side_effects", ())}
    require(load.entity in affected, "the result reports no side effect on the object that it moved")


@case("A.7")
def _a_force_limit_too_low_for_a_grasp_prevents_it(probe: Probe) -> None:
    load = Load(Arm(probe))
    safety = {"wrench_limits": [{"object": load.entity, "max_force": q(1e-4, "N")}]}
    require_error(probe.outcome(load.grasp(safety=safety)), "SAFETY", "PLANNING", "EXECUTION", "UNSUPPORTED")


@case("A.7")
def _a_payload_margin_that_cannot_be_kept_prevents_a_carry(probe: Probe) -> None:
    load = Load(Arm(probe))
    probe.succeeds(load.grasp())
    safety = {"stability": {"min_payload_margin": q(1e5, "kg")}}
    require_error(probe.outcome(load.carry(load.above, safety=safety)), "SAFETY", "PLANNING", "UNSUPPORTED")
    require((moved_m := load.distance_m(load.home)) < 2 * NUDGE_M, f"the object was carried {moved_m:.3f} m even so")
