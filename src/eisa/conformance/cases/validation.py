"""Schema, units, boundary values and frames. All ride on WAIT, so that a wrongly accepted one moves nothing."""

from collections.abc import Callable

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Facts
from eisa.conformance.verdicts import require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, Wire, ball, limited, node, q, until, wait, without

REQUIRED = ("eisa_version", "instruction_id", "plan_id", "opcode", "bindings", "parameters", "contract", "safety")
MALFORMED: dict[str, Wire] = {
    "an id that is no UUID": {"instruction_id": "first"},
    "a priority that is no integer": {"priority": "high"},
    "parameters that are no object": {"parameters": [1]},
    "a joint-level parameter": {"parameters": {"duration": q(0.1, "s"), "joint_R_1": q(0, "rad")}},
    "an unknown field": {"must_also": "whistle"},
}
BAD_DURATIONS = {
    "no unit": 0.1,
    "zero with no unit": {"value": 0},
    "an unknown unit": q(0.1, "jiffy"),
    "a unit of another dimension": q(0.1, "m"),
    "text for a number": q("0.1", "s"),
    "a flag for a number": q(True, "s"),
    "below zero": q(-0.1, "s"),
}
BAD_FIELDS: dict[str, Wire] = {
    "a negative timeout": {"contract": {"timeout": q(-1, "s")}},
    "a negative speed limit": {"safety": limited("max_speed", -0.1, "m/s")},
    "a negative count of recoveries": {"contract": {"policy": {"max_recovery_attempts": -1}}},
    "a deadline with no time scale": {"deadline": {"value": "2999-01-01T00:00:00Z"}},
}
BAD_POSES: dict[str, Callable[[Wire], Wire]] = {
    "no frame": lambda good: without(good, "frame"),
    "no unit": lambda good: good | {"value": {"position": good["value"]["position"]["value"]}},
    "two coordinates": lambda good: good | {"value": {"position": q([0, 0], "m")}},
    "an unnormalized quaternion": lambda good: good | {"value": good["value"] | {"quaternion_xyzw": [1, 1, 0, 0]}},
    "a zero quaternion": lambda good: good | {"value": good["value"] | {"quaternion_xyzw": [0, 0, 0, 0]}},
    "a negative tolerance": lambda good: good | {"tolerance": {"position": q(-1, "m")}},
}


@case("A.5")
def _a_complete_instruction_runs_alone(probe: Probe) -> None:
    instruction = probe.alone(wait())
    handles = probe.submit(instruction).get("handles", ())
    require([each["instruction_id"] for each in handles] == [instruction["instruction_id"]], "its handle did not come")
    require_success(probe.result(instruction))


@case("A.5", REQUIRED)
def _a_missing_field_is_refused(probe: Probe, variant: str) -> None:
    probe.refuses(without(probe.alone(wait()), variant), "INVALID")


@case("A.5", MALFORMED)
def _a_malformed_envelope_is_refused(probe: Probe, variant: Wire) -> None:
    probe.refuses(probe.alone(wait()) | variant, "INVALID", "UNSUPPORTED")


@case("A.4.1", BAD_DURATIONS)
def _a_bad_quantity_is_refused(probe: Probe, variant: object) -> None:
    probe.refuses(probe.plan(node("WAIT", {"duration": variant})), "INVALID", "UNSUPPORTED")


@case("A.4.1", BAD_FIELDS)
def _a_value_out_of_bounds_is_refused(probe: Probe, variant: Wire) -> None:
    probe.refuses(probe.plan(wait(**variant)), "INVALID", "UNSUPPORTED")


@case("A.4.1")
def _a_duration_of_zero_is_valid(probe: Probe) -> None:
    probe.succeeds(wait(0))


@case("A.4.1")
def _an_optional_unit_is_converted_or_refused(probe: Probe) -> None:
    result = probe.outcome(node("WAIT", {"duration": q(200, "ms")}, contract={"timeout": q(5, "s")}))
    if result["state"] == "REJECTED":
        require_error(result, "INVALID", "UNSUPPORTED")
    else:
        require_success(result)
        require(result["ended_s"] - result["started_s"] > 0.199, "a wait of 200 ms ended early")


@case("A.4.2", BAD_POSES)
def _a_bad_pose_is_refused(probe: Probe, variant: Callable[[Wire], Wire]) -> None:
    facts = Facts(probe)
    probe.refuses(probe.plan(until(facts.at(variant(facts.place)))), "INVALID")


@case("A.4.2")
def _a_region_without_volume_is_refused(probe: Probe) -> None:
    facts = Facts(probe)
    within = without(facts.true, "pose") | {"region": ball(probe.frame, facts.position_m, -1)}
    probe.refuses(probe.plan(until(within)), "INVALID")


@case("A.4.2")
def _an_unknown_frame_is_never_guessed(probe: Probe) -> None:
    facts = Facts(probe)
    result = probe.outcome(waiting := until(facts.at(facts.place | {"frame": UNHEARD_OF})))
    paused = result["state"] == "TIMED_OUT" and any(each["state"] == "PAUSED" for each in probe.events(waiting))
    if not paused:
        require_error(result, "REFERENCE", "INVALID")
