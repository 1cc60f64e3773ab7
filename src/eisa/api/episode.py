"""The loop that drives one graph through a session as fast as physics allows."""

from collections.abc import Callable
from dataclasses import dataclass, field

from eisa.api.session import Session
from eisa.geometry.transform import Array
from eisa.isa.errors import Error
from eisa.isa.events import Event, Result
from eisa.isa.graph import ActionGraph
from eisa.trace import TraceWriter


@dataclass
class Episode:
    """`results` are by node name, in the order in which they ended. `qpos` has the start, then each period's end."""

    session: Session
    trace: TraceWriter | None = None
    on_event: Callable[[Event], object] | None = None
    results: dict[str, Result] = field(default_factory=dict)
    qpos: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.start_s = self.session.time_s
        self.qpos.append(self.session.driver.qpos)
        if self.trace:
            for observation in self.session.opening:
                self.trace.tick(observation)

    def play(self, graph: ActionGraph) -> Error | None:
        """Returns the reason if the graph is refused."""
        session, executor = self.session, self.session.executor
        refusal = executor.submit(graph)
        self._collect()
        while refusal is None and not executor.idle:
            tick = session.tick()
            self.qpos.append(session.driver.qpos)
            if self.trace:
                self.trace.tick(*tick)
            self._collect()
        return refusal

    def _collect(self) -> None:
        events, actions = self.session.executor.drain(), self.session.executor.drain_actions()
        if self.trace:
            self.trace.actions(actions)
            self.trace.events(events)
        for event in events:
            if event.result:
                self.results[event.node_id or str(event.instruction_id)] = event.result
            if self.on_event:
                self.on_event(event)
