"""The executor client of a simulated session, which it ticks as fast as physics allows while a graph is followed."""

from collections.abc import Iterator, Sequence
from typing import Self

from eisa.api.runner import ExecutorClient
from eisa.api.session import Session, Tick
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.errors import Error
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.safety import Timeouts
from eisa.report.state_log import Frame, StateLog, frame_of
from eisa.report.timeline import NOTABLE
from eisa.trace import Recorder


class LocalClient(ExecutorClient):
    """Ticks a session and records it. `notable` are the events for a report, and `fault` what broke the ticking."""

    def __init__(self, session: Session, recorder: Recorder) -> None:
        self.session = session
        self._recorder = recorder
        self.notable: list[Event] = []
        self.fault: Error | None = None
        self._begin_state_log()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def discover(self) -> CapabilityProfile:
        return self.session.executor.profile

    def world(self) -> WorldView:
        return self._recorder.world()

    def submit(self, work: ActionGraph) -> Receipt:
        return self._recorder.submit(work)

    def follow(self, graph: ActionGraph) -> Iterator[Event]:
        session = self.session
        recorder = self._recorder
        watched = self._needs_heartbeat(graph)
        yield from self._drain()
        while not session.executor.idle:
            if watched:
                recorder.heartbeat()
            self.note(session.tick())
            yield from self._drain()

    def note(self, tick: Tick) -> None:
        """Records one control period."""
        self._recorder.tick(*tick)
        self._add_frame()

    def state_log(self) -> StateLog:
        """The state at each control period so far."""
        return StateLog.of(self._start_s, self.session.driver.info.period_s, self._frames, self._margins)

    def _needs_heartbeat(self, graph: ActionGraph) -> bool:
        return any(each.max_silence for each in graph.find(Timeouts))

    def _begin_state_log(self) -> None:
        self._start_s = self.session.time_s
        self._frames = [self._frame(None)]
        self._margins: list[dict[str, float]] = []

    def _add_frame(self) -> None:
        self._frames.append(self._frame(self._frames[-1]))
        self._margins.append(self.session.executor.margins)

    def _frame(self, before: Frame | None) -> Frame:
        if simulator := self.session.simulator:
            return simulator.qpos, simulator.mocap
        return frame_of(self.session.assembly, self.session.supervisor.observe(), before)

    def _drain(self) -> list[Event]:
        self._keep_notable(events := self._recorder.drain())
        return events

    def _keep_notable(self, events: Sequence[Event]) -> None:
        self.notable += [event for event in events if event.kind in NOTABLE]
