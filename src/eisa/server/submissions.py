"""From a request's body to a receipt."""

import asyncio
from contextlib import ExitStack

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from eisa._util.documents import Limits, read_json
from eisa.executor.admission import Work
from eisa.isa.control import Receipt
from eisa.isa.errors import Code, Failure, InputError
from eisa.server.auth import permissions_of
from eisa.server.rate_limits import Slots, ThreadLane
from eisa.server.replies import STATUS, reply
from eisa.transport.runtime import Runtime
from eisa.transport.submission import MOST_UNDECIDED, lone_halt

BODY_LIMITS = Limits(values=250_000)
SMALL_BYTES = 16 * 1024  # room for any HALT
BODY_TIMEOUT_S = 10
MOST_LARGE = 4
MOST_WAITING = 2 * MOST_UNDECIDED  # a repeat may wait beside each first submission


class Submissions:
    """Reads and admits submissions. A small body is always read, since it may be a HALT; others need a slot."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._known = (runtime.discover(), runtime.world().manifest)
        self._large = Slots(MOST_LARGE, "large submissions are under way")
        self._waiting = Slots(MOST_WAITING, "submissions are under way")
        self._parsing = ThreadLane(1)
        self._work = ThreadLane(MOST_WAITING)
        self._halts = ThreadLane(MOST_WAITING)

    async def answer(self, request: Request, model: type[Work]) -> Response:
        """Parses the body, confines the work to the token's permissions, and replies with its receipt."""
        with ExitStack() as slots:
            body = await self._read(request, slots)

            def parse() -> Work:
                return read_json(body, BODY_LIMITS).parse(model)

            work = parse() if len(body) <= SMALL_BYTES else await self._parsing.run(parse)
            if (who := permissions_of(request)) and not lone_halt(work):
                try:
                    work = await self._parsing.run(lambda: who.confine(work, *self._known))
                except Failure as failure:
                    return reply(Receipt(plan_id=work.plan_id, error=failure.error), STATUS[Code.FORBIDDEN])
            if not (urgent := lone_halt(work)):
                slots.enter_context(self._waiting.taken())
            name = who.name if who else None
            receipt = await (self._halts if urgent else self._work).run(lambda: self._runtime.submit(work, name))
        if not receipt.error:
            return reply(receipt, 202)
        return reply(receipt, 422 if receipt.handles else STATUS[Code.IDEMPOTENCY_CONFLICT])

    async def _read(self, request: Request, slots: ExitStack) -> bytes:
        body = bytearray()
        declared = int(request.headers.get("content-length", 0))
        _check_size(declared)
        try:
            async with asyncio.timeout(BODY_TIMEOUT_S):
                async for chunk in request.stream():
                    if len(body) <= SMALL_BYTES < len(body) + len(chunk):
                        slots.enter_context(self._large.taken())
                    body += chunk
                    _check_size(len(body))
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the body did not arrive within {BODY_TIMEOUT_S} s") from None
        return bytes(body)


def _check_size(size: int) -> None:
    if size > BODY_LIMITS.size_bytes:
        raise InputError(f"the body is over the limit of {BODY_LIMITS.size_bytes:,} bytes", code=Code.TOO_LARGE)
