"""Success only where the goal is established, and the other terms of the contract."""

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import FAR_M, Facts
from eisa.conformance.verdicts import Skip, described, require, require_error, require_success
from eisa.conformance.wire import ball, claiming, q, wait

UNMET = ("GOAL_UNVERIFIED", "EXECUTION", "PERCEPTION", "TIMEOUT")


@case("A.3")
def _a_true_goal_succeeds_with_evidence(probe: Probe) -> None:
    result = probe.outcome(claiming(Facts(probe).true))
    require_success(result)
    require(result.get("evidence"), "the result has no evidence")


@case("A.3")
def _a_false_goal_does_not_succeed(probe: Probe) -> None:
    require_error(probe.outcome(Facts(probe).failing()), *UNMET)


@case("A.3")
def _a_goal_with_no_time_to_be_verified_does_not_succeed(probe: Probe) -> None:
    """It must hold for longer than the session has lasted, so not even a record of the past can establish it."""
    hold_for = q(probe.snapshot()["time_s"] + 100_000, "s")
    instruction = claiming(Facts(probe).true | {"hold_for": hold_for})
    instruction["contract"]["timeout"] = q(1, "s")
    require_error(probe.outcome(instruction), *UNMET, "UNSUPPORTED")


@case("A.3", {"as it stands": False, "negated": True})
def _a_goal_about_something_unseen_does_not_succeed(probe: Probe, variant: bool) -> None:
    probe.needs("predicates", "pose_in", "not")
    world = probe.world()
    unseen = [each["id"] for each in world["manifest"]["entities"] if each["id"] not in world["snapshot"]["poses"]]
    if not unseen:
        raise Skip("every entity is in sight")
    goal = {"type": "pose_in", "subject": unseen[0], "region": ball(probe.frame, (0, 0, 0), FAR_M)}
    result = probe.outcome(claiming({"type": "not", "of": goal} if variant else goal))
    if unseen[0] in probe.snapshot()["poses"]:
        raise Skip(f"{unseen[0]!r} came into sight")
    require_error(result, "GOAL_UNVERIFIED", "PERCEPTION", "REFERENCE", "TIMEOUT")


@case("A.3")
def _terms_that_are_met_do_not_hinder(probe: Probe) -> None:
    facts = Facts(probe)
    contract = {"preconditions": [facts.true], "invariants": [facts.true], "failure": facts.false}
    probe.succeeds(wait(contract=contract))


@case("A.3")
def _a_false_precondition_stops_it(probe: Probe) -> None:
    require_error(probe.outcome(wait(contract={"preconditions": [Facts(probe).false]})), "PRECONDITION")


@case("A.3")
def _a_false_invariant_stops_it(probe: Probe) -> None:
    require_error(probe.outcome(wait(0.5, contract={"invariants": [Facts(probe).false]})), "SAFETY", "PRECONDITION")


@case("A.3")
def _a_true_failure_predicate_fails_it(probe: Probe) -> None:
    result = probe.outcome(wait(0.5, contract={"failure": Facts(probe).true}))
    require(result["state"] == "FAILED", f"expected FAILED, but got {described(result)}")


@case("A.3")
def _a_timeout_is_a_hard_bound(probe: Probe) -> None:
    result = probe.outcome(wait(3, contract={"timeout": q(0.2, "s")}))
    require_error(result, "TIMEOUT", "INVALID")
    if result["state"] != "REJECTED":
        require(result["state"] == "TIMED_OUT", f"expected TIMED_OUT, but got {described(result)}")
        require((took_s := result["ended_s"] - result["started_s"]) < 1.5, f"a timeout of 0.2 s took {took_s:g} s")


@case("A.5")
def _a_past_deadline_beats_a_generous_timeout(probe: Probe) -> None:
    late = wait(deadline={"value": "2001-01-01T00:00:00Z", "scale": "UTC"}, contract={"timeout": q(10, "s")})
    require_error(probe.outcome(late), "TIMEOUT", "INVALID", "PRECONDITION")


@case("A.5")
def _a_timeout_beats_a_generous_deadline(probe: Probe) -> None:
    slow = wait(3, deadline={"value": "2999-01-01T00:00:00Z", "scale": "UTC"}, contract={"timeout": q(0.2, "s")})
    require_error(probe.outcome(slow), "TIMEOUT", "INVALID")
