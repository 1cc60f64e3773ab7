"""The last events of an instruction whose executor is gone."""

import time
from collections.abc import Iterator
from uuid import uuid4

from eisa.isa.errors import Error
from eisa.isa.events import Event, EventKind, Result, State
from eisa.isa.quantities import Timestamp
from eisa.transport.store import Entry

OPENING = (State.SUBMITTED, State.ACCEPTED, State.QUEUED)


def closing_events(entry: Entry, last: Event | None, error: Error) -> Iterator[Event]:
    """Events that lead to FAILED by legal steps. Never to REJECTED: the robot may have moved unrecorded."""
    skipped = OPENING if last is None else OPENING[OPENING.index(last.state) + 1 :] if last.state in OPENING else ()
    time_s, revision = (last.time_s, last.world_revision) if last else (0, 0)
    now = Timestamp.at(max(time.time(), last.timestamp.value.timestamp() if last else 0))
    result = Result(
        instruction_id=entry.instruction_id,
        node_id=entry.node_id,
        opcode=entry.opcode,
        state=State.FAILED,
        assurance="projected" if entry.projected else "verified",
        error=error,
        ended_s=time_s,
        world_revision=revision,
    )
    for sequence, state in enumerate((*skipped, State.FAILED), last.sequence + 1 if last else 0):
        yield Event(
            event_id=uuid4(),
            instruction_id=entry.instruction_id,
            plan_id=entry.plan_id,
            node_id=entry.node_id,
            sequence=sequence,
            timestamp=now,
            time_s=time_s,
            kind=EventKind.RESULT if state.terminal else EventKind.STATE_CHANGED,
            state=state,
            progress=last.progress if last else 0,
            world_revision=revision,
            result=result if state.terminal else None,
        )
