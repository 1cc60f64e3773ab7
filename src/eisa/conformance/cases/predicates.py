"""Each predicate of the profile, once where the world makes it true and once where it makes it false."""

from collections.abc import Callable

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import FAR_M, Arm, Facts
from eisa.conformance.verdicts import Skip, described, has_code, require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, Wire, q, until, wait

# The fields that make it true, then false. None where the world query cannot vouch for such a one.
Pair = Callable[[Probe, Facts], tuple[Wire | None, Wire | None]]


def _relation(probe: Probe, facts: Facts) -> tuple[Wire, None]:
    probe.needs("relations", "near")
    fields = {"subject": Arm(probe).selector, "relation": "near", "object": facts.entity}
    return fields | {"distance": q(FAR_M, "m")}, None


def _property(probe: Probe, facts: Facts) -> tuple[Wire, Wire]:
    probe.needs("properties", "speed")
    fields = {"entity": facts.entity, "key": "speed"}
    return fields | {"maximum": q(100, "m/s")}, fields | {"minimum": q(100, "m/s")}


def _clearance(probe: Probe, facts: Facts) -> tuple[Wire, Wire]:
    fields = {"subject": Arm(probe).selector, "obstacles": [facts.entity]}
    return fields | {"distance": q(0, "m")}, fields | {"distance": q(FAR_M, "m")}


def _contact(probe: Probe, facts: Facts) -> tuple[Wire, Wire]:
    arm = Arm(probe)
    if arm.distance_m(facts.position_m) < 0.2:
        raise Skip(f"the hand may be touching {facts.entity!r}")
    fields = {"subject": arm.selector, "object": facts.entity}
    return fields | {"state": "none"}, fields | {"state": "stable"}


def _wrench(probe: Probe, facts: Facts) -> tuple[Wire, Wire]:
    true, false = ({"target": facts.entity, "range": {key: q(1e7, "N")}} for key in ("max_force", "min_force"))
    return true, false


def _grasped(probe: Probe, facts: Facts) -> tuple[None, Wire]:
    if facts.entity in probe.snapshot().get("held", {}).values():
        raise Skip(f"{facts.entity!r} is held")
    return None, {"object": facts.entity}


PAIRS: dict[str, Pair] = {
    "pose_in": lambda _, facts: (facts.true, facts.false),
    "relation": _relation,
    "grasped": _grasped,
    "contact": _contact,
    "wrench_in": _wrench,
    "property": _property,
    "clearance": _clearance,
    "stable": lambda _, facts: (None, {"entity": facts.entity, "margin": q(FAR_M, "m")}),
    "observed": lambda _, facts: ({"entity": facts.entity, "age": q(10, "s"), "confidence": 0}, None),
    "all_of": lambda _, facts: ({"of": [facts.true, facts.true]}, {"of": [facts.true, facts.false]}),
    "any_of": lambda _, facts: ({"of": [facts.false, facts.true]}, {"of": [facts.false, facts.false]}),
    "not": lambda _, facts: ({"of": facts.false}, {"of": facts.true}),
}


@case("A.4.4", list(PAIRS))
def _a_predicate_agrees_with_the_world(probe: Probe, variant: str) -> None:
    probe.needs("predicates", variant)
    true, false = PAIRS[variant](probe, Facts(probe))
    if false:
        result = probe.outcome(until({"type": variant, **false}))
        require_error(result, "TIMEOUT", "PERCEPTION", "UNSUPPORTED")
    if true:
        result = probe.outcome(until({"type": variant, **true}, 2))
        unknown = any(each["truth"] == "unknown" for each in result.get("evidence", ()))
        if result["state"] != "SUCCEEDED" and (unknown or has_code(result, "PERCEPTION")):
            raise Skip(f"the robot cannot sense it: {described(result)}")
        require_success(result)


def _result_seen(probe: Probe, instruction: Wire) -> Wire:
    probe.needs("predicates", "event")
    probe.needs("events", "RESULT")
    return {"type": "event", "name": "RESULT", "filter": {"instruction_id": instruction["instruction_id"]}}


@case("A.4.4")
def _an_event_is_seen_once_it_has_come(probe: Probe) -> None:
    seen = _result_seen(probe, first := wait(0.2))
    before, after = probe.run(first, until(seen, 5), edges=[])
    require_success(before, after)
    require(after["ended_s"] >= before["ended_s"], "the event was seen before it came")


@case("A.4.4")
def _hold_for_takes_its_time(probe: Probe) -> None:
    """It is true only from the end of the first node, so no earlier observation can count toward it."""
    seen = _result_seen(probe, first := wait())
    before, after = probe.run(first, until(seen | {"hold_for": q(0.5, "s")}, 5))
    require_success(before, after)
    require((held_s := after["ended_s"] - before["ended_s"]) > 0.45, f"0.5 s of holding were over in {held_s:g} s")


@case("A.4.4")
def _a_script_is_no_predicate(probe: Probe) -> None:
    probe.refuses(probe.plan(until({"type": "script", "source": "True"})), "INVALID", "UNSUPPORTED")


@case("A.4.4")
def _a_relation_not_negotiated_is_refused(probe: Probe) -> None:
    entity = Facts(probe).entity
    predicate = {"type": "relation", "subject": entity, "relation": UNHEARD_OF, "object": entity}
    probe.refuses(probe.plan(until(predicate)), "INVALID", "UNSUPPORTED")
