"""A submission's path to the executor: known already or new, reviewed outside the tick, durable, and only then run."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from uuid import UUID

from eisa.executor import AdmissionResult, digests
from eisa.executor.admission import Work
from eisa.isa.control import Handle
from eisa.isa.errors import Code, Failure
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import PROJECTED
from eisa.isa.parameters import Halt
from eisa.trace import Recorder
from eisa.transport.archive_recorder import ArchivingRecorder
from eisa.transport.callers import CALLER, Caller
from eisa.transport.journal import Journal
from eisa.transport.loop import Loop
from eisa.transport.rate import Worker
from eisa.transport.store import Entry
from eisa.transport.wire import TransportCode

MOST_UNDECIDED = 16
MOST_OPEN = 1000


def lone_halt(work: Work) -> Halt | None:
    """The work's HALT, if that is all there is to it. Such a one passes every queue."""
    graph = ActionGraph.of(work)
    halt = graph.nodes[0].parameters
    return halt if isinstance(halt, Halt) and len(graph.nodes) == 1 and not graph.edges else None


def entries_of(work: Work, principal: str | None = None) -> list[Entry]:
    """What the store keeps of each instruction of this work."""
    digest = digests(work)
    return [
        Entry(
            instruction_id=node.instruction_id,
            plan_id=work.plan_id,
            node_id=node.node_id,
            opcode=node.opcode,
            content_digest=digest[node.instruction_id],
            projected=PROJECTED in work.required_features + node.required_features,
            principal=principal,
        )
        for node in (work.nodes if isinstance(work, ActionGraph) else (work,))
    ]


@dataclass(eq=False)
class Submission:
    """Work that awaits its verdict. `asked` has the requests that came before the executor had it, then None."""

    entries: dict[UUID, Entry]
    urgent: bool
    sender: Caller | None = field(default_factory=CALLER.get)
    asked: dict[UUID, Callable[[UUID], Handle]] | None = field(default_factory=dict)
    decided: Future[None] = field(default_factory=Future)


