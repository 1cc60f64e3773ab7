"""What the timeline marks: disturbances, constraint events, and local and workflow recoveries."""

from collections.abc import Iterator, Sequence
from typing import Any

from eisa.isa.events import Event, EventKind

NOTABLE = {
    EventKind.CONSTRAINT_APPROACHED: "approached",
    EventKind.CONSTRAINT_TRIGGERED: "triggered",
    EventKind.RECOVERY_ATTEMPTED: "retry",
}
MOST_MARKS = 2000


def marks(result: dict[str, Any], events: Sequence[Event], end_s: float) -> list[dict[str, Any]]:
    """The timeline's marks in order of time. Each has a `kind`, a `text`, `start_s`, `end_s` and `facts`."""
    found = [*_of_result(result, end_s), *map(_of_event, events[:MOST_MARKS])]
    return sorted(found, key=lambda mark: mark["start_s"])


def _of_result(result: dict[str, Any], run_end_s: float) -> Iterator[dict[str, Any]]:
    for entry in result["disturbances"]:
        end_s = run_end_s if entry["end_s"] is None else entry["end_s"]
        yield _mark("disturbance", f"{entry['kind']} {entry['entity']}", entry["start_s"], end_s, entry["figures"])
    for recovery in result["recoveries"]:
        cause = {key: recovery["cause"][key] for key in ("code", "message")}
        outcome = recovery["error"]["message"] if recovery["error"] else "the task was finished"
        text = f"{recovery['number']}, after {cause['code']}"
        yield _mark("recovery", text, recovery["time_s"], recovery["time_s"], {**cause, "outcome": outcome})


def _of_event(event: Event) -> dict[str, Any]:
    cause = event.details.get("cause")
    facts = {"node_id": event.node_id, **event.details}
    about = facts.get("constraint") or (isinstance(cause, dict) and cause.get("code"))
    return _mark(NOTABLE[event.kind], str(about or event.node_id or ""), event.time_s, event.time_s, facts)


def _mark(kind: str, text: str, start_s: float, end_s: float, facts: dict[str, Any]) -> dict[str, Any]:
    return {"kind": kind, "text": text, "start_s": start_s, "end_s": end_s, "facts": facts}
