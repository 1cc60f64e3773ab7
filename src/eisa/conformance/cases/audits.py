"""Rules for every event stream, handle and error, whichever case brought it about."""

from collections.abc import Iterable
from itertools import pairwise

from pydantic import ValidationError

from eisa.conformance.case import case
from eisa.conformance.client import TERMINAL, Probe
from eisa.conformance.verdicts import Skip, Violation, code_of, described, has_code, require
from eisa.conformance.wire import Wire
from eisa.isa.errors import Error
from eisa.isa.events import TRANSITIONS, Event, State

EVENT_FIELDS = {key for key, field in Event.model_fields.items() if field.is_required()} | {"evidence"}
CATEGORY_OF_STATE = {"CANCELLED": "CANCELLED", "TIMED_OUT": "TIMEOUT"}


def _streams(probe: Probe) -> Iterable[tuple[str, list[Wire]]]:
    if not probe.streams:
        raise Skip("no event stream was seen")
    return probe.streams.items()


def _results(probe: Probe) -> list[Wire]:
    return [event["result"] for _, events in _streams(probe) for event in events if event.get("result")]


@case("A.8", audit=True)
def _every_stream_follows_the_state_machine(probe: Probe) -> None:
    for name, events in _streams(probe):
        states = [State.SUBMITTED, *(State(event["state"]) for event in events)]
        for before, after in pairwise(states):
            stays = before == after and not before.terminal
            require(stays or after in TRANSITIONS.get(before, ()), f"{name} went from {before} to {after}")
        require(states[-1].terminal, f"the stream of {name} ended in {states[-1]}")


@case("A.8", audit=True)
def _every_handle_agrees_with_its_stream(probe: Probe) -> None:
    streams = dict(_streams(probe))
    for handle in (each for answer in probe.answers for each in answer.get("handles", [answer])):
        if events := streams.get(name := handle.get("instruction_id")):
            then = [event["state"] for event in events if event["sequence"] == handle["sequence"]]
            agrees = handle["state"] in then or (not then and handle["state"] not in TERMINAL)
            require(agrees, f"a handle of {name} was {handle['state']}, where its events have {then}")


@case("A.8.1", audit=True)
def _every_sequence_is_gapless(probe: Probe) -> None:
    for name, events in _streams(probe):
        numbers = [event["sequence"] for event in events]
        require(numbers == list(range(len(events))), f"the events of {name} are numbered {numbers}")


@case("A.8.1", audit=True)
def _every_event_is_complete_and_unique(probe: Probe) -> None:
    seen: set[str] = set()
    for name, events in _streams(probe):
        for event in events:
            require(event.keys() >= EVENT_FIELDS, f"an event of {name} lacks {sorted(EVENT_FIELDS - event.keys())}")
            require(event["instruction_id"] == name, f"the stream of {name} has an event of {event['instruction_id']}")
            require(event["timestamp"].get("scale") in ("UTC", "TAI"), f"an event of {name} declares no time scale")
            require(0 <= event["progress"] <= 1, f"an event of {name} has the progress {event['progress']}")
            require(event["event_id"] not in seen, f"the event id {event['event_id']} is used twice")
            seen.add(event["event_id"])


@case("A.8.1", audit=True)
def _time_and_revisions_never_run_backward(probe: Probe) -> None:
    for name, events in _streams(probe):
        for key in ("time_s", "world_revision"):
            values = [event[key] for event in events]
            require(values == sorted(values), f"{key} in the events of {name} runs {values}")


@case("A.8.2", audit=True)
def _every_stream_ends_in_its_one_result(probe: Probe) -> None:
    for name, events in _streams(probe):
        places = [index for index, each in enumerate(events) if each.get("result")]
        require(places == [len(events) - 1], f"of the {len(events)} events of {name}, {places} have a result")
        result = events[-1]["result"]
        agrees = (result["instruction_id"], result["state"]) == (name, events[-1]["state"])
        require(agrees, f"the result of {name} has another id or state than its event")
        require((result["state"] == "SUCCEEDED") != bool(result.get("error")), f"{name} is {described(result)}")


@case("A.8.3", audit=True)
def _every_error_is_of_the_taxonomy(probe: Probe) -> None:
    for answer in (each for each in (*probe.answers, *_results(probe)) if each.get("error")):
        try:
            Error(code=code_of(answer), message=answer["error"].get("message"))
        except ValidationError:
            raise Violation(f"{described(answer)} lacks a message or one of the categories") from None
        if category := CATEGORY_OF_STATE.get(answer.get("state", "")):
            require(has_code(answer, category), f"expected a code of {category} in {described(answer)}")
