"""Edges, failure policies, and inheritance."""

from collections.abc import Callable

from eisa.conformance.case import case
from eisa.conformance.cases.safety import require_limit_kept
from eisa.conformance.client import Probe
from eisa.conformance.fixtures import Arm, Facts
from eisa.conformance.verdicts import require, require_error, require_success
from eisa.conformance.wire import Wire, edge, q, until, wait, without

NEXT = "AFTER_SUCCESS"
MALFORMED: dict[str, Callable[[Wire, Wire], Wire]] = {
    "a cycle": lambda a, b: {"edges": [edge(NEXT, [a], b), edge(NEXT, [b], a)]},
    "an edge from nowhere": lambda a, b: {"edges": [edge(NEXT, [wait()], b)]},
    "an unknown type of edge": lambda a, b: {"edges": [edge("SOMETIME_AFTER", [a], b)]},
    "one id twice": lambda a, b: {"nodes": [a, a], "edges": []},
    "a node with no instruction_id": lambda a, b: {"nodes": [without(a, "instruction_id")], "edges": []},
}


def _require_order(before: Wire, after: Wire) -> None:
    require_success(after)
    require(after["started_s"] >= before["ended_s"], "a node started before the one that it depends on had ended")


def _require_never_ran(probe: Probe, instruction: Wire) -> None:
    """Gives a node time to start, cancels it, and fails the case if it ran. It may have been left queued."""
    probe.succeeds(wait(0.3))
    probe.end_all()
    states = {each["state"] for each in probe.events(instruction)}
    require(states.isdisjoint({"RUNNING", "SUCCEEDED"}), "a node ran though its start condition was not met")


@case("A.10", MALFORMED)
def _a_malformed_graph_is_refused(probe: Probe, variant: Callable[[Wire, Wire], Wire]) -> None:
    a = wait()
    b = wait()
    probe.refuses(probe.plan(a, b) | variant(a, b), "INVALID", "UNSUPPORTED")


@case("A.10")
def _edges_and_not_the_listing_give_the_order(probe: Probe) -> None:
    edges = [{"type": NEXT, "sources": ["first"], "target": "second"}]
    second, first = probe.run(wait(node_id="second"), wait(0.3, node_id="first"), edges=edges)
    _require_order(first, second)


@case("A.10", (NEXT, "JOIN_ALL", "AFTER_TERMINAL"))
def _a_failure_starts_only_what_provides_for_it(probe: Probe, variant: str) -> None:
    failing = Facts(probe).failing()
    after = wait()
    probe.start(failing, after, edges=[edge(variant, [failing], after)], on_failure="continue")
    failure = probe.result(failing)
    if variant == "AFTER_TERMINAL":
        _require_order(failure, probe.result(after))
    else:
        _require_never_ran(probe, after)


@case("A.10")
def _on_error_follows_the_category(probe: Probe) -> None:
    late = until(Facts(probe).false, 0.1)
    matching = wait()
    other = wait()
    edges = [edge("ON_ERROR", [late], matching, code="TIMEOUT"), edge("ON_ERROR", [late], other, code="HARDWARE")]
    probe.start(late, matching, other, edges=edges, on_failure="recover")
    _require_order(probe.result(late), probe.result(matching))
    _require_never_ran(probe, other)


@case("A.10")
def _join_all_waits_for_the_slowest(probe: Probe) -> None:
    nodes = wait(0.1), wait(0.5), wait()
    _, slow, joined = probe.run(*nodes, edges=[edge("JOIN_ALL", nodes[:2], nodes[2])])
    _require_order(slow, joined)


@case("A.10")
def _join_any_goes_with_the_first(probe: Probe) -> None:
    quick = wait(0.2)
    slow = probe.endless()
    joined = wait()
    probe.start(quick, slow, joined, edges=[edge("JOIN_ANY", [quick, slow], joined)])
    _require_order(probe.result(quick), probe.result(joined))


@case("A.10")
def _when_waits_for_its_predicate(probe: Probe) -> None:
    facts = Facts(probe)
    met = wait()
    unmet = wait()
    edges = [edge("WHEN", [], met, predicate=facts.true), edge("WHEN", [], unmet, predicate=facts.false)]
    probe.start(met, unmet, edges=edges, on_failure="continue")
    require_success(probe.result(met))
    _require_never_ran(probe, unmet)


@case("A.10", ("stop", "continue"))
def _the_failure_policy_decides_on_unrelated_branches(probe: Probe, variant: str) -> None:
    failing = Facts(probe).failing()
    slow = wait(1)
    unrelated = wait()
    probe.start(failing, slow, unrelated, edges=[edge(NEXT, [slow], unrelated)], on_failure=variant)
    probe.await_state(slow)
    if variant == "stop":
        _require_never_ran(probe, unrelated)
    else:
        require_success(probe.result(unrelated))


@case("A.10")
def _a_node_inherits_the_plan_id(probe: Probe) -> None:
    probe.submit(plan := probe.plan(instruction := wait(0)))
    named = {each["plan_id"] for each in probe.events(instruction)}
    require(named == {plan["plan_id"]}, f"its events name the plans {sorted(named)}")


@case("A.10")
def _a_node_inherits_the_envelope(probe: Probe) -> None:
    require_limit_kept(Arm(probe), "max_speed", inherited=True)


@case("A.10")
def _a_node_may_tighten_the_envelope(probe: Probe) -> None:
    tight, loose = ({"timeout": {"max_duration": q(seconds, "s")}} for seconds in (0.2, 5))
    require_error(probe.outcome(wait(2, safety=tight), safety=loose), "TIMEOUT", "SAFETY")
