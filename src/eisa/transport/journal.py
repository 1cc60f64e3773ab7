"""Writes behind the tick, and shows clients only what is on the disk, so that no crash takes back an event."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from uuid import UUID, uuid4

from eisa.isa.errors import Code, Error, Failure
from eisa.isa.events import Event, EventKind, Result, State
from eisa.isa.quantities import Timestamp
from eisa.transport.store import Entry, Store
from eisa.transport.wire import TransportCode, shutting_down

PAGE = 64
RESTARTED = Error(
    code=Code.RESTARTED, message="the executor restarted before this ended; its physical effects are not known"
)
OPENING = (State.SUBMITTED, State.ACCEPTED, State.QUEUED)


class Journal:
    """The store, with a writer thread. A subscriber holds only its position, so a slow one delays nobody.

    `before_write` is called ahead of each write, for what must be on the disk before the events that tell of it.
    """

    def __init__(self, file: Path | None) -> None:
        self.before_write: Callable[[], object] = lambda: None
        self.store = Store(file)
        self.fault: Error | None = None
        self._lock = Lock()
        self._writer = ThreadPoolExecutor(1, "eisa-journal")
        self._entries: list[Entry] = []
        self._events: list[Event] = []
        self._watchers: dict[Callable[[], object], UUID] = {}
        self.fail_unfinished(RESTARTED)

    def close(self) -> None:
        """Finishes the queued writes, and closes the store."""
        self._writer.shutdown()
        self.store.close()

    def add(self, entries: Sequence[Entry] = (), events: Sequence[Event] = ()) -> Future[None]:
        """Queues a write. The future ends when these, and all that came before, are durable."""
        with self._lock:
            self._entries += entries
            self._events += events
        try:
            return self._writer.submit(self._commit)
        except RuntimeError:
            raise shutting_down() from None

    def fail_unfinished(self, error: Error) -> None:
        """Ends each instruction that has no result with this error, durably."""
        self.add().result()
        events = list[Event]()
        for entry in self.store.unfinished():
            events += closing_events(entry, self.store.last_event(entry.instruction_id), error)
        self.add(events=events).result()

    def read(self, instruction_id: UUID, from_sequence: int) -> tuple[list[Event], bool]:
        """The next few events, and whether there will be no more."""
        last = self.store.last_event(instruction_id)  # first, or a result written in between would be skipped
        if last and last.sequence >= from_sequence:
            events = self.store.events(instruction_id, from_sequence, PAGE)
            return events, bool(events and events[-1].result)
        ended = bool(last and last.result)
        if self.fault and not ended:
            raise Failure(self.fault.code, self.fault.message)
        return [], ended

    @contextmanager
    def watching(self, instruction_id: UUID, wake: Callable[[], object]) -> Iterator[None]:
        """Calls `wake`, on the writer's thread, whenever there is more to read."""
        with self._lock:
            self._watchers[wake] = instruction_id
        try:
            yield
        finally:
            with self._lock:
                del self._watchers[wake]

    def _commit(self) -> None:
        with self._lock:
            entries = self._entries
            events = self._events
            self._entries = []
            self._events = []
        try:
            if not self.fault and (entries or events):
                self.before_write()
                self.store.write(entries, events)
        except Exception as fault:  # for good: whatever was written after it would follow a gap
            self.fault = Error(code=TransportCode.UNAVAILABLE, message=f"the state cannot be written: {fault}")
        changed = {event.instruction_id for event in events}
        with self._lock:
            woken = [wake for wake, watched in self._watchers.items() if self.fault or watched in changed]
        for wake in woken:
            wake()
        if self.fault:
            raise Failure(self.fault.code, self.fault.message)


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
