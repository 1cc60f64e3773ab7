"""Joins consecutive traces of one session into one."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from eisa.trace.format import Ending, Topic, contents
from eisa.trace.reader import _messages, read_header, read_trace
from eisa.trace.writer import TraceWriter


class _Joiner(TraceWriter):
    def append(self, file: Path) -> None:
        """Copies all but a trace's header and end. A call counts the ticks before it, which are now more."""
        read_trace(file)  # the chain is made anew, so a break in the old one would be hidden
        earlier_ticks = self._ticks
        with file.open("rb") as stream:
            for topic, message in _messages(stream):
                if topic in (Topic.HEADER, Topic.END):
                    continue
                data = json.loads(contents(message.data))
                if topic == Topic.CALL:
                    data["tick"] += earlier_ticks
                self._ticks += topic == Topic.TICK
                self._time_ns = message.log_time
                self._write(Topic(topic), data)


def join_traces(parts: Sequence[Path], file: Path, ending: Ending) -> str:
    """Writes the parts as one trace, and returns its last link. Raises `InputError` for a damaged part."""
    with closing(_Joiner(file, read_header(parts[0]))) as joiner:
        for part in parts:
            joiner.append(part)
        return joiner.end(ending.status, ending.error)
