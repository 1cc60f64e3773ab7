"""An executor that runs by itself, behind a control plane that any thread may call."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar
from uuid import UUID

from eisa.executor.admission import Work
from eisa.hardware.watchdog import Watchdog
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import ControlPlane, Handle, Receipt, WorldView
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.isa.events import Event, State
from eisa.trace import Recorder
from eisa.transport.archive_recorder import ArchivingRecorder
from eisa.transport.journal import Journal
from eisa.transport.latch import Latch
from eisa.transport.loop import Loop, Session
from eisa.transport.rate import Lateness, Worker
from eisa.transport.state_folder import state_folder
from eisa.transport.store import Entry, Outcome, Record
from eisa.transport.submission import Intake, entries_of
from eisa.transport.wire import TraceListing, TransportCode
from eisa.transport.world_identity import WorldIdentity

S = TypeVar("S", bound=Session)
SLOWEST = 0.01
DISK_PATIENCE_S = 0.5


class Runtime(ControlPlane):
    """A `ControlPlane` with a control loop of its own, which ticks from its construction until `close`.

    Args:
        open_session: Makes a session whose executor plans on the given worker.
        speed: Seconds of the robot's time for each of ours, up to `math.inf`.
        state: The file in which ids and outcomes outlive the process. Without one they end with it.
        share_stops: Keep emergency stops in the user's state folder, where every start of this robot finds them.
            A real robot's always are. They are also kept beside `state`.
        record: Begins the trace of the session, once that has settled.
    """

    def __init__(
        self,
        open_session: Callable[[Worker], S],
        *,
        speed: float = 1,
        state: str | Path | None = None,
        share_stops: bool = False,
        record: Callable[[S], Recorder] | None = None,
    ) -> None:
        if not speed >= SLOWEST:
            raise InputError(f"expected at least {SLOWEST}, not {speed}", path="speed")
        with ExitStack() as stack:
            self.journal = Journal(Path(state) if state else None)
            stack.callback(self.journal.close)
            worker = stack.enter_context(Worker())
            session = open_session(worker)
            self._session = session
            self._supervisor = session.supervisor
            if speed != 1 and not self._supervisor.info.simulated:
                raise InputError("a real robot runs in real time", path="speed")
            session.settle()
            robot = session.executor.profile.robot_id
            driver = self._supervisor.info
            self.journal.store.world = WorldIdentity.of(robot, session.executor.manifest, driver)
            folders = {Path(state).resolve().parent} if state else set()
            if share_stops or not driver.simulated:
                folders.add(state_folder().resolve())
            self._latch = stack.enter_context(Latch(self._supervisor, robot, folders))
            self.journal.before_write = self._latch.save_or_log
            self._executor = stack.enter_context(record(session) if record else Recorder(session.executor, None))
            stack.callback(self._end_trace)
            self._loop = Loop(session, self._executor, worker, self.journal, speed, self._after_tick)
            self._intake = Intake(self._executor, worker, self._loop, self.journal)
            if not self._supervisor.info.simulated:  # a simulation waits for a loop that hangs, and a robot does not
                stack.enter_context(Watchdog(self._supervisor))
            self._held = stack.pop_all()
        self._after_loop = threading.Lock()
        self._closed = False  # the recorder is the loop's until that has ended
        self._loop.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def fault(self) -> Error | None:
        """Why it stopped by itself, if it did."""
        return self._loop.fault

    @property
    def busy(self) -> bool:
        """Whether an instruction has not ended."""
        return self._loop.open_count > 0

    def stop(self) -> None:
        """Cancels all that has not ended, and returns with the robot at rest. The results can still be read."""
        self._loop.stop()

    def close(self) -> None:
        """Stops, and then closes the trace and the state file."""
        self.stop()
        with self._after_loop:
            self._closed = True
            self._held.close()

    def discover(self) -> CapabilityProfile:
        self.heartbeat()
        return self._loop.call(self._executor.discover)

    def world(self) -> WorldView:
        self.heartbeat()
        return self._loop.call(self._executor.world)

    def submit(self, work: Work, principal: str | None = None) -> Receipt:
        """Admits work from `principal`, or from the owner, and returns once the verdict is durable.

        Raises `Failure` with PRECONDITION.QUEUE_FULL if there is no room; the same work may be sent again.
        """
        self.heartbeat()
        entries = entries_of(work, principal)
        try:
            self._intake.take(work, entries)
        except Failure as failure:
            if failure.error.code != Code.IDEMPOTENCY_CONFLICT:
                raise
            return Receipt(plan_id=work.plan_id, error=failure.error)
        handles = tuple(map(self._handle, entries))
        rejection = handles[0].result if handles[0].state == State.REJECTED else None
        return Receipt(plan_id=work.plan_id, handles=handles, error=rejection.error if rejection else None)

    def inspect(self, instruction_id: UUID) -> Handle:
        return self._handle(self.entry(instruction_id))

    def subscribe(self, instruction_id: UUID, from_sequence: int = 0) -> Iterator[Event]:
        self.entry(instruction_id)
        return self._follow(instruction_id, from_sequence)

    def cancel(self, instruction_id: UUID) -> Handle:
        return self._control(self._executor.cancel, instruction_id)

    def pause(self, instruction_id: UUID) -> Handle:
        return self._control(self._executor.pause, instruction_id)

    def resume(self, instruction_id: UUID) -> Handle:
        return self._control(self._executor.resume, instruction_id)

    def heartbeat(self) -> None:
        self._loop.heard = True
        if self._loop.is_alive():
            self._loop.watched.hear()

    @property
    def stopped(self) -> str | None:
        """Why the robot is in an emergency stop, if it is."""
        return self._latch.reason

    def emergency_stop(self, *, durably: bool = True) -> None:
        """Stops the robot at the supervisor. Only then, and if `durably`, does it wait for the disk."""
        self._supervisor.emergency_stop("a client asked for an emergency stop")
        if durably:
            self._latch.save()

    def reset(self) -> None:
        """Clears an emergency stop."""
        self._loop.call(self._supervisor.reset)
        self._latch.save()

    def lateness(self) -> Lateness:
        """How late the ticks have been."""
        return self._loop.call(self._loop.pace.lateness)

    def entry(self, instruction_id: UUID) -> Entry:
        """The stored entry of an instruction in this world. Raises `Failure` if there is none."""
        self.heartbeat()
        return self._entry(instruction_id)

    def history(self, instruction_id: UUID) -> list[Outcome]:
        """What became of it in each world that it was submitted to, the oldest first."""
        return [self.journal.store.outcome(record) for record in self._records(instruction_id)]

    def trace(self, instruction_id: UUID) -> TraceListing:
        """The files of its trace, with all that has happened so far."""
        recorder, name = self._traced(instruction_id)
        try:
            return self._loop.call(lambda: recorder.listing(name)).result()
        except Failure as failure:
            if failure.error.code != TransportCode.UNAVAILABLE:
                raise
            self._loop.join()
            with self._after_loop:
                if self._closed or self.fault:
                    raise
                return recorder.listing(name).result()

    def trace_file(self, instruction_id: UUID, file: str) -> bytes:
        """The contents of one file in the listing that `trace` gives."""
        recorder, name = self._traced(instruction_id)
        return recorder.archive.folder.read(name, file)

    def submission(self, instruction_id: UUID) -> Entry:
        """An instruction's entry in this world, or else its latest in another."""
        return (self.journal.store.record(instruction_id) or self._records(instruction_id)[-1]).entry

    def _traced(self, instruction_id: UUID) -> tuple[ArchivingRecorder, str]:
        name = self.submission(instruction_id).trace
        if name is None or not isinstance(self._executor, ArchivingRecorder):
            raise Failure(TransportCode.NO_TRACE, f"no trace of instruction {instruction_id} was kept")
        return self._executor, name

    def _after_tick(self) -> None:
        self._latch.poll()
        if isinstance(self._executor, ArchivingRecorder) and self._session.executor.idle and self._intake.idle:
            self._executor.end_period()

    def _entry(self, instruction_id: UUID) -> Entry:
        if submission := self._intake.holding(instruction_id):
            return submission.entries[instruction_id]
        if record := self.journal.store.record(instruction_id):
            return record.entry
        cause = f"instruction {instruction_id} was submitted to {self._records(instruction_id)[-1].world}"
        raise Failure(TransportCode.OTHER_WORLD, f"{cause}; its result is not about this world, and is in its history")

    def _records(self, instruction_id: UUID) -> list[Record]:
        if records := self.journal.store.records(instruction_id):
            return records
        if self.journal.store.was_removed(instruction_id):
            raise Failure(TransportCode.EXPIRED, f"instruction {instruction_id} ended too long ago to be still kept")
        raise Failure(Code.UNKNOWN_INSTRUCTION, f"no instruction {instruction_id} was submitted")

    def _end_trace(self) -> None:
        with suppress(InputError):  # the loop has met the same full disk, and holds the fault
            self._executor.end("failed" if self.fault else "stopped", self.fault)

    def _handle(self, entry: Entry) -> Handle:
        """An instruction's handle. Under review it has no event yet, and its sequence is -1."""
        known = entry.model_dump(include={"instruction_id", "plan_id", "node_id", "content_digest"})
        if last := self.journal.store.last_event(entry.instruction_id):
            return Handle(**known, state=last.state, progress=last.progress, sequence=last.sequence, result=last.result)
        return Handle(**known, state=State.SUBMITTED, sequence=-1)

    def _control(self, operation: Callable[[UUID], Handle], instruction_id: UUID) -> Handle:
        entry = self.entry(instruction_id)
        self._loop.call(lambda: self._intake.control(operation, entry))
        wait([self.journal.add()], DISK_PATIENCE_S)
        return self._handle(entry)

    def _follow(self, instruction_id: UUID, sequence: int) -> Iterator[Event]:
        news = threading.Event()
        ended = False
        with self.journal.watching(instruction_id, news.set):
            while not ended:
                news.clear()
                events, ended = self.journal.read(instruction_id, sequence)
                yield from events
                sequence += len(events)
                if not events and not ended:
                    self._entry(instruction_id)  # it may have been removed to make room
                    news.wait()
