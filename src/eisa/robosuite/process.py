"""Another Python as a child process, whose server's methods are called over a pipe."""

import contextlib
import json
import os
import select
import subprocess
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import eisa

LOG_TAIL = 2000  # characters of the child's output that an error quotes
ANSWER_WITHIN_S = 600.0
# Runs a module that can import `eisa.robosuite.server`, and puts none of this Python's packages on that one's path.
BOOTSTRAP = (
    "import runpy, sys, types;"
    "package = sys.modules['eisa'] = types.ModuleType('eisa');"
    "package.__path__ = [sys.argv.pop(1)];"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


class ServerError(OSError):
    """The server raised an error, or its process ended."""


class ServerProcess:
    """Runs a `module` that calls `serve`, with more environment `variables`. The child ends when this object does."""

    def __init__(self, python: str | Path, module: str, *arguments: str, variables: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._child = subprocess.Popen(
            [python, "-c", BOOTSTRAP, Path(eisa.__file__).parent, module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env={**os.environ, **variables},
        )
        self._end = weakref.finalize(self, _end, self._child, self._log)

    @property
    def running(self) -> bool:
        """Whether it can still answer."""
        return self._child.poll() is None

    def call(self, method: str, **arguments: Any) -> Any:
        """Sends one request, and returns its reply. Raises `ServerError`."""
        if not self._end.alive:
            raise ServerError("its process has ended")
        try:
            reply = json.loads(self._exchange(json.dumps({"method": method, "arguments": arguments})))
        except BaseException:  # also an interrupt, after which the next reply would be to this request
            self.close()
            raise
        if "error" in reply:
            raise ServerError(reply["error"])
        return reply["value"]

    def close(self) -> None:
        """Ends the child."""
        self._end()

    def _exchange(self, request: str) -> str:
        assert self._child.stdout
        with contextlib.suppress(BrokenPipeError):  # the missing reply tells of it
            print(request, file=self._child.stdin, flush=True)
        if os.name == "posix" and not select.select([self._child.stdout], [], [], ANSWER_WITHIN_S)[0]:
            raise ServerError(f"its process gave no answer in {ANSWER_WITHIN_S:g} s")
        if not (line := self._child.stdout.readline()).endswith("\n"):
            status = self._child.wait()
            self._log.seek(0)
            raise ServerError(f"its process ended with {status}:\n{self._log.read()[-LOG_TAIL:]}")
        return line


def _end(child: "subprocess.Popen[str]", log: IO[str]) -> None:
    child.kill()
    with contextlib.suppress(OSError):
        child.communicate()
    log.close()
