"""Reads a trace back, and verifies its chain."""

import json
import os
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from mcap.exceptions import EndOfFile
from mcap.records import Channel, Chunk, Message
from mcap.stream_reader import StreamReader, breakup_chunk

from eisa.hardware.protocol import Command, Observation
from eisa.isa.errors import Code, InputError
from eisa.isa.events import Event
from eisa.trace.format import FIRST_LINK, READ_VERSIONS, Call, Ending, Header, Topic, contents, seal
from eisa.trace.ticks import load_command, load_observation


class TracedTick(NamedTuple):
    """One recorded tick. Those with no command come first. `planning` says that a job then awaited its plan."""

    observation: Observation
    command: Command | None
    margins: dict[str, float]
    planning: bool


@dataclass(frozen=True)
class Trace:
    """A verified trace. `ending` is None if it was cut short. `digest` is its last link, as in `result.json`."""

    header: Header
    ticks: list[TracedTick]
    calls: list[Call]
    actions: list[dict[str, Any]]
    events: list[Event]
    ending: Ending | None
    digest: str


def read_trace(path: str | os.PathLike[str]) -> Trace:
    """Reads a trace. Raises `InputError` if it is none, or if a message was changed, added, moved or removed."""
    return _read(Path(path))


def read_header(path: str | os.PathLike[str]) -> Header:
    """Reads and verifies only the first message."""
    return _read(Path(path), most_messages=1).header


def _read(file: Path, most_messages: int | None = None) -> Trace:
    try:
        with file.open("rb") as stream:
            return _verified(islice(_messages(stream), most_messages), file)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", code=Code.FILE, file=file) from None
    except Exception as error:  # mcap and its decompressors share no family of errors
        raise InputError(f"is damaged, or is no trace: {error}", code=Code.SYNTAX, file=file) from error


def _verified(messages: Iterator[tuple[str, Message]], file: Path) -> Trace:
    link = FIRST_LINK
    found: dict[str, list[Any]] = defaultdict(list)
    for index, (topic, message) in enumerate(messages):
        data = contents(message.data)
        link, expected = seal(link, topic, message.log_time, data)
        if message.data != expected:
            cause = f"the hash chain breaks at message {index} ({topic}, {message.log_time / 1e9:g} s)"
            raise InputError(f"{cause}; it was edited, or is no trace", code=Code.SYNTAX, file=file)
        found[topic].append(json.loads(data))
    if not found[Topic.HEADER]:
        raise InputError("holds no trace", code=Code.SYNTAX, file=file)
    if (version := found[Topic.HEADER][0]["format_version"]) not in READ_VERSIONS:
        cause = f"has format {version}, and this eisa reads {' and '.join(map(str, READ_VERSIONS))}"
        raise InputError(cause, code=Code.VERSION, file=file)
    return Trace(
        header=Header.model_validate(found[Topic.HEADER][0]),
        ticks=[_tick(tick) for tick in found[Topic.TICK]],
        calls=[Call.model_validate(call) for call in found[Topic.CALL]],
        actions=found[Topic.ACTION],
        events=[Event.model_validate(event) for event in found[Topic.EVENT]],
        ending=next(map(Ending.model_validate, found[Topic.END]), None),
        digest=f"sha256:{link}",
    )


def _tick(data: dict[str, Any]) -> TracedTick:
    command = data["command"] and load_command(data["command"])
    margins = {name: float(share) for name, share in data["margins"].items()}
    return TracedTick(load_observation(data["observation"]), command, margins, data["planning"])


def _messages(stream: IO[bytes]) -> Iterator[tuple[str, Message]]:
    """The messages with their topics, in the file's order. It needs no index, which a killed run never wrote."""
    topics: dict[int, str] = {}
    try:
        for outer in StreamReader(stream, emit_chunks=True).records:
            for record in breakup_chunk(outer, validate_crc=True) if isinstance(outer, Chunk) else [outer]:
                if isinstance(record, Channel):
                    topics[record.id] = record.topic
                elif isinstance(record, Message):
                    yield topics[record.channel_id], record
    except (EndOfFile, struct.error):
        return
    except Exception:
        if stream.read(1):  # a chunk that stops short at the end of the file is a kill's doing, not damage
            raise
