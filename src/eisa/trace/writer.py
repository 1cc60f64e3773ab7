"""Writes a trace as the run goes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from mcap.writer import Writer
from pydantic_core import to_json

from eisa.hardware.protocol import Command, Observation
from eisa.isa.errors import Error
from eisa.isa.events import Event
from eisa.trace.format import FIRST_LINK, Ending, Header, Topic, seal
from eisa.trace.ticks import dump_command, dump_observation

SCHEMA = b'{"type": "object", "properties": {"hash": {"type": "string"}, "data": {"type": "object"}}}'


class TraceWriter:
    """Messages bear the time of the latest tick. Each event reaches the file at once, with all before it."""

    def __init__(self, file: Path, header: Header) -> None:
        self._stream = file.open("wb")
        self._mcap = Writer(self._stream)
        self._mcap.start(library="eisa")
        schema = self._mcap.register_schema("eisa.Sealed", "jsonschema", SCHEMA)
        self._channels = {topic: self._mcap.register_channel(topic, "json", schema) for topic in Topic}
        self._link, self._time_ns, self._count = FIRST_LINK, 0, 0
        self._torn = False
        graph = header.graph.to_wire(brief=True) if header.graph else None  # what a node leaves out, it inherits
        self._write(Topic.HEADER, {**header.model_copy(update={"graph": None}).to_wire(), "graph": graph}, flush=True)

    def tick(self, observation: Observation, command: Command | None = None) -> None:
        """With no command, the executor took the observation in without advancing."""
        self._time_ns = round(observation.time_s * 1e9)
        answer = dump_command(command) if command else None
        self._write(Topic.TICK, {"observation": dump_observation(observation), "command": answer})

    def actions(self, actions: Sequence[dict[str, Any]]) -> None:
        for action in actions:
            self._write(Topic.ACTION, action)

    def events(self, events: Sequence[Event]) -> None:
        for event in events:
            self._write(Topic.EVENT, event.model_dump(mode="json"), flush=event is events[-1])

    def end(self, status: str, error: Error | None) -> str:
        """Returns the chain's last link, which vouches for the whole trace."""
        self._write(Topic.END, Ending(status=status, error=error).to_wire())
        return f"sha256:{self._link}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._stream:
            if not self._torn:  # an interrupt may have left half a message in the chunk, which is then better lost
                self._mcap.finish()  # type: ignore[no-untyped-call]

    def _write(self, topic: Topic, data: dict[str, Any], *, flush: bool = False) -> None:
        self._torn = True
        self._link, message = seal(self._link, topic, self._time_ns, to_json(data, inf_nan_mode="strings"))
        self._mcap.add_message(self._channels[topic], self._time_ns, message, self._time_ns, self._count)
        self._count += 1
        if flush:
            self._mcap.flush()  # type: ignore[no-untyped-call]
        self._torn = False
