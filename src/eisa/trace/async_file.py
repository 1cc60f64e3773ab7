"""A file for the trace of a served session, which a slow disk cannot make the tick wait for."""

import errno
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

MOST_BYTES = 64 * 2**20


class AsyncFile(io.RawIOBase):
    """Hands what is written to a thread. A fault of the disk's is raised by the next write, or by `close`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._thread = ThreadPoolExecutor(1, "eisa-spool")
        self._taken = self._written = 0
        self._fault: OSError | None = None

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._taken

    def write(self, data: Any) -> int:
        if self._taken - self._written > MOST_BYTES:
            self._fault = OSError(errno.ENOBUFS, "the disk does not keep up")
        if self._fault:
            raise self._fault
        self._thread.submit(self._pass_on, chunk := bytes(data))
        self._taken += len(chunk)
        return len(chunk)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._thread.shutdown()
            self._file.close()
            if self._fault:
                raise self._fault

    def _pass_on(self, chunk: bytes) -> None:
        try:
            if not self._fault:
                self._file.write(chunk)
                self._file.flush()
        except OSError as fault:
            self._fault = fault
        self._written += len(chunk)


def open_async(file: Path) -> IO[bytes]:
    """Opens a file for writing in the background."""
    return io.BufferedWriter(AsyncFile(file.open("wb")))
