"""Each of these is our executor with one rule broken, and must fail the case that is about that rule."""

from itertools import count
from uuid import uuid4

import pytest

from eisa.conformance import run_suite
from eisa.conformance.wire import without
from eisa.executor.scheduler import Scheduler
from eisa.isa.graph import with_fresh_ids
from tests.conformance.targets import Honest, failures

BROKEN = []


def fails(expected, among=None):
    """`expected` is a clause and the start of a case's name. An audit needs the cases of `among` to look at."""
    clause = among or expected.split()[0]
    return lambda kind: BROKEN.append(pytest.param(kind, clause, expected, id=kind.__name__)) or kind


def ignoring(key):
    return type(f"Ignores_{key}", (Honest,), {"sent": lambda self, node: without(node, key)})


fails("A.12 an unknown required feature is refused")(ignoring("required_features"))
fails("A.9 a stale digest is answered")(ignoring("capability_digest"))
fails("A.11 an object that moved since the revision")(ignoring("world_revision"))
fails("A.10 edges and not the listing give the order")(ignoring("edges"))
fails("A.7 a barrier is not crossed")(ignoring("safety"))


@fails("A.3 a false goal does not succeed")
class ClaimsSuccessUnverified(Honest):
    def sent(self, node):
        return node | {"contract": without(node["contract"], "success")} if "contract" in node else node


@fails("A.6 reach arrives")
class ClaimsArrivalWithoutMoving(Honest):
    def sent(self, node):
        lazy = {"opcode": "WAIT", "parameters": {"duration": {"value": 0, "unit": "s"}}}
        return node | lazy if node.get("opcode") == "REACH" else node


@fails("A.4.1 a bad quantity is refused: no unit")
class GuessesUnits(Honest):
    def sent(self, node):
        bare = isinstance(duration := node.get("parameters", {}).get("duration"), float)
        return node | {"parameters": {"duration": {"value": duration, "unit": "s"}}} if bare else node


@fails("A.7 a kinematic limit is kept: max_speed")
class RelaxesALimit(Honest):
    def sent(self, node):
        if speed := node.get("safety", {}).get("kinematic_limits", {}).get("max_speed"):
            looser = {"kinematic_limits": {"max_speed": speed | {"value": speed["value"] * 1.5}}}
            return node | {"safety": node["safety"] | looser}
        return node


@fails("A.8.1 every sequence is gapless", among="A.12")
class SkipsASequenceNumber(Honest):
    def told(self, message):
        return message | {"sequence": message["sequence"] + 1} if message.get("result") else message


@fails("A.8 every stream follows the state machine", among="A.12")
class NeverQueues(Honest):
    def told(self, message):
        return message | {"state": "ACCEPTED"} if message.get("state") == "QUEUED" else message


@fails("A.8.2 every stream ends in its one result", among="A.12")
class EndsTwice(Honest):
    def subscribe(self, *arguments):
        events = super().subscribe(*arguments)
        return [*events, events[-1] | {"event_id": str(uuid4()), "sequence": len(events)}]


@fails("A.8.3 one fault always gives one code")
class NumbersItsErrors(Honest):
    numbers = count()

    def told(self, message):
        if error := message.get("error"):
            return message | {"error": error | {"code": f"{error['code']}.{next(self.numbers)}"}}
        return message


@fails("A.8.3 every error is of the taxonomy", among="A.12")
class InventsACategory(Honest):
    def told(self, message):
        return message | {"error": message["error"] | {"code": "OOPS.NO"}} if message.get("error") else message


@fails("A.5 a repeat after the end moves nothing: the tool moved")
class MovesAgainOnResubmission(Honest):
    def submit(self, work):
        receipt = super().submit(work)
        if "nodes" in work and [each["state"] for each in receipt.get("handles", ())] == ["SUCCEEDED"]:
            super().submit(with_fresh_ids(work))
        return receipt


@fails("A.5 other content under one id is a conflict")
class HidesAConflict(Honest):
    def told(self, message):
        return without(message, "error") if "CONFLICT" in message.get("error", {}).get("code", "") else message


@fails("A.8 a cancel is confirmed only after the stop: the tool moved")
class ConfirmsACancelBeforeStopping(Honest):
    """It says CANCELLED at once, and brakes a third of a second later."""

    def __init__(self):
        super().__init__()
        self.due_s = {}

    def control(self, verb, instruction_id):
        if verb == "cancel":
            self.due_s.setdefault(instruction_id, self.clock_s() + 0.3)
        handle = super().control("inspect" if verb == "cancel" else verb, instruction_id)
        return handle | {"state": "CANCELLED"} if instruction_id in self.due_s and "state" in handle else handle

    def sleep(self, seconds):
        super().sleep(seconds)
        for name in [name for name, due_s in self.due_s.items() if due_s <= self.clock_s()]:
            super().control("cancel", name)
            del self.due_s[name]


@fails("A.9 the digest changed with the profile", among="A.12")
class KeepsItsDigestThroughAChange(Honest):
    def discover(self):
        return super().discover() | {"tools": ["spatula"] * (self.clock_s() > 0.1)}


@pytest.mark.parametrize(("kind", "clause", "expected"), BROKEN)
def test_a_broken_executor_fails_the_case_for_its_fault(kind, clause, expected):
    report = run_suite(kind(), clauses=[clause], patience_s=10)
    assert not report.conforms
    assert any(each.startswith(expected) for each in failures(report)), failures(report)


def test_two_owners_of_a_resource_are_found(monkeypatch):
    monkeypatch.setattr(Scheduler, "_claims", lambda self, resource: ())
    found = failures(run_suite(Honest(), clauses=["A.10"], patience_s=10))
    assert any(each.startswith("A.10 no resource ever had two owners") for each in found), found


def test_an_executor_that_never_ends_anything_stops_the_suite():
    class Stuck(Honest):
        def __init__(self):
            super().__init__()
            self._tick = lambda: None

    report = run_suite(target := Stuck(), patience_s=5)
    assert "did not end within 5 s" in failures(report)[0]
    assert any("ran out of patience" in each.reason for each in report.having("skipped"))
    assert target.clock_s() < 30


def test_nothing_more_is_tried_once_an_instruction_cannot_be_stopped():
    class Deaf(Honest):
        def control(self, verb, instruction_id):
            return super().control("inspect", instruction_id)

    report = run_suite(Deaf(), clauses=["A.8"], patience_s=2)
    assert not report.conforms
    assert any("could not be undone" in each.reason for each in report.having("skipped"))


def test_answers_of_another_form_are_failures_and_no_crash():
    class Garbled(Honest):
        def told(self, message):
            return {"handles": 7, "error": None}

    assert "not in the wire format" in failures(run_suite(Garbled(), clauses=["A.12"]))[0]
