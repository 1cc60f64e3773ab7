"""The control plane on instructions that move nothing: its races, its edge cases and its streams."""

from uuid import uuid4

from eisa.conformance.case import case
from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.fixtures import Facts
from eisa.conformance.verdicts import code_of, described, require, require_error
from eisa.conformance.wire import UNHEARD_OF, until, wait

VERBS = ("cancel", "pause", "resume")
RACES = ("cancel", "cancel cancel", "pause cancel", "cancel pause", "pause resume", "pause pause resume cancel resume")


@case("A.8")
def _submit_does_not_wait_for_the_end(probe: Probe) -> None:
    probe.start(instruction := probe.endless())
    require((state := probe.await_state(instruction, "RUNNING")) == "RUNNING", f"a long wait is {state}")


@case("A.8")
def _what_is_cancelled_in_the_queue_never_runs(probe: Probe) -> None:
    probe.start(first := probe.endless(), second := wait(), on_failure="continue")
    probe.control("cancel", second)
    require_error(probe.result(second), "CANCELLED")
    require(all(each["state"] != "RUNNING" for each in probe.events(second)), "it ran though it was cancelled")
    require(probe.state(first) not in TERMINAL, "cancelling one instruction ended another")


@case("A.8")
def _what_is_paused_can_be_cancelled(probe: Probe) -> None:
    probe.start(instruction := probe.endless())
    probe.await_state(instruction, "RUNNING")
    probe.control("pause", instruction)
    require((state := probe.await_state(instruction, "PAUSED")) == "PAUSED", f"a pause left it {state}")
    probe.control("cancel", instruction)
    require_error(probe.result(instruction), "CANCELLED")


@case("A.8", VERBS)
def _a_terminal_state_is_irreversible(probe: Probe, variant: str) -> None:
    probe.succeeds(instruction := wait(0))
    probe.control(variant, instruction)
    probe.succeeds(wait())  # gives a wrong transition the time to happen
    require((state := probe.state(instruction)) == "SUCCEEDED", f"{variant} turned SUCCEEDED into {state}")
    later = probe.target.subscribe(instruction["instruction_id"], 0, probe.patience_s)
    require(later == probe.events(instruction), f"{variant} after the end changed the events")


@case("A.8", {verbs: verbs.split() for verbs in RACES})
def _requests_that_race_the_end_leave_one_outcome(probe: Probe, variant: list[str]) -> None:
    """They come before, about and after the end. Either side may win, and the audits check the events."""
    for delay_s in (0, 0.02, 0.04, 0.06, 0.08):
        probe.start(instruction := wait(0.04))
        if delay_s:
            probe.target.sleep(delay_s)
        for verb in variant:
            probe.control(verb, instruction)
        result = probe.result(instruction)
        allowed = ("SUCCEEDED", "CANCELLED") if "cancel" in variant else ("SUCCEEDED",)
        require(result["state"] in allowed, f"after {delay_s} s the race ended {described(result)}")


@case("A.8")
def _an_unknown_instruction_gives_an_error(probe: Probe) -> None:
    require_error(probe.target.inspect(str(uuid4())), "REFERENCE", "INVALID")
    for verb in VERBS:
        require_error(probe.control(verb, wait()), "REFERENCE", "INVALID")


@case("A.8.1")
def _a_subscription_resumes_from_any_sequence(probe: Probe) -> None:
    probe.succeeds(instruction := wait())
    events = probe.events(instruction)
    for index, event in enumerate(events):
        rest = probe.target.subscribe(instruction["instruction_id"], event["sequence"], probe.patience_s)
        require(rest == events[index:], f"the events from sequence {event['sequence']} differ from those first sent")


@case("A.8.3")
def _one_fault_always_gives_one_code(probe: Probe) -> None:
    facts = Facts(probe)
    faults = {
        "an unknown entity": lambda: until(facts.true | {"subject": UNHEARD_OF}),
        "an unknown feature": lambda: wait(required_features=[UNHEARD_OF]),
        "a negative duration": lambda: wait(-1),
        "a timeout": lambda: until(facts.false, 0.1),
        "a false goal": facts.failing,
    }
    for fault, make in faults.items():
        codes = {code_of(result) for _ in range(3) for result in probe.run(make())}
        require(len(codes) == 1, f"{fault} gave the codes {sorted(codes)}")
