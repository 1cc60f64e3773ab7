"""Writes a trace as the run goes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from mcap.writer import Writer
from pydantic_core import to_json

from eisa.hardware.protocol import Command, Observation
from eisa.isa.errors import Code, Error, InputError
from eisa.isa.events import Event
from eisa.trace.format import FIRST_LINK, Call, Ending, Header, Topic, seal
from eisa.trace.ticks import dump_command, dump_observation

# Some viewers' parsers fail on an object that has no `properties`.
SCHEMA = {"type": "object", "properties": {"hash": {"type": "string"}, "data": {"type": "object", "properties": {}}}}


class TraceWriter:
    """Writes messages, stamped with the latest tick's time. Each event is flushed with all before it.

    Raises `InputError` when the file cannot be written, as on a full disk.
    """

    def __init__(self, file: Path, header: Header, *, opener: Callable[[Path], IO[bytes]] | None = None) -> None:
        self._file = file
        self._torn = False
        self._link = FIRST_LINK
        self._time_ns = 0
        self._count = 0
        self._ticks = 0
        with self._writing():
            self._stream = opener(file) if opener else file.open("wb")
            self._mcap = Writer(self._stream)
            self._mcap.start(library="eisa")
        schema = self._mcap.register_schema("eisa.Sealed", "jsonschema", to_json(SCHEMA))
        self._channels = {topic: self._mcap.register_channel(topic, "json", schema) for topic in Topic}
        self._write(Topic.HEADER, header.to_wire(), flush=True)

    def tick(
        self,
        observation: Observation,
        command: Command | None = None,
        margins: Mapping[str, float] | None = None,
        *,
        planning: bool = False,
    ) -> None:
        """Writes a tick. With no command, the executor took the observation in without advancing."""
        self._time_ns = round(observation.time_s * 1e9)
        self._ticks += 1
        answer = {"command": command and dump_command(command), "margins": dict(margins or {}), "planning": planning}
        self._write(Topic.TICK, {"observation": dump_observation(observation), **answer})

    def call(self, call: Call) -> None:
        """Writes a call in its brief form, since a node inherits what it leaves out."""
        self._write(Topic.CALL, {**call.to_wire(brief=True), "tick": self._ticks})

    def actions(self, actions: Sequence[dict[str, Any]]) -> None:
        """Writes canonical actions."""
        for action in actions:
            self._write(Topic.ACTION, action)

    def events(self, events: Sequence[Event]) -> None:
        """Writes events, and flushes them."""
        for event in events:
            self._write(Topic.EVENT, event.model_dump(mode="json"), flush=event is events[-1])

    def end(self, status: str, error: Error | None) -> str:
        """Writes the last message, and returns the chain's last link."""
        self._write(Topic.END, Ending(status=status, error=error).to_wire(), flush=True)
        return f"sha256:{self._link}"

    def close(self) -> None:
        """Writes MCAP's index, unless a write has failed, and closes the file."""
        if self._torn:  # half a message may be in the chunk, which is then better lost
            with suppress(OSError):
                self._stream.close()
            return
        with self._writing(), self._stream:
            self._mcap.finish()  # type: ignore[no-untyped-call]

    def _write(self, topic: Topic, data: dict[str, Any], *, flush: bool = False) -> None:
        with self._writing():
            self._link, message = seal(self._link, topic, self._time_ns, to_json(data, inf_nan_mode="strings"))
            self._mcap.add_message(self._channels[topic], self._time_ns, message, self._time_ns, self._count % 2**32)
            self._count += 1
            if flush:
                self._mcap.flush()  # type: ignore[no-untyped-call]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._torn = True
        try:
            yield
        except OSError as error:
            cause = f"cannot be written: {error.strerror or error}; the trace ends at {self._time_ns / 1e9:g} s"
            raise InputError(cause, code=Code.FILE, file=self._file) from None
        self._torn = False
