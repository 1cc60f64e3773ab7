"""Standard output and standard error when they cannot be written, as on a full disk."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from eisa.cli.terminal import EXIT_STATUS


class _Descriptor(io.FileIO):
    """A file descriptor that keeps its first fault, and raises it if `strict`. Later writes are dropped."""

    def __init__(self, descriptor: int, *, strict: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._strict = strict
        self.fault: OSError | None = None

    def write(self, data: Any, /) -> int:
        if not self.fault:
            try:
                return super().write(data)
            except OSError as fault:
                self.fault = fault
                if self._strict:
                    raise
        return len(data)


@contextmanager
def checked_output() -> Iterator[None]:
    """Makes the process exit with 2 if standard output was cut short. Lost progress output ends nothing."""
    if sys.stderr:
        sys.stderr = _reopened(sys.stderr, _Descriptor(sys.stderr.fileno(), strict=False))
    if not sys.stdout:
        _exit("it is closed")
    sys.stdout = stream = _reopened(sys.stdout, output := _Descriptor(sys.stdout.fileno(), strict=True))
    try:
        yield
    finally:
        with suppress(OSError, ValueError):  # the descriptor has the fault
            stream.flush()
        if isinstance(output.fault, BrokenPipeError):  # the reader, such as `head`, has all that it wants
            sys.exit(EXIT_STATUS["invalid"])
        if output.fault:
            _exit(str(output.fault.strerror))


def _reopened(stream: TextIO, descriptor: _Descriptor) -> TextIO:
    """The stream over this descriptor. It is always buffered, since unbuffered text ignores a short write."""
    by_line = bool(stream.line_buffering or getattr(stream, "write_through", False))
    return io.TextIOWrapper(io.BufferedWriter(descriptor), stream.encoding, stream.errors, line_buffering=by_line)


def _exit(cause: str) -> None:
    print(f"error: standard output cannot be written: {cause} [INVALID.FILE]", file=sys.stderr)
    sys.exit(EXIT_STATUS["invalid"])
