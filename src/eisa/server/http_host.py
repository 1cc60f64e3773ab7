"""The socket and the HTTP server, which stops the robot before it stops answering."""

import asyncio
import socket
import time
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from eisa.isa.errors import InputError
from eisa.transport.runtime import Runtime

GRACE_S = 3  # for subscribers to read their results
QUIET_S = 1.0
LINGER_S = 5.0


def listen(port: int) -> socket.socket:
    """A socket that listens on loopback, and nowhere else. Port 0 takes a free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=512)
    except OSError as fault:
        raise InputError(f"cannot listen on port {port}: {fault.strerror}; name another", path="port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each reply waits 40 ms for an ACK
    return listener


class Host(uvicorn.Server):
    """`run([listener])` serves until a signal comes, `should_exit` is set, or the runtime fails."""

    def __init__(self, app: ASGIApp, runtime: Runtime) -> None:
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_S,
        )
        super().__init__(config)
        self._runtime = runtime

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, does not raise the signal again, which would end the process before its files close."""
        self.should_exit = True

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._runtime.fault is not None

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        was_busy = self._runtime.busy
        await asyncio.to_thread(self._runtime.stop)
        if was_busy:
            await self._linger()
        await super().shutdown(sockets)

    async def _linger(self) -> None:
        """Answers until its clients fall quiet: those whose work was cancelled still ask for results and traces."""
        answered = None
        until_s = time.monotonic() + LINGER_S
        while answered != self.server_state.total_requests and time.monotonic() < until_s:
            answered = self.server_state.total_requests
            await asyncio.sleep(QUIET_S)
