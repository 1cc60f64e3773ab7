"""Motions that compete for one resource, and the rule that it never has two owners."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from eisa.conformance.case import case
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Arm
from eisa.conformance.verdicts import Skip, require, require_error
from eisa.conformance.wire import Wire


def _ownerships(events: list[Wire]) -> Iterator[tuple[str, float, float]]:
    """Each resource with a span of time in which the instruction ran with it. A paused one may lend it out."""
    bound: set[str] = set()
    for event, following in pairwise(events):
        if event["kind"] == "RESOURCE_BOUND":
            bound.add(event["details"]["resource"])
        if event["state"] == "RUNNING" and events[-1]["result"]["opcode"] != "HALT":
            yield from ((resource, event["time_s"], following["time_s"]) for resource in bound)


def _require_one_owner(probe: Probe, streams: Iterable[list[Wire]]) -> None:
    claims = {each["id"]: {each["id"], *each["claims"]} for each in probe.profile["resources"]}
    spans = [(events[0]["instruction_id"], *each) for events in streams for each in _ownerships(events)]
    if not spans:
        raise Skip("no resource was bound")
    for (one, its, began_s, ended_s), (other, theirs, from_s, to_s) in combinations(spans, 2):
        if one != other and claims[its] & claims[theirs]:
            both_s = min(ended_s, to_s) - max(began_s, from_s)
            require(both_s <= 0, f"{one} and {other} both ran with {its!r} for {both_s:.2f} s")


def _require_turns_taken(probe: Probe, *motions: Wire) -> None:
    """Each may be refused, fail on the conflict or be preempted."""
    results = [probe.result(each) for each in motions]
    for result in results:
        if result["state"] != "SUCCEEDED":
            require_error(result, "PRECONDITION", "CANCELLED")
    require(any(each["state"] == "SUCCEEDED" for each in results), "neither of two competing motions was carried out")
    _require_one_owner(probe, [probe.events(each) for each in motions])


@case("A.10")
def _parallel_nodes_do_not_share_a_resource(probe: Probe) -> None:
    arm = Arm(probe)
    motions = arm.reach(arm.away), arm.reach(arm.home)
    receipt = probe.submit(probe.plan(*motions, edges=[], on_failure="continue"))
    if receipt.get("error"):
        require_error(receipt, "PRECONDITION")
    else:
        _require_turns_taken(probe, *motions)


@case("A.10", {"at equal priority": 0, "at a higher priority": 10})
def _two_plans_do_not_share_a_resource(probe: Probe, variant: int) -> None:
    arm = Arm(probe)
    rivals: list[Wire] = []

    def compete(_: Wire) -> None:
        rival = arm.reach(arm.home, priority=variant)
        receipt = probe.submit(probe.plan(rival))
        if receipt.get("error"):
            require_error(receipt, "PRECONDITION")
        rivals[:] = [] if receipt.get("error") else [rival]

    _require_turns_taken(probe, arm.interrupt(compete), *rivals)


@case("A.10", audit=True)
def _no_resource_ever_had_two_owners(probe: Probe) -> None:
    _require_one_owner(probe, probe.streams.values())
