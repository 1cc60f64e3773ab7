"""A suite's own Python, as a child process."""

import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).parents[2]
LOG_TAIL = 2000  # characters of the child's output that an error quotes


class SuiteError(Exception):
    """The suite, or the adapter for it, failed. It says nothing about `eisa`."""


class SuiteProcess:
    """Calls the methods of `adapters.__main__.Server`. The child ends when this process does."""

    def __init__(self, suite: str, python: Path) -> None:
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        environment = os.environ | {"PYTHONPATH": str(REPOSITORY), "MUJOCO_GL": "disable", "OMP_NUM_THREADS": "1"}
        self._child = subprocess.Popen(
            [python, "-m", "benchmarks.suites.adapters", suite],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=environment,
        )

    def call(self, method: str, **arguments: Any) -> Any:
        """Sends one request, and returns its reply."""
        with contextlib.suppress(BrokenPipeError):  # the missing reply tells of it
            print(json.dumps({"method": method, "arguments": arguments}), file=self._child.stdin, flush=True)
        line = self._child.stdout.readline()
        if not line:
            self._log.seek(0)
            raise SuiteError(f"the suite's process ended with {self._child.wait()}:\n{self._log.read()[-LOG_TAIL:]}")
        reply = json.loads(line)
        if "error" in reply:
            raise SuiteError(reply["error"])
        return reply["value"]

    def close(self) -> None:
        """Ends the child."""
        self._child.kill()
        self._child.communicate()
        self._log.close()
