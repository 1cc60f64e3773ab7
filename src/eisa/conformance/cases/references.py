"""Entities and resources that are not there, and worlds that have moved on."""

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Arm, Facts, Load
from eisa.conformance.verdicts import described, has_code, require, require_error
from eisa.conformance.wire import UNHEARD_OF, Wire, until, without


@case("A.4.3")
def _an_unknown_entity_is_unresolved(probe: Probe) -> None:
    require_error(probe.outcome(until(Facts(probe).true | {"subject": UNHEARD_OF})), "REFERENCE")


@case("A.4.3")
def _a_label_is_no_identifier(probe: Probe) -> None:
    facts = Facts(probe)
    probe.refuses(probe.plan(until(facts.true | {"subject": {"label": facts.entity}})), "INVALID")
    mislabeled = facts.true | {"subject": {"id": UNHEARD_OF, "label": facts.entity}}
    require_error(probe.outcome(until(mislabeled)), "REFERENCE")


@case("A.4.3", {"role": {"role": UNHEARD_OF}, "capability": {"capabilities": [UNHEARD_OF]}})
def _a_selector_that_nothing_fits_is_refused(probe: Probe, variant: Wire) -> None:
    arm = Arm(probe)
    stay = arm.reach(arm.home)
    stay["parameters"]["resource"] = without(arm.selector, "id") | variant
    probe.refuses(probe.plan(stay), "UNSUPPORTED")


@case("A.4.3")
def _the_binding_is_reported(probe: Probe) -> None:
    arm = Arm(probe)
    stay = arm.reach(arm.home, bindings={"hand": arm.selector})
    stay["parameters"]["resource"] = "$hand"
    probe.succeeds(stay)
    bound = {each["details"]["resource"] for each in probe.events(stay) if each["kind"] == "RESOURCE_BOUND"}
    require(bound == {arm.id}, f"expected RESOURCE_BOUND for {arm.id!r}, but got it for {sorted(bound)}")


def _require_noticed(probe: Probe, instruction: Wire, revision: int) -> None:
    result = probe.outcome(instruction, world_revision=revision)
    if not has_code(result, "REFERENCE"):
        events = [] if result["state"] == "REJECTED" else probe.events(instruction)
        noted = any(event["kind"] == "REFERENCE_UPDATED" for event in events)
        require(noted, f"expected REFERENCE or a REFERENCE_UPDATED event, but got only {described(result)}")


@case("A.11")
def _the_current_revision_is_accepted(probe: Probe) -> None:
    probe.succeeds(until(Facts(probe).true), world_revision=probe.snapshot()["revision"])


@case("A.11")
def _a_revision_that_never_was_is_noticed(probe: Probe) -> None:
    _require_noticed(probe, until(Facts(probe).true), probe.snapshot()["revision"] + 10**9)


@case("A.11")
def _an_object_that_moved_since_the_revision_is_noticed(probe: Probe) -> None:
    load = Load(Arm(probe))
    before = probe.snapshot()["revision"]
    probe.succeeds(load.grasp(), load.carry(load.above))
    require(probe.snapshot()["revision"] > before, "an object moved, but the world's revision did not advance")
    _require_noticed(probe, load.carry(load.home), before)


@case("A.11")
def _revalidation_is_done_before_the_start(probe: Probe) -> None:
    facts = Facts(probe)
    instruction = until(facts.true)
    instruction["contract"]["policy"] = {"revalidate": [facts.false]}
    require_error(probe.outcome(instruction), "PRECONDITION", "REFERENCE")
