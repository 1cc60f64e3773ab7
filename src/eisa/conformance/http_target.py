"""An executor behind HTTP. Each exchange is bounded in time and size, and no redirect or proxy is followed."""

import json
import socket
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from threading import Timer
from urllib.parse import urlsplit

from eisa.conformance.target import Target
from eisa.conformance.verdicts import Violation, require
from eisa.conformance.wire import Wire
from eisa.isa.errors import InputError

MAX_BYTES = 32 * 2**20


class HttpTarget(Target):
    """The executor at a URL. `patience_s` bounds each request."""

    def __init__(self, url: str, token: str | None = None, *, patience_s: float = 60) -> None:
        try:
            self._url = urlsplit(url)
            self._host = self._url.hostname or ""
            self._port = self._url.port
        except ValueError as fault:
            raise InputError(f"{url!r} is no URL: {fault}") from None
        if self._url.scheme not in ("http", "https") or not self._host:
            raise InputError(f"{url!r} is no URL like http://127.0.0.1:8000")
        if token and not (token.isascii() and token.isprintable()):
            raise InputError("the token must be printable ASCII")
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._patience_s = patience_s

    def discover(self) -> Wire:
        return self._ask("GET", "/v1/profile")

    def world(self) -> Wire | None:
        status, body = self._exchange("GET", "/v1/eisa/world", None, self._patience_s)
        return None if status in (404, 501) else _answer(status, body)

    def submit(self, work: Wire) -> Wire:
        return self._ask("POST", "/v1/plans" if "nodes" in work else "/v1/instructions", work)

    def inspect(self, instruction_id: str) -> Wire:
        return self._ask("GET", f"/v1/instructions/{instruction_id}")

    def control(self, verb: str, instruction_id: str) -> Wire:
        return self._ask("POST", f"/v1/instructions/{instruction_id}/{verb}")

    def subscribe(self, instruction_id: str, from_sequence: int, within_s: float) -> list[Wire]:
        path = f"/v1/instructions/{instruction_id}/events?from_sequence={from_sequence}"
        status, body = self._exchange("GET", path, None, within_s)
        require(status == 200, f"a subscription was answered with HTTP {status}")
        blocks = b"\n".join(body.splitlines()).split(b"\n\n")
        data = (b"\n".join(line[5:] for line in block.split(b"\n") if line.startswith(b"data:")) for block in blocks)
        return [_decoded(each) for each in data if each]

    def clock_s(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def _ask(self, method: str, path: str, body: Wire | None = None) -> Wire:
        return _answer(*self._exchange(method, path, body, self._patience_s))

    def _exchange(self, method: str, path: str, body: Wire | None, within_s: float) -> tuple[int, bytes]:
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        end_s = time.monotonic() + within_s
        text = None if body is None else json.dumps(body).encode()
        try:
            with closing(kind(self._host, self._port, timeout=within_s)) as connection:
                connection.request(method, self._url.path.rstrip("/") + path, text, self._headers)
                # The socket's own timeout starts anew with each byte, so a trickle would never trip it.
                deadline = Timer(within_s, _cut, [connection.sock])
                deadline.start()
                try:
                    with connection.getresponse() as response:
                        status = response.status
                        answer = response.read(MAX_BYTES + 1)
                finally:
                    deadline.cancel()
        except (OSError, HTTPException, UnicodeError) as fault:
            require(time.monotonic() >= end_s, f"{method} {path} failed: {fault}")
        require(time.monotonic() < end_s, f"{method} {path} did not end within {within_s:g} s")
        require(len(answer) <= MAX_BYTES, f"{method} {path} gave more than {MAX_BYTES} bytes")
        return status, answer


def _cut(channel: socket.socket) -> None:
    with suppress(OSError):
        channel.shutdown(socket.SHUT_RDWR)


def _answer(status: int, body: bytes) -> Wire:
    require(status // 100 in (2, 4), f"the answer was HTTP {status}: {body[:200]!r}")
    answer = _decoded(body)
    refused = bool(answer.get("error"))
    require(refused == (status >= 400), f"HTTP {status} came with {'an' if refused else 'no'} error")
    return answer


def _decoded(text: bytes) -> Wire:
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(text), dict):
            return data
    raise Violation(f"the answer is no JSON object: {text[:200]!r}")
