"""GRASP, CARRY and RELEASE, each with its one principal effect, on an object that is put back."""

from functools import partial

from eisa.conformance.arm import NOISE_M, TOLERANCE_M, Arm
from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.facts import Facts
from eisa.conformance.load import Load
from eisa.conformance.verdicts import Skip, described, require, require_error, require_success
from eisa.conformance.wire import node, q

NUDGE_M = 0.015  # closing jaws may centre an object by this much


@case("A.6")
def grasp_carry_and_release_each_have_one_effect(probe: Probe) -> None:
    load = Load(Arm(probe))
    require(not load.held, "a REACH took hold of the object")
    require_success(*probe.run(load.grasp()))
    require(load.held, "GRASP succeeded, but the world query shows nothing held")
    require((moved_m := load.distance_m(load.home)) < NUDGE_M, f"GRASP moved the object {moved_m:.3f} m")
    for goal in (load.above, load.home):
        require_success(*probe.run(load.carry(goal)))
        off_m = load.distance_m(goal)
        require(off_m <= TOLERANCE_M + NOISE_M, f"CARRY succeeded with the object {off_m:.3f} m from its goal")
        require(load.held, "CARRY let go of the object")
    require_success(*probe.run(load.release()))
    require(not load.held, "RELEASE succeeded, but the world query shows the object held")


@case("A.6", {"CARRY": "CARRY", "RELEASE": "RELEASE"})
def what_is_not_held_cannot_be_handled(probe: Probe, variant: str) -> None:
    facts = Facts(probe)
    if facts.entity in probe.snapshot().get("held", {}).values():
        raise Skip(f"{facts.entity!r} is held")
    goal = {"goal": {"type": "pose", "pose": facts.place}} if variant == "CARRY" else {}
    result = probe.outcome(node(variant, {"object": facts.entity, **goal}))
    require(result["state"] in ("REJECTED", "FAILED"), f"expected a failure, but got {described(result)}")


@case("A.8")
def a_cancelled_carry_keeps_its_object_and_reports_it(probe: Probe) -> None:
    arm = Arm(probe)
    load = Load(arm)
    require_success(*probe.run(load.grasp()))
    motion = arm.interrupt(
        lambda it: probe.control("cancel", it), partial(load.carry, load.above), partial(load.carry, load.home)
    )
    require_error(result := probe.result(motion), "CANCELLED")
    arm.require_still("after the cancellation was confirmed")
    require(load.held, "the object was dropped")
    affected = {each["subject"] for each in result.get("side_effects", ())}
    require(load.entity in affected, "the result reports no side effect on the object that it moved")


@case("A.7")
def a_force_limit_too_low_for_a_grasp_prevents_it(probe: Probe) -> None:
    load = Load(Arm(probe))
    safety = {"wrench_limits": [{"object": load.entity, "max_force": q(1e-4, "N")}]}
    require_error(probe.outcome(load.grasp(safety=safety)), "SAFETY", "PLANNING", "EXECUTION", "UNSUPPORTED")


@case("A.7")
def a_payload_margin_that_cannot_be_kept_prevents_a_carry(probe: Probe) -> None:
    load = Load(Arm(probe))
    require_success(*probe.run(load.grasp()))
    safety = {"stability": {"min_payload_margin": q(1e5, "kg")}}
    require_error(probe.outcome(load.carry(load.above, safety=safety)), "SAFETY", "PLANNING", "UNSUPPORTED")
    require((moved_m := load.distance_m(load.home)) < 2 * NUDGE_M, f"the object was carried {moved_m:.3f} m even so")
