"""The serving end of a pipe: a line of JSON in, and a line of JSON out."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable

LAST_FRAMES = 3  # of a traceback, that an error quotes


class UnsupportedError(Exception):
    """Something about the environment that its user must change. Its message needs no traceback."""


def serve(make_server: Callable[[], object]) -> None:
    """Answers each request with the result of the server's method, until the pipe is closed."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the suites print
    requests = os.fdopen(os.dup(sys.stdin.fileno()))
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())  # and LIBERO asks questions when first imported
    server = make_server()
    for line in requests:
        request = json.loads(line)
        try:
            value = getattr(server, request["method"])(**request["arguments"])
            reply = json.dumps({"value": value}, default=lambda array: array.tolist())
        except UnsupportedError as error:
            reply = json.dumps({"error": str(error)})
        except Exception as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}\n{traceback.format_exc(-LAST_FRAMES)}"})
        print(reply, file=replies, flush=True)
