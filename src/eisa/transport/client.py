"""The control plane of a served executor, with the interface of one in this process."""

import ipaddress
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar
from urllib.parse import quote
from uuid import UUID, uuid4

from pydantic import ValidationError

from eisa._util.extras import extra
from eisa.command.permissions import Permissions
from eisa.isa.base import Model
from eisa.isa.capability import CapabilityProfile
from eisa.isa.control import ControlPlane, Handle, Receipt, WorldView
from eisa.isa.errors import Error, Failure, InputError
from eisa.isa.events import Event
from eisa.isa.graph import ActionGraph
from eisa.isa.instruction import Instruction
from eisa.transport.wire import CLIENT_HEADER, KEEP_ALIVE_S, TraceListing, TransportCode, bearer_token

with extra("server"):
    import httpx

M = TypeVar("M", bound=Model)
TIMEOUT = httpx.Timeout(3 * KEEP_ALIVE_S, connect=5)
REVIEW_TIMEOUT = httpx.Timeout(300, connect=5)  # a long plan is preplanned before it is answered
RETRY_PAUSE_S = 0.2


class Client(ControlPlane):
    """A `ControlPlane` that any number of threads may share. Every fault is a `Failure`.

    `token` is by default `EISA_TOKEN`. A server that has answered once gets `patience_s` to come back after a break.
    """

    def __init__(self, url: str, token: str | None = None, *, patience_s: float = 10) -> None:
        address = _address(url)
        token = bearer_token(token)
        self.url = str(address)
        self._patience_s = patience_s
        self._has_answered = False
        self._http = httpx.Client(
            base_url=address,
            headers={CLIENT_HEADER: uuid4().hex, **({"Authorization": f"Bearer {token}"} if token else {})},
            timeout=TIMEOUT,
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),  # no cancel waits for a stream's place
            trust_env=not _is_loopback(address.host),  # a proxy would see the token, and reach its own loopback
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections. Work that was submitted goes on."""
        self._http.close()

    def discover(self) -> CapabilityProfile:
        return _read(CapabilityProfile, self._ask("GET", "/v1/profile"))

    def world(self) -> WorldView:
        return _read(WorldView, self._ask("GET", "/v1/eisa/world"))

    def permissions(self) -> Permissions | None:
        """This token's permissions. None for the owner, and from an executor that knows no principals."""
        response = self._send("GET", "/v1/eisa/permissions")
        return None if response.status_code in (204, 404) else _read(Permissions, _checked(response).content)

    def submit(self, work: ActionGraph | Instruction) -> Receipt:
        path = "/v1/plans" if isinstance(work, ActionGraph) else "/v1/instructions"
        response = self._send("POST", path, json=work.to_wire(brief=True), timeout=REVIEW_TIMEOUT)
        with suppress(ValidationError):  # a rejection is a receipt too
            return Receipt.model_validate_json(response.content)
        return _read(Receipt, _checked(response).content)

    def inspect(self, instruction_id: UUID) -> Handle:
        return _read(Handle, self._ask("GET", f"/v1/instructions/{instruction_id}"))

    def subscribe(self, instruction_id: UUID, from_sequence: int = 0) -> Iterator[Event]:
        """An instruction's events, up to its result. A dropped stream is resumed where it broke."""
        self.inspect(instruction_id)  # so that an unknown id raises here, and not at the first event
        return self._follow(instruction_id, from_sequence)

    def cancel(self, instruction_id: UUID) -> Handle:
        return _read(Handle, self._ask("POST", f"/v1/instructions/{instruction_id}/cancel"))

    def pause(self, instruction_id: UUID) -> Handle:
        return _read(Handle, self._ask("POST", f"/v1/instructions/{instruction_id}/pause"))

    def resume(self, instruction_id: UUID) -> Handle:
        return _read(Handle, self._ask("POST", f"/v1/instructions/{instruction_id}/resume", retry=False))

    def trace(self, instruction_id: UUID) -> TraceListing:
        """The files of its trace so far. Only for the owner, and for whoever submitted it."""
        return _read(TraceListing, self._ask("GET", f"/v1/instructions/{instruction_id}/trace"))

    def trace_file(self, instruction_id: UUID, file: str) -> bytes:
        """The contents of one file in the listing that `trace` gives."""
        return self._ask("GET", f"/v1/instructions/{instruction_id}/trace/{quote(file)}")

    def heartbeat(self) -> None:
        self._ask("POST", "/v1/heartbeat")

    def emergency_stop(self) -> None:
        """Stops the robot below the executor, until `reset`."""
        self._ask("POST", "/v1/eisa/emergency-stop")

    def reset(self) -> None:
        """Clears an emergency stop."""
        self._ask("POST", "/v1/eisa/reset", retry=False)

    def _ask(self, method: str, path: str, *, retry: bool = True) -> bytes:
        """The body of a successful reply. What lets the robot move is not retried: a late copy could undo a stop."""
        return _checked(self._send(method, path, retry=retry)).content

    def _send(self, method: str, path: str, *, retry: bool = True, **options: Any) -> httpx.Response:
        broke_s = None
        while True:
            try:
                response = self._http.request(method, path, **options)
            except httpx.RequestError as fault:
                broke_s = self._back_off(fault, broke_s, retry)
            else:
                self._has_answered = True
                return response

    def _follow(self, instruction_id: UUID, sequence: int) -> Iterator[Event]:
        path = f"/v1/instructions/{instruction_id}/events"
        broke_s = None
        while True:
            try:
                with self._http.stream("GET", path, params={"from_sequence": sequence}) as response:
                    for data in _event_data(_checked(response).iter_bytes()):
                        event = _read(Event, data)
                        broke_s = None
                        yield event
                        if event.result:
                            return
                        sequence = event.sequence + 1
            except httpx.RequestError as fault:
                broke_s = self._back_off(fault, broke_s)
                continue
            handle = self.inspect(instruction_id)
            if handle.state.terminal and handle.sequence < sequence:
                return
            broke_s = self._back_off("the stream ended before the result", broke_s)

    def _back_off(self, fault: object, broke_s: float | None, retry: bool = True) -> float:
        """Pauses before another try, or gives up. Returns when the trouble began."""
        broke_s = broke_s or time.monotonic()
        if not (retry and self._has_answered) or time.monotonic() - broke_s >= self._patience_s:
            raise Failure(TransportCode.UNREACHABLE, f"no answer from the executor at {self.url}: {fault}") from None
        time.sleep(RETRY_PAUSE_S)
        return broke_s


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        address = httpx.URL(url)
        plain = not (address.userinfo or address.query) and 0 < (address.port or 80) < 2**16
        if address.scheme in ("http", "https") and address.host and plain:
            return address
    raise InputError("an executor's address looks like http://127.0.0.1:8472, with no password and no query")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    response.read()
    failure = Failure(TransportCode.BAD_REPLY, f"the reply has status {response.status_code} and no EISA error")
    with suppress(ValueError, KeyError, TypeError):
        failure.error = Error.model_validate(response.json()["error"])
        failure.args = (failure.error.message,)
    raise failure


def _read(model: type[M], data: bytes) -> M:
    try:
        return model.model_validate_json(data)
    except ValidationError as invalid:
        fault = invalid.errors(include_url=False)[0]
        where = ".".join(map(str, fault["loc"])) or "the body"
        raise Failure(TransportCode.BAD_REPLY, f"the reply is no {model.__name__}: {where}: {fault['msg']}") from None


def _event_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event. As bytes, since text would also be split at U+2028 within a string."""
    rest = b""
    data = []
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:"))
            elif data and not line.strip():
                yield b"\n".join(data)
                data = []
