"""Writes the messages as an MCAP file."""

from collections.abc import Iterator
from heapq import merge
from operator import itemgetter
from typing import IO

from mcap.writer import Writer
from pydantic_core import to_json

from eisa.isa.events import Event, EventKind, State
from eisa.model import Assembly
from eisa.report.foxglove import schemas
from eisa.report.foxglove.scene import scene_update
from eisa.report.foxglove.ticks import TickMessages
from eisa.report.foxglove.values import Message, stamp
from eisa.report.timeline import NOTABLE
from eisa.trace import Trace

DEBUG, INFO, WARNING, ERROR = range(1, 5)  # Foxglove's log levels
Timed = tuple[float, schemas.Topic, Message]


def write_recording(stream: IO[bytes], trace: Trace, assembly: Assembly) -> None:
    """Writes what the executor observed and commanded in this scene, on the trace's own clock."""
    writer = Writer(stream)
    writer.start(library="eisa")
    writer.add_metadata("eisa", {"trace_digest": trace.digest})
    types = dict[str, int]()
    channels = dict[str, int]()
    for time_s, topic, message in merge(_of_ticks(trace, assembly), _of_events(trace), key=itemgetter(0)):
        if topic.type_name not in types:
            types[topic.type_name] = writer.register_schema(topic.type_name, "jsonschema", to_json(topic.schema))
        if topic.name not in channels:
            channels[topic.name] = writer.register_channel(topic.name, "json", types[topic.type_name])
        time_ns = round(time_s * 1e9)
        writer.add_message(channels[topic.name], time_ns, to_json(message), time_ns)
    writer.finish()  # type: ignore[no-untyped-call]


def _of_ticks(trace: Trace, assembly: Assembly) -> Iterator[Timed]:
    messages = TickMessages(assembly)
    for tick in trace.ticks:
        time_s = tick.observation.time_s
        for topic, message in messages.of(tick):
            yield time_s, topic, message
        if tick is trace.ticks[0]:
            yield time_s, schemas.SCENE, scene_update(assembly, messages.data, time_s)


def _of_events(trace: Trace) -> Iterator[Timed]:
    nodes = (node for call in trace.calls for node in (call.graph.nodes if call.graph else [call.instruction]) if node)
    labels = {node.instruction_id: f"{node.opcode} {node.label}" for node in nodes}
    for event in trace.events:
        name = labels.get(event.instruction_id) or event.node_id or str(event.instruction_id)
        yield event.time_s, schemas.EVENTS, _log(event.time_s, _level(event), name, _text(event))
    if trace.ending:
        end_s = max(trace.ticks[-1].observation.time_s, *(event.time_s for event in trace.events), 0)
        error = trace.ending.error
        text = trace.ending.status + (f": {error.code}: {error.message}" if error else "")
        yield end_s, schemas.EVENTS, _log(end_s, ERROR if error else INFO, "run", text)


def _log(time_s: float, level: int, name: str, text: str) -> Message:
    return {"timestamp": stamp(time_s), "level": level, "message": text, "name": name, "file": "", "line": 0}


def _level(event: Event) -> int:
    if event.result:
        return INFO if event.state == State.SUCCEEDED else ERROR
    if event.kind in NOTABLE:
        return WARNING
    return INFO if (event.kind, event.state) == (EventKind.STATE_CHANGED, State.RUNNING) else DEBUG


def _text(event: Event) -> str:
    error = event.result and event.result.error
    facts = [f"{error.code}: {error.message}"] if error else []
    facts += [*map(str, event.evidence), *(f"{key} {value}" for key, value in event.details.items())]
    return "; ".join([event.state if event.kind in (EventKind.STATE_CHANGED, EventKind.RESULT) else event.kind, *facts])
