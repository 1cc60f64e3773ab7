"""WAIT, OBSERVE and REACH, with each claim checked against the world query."""

import math

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import FAR_M, NEAR_M, Arm, Facts
from eisa.conformance.verdicts import require, require_error, require_success
from eisa.conformance.wire import UNHEARD_OF, node, q, wait


@case("A.6")
def _wait_lasts_its_duration(probe: Probe) -> None:
    began_s = probe.snapshot()["time_s"]
    probe.succeeds(wait(0.5))
    require((took_s := probe.snapshot()["time_s"] - began_s) > 0.499, f"a wait of 0.5 s took {took_s:g} s")


@case("A.6")
def _wait_needs_an_end(probe: Probe) -> None:
    probe.refuses(probe.plan(node("WAIT", {})), "INVALID")


@case("A.6")
def _wait_composes_its_conditions(probe: Probe) -> None:
    parameters = {"until": Facts(probe).false, "duration": q(0.1, "s")}
    contract = {"timeout": q(0.6, "s")}
    probe.succeeds(node("WAIT", parameters | {"completion": "any"}, contract=contract))
    require_error(probe.outcome(node("WAIT", parameters | {"completion": "all"}, contract=contract)), "TIMEOUT")


@case("A.6")
def _observe_reads_what_the_world_shows(probe: Probe) -> None:
    facts = Facts(probe)
    result = probe.outcome(node("OBSERVE", {"targets": [facts.entity], "fields": ["pose"], "min_confidence": 0}))
    require_success(result)
    readings = [each for each in result["readings"] if (each["entity"], each["field"]) == (facts.entity, "pose")]
    require(readings, f"the result has no reading of the pose of {facts.entity!r}")
    missing = {"frame", "stamp", "confidence", "source"} - set(reading := readings[0])
    require(not missing, f"the reading lacks {sorted(missing)}")
    position = reading["value"]["position"]
    if (reading["frame"], position["unit"]) == (probe.frame, "m"):
        off_m = math.dist(position["value"], facts.position_m)
        require(off_m < NEAR_M, f"the reading is {off_m:.3f} m from where the world query has it")


@case("A.6")
def _observe_fails_on_what_cannot_be_measured(probe: Probe) -> None:
    asked = node("OBSERVE", {"targets": [Facts(probe).entity], "fields": [UNHEARD_OF]})
    require_error(probe.outcome(asked), "PERCEPTION", "UNSUPPORTED")


@case("A.6")
def _observe_takes_no_confidence_above_one(probe: Probe) -> None:
    asked = node("OBSERVE", {"targets": [Facts(probe).entity], "min_confidence": 1.01})
    probe.refuses(probe.plan(asked), "INVALID", "UNSUPPORTED")


@case("A.6")
def _reach_arrives_and_takes_nothing(probe: Probe) -> None:
    arm = Arm(probe)
    held = probe.snapshot().get("held")
    probe.succeeds(arm.reach(arm.away))
    arm.require_at(arm.away)
    require(probe.snapshot().get("held") == held, "a REACH changed what is held")


@case("A.6")
def _reach_fails_for_a_goal_out_of_range(probe: Probe) -> None:
    arm = Arm(probe)
    sky = [*arm.home[:2], arm.home[2] + FAR_M]
    require_error(probe.outcome(arm.reach(sky)), "PLANNING", "UNSUPPORTED", "SAFETY")
