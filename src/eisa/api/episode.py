"""A session as a run's link: it ticks, as fast as physics allows, while a graph is followed."""

from collections.abc import Iterator

from eisa.api.session import Session, Tick
from eisa.geometry.transform import Array
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import Receipt, WorldView
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.safety import Timeouts
from eisa.report.film import Film, frame_of
from eisa.report.marks import NOTABLE
from eisa.trace import Recorder


class Episode:
    """`notable` keeps the events that a report marks."""

    def __init__(self, session: Session, recorder: Recorder) -> None:
        self.session, self._recorder, self._start_s = session, recorder, session.time_s
        self._frames = [self._frame()]
        self._margins: list[dict[str, float]] = []
        self.notable: list[Event] = []

    def discover(self) -> CapabilityProfile:
        return self.session.executor.profile

    def world(self) -> WorldView:
        return self._recorder.world()

    def submit(self, work: ActionGraph) -> Receipt:
        return self._recorder.submit(work)

    def follow(self, graph: ActionGraph) -> Iterator[Event]:
        session, recorder = self.session, self._recorder
        watched = any(each.max_silence for each in graph.find(Timeouts))
        yield from self._drain()
        while not session.executor.idle:
            if watched:
                recorder.heartbeat()
            self.note(session.tick())
            yield from self._drain()

    def note(self, tick: Tick) -> None:
        self._recorder.tick(*tick)
        self._frames.append(self._frame())
        self._margins.append(self.session.executor.margins)

    def film(self) -> Film:
        return Film.of(self._start_s, self.session.driver.info.period_s, self._frames, self._margins)

    def _frame(self) -> tuple[Array, Array]:
        if simulator := self.session.simulator:
            return simulator.qpos, simulator.mocap
        return frame_of(self.session.assembly, self.session.supervisor.observe())

    def _drain(self) -> list[Event]:
        events = self._recorder.drain()
        self.notable += [event for event in events if event.kind in NOTABLE]
        return events
