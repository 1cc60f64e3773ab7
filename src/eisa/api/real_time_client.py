"""A run in this process on a driver that does not wait. The ticks have a thread of their own, and planning another."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event as Signal
from typing import TypeVar

from eisa.api.local_client import LocalClient
from eisa.api.session import Session
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Error, Failure
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.trace import Recorder
from eisa.transport.latch import Latch
from eisa.transport.loop import Loop
from eisa.transport.rate import punctual
from eisa.transport.state_folder import state_folder

T = TypeVar("T")


class Standby:
    """Runs the driver's periods with no command, while a run is compiled and until its executor takes over."""

    def __init__(self, session: Session, latch: Latch) -> None:
        self.latch = latch
        self._supervisor = session.supervisor
        self._over = Signal()
        thread = ThreadPoolExecutor(1, "eisa-standby")
        self._running = thread.submit(self._run)
        thread.shutdown(wait=False)

    def end(self) -> None:
        """Stops, and raises whatever the driver raised."""
        self._over.set()
        self._running.result()

    def _run(self) -> None:
        while not self._over.is_set():
            self._supervisor.apply(None)
            self.latch.poll()


@contextmanager
def standing_by(session: Session) -> Iterator[Standby | None]:
    """Keeps a real robot in standby, stopped if it has a recorded emergency stop. A simulation needs none."""
    if session.driver.info.simulated:
        yield None
        return
    with Latch(session.supervisor, session.executor.profile.robot_id, [state_folder()]) as latch, punctual():
        standby = Standby(session, latch)
        try:
            yield standby
        finally:
            standby.end()


class RealTimeClient(LocalClient):
    """Ticks a session on a thread of its own, from when that is first needed, so a dry run commands nothing.

    Leaving `with` cancels what has not ended, and returns with the robot at rest.
    """

    def __init__(self, session: Session, recorder: Recorder, standby: Standby) -> None:
        super().__init__(session, recorder)
        assert session.planner
        self._planner = session.planner
        self._standby = standby
        self._loop = Loop(session, recorder, self._planner, self, 1, self._after_tick)
        self._events: SimpleQueue[Event | Error] = SimpleQueue()
        self._ticked = Signal()
        self._watched = False

    def __exit__(self, *_: object) -> None:
        self._standby.end()
        if self._loop.ident:
            self._loop.stop()

    def world(self) -> WorldView:
        return self._call(self._recorder.world)

    def submit(self, work: ActionGraph) -> Receipt:
        self._watched = self._needs_heartbeat(work)
        review = self._call(lambda: self._planner.submit(self._recorder.review(work))).result()
        return self._call(lambda: self._recorder.submit(work, review))

    def follow(self, graph: ActionGraph) -> Iterator[Event]:
        waiting = {node.instruction_id for node in graph.nodes}
        while waiting:
            event = self._events.get()
            if isinstance(event, Error):
                raise Failure(event.code, event.message, **event.details)
            if event.result:
                waiting.discard(event.instruction_id)
                self._standby.latch.save_or_log()  # before anyone hears of an emergency stop
            yield event

    def add(self, *, events: Sequence[Event]) -> None:
        """Takes events from the control loop."""
        self._keep_notable(events)
        for event in events:
            self._events.put(event)

    def fail_unfinished(self, error: Error) -> None:
        """Takes the fault that has ended the control loop."""
        self.fault = error
        self._events.put(error)
        self._ticked.set()

    def _call(self, function: Callable[[], T]) -> T:
        """Calls a function between two ticks, and never before the executor has seen the world as it is now."""
        if not self._loop.ident:
            self._standby.end()
            self._begin_state_log()
            self._loop.start()
            self._ticked.wait()
        try:
            return self._loop.call(function)
        finally:
            self.fault = self.fault or self._loop.fault

    def _after_tick(self) -> None:
        self._add_frame()
        self._loop.heard = self._watched
        self._standby.latch.poll()
        self._ticked.set()
