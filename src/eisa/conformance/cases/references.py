"""Entities and resources that are not there, and worlds that have moved on."""

from eisa.conformance.arm import Arm
from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.facts import Facts
from eisa.conformance.load import Load
from eisa.conformance.verdicts import described, has_code, require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, Wire, until, without


@case("A.4.3")
def an_unknown_entity_is_unresolved(probe: Probe) -> None:
    require_error(probe.outcome(until(Facts(probe).true | {"subject": UNHEARD_OF})), "REFERENCE")


@case("A.4.3")
def a_label_is_no_identifier(probe: Probe) -> None:
    facts = Facts(probe)
    probe.refuses(probe.plan(until(facts.true | {"subject": {"label": facts.entity}})), "INVALID")
    mislabelled = facts.true | {"subject": {"id": UNHEARD_OF, "label": facts.entity}}
    require_error(probe.outcome(until(mislabelled)), "REFERENCE")


@case("A.4.3", {"role": {"role": UNHEARD_OF}, "capability": {"capabilities": [UNHEARD_OF]}})
def a_selector_that_nothing_fits_is_refused(probe: Probe, variant: Wire) -> None:
    arm = Arm(probe)
    stay = arm.reach(arm.home)
    stay["parameters"]["resource"] = without(arm.selector, "id") | variant
    probe.refuses(probe.plan(stay), "UNSUPPORTED")


@case("A.4.3")
def the_binding_is_reported(probe: Probe) -> None:
    arm = Arm(probe)
    stay = arm.reach(arm.home, bindings={"hand": arm.selector})
    stay["parameters"]["resource"] = "$hand"
    require_success(*probe.run(stay))
    bound = {each["details"]["resource"] for each in probe.events(stay) if each["kind"] == "RESOURCE_BOUND"}
    require(bound == {arm.id}, f"expected RESOURCE_BOUND for {arm.id!r}, but got it for {sorted(bound)}")


def _require_noticed(probe: Probe, instruction: Wire, revision: int) -> None:
    result = probe.outcome(instruction, world_revision=revision)
    if not has_code(result, "REFERENCE"):
        noted = result["state"] != "REJECTED" and any(
            e["kind"] == "REFERENCE_UPDATED" for e in probe.events(instruction)
        )
        require(noted, f"expected REFERENCE or a REFERENCE_UPDATED event, but got only {described(result)}")


@case("A.11")
def the_current_revision_is_accepted(probe: Probe) -> None:
    require_success(*probe.run(until(Facts(probe).true), world_revision=probe.snapshot()["revision"]))


@case("A.11")
def a_revision_that_never_was_is_noticed(probe: Probe) -> None:
    _require_noticed(probe, until(Facts(probe).true), probe.snapshot()["revision"] + 10**9)


@case("A.11")
def an_object_that_moved_since_the_revision_is_noticed(probe: Probe) -> None:
    load = Load(Arm(probe))
    before = probe.snapshot()["revision"]
    require_success(*probe.run(load.grasp(), load.carry(load.above)))
    require(probe.snapshot()["revision"] > before, "an object moved, but the world's revision did not advance")
    _require_noticed(probe, load.carry(load.home), before)


@case("A.11")
def revalidation_is_done_before_the_start(probe: Probe) -> None:
    facts = Facts(probe)
    instruction = until(facts.true)
    instruction["contract"]["policy"] = {"revalidate": [facts.false]}
    require_error(probe.outcome(instruction), "PRECONDITION", "REFERENCE")
