"""The thread that ticks. It alone touches the executor, and runs other threads' calls between two ticks."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from threading import Condition, Thread
from typing import Any, Protocol, TypeVar
from uuid import UUID

from eisa.executor import Executor
from eisa.hardware.protocol import Command, Observation
from eisa.hardware.supervisor import Supervisor
from eisa.isa.errors import Code, Error, Failure, InputError
from eisa.isa.events import Event
from eisa.trace import Recorder
from eisa.transport.callers import WatchedSubmissions
from eisa.transport.rate import Rate, Worker, punctual
from eisa.transport.wire import TransportCode, internal_fault, shutting_down

T = TypeVar("T")
STOPPING_S = 5.0  # of the robot's time, that a stop may take at shutdown
CALLS_SHARE = 0.1  # of a period, that calls get even when the tick is due


class Session(Protocol):
    """What the loop needs of an `eisa.api.session.Session`."""

    @property
    def executor(self) -> Executor:
        """The executor that the loop steps."""

    @property
    def supervisor(self) -> Supervisor:
        """The safety supervisor, which wraps the driver."""

    def settle(self) -> None:
        """Lets the world come to rest before the first tick."""

    def tick(self) -> tuple[Observation, Command]:
        """Runs one control period."""


class EventSink(Protocol):
    """Takes the loop's events without making it wait. The loop stops the robot once there is a `fault`."""

    fault: Error | None

    def add(self, *, events: Sequence[Event]) -> object:
        """Queues these events."""

    def fail_unfinished(self, error: Error) -> None:
        """Ends all open instructions with this error, since the loop has broken."""


class Loop(Thread):
    """The control loop's thread, which calls `on_tick` after each tick.

    `open` holds the instructions that have not ended, by plan. Set `heard` when a client has been heard from.
    """

    def __init__(
        self,
        session: Session,
        recorder: Recorder,
        worker: Worker,
        journal: EventSink,
        speed: float,
        on_tick: Callable[[], object],
    ) -> None:
        super().__init__(name="eisa-loop", daemon=True)
        self._session = session
        self._executor = session.executor
        self._worker = worker
        self._journal = journal
        self._recorder = recorder
        info = session.supervisor.info
        self._period_s = info.period_s
        self._on_tick = on_tick
        self.pace = Rate(info.period_s if info.simulated else 0, speed)  # a real robot's driver keeps the time
        self.open: dict[UUID, set[UUID]] = {}
        self.heard = False
        self.open_count = 0
        self.watched = WatchedSubmissions()
        self.fault: Error | None = None
        self._calls: list[tuple[Callable[[], Any], Future[Any]]] = []
        self._called = Condition()
        self._stopping = False

    def call(self, function: Callable[[], T]) -> T:
        """Runs a function on this thread, after at most the tick that is under way and the calls before this one."""
        future: Future[T] = Future()
        with self._called:
            if self._stopping:
                raise self._unavailable()
            self._calls.append((function, future))
            self._called.notify()
        return future.result()

    def stop(self) -> None:
        """Cancels all open work, and returns with the robot at rest and the thread ended."""
        with self._called:
            self._stopping = True
            self._called.notify()
        self.join()

    def run(self) -> None:
        with nullcontext() if self._session.supervisor.info.simulated else punctual():
            self._run()

    def _run(self) -> None:
        try:
            while not self._stopping and not self._journal.fault:
                self._turn()
            self.fault = self._journal.fault
            self._refuse_calls()
            self._bring_to_rest()
        except Exception as fault:  # the executor's state is now unknown, so the level below it stops the robot
            self.fault = fault.error if isinstance(fault, InputError) else internal_fault("the executor failed")
            self._refuse_calls()
            self._force_stop(self.fault)

    def _turn(self) -> None:
        due_s = self.pace.due_s(hurry=not self._executor.idle and not self._worker.busy)
        with self._called:
            self._called.wait_for(lambda: self._calls or self._stopping, due_s - time.monotonic())
            count = len(self._calls)
        until_s = max(due_s, time.monotonic() + CALLS_SHARE * self._period_s)
        for _ in range(count):
            self._answer(*self._calls[0])
            del self._calls[0]  # only now, so that a call which breaks the loop is refused with the rest
            if time.monotonic() >= until_s:
                break
        if time.monotonic() >= due_s:
            self.pace.begin(due_s)
            self._tick()

    def _answer(self, function: Callable[[], T], future: Future[T]) -> None:
        try:
            answer = function()
        except Failure as failure:
            future.set_exception(failure)
        else:
            self._publish()
            future.set_result(answer)

    def _tick(self) -> None:
        if self.heard:
            self.heard = False
            self._recorder.heartbeat()
        for instruction_id in self.watched.fed(self.open.values()):
            self._recorder.heartbeat(instruction_id)
        self._recorder.tick(*self._session.tick())
        self._publish()
        self._on_tick()

    def _publish(self) -> None:
        if not (events := self._recorder.drain()):
            return
        self._journal.add(events=events)
        for event in events:
            members = self.open.setdefault(event.plan_id, set())
            (members.discard if event.result else members.add)(event.instruction_id)
        for plan_id in {event.plan_id for event in events if not self.open[event.plan_id]}:
            del self.open[plan_id]
            self._executor.forget(plan_id)
        self.open_count = sum(map(len, self.open.values()))

    def _unavailable(self) -> Failure:
        return Failure(TransportCode.UNAVAILABLE, self.fault.message) if self.fault else shutting_down()

    def _refuse_calls(self) -> None:
        with self._called:
            self._stopping = True
            calls = self._calls
            self._calls = []
        for _, future in calls:
            future.set_exception(self._unavailable())

    def _bring_to_rest(self) -> None:
        for members in self.open.values():
            for instruction_id in members:
                self._recorder.cancel(instruction_id, "cancelled, since the executor is shutting down")
        self._publish()
        for _ in range(round(STOPPING_S / self._period_s)):
            if not self.open:
                return
            self._tick()
        self._force_stop(Error(code=Code.EMERGENCY_STOP, message="the robot did not come to rest at shutdown"))

    def _force_stop(self, error: Error) -> None:
        supervisor = self._session.supervisor
        supervisor.emergency_stop(error.message)
        try:
            for _ in range(round(STOPPING_S / self._period_s)):
                supervisor.apply(None)
                if supervisor.at_rest:
                    break
        finally:
            with suppress(Failure):  # a broken journal; the next start ends them
                self._journal.fail_unfinished(error)