class Intake:
    """Admits submissions from any thread, each at most once."""

    def __init__(self, executor: Recorder, worker: Worker, loop: Loop, journal: Journal) -> None:
        self._executor = executor
        self._worker = worker
        self._loop = loop
        self._journal = journal
        self._undecided: list[Submission] = []
        self._claiming = Lock()
        self._one_at_a_time = Lock()

    def take(self, work: Work, entries: list[Entry]) -> None:
        """Returns once the work's acceptance or rejection is in the journal, be it from long ago."""
        halt = lone_halt(work)
        submission = Submission({entry.instruction_id: entry for entry in entries}, urgent=halt is not None)
        if (first := self._claim(submission)) is not submission:
            return first.decided.result() if first else None
        try:
            if halt:
                self._loop.call(lambda: self._halt(work, halt, submission))
            else:
                self._review_and_admit(work, submission)
            self._journal.add().result()
            submission.decided.set_result(None)
        except BaseException as fault:
            submission.decided.set_exception(fault)
            raise
        finally:
            with self._claiming:
                self._undecided.remove(submission)

    @property
    def idle(self) -> bool:
        """Whether no submission awaits its verdict."""
        return not self._undecided

    def holding(self, instruction_id: UUID) -> Submission | None:
        """The undecided submission that has this instruction, if any."""
        return next((each for each in self._undecided.copy() if instruction_id in each.entries), None)

    def control(self, operation: Callable[[UUID], Handle], entry: Entry) -> None:
        """Cancels, pauses or resumes, on the loop's thread. Work under review gets it before its first tick."""
        instruction_id = entry.instruction_id
        if (submission := self.holding(instruction_id)) and submission.asked is not None:
            if submission.asked.get(instruction_id) != self._executor.cancel:
                submission.asked[instruction_id] = operation
        elif instruction_id in self._loop.open.get(entry.plan_id, ()):
            operation(instruction_id)

    def _claim(self, submission: Submission) -> Submission | None:
        """The first submission of this work, unless that is decided."""
        entries = submission.entries
        with self._claiming:
            first = next((each for each in self._undecided if not entries.keys().isdisjoint(each.entries)), None)
            known = first.entries if first else self._stored(entries)
            if known:
                same = {
                    key for key in entries if key in known and known[key].content_digest == entries[key].content_digest
                }
                if odd := [key for key in entries if key not in same]:
                    used = next((key for key in odd if key in known), next(iter(entries.keys() & known)))
                    cause = f"instruction {used} was submitted before, with other content"
                    raise Failure(Code.IDEMPOTENCY_CONFLICT, cause, instruction_id=str(used))
                return first
            if not submission.urgent:
                self._check_room()
            self._undecided.append(submission)
        return submission

    def _stored(self, ids: Iterable[UUID]) -> dict[UUID, Entry]:
        """The entries that this world knows. Work that only an earlier simulation has run is new.

        Raises `Failure` if it may have moved a real robot in another world, if a restart cut it off halfway, or if
        only its tombstone is left.
        """
        store = self._journal.store
        known = {}
        elsewhere = []
        for key in ids:
            records = store.records(key)
            if here := [record for record in records if record.world == store.world or record.interrupted]:
                known[key] = here[-1].entry
            elif store.was_removed(key):
                cause = f"instruction {key} was submitted before, and its result is no longer kept"
                raise Failure(Code.IDEMPOTENCY_CONFLICT, f"{cause}; give new work fresh ids", instruction_id=str(key))
            else:
                elsewhere += records
        for record in elsewhere:
            if known or record.world is None or not record.world.simulated:
                key = record.entry.instruction_id
                world = record.world or "a world that the state file did not note"
                cause = f"instruction {key} was submitted before, to {world}; give each instruction a fresh id"
                raise Failure(Code.IDEMPOTENCY_CONFLICT, cause, instruction_id=str(key))
        return known

    def _check_room(self) -> None:
        if len(self._undecided) >= MOST_UNDECIDED:
            raise Failure(TransportCode.QUEUE_FULL, f"{MOST_UNDECIDED} submissions await review; try again later")
        if self._loop.open_count >= MOST_OPEN:
            raise Failure(TransportCode.QUEUE_FULL, f"{MOST_OPEN} instructions have not ended; try again later")

    def _review_and_admit(self, work: Work, submission: Submission) -> None:
        with self._one_at_a_time:  # so that each review knows of the work before it
            review = self._loop.call(lambda: self._review(work, submission)).result()
            self._journal.add(list(submission.entries.values())).result()
            self._loop.call(lambda: self._admit(work, submission, review))

    def _review(self, work: Work, submission: Submission) -> Future[AdmissionResult]:
        self._begin_trace(submission)
        return self._worker.submit(self._executor.review(work))

    def _begin_trace(self, submission: Submission) -> None:
        if isinstance(self._executor, ArchivingRecorder):
            noted = {"trace": self._executor.begin_period()}
            submission.entries = {key: entry.model_copy(update=noted) for key, entry in submission.entries.items()}

    def _admit(self, work: Work, submission: Submission, review: AdmissionResult | None = None) -> bool:
        receipt = self._executor.submit(work, review)
        if not receipt.error and (watched := self._loop.watched.add(work, submission.entries, submission.sender)):
            self._executor.heartbeat(watched)
        asked = submission.asked or {}
        submission.asked = None
        for instruction_id, operation in asked.items():
            operation(instruction_id)
        return receipt.error is None

    def _halt(self, work: Work, halt: Halt, submission: Submission) -> None:
        """Admits a HALT. If it is for the whole robot, work that is still under review must not start after it."""
        self._begin_trace(submission)
        self._journal.add(list(submission.entries.values()))  # a repeated stop is harmless, so it need not wait
        if self._admit(work, submission) and halt.scope == "robot":
            for other in self._undecided.copy():
                if not other.urgent and other.asked is not None:
                    other.asked = dict.fromkeys(other.entries, self._executor.cancel)
