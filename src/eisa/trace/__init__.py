"""The trace (A.13): an MCAP file of JSON messages, each chained by a hash to all before it."""

from eisa.trace.format import Ending, Header
from eisa.trace.reader import Trace, TracedTick, read_trace
from eisa.trace.writer import TraceWriter

__all__ = ["Ending", "Header", "Trace", "TraceWriter", "TracedTick", "read_trace"]
